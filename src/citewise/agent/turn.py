"""What a node works with: the turn's records, the library, and the way to tell the caller."""

import logging
import time
from dataclasses import dataclass, field
from functools import cached_property

from langchain_core.messages import AIMessage, AnyMessage
from langgraph.config import get_config
from langgraph.runtime import Runtime

from citewise.agent.budget import Budget
from citewise.agent.context import Context
from citewise.agent.state import Records
from citewise.agent.tools.toolbox import Toolbox
from citewise.answering.history import Exchange, earlier_exchanges
from citewise.answering.prompts import JUST_CHAT, NO_ANSWER
from citewise.core.messages import Notice, phrase
from citewise.language.question import Question, parsed
from citewise.library.library import Library
from citewise.models.completions import ChatModels, ModelChoice
from citewise.search.scope import Scope

logger = logging.getLogger("citewise.agent")

_DRAFT_EVERY_SECONDS = 0.05


@dataclass(frozen=True)
class Parts:
    """What one compiled graph is made with."""

    library: Library
    models: ModelChoice
    toolbox: Toolbox
    ceilings: dict[str, int]

    @property
    def chat(self) -> ChatModels | None:
        return self.models.of(self.library.settings)


@dataclass(kw_only=True)
class Turn(Records):
    """Made for one run of one node, which changes the records in place."""

    step: str
    parts: Parts
    runtime: Runtime[Context]
    context: Context
    messages: list[AnyMessage]
    reply: AIMessage | None = None  # Set when the turn ends.
    _clock: float = field(default_factory=time.monotonic)
    _last_draft: float = 0

    @property
    def library(self) -> Library:
        return self.parts.library

    @property
    def collection(self) -> str:
        return self.library.name_of(self.context.collection)

    @cached_property
    def scope(self) -> Scope:
        return self.new_scope()

    def new_scope(self) -> Scope:
        """For work in parallel, as a scope remembers what it has fetched."""
        return self.library.scope(self.collection, self.context.sources)

    @property
    def budget(self) -> Budget:
        self.count_time()
        return Budget(self, self.context, has_model=self.parts.chat is not None)

    @property
    def question(self) -> Question:
        return parsed(self.request.question)

    @cached_property
    def history(self) -> list[Exchange]:
        return earlier_exchanges(self.messages, self.context.history_turns)

    def count_time(self) -> None:
        then, self._clock = self._clock, time.monotonic()
        self.ledger.seconds += self._clock - then

    def say(self, name: str, *values: object) -> str:
        return phrase(name, self.question.language, *values)

    def warn(self, warning: Notice) -> None:
        if warning not in self.ledger.notices:
            self.ledger.notices.append(warning)

    def report(self, detail: str, *, step: str = "", **facts: object) -> None:
        """Tell the caller and the log. The web page words `facts` in the reader's language."""
        run, step = self.runtime.execution_info, step or self.step
        logger.info("%s: %r (thread %s)", step, detail, (run and run.thread_id) or "-")
        self.runtime.stream_writer({"step": step, "detail": detail, "facts": facts})

    def show_draft(self, text: str) -> None:
        may_be_no_answer = any(word.startswith(text.strip()) for word in (NO_ANSWER, JUST_CHAT))
        if not may_be_no_answer and time.monotonic() - self._last_draft >= _DRAFT_EVERY_SECONDS:
            self._last_draft = time.monotonic()
            self.runtime.stream_writer({"draft": text})

    @property
    def run_id(self) -> str | None:
        run = self.runtime.execution_info
        found = (run and run.run_id) or get_config().get("metadata", {}).get("run_id")
        return str(found) if found else None
