"""The graph's state: a few typed records, each owned by the steps that its docstring names.

A thread stores them as plain JSON, so that it outlives any class. A field that is also a field of
the Answer is stored under its own key, where callers read it.
"""

from dataclasses import dataclass, field, fields
from typing import Annotated, Literal, Self, cast

from langchain_core.messages import AnyMessage
from langgraph.graph.message import add_messages
from pydantic import BaseModel
from typing_extensions import TypedDict  # On Python 3.11, pydantic gives only this one a schema.

from citewise.answering.citations import CandidateAnswer, CheckedAnswer
from citewise.core.answer import Citation, Failure, Json, Passage, PendingCall, Route, Status
from citewise.core.messages import Notice
from citewise.core.passage import StoredPassage
from citewise.language.question import Coverage
from citewise.search.evidence import Evidence, Query

Helper = Literal["documents", "chat", "tools"]
RewriteReason = Literal["second hop", "follow-up", "weak evidence", "table"]


class InputState(TypedDict):
    messages: Annotated[list[AnyMessage], add_messages]


class OutputState(InputState):
    """The fields of `Answer`."""

    status: Status | None
    answer: str
    citations: list[Json]
    passages: list[Json]
    related: list[Json]
    route: Route
    original_query: str
    current_query: str
    retrieval_score: float
    retry_count: int
    llm_calls: int
    tool_calls: int
    tokens: int
    thread_id: str | None
    run_id: str | None
    warnings: list[str]
    warning_codes: list[str]
    pending: list[Json]
    error: Json | None


class State(OutputState, total=False):
    options: Json  # The run context as the turn began, so that a resumed turn keeps it.
    request: Json
    search: Json
    drafting: Json
    tools: Json
    ledger: Json
    verdicts: list[Json]
    failed_step: str | None
    next_node: str  # Where the last node sent the turn.


class Request(BaseModel):
    """What is asked. `route` sets it, and `rewrite` revises it."""

    original_query: str = ""
    question: str = ""  # The question standing alone. Evidence is graded against it.
    coverage: Coverage = "passages"
    helper: Helper | None = None  # What is to answer it; None until that has been decided.
    route: Route = "rag"


class Guess(BaseModel):
    """What the wording hints at: a place, a table's query or a survey. It competes in `grade`."""

    coverage: Coverage
    passages: list[Passage]  # The first one's score is the chance that the guess is right.
    evidence: list[Evidence] = []
    computed: CheckedAnswer | None = None
    question: str = ""  # With those that it follows up.
    note: str = ""
    step: str = "retrieve"
    detail: str = ""


class Search(BaseModel):
    """The loop of `retrieve`, `grade` and `rewrite`."""

    queries: list[Query] = []  # What `retrieve` searches for next.
    searched: list[str] = []
    current_query: str = ""
    evidence: list[Evidence] = []
    passages: list[Passage] = []
    sections: list[Passage] = []  # The best of each section, from which `related` is chosen.
    retrieval_score: float = 0.0
    rewrite_for: RewriteReason = "weak evidence"
    retry_count: int = 0
    library_is_empty: bool = False  # A search by keywords alone can find nothing in a full one.
    exhausted: bool = False  # Another search would find nothing new.
    guess: Guess | None = None
    computed: CheckedAnswer | None = None  # What code worked out from a table or the catalogue.
    dead_end: str = ""  # The reply, if there turned out to be nothing to read.
    table_doubt: str = ""  # Why a table that the question seems to be about could not be queried.
    table_columns: str = ""  # That table, described for a model.
    note: str = ""  # How much of the library a question about whole documents covered.


class Drafting(BaseModel):
    """`generate` and `verify`."""

    draft: CandidateAnswer | None = None
    given: list[StoredPassage] = []  # What `generate` has worked from, and is not given again.
    carried: list[StoredPassage] = []  # What the model asked to have in its next prompt.
    generations: int = 0
    faults: list[str] = []  # Why the last draft was sent back. Only one in a turn is.
    missing: str = ""  # What the model said the evidence lacks.

    def has_seen(self, passage: StoredPassage) -> bool:
        return any(
            each.version == passage.version and passage.text in each.text for each in self.given
        )


class Tools(BaseModel):
    """`plan` and `act`."""

    exchanges: list[Json] = []  # Each batch of proposed calls, and then their replies.
    tool_calls: int = 0
    outage: Failure | None = None
    tries_again: bool = False  # The turn failed for a tool that was down, and will call it again.
    settled: list[Json] = []  # What became of the latest calls that waited, in any turn.
    web_left: bool = False  # The fallback to the web is on, and untried.


class Ledger(BaseModel):
    """What any step spends or notes on its way. It is saved even if the step then fails."""

    seconds: float = 0.0  # Time spent in nodes, which leaves out any wait for approval.
    llm_calls: int = 0
    tokens: int = 0
    model_up: bool = True  # False once the chat model has failed in this turn.
    notices: list[Notice] = []
    verdicts: list[Json] = []  # Each written sentence, with its verdict and the reason.


class Outcome(BaseModel):
    """How the turn ended or paused."""

    status: Status | None = None
    answer: str = ""
    citations: list[Citation] = []
    related: list[Passage] = []
    pending: list[PendingCall] = []
    error: Failure | None = None
    failed_step: str | None = None  # Where a failed turn resumes.


@dataclass
class Records:
    request: Request = field(default_factory=Request)
    search: Search = field(default_factory=Search)
    drafting: Drafting = field(default_factory=Drafting)
    tools: Tools = field(default_factory=Tools)
    ledger: Ledger = field(default_factory=Ledger)
    outcome: Outcome = field(default_factory=Outcome)

    @classmethod
    def load(cls, state: Json) -> Self:
        kinds = {each.name: cast(type[BaseModel], each.type) for each in fields(Records)}
        loaded: Json = {
            name: kind.model_validate(state.get(name, {}) | _published(kind, state))
            for name, kind in kinds.items()
        }
        return cls(**loaded)

    def dump(self) -> Json:
        state: Json = {
            "warnings": [each.text() for each in self.ledger.notices],
            "warning_codes": [each.code for each in self.ledger.notices],
        }
        for name in (each.name for each in fields(Records)):
            record: BaseModel = getattr(self, name)
            published = set(_published(type(record), State.__annotations__))
            state |= record.model_dump(mode="json", include=published)
            if name in State.__annotations__:
                state[name] = record.model_dump(
                    mode="json", exclude=published, exclude_defaults=True
                )
        return state


def _published(kind: type[BaseModel], state: Json) -> Json:
    return {name: state[name] for name in kind.model_fields if name in state}
