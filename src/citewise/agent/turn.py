"""What a node works with, and the one place where the model's budget is spent."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage
from langchain_core.tools import BaseTool
from langgraph.runtime import Runtime

from citewise.access import Keys
from citewise.agent import evidence
from citewise.agent.context import Context
from citewise.agent.conversation import Exchange, earlier_exchanges
from citewise.agent.state import Json, State
from citewise.agent.tools.toolbox import Toolbox
from citewise.errors import ChatError
from citewise.library.library import Library
from citewise.library.view import View
from citewise.models.replies import Reply, get_reply

logger = logging.getLogger("citewise.agent")

_ATTEMPTS = 2
_PROMPT_SHARE = 0.75
_DRAFT_EVERY_SECONDS = 0.05


@dataclass(frozen=True)
class Parts:
    library: Library
    model: BaseChatModel | None
    toolbox: Toolbox
    keys: Keys
    ceilings: dict[str, int]


@dataclass(frozen=True)
class Budget:
    """What is left of a turn. Edges read it, and nodes spend it."""

    state: State

    @cached_property
    def context(self) -> Context:
        return Context(**self.state["options"])

    @property
    def seconds(self) -> float:
        return self.context.deadline_seconds - self.state["seconds"]

    @property
    def calls(self) -> int:
        usable = self.state["model_up"] and self.seconds > 0
        return self.context.max_llm_calls - self.state["llm_calls"] if usable else 0

    @property
    def tool_calls(self) -> int:
        return self.context.max_tool_calls - self.state["tool_calls"] if self.seconds > 0 else 0

    @property
    def can_advise(self) -> bool:
        """One call is always kept back for the answer."""
        return self.calls >= 2

    @property
    def can_retry(self) -> bool:
        within = self.state["retry_count"] < self.context.max_retries and self.seconds > 0
        return within and not self.state["exhausted"]


@dataclass
class Turn:
    """`state` is the node's own copy. What `spend` and `warn` change is saved when it returns."""

    name: str
    state: State
    parts: Parts
    runtime: Runtime[Context]
    changes: Json = field(default_factory=dict)
    _clock: float = field(default_factory=time.monotonic)
    _last_draft: float = 0

    @property
    def library(self) -> Library:
        return self.parts.library

    @property
    def collection(self) -> str:
        return self.library.name_of(self.context.collection)

    @cached_property
    def view(self) -> View:
        return self.library.view(self.collection, self.context.within)

    @property
    def budget(self) -> Budget:
        self.count_time()
        return Budget(self.state)

    @property
    def context(self) -> Context:
        return Budget(self.state).context

    @property
    def question(self) -> str:
        return self.state["question"]

    @property
    def evidence(self) -> list[evidence.Evidence]:
        return evidence.load(self.state["evidence"])

    @property
    def history(self) -> list[Exchange]:
        return earlier_exchanges(self.state["messages"], self.context.history_turns)

    @property
    def prompt_tokens(self) -> int:
        return int(self.library.settings.context_tokens * _PROMPT_SHARE)

    def set(self, **values: object) -> None:
        self.changes |= values
        self.state = self.state | values  # type: ignore[assignment]

    def count_time(self) -> None:
        then, self._clock = self._clock, time.monotonic()
        self.set(seconds=self.state.get("seconds", 0) + self._clock - then)

    def warn(self, warning: str) -> None:
        self.set(warnings=list(dict.fromkeys([*self.state["warnings"], warning])))

    def report(self, detail: str, **facts: object) -> None:
        """`facts` let the web page word the step in the reader's language."""
        run = self.runtime.execution_info
        logger.info("%s: %r (thread %s)", self.name, detail, (run and run.thread_id) or "-")
        self.runtime.stream_writer({"step": self.name, "detail": detail, "facts": facts})

    def show_draft(self, text: str) -> None:
        if time.monotonic() - self._last_draft >= _DRAFT_EVERY_SECONDS:
            self._last_draft = time.monotonic()
            self.runtime.stream_writer({"draft": text})

    async def ask_model(
        self,
        messages: Sequence[BaseMessage],
        tools: Sequence[BaseTool] = (),
        on_text: Callable[[str], None] | None = None,
    ) -> Reply | None:
        """None means that this step has to do without: no model, no budget, or a failure."""
        for attempts_left in reversed(range(_ATTEMPTS)):
            if self.parts.model is None or self.budget.calls < 1:
                return None
            self.set(llm_calls=self.state["llm_calls"] + 1)
            try:
                async with asyncio.timeout(self.budget.seconds):
                    settings = self.library.settings
                    reply = await get_reply(self.parts.model, messages, settings, tools, on_text)
            except TimeoutError:
                self._give_up("it had not finished at the turn's deadline")
            except ChatError as error:
                if error.retryable and attempts_left and self.budget.calls:
                    await asyncio.sleep(min(error.wait, self.budget.seconds))
                else:
                    self._give_up(str(error))
            else:
                return self._record(reply)
        return None

    def _record(self, reply: Reply) -> Reply:
        self.set(tokens=self.state["tokens"] + reply.tokens)
        if reply.prompt_was_cut:
            self.warn(
                "The model's server seems to have cut the prompt. "
                "Raise its context size, or lower CITEWISE_CONTEXT_TOKENS."
            )
        return reply

    def _give_up(self, cause: str) -> None:
        self.set(model_up=False)
        self.warn(f"The chat model failed, so citewise went on without it: {cause}.")
