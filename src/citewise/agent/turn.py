"""What a node works with: the state, the library, and the ledger of what it spends."""

import logging
import time
from dataclasses import dataclass, field
from functools import cached_property

from langgraph.runtime import Runtime

from citewise.access import Keys
from citewise.agent.budget import Budget
from citewise.agent.chat_models import ChatModels
from citewise.agent.context import Context
from citewise.agent.evidence.evidence import Evidence, load
from citewise.agent.question.follow_ups import Exchange, earlier_exchanges
from citewise.agent.state import Ledger, State
from citewise.agent.tools.toolbox import Toolbox
from citewise.library.library import Library
from citewise.library.scope import Scope

logger = logging.getLogger("citewise.agent")

_DRAFT_EVERY_SECONDS = 0.05


@dataclass(frozen=True)
class Parts:
    """What one compiled graph is made with."""

    library: Library
    chat: ChatModels | None
    toolbox: Toolbox
    keys: Keys
    ceilings: dict[str, int]


@dataclass
class Turn:
    """Made for one run of one node. `state` is the node's own copy, and includes the ledger."""

    step: str
    state: State
    parts: Parts
    runtime: Runtime[Context]
    ledger: Ledger = field(default_factory=Ledger)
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
        return self.library.scope(self.collection, self.context.within)

    @cached_property
    def context(self) -> Context:
        return Context(**self.state["options"])

    @property
    def budget(self) -> Budget:
        self.count_time()
        return Budget(self.state, self.context)

    @property
    def question(self) -> str:
        return self.state["question"]

    @cached_property
    def evidence(self) -> list[Evidence]:
        """As the step began."""
        return load(self.state["evidence"])

    @cached_property
    def history(self) -> list[Exchange]:
        return earlier_exchanges(self.state["messages"], self.context.history_turns)

    def record(self, entries: Ledger) -> None:
        self.ledger.update(entries)
        self.state = {**self.state, **entries}

    def count_time(self) -> None:
        then, self._clock = self._clock, time.monotonic()
        self.record({"seconds": self.state["seconds"] + self._clock - then})

    def warn(self, warning: str) -> None:
        self.record({"warnings": list(dict.fromkeys([*self.state["warnings"], warning]))})

    def report(self, detail: str, *, step: str = "", **facts: object) -> None:
        """Tell the caller and the log. The web page words `facts` in the reader's language."""
        run, step = self.runtime.execution_info, step or self.step
        logger.info("%s: %r (thread %s)", step, detail, (run and run.thread_id) or "-")
        self.runtime.stream_writer({"step": step, "detail": detail, "facts": facts})

    def show_draft(self, text: str) -> None:
        if time.monotonic() - self._last_draft >= _DRAFT_EVERY_SECONDS:
            self._last_draft = time.monotonic()
            self.runtime.stream_writer({"draft": text})
