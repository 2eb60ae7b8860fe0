"""Call the chat model. This is the one place where its budget is spent."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from langchain_core.messages import BaseMessage
from langchain_core.tools import BaseTool

from citewise.agent.chat_models import ChatModel
from citewise.agent.strategy import CannotHelpError
from citewise.agent.turn import Turn
from citewise.errors import ChatError
from citewise.models.completions import Reply, get_reply

_ATTEMPTS = 2
_PROMPT_SHARE = 0.75


@dataclass(frozen=True)
class ModelCalls:
    turn: Turn
    chat: ChatModel

    @property
    def left(self) -> int:
        return self.turn.budget.llm_calls

    @property
    def has_spare(self) -> bool:
        """Whether there is a call besides the one that is kept back for the answer."""
        return self.left >= 2

    @property
    def prompt_tokens(self) -> int:
        return int(self.chat.context_tokens * _PROMPT_SHARE)

    async def ask(
        self,
        messages: Sequence[BaseMessage],
        tools: Sequence[BaseTool] = (),
        on_text: Callable[[str], None] | None = None,
    ) -> Reply:
        """Raises CannotHelpError if the budget is spent or the model fails."""
        turn = self.turn
        for attempts_left in reversed(range(_ATTEMPTS)):
            if self.left < 1:
                break
            turn.record({"llm_calls": turn.state["llm_calls"] + 1})
            try:
                async with asyncio.timeout(turn.budget.seconds):
                    model, settings = self.chat.model, self.chat.settings
                    reply = await get_reply(model, messages, settings, tools, on_text)
            except TimeoutError:
                self._give_up("it had not finished at the turn's deadline")
            except ChatError as error:
                if error.retryable and attempts_left and self.left:
                    await asyncio.sleep(min(error.wait, turn.budget.seconds))
                else:
                    self._give_up(str(error))
            else:
                return self._recorded(reply)
        raise CannotHelpError

    def _recorded(self, reply: Reply) -> Reply:
        self.turn.record({"tokens": self.turn.state["tokens"] + reply.tokens})
        if reply.prompt_was_cut:
            self.turn.warn(
                "The model's server seems to have cut the prompt. "
                "Raise its context size, or lower CITEWISE_CONTEXT_TOKENS."
            )
        return reply

    def _give_up(self, cause: str) -> None:
        self.turn.record({"model_up": False})
        self.turn.warn(f"The chat model failed, so citewise went on without it: {cause}.")
