"""Call the chat model. This is the one place where its budget is spent."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar, cast

from langchain_core.messages import BaseMessage, ToolMessage
from langchain_core.tools import BaseTool
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_after_attempt

from citewise.agent.turn import Turn
from citewise.core.answer import Json
from citewise.core.errors import ChatError, RequestRefusedError
from citewise.core.messages import Notice, notice
from citewise.models.completions import ChatModel, Reply, get_reply

Result = TypeVar("Result")

_LONGEST_WAIT = 5.0  # Seconds. After that, quotations serve the asker better.
_RATE_LIMIT_PERIOD = 65.0  # Work that the model has begun is worth waiting this long for.
_ATTEMPTS = 2
_PROMPT_SHARE = 0.75


class CannotHelpError(Exception):
    """The model has nothing for this step: it failed, is spent, or was of no use."""


@dataclass(frozen=True)
class ModelCalls:
    turn: Turn
    chat: ChatModel

    @property
    def prompt_tokens(self) -> int:
        return int(self.chat.context_tokens * _PROMPT_SHARE)

    async def ask(
        self,
        messages: Sequence[BaseMessage],
        tools: Sequence[BaseTool | Json] = (),
        on_text: Callable[[str], None] | None = None,
    ) -> Reply:
        """Raises CannotHelpError if the budget is spent or the model fails."""
        turn = self.turn
        retrying = AsyncRetrying(
            retry=retry_if_exception(self._is_worth_another_try),
            stop=stop_after_attempt(_ATTEMPTS),
            wait=self._pause,
            reraise=True,
        )
        try:
            reply: Reply = await retrying(self._ask_once, messages, tools, on_text)
        except (TimeoutError, ChatError) as error:
            has_called = any(isinstance(each, ToolMessage) for each in messages)
            if tools and not has_called and isinstance(error, RequestRefusedError):
                self.chat.refuses_tools = error.blames_tools
                turn.warn(notice("tools_refused", error.notice))
                raise CannotHelpError from None
            cause = error.notice if isinstance(error, ChatError) else notice("model_late")
            _go_on_without(turn, notice("local_model_stopped") if self.chat.has_stopped else cause)
            raise CannotHelpError from None
        turn.ledger.tokens += reply.tokens
        if reply.prompt_was_cut:
            turn.warn(notice("prompt_cut"))
        return reply

    async def _ask_once(
        self,
        messages: Sequence[BaseMessage],
        tools: Sequence[BaseTool | Json],
        on_text: Callable[[str], None] | None,
    ) -> Reply:
        if not self.turn.budget.llm_calls:
            raise CannotHelpError
        self.turn.ledger.llm_calls += 1
        async with asyncio.timeout(self.turn.budget.seconds):
            return await get_reply(self.chat.model, messages, self.chat.settings, tools, on_text)

    def _is_worth_another_try(self, error: BaseException) -> bool:
        has_begun = self.turn.ledger.tokens > 0
        patience = min(_RATE_LIMIT_PERIOD, self.turn.budget.seconds / 2) if has_begun else 0
        is_passing = isinstance(error, ChatError) and error.retryable
        is_passing = is_passing and cast(ChatError, error).wait <= max(_LONGEST_WAIT, patience)
        return is_passing and self.turn.budget.llm_calls > 0

    def _pause(self, attempt: RetryCallState) -> float:
        error = attempt.outcome.exception() if attempt.outcome else None
        seconds = min(error.wait, self.turn.budget.seconds) if isinstance(error, ChatError) else 0
        if seconds > _LONGEST_WAIT:
            self.turn.report(f"waiting {seconds:.0f} s for the provider's rate limit")
        return seconds


async def with_model(
    turn: Turn, step: Callable[[Turn, ModelCalls], Awaitable[Result]], as_judge: bool = False
) -> Result | None:
    """None if there is no chat model, or it cannot help. The caller then does without it."""
    if not turn.parts.chat or not turn.budget.llm_calls:
        return None
    model = turn.parts.chat.judge if as_judge else turn.parts.chat.writer
    try:
        if model.is_starting:
            turn.report("starting the local model")
        await asyncio.to_thread(model.get_ready)
        return await step(turn, ModelCalls(turn, model))
    except ChatError as error:
        _go_on_without(turn, error.notice)
    except CannotHelpError:
        pass
    return None


def _go_on_without(turn: Turn, cause: Notice) -> None:
    turn.ledger.model_up = False
    turn.warn(notice("model_failed", cause))
