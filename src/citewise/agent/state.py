"""The graph's state: a few typed records, each owned by the steps that its docstring names.

A thread stores them as plain JSON, so that it outlives any class. A field that is also a field of
the Answer is stored under its own key, where callers read it.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Annotated, Literal, Self, cast

from langchain_core.messages import AnyMessage
from langgraph.graph.message import add_messages
from pydantic import BaseModel
from typing_extensions import TypedDict  # On Python 3.11, pydantic gives only this one a schema.

from citewise.agent.context import Strategy
from citewise.answering.citations import DraftAnswer
from citewise.core.answer import Citation, Failure, Json, Passage, PendingCall, Route, Status
from citewise.core.messages import Notice
from citewise.core.passage import StoredPassage
from citewise.search.evidence import Evidence, Query
from citewise.search.scoring import Features


class InputState(TypedDict):
    messages: Annotated[list[AnyMessage], add_messages]


class OutputState(InputState):
    """The fields of `Answer`."""

    status: Status | None
    answer: str
    citations: list[Json]
    passages: list[Json]
    related: list[Json]
    suggestions: list[str]
    approved: str | None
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
    notices: list[Json]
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
    """What is asked, and how it is to be answered. `route` sets it."""

    original_query: str = ""
    question: str = ""  # Shortened and respelled. Evidence is graded against it.
    standalone: str = ""  # With any earlier question that it follows up, one on each line.
    strategy: Strategy | None = None
    route: Route = "rag"


class Candidate(BaseModel):
    """One way to answer. All kinds are scored by the same fitted model."""

    kind: Literal["section", "place", "table", "documents"]
    features: Features
    chance: float = 0.0
    passages: list[StoredPassage] = []
    sources: list[StoredPassage] = []  # What a chat model is given of it.
    draft: DraftAnswer | None = None  # A section's quotations are chosen only if it wins.
    refusal_text: str = ""  # The reply, if the request is understood but cannot be met.
    question: str = ""  # As `Request.standalone`.
    detail: str = ""  # For the caller's list of steps.


class Search(BaseModel):
    """The loop of `retrieve`, `grade` and `rewrite`."""

    queries: list[Query] = []  # What `retrieve` searches for next.
    searched: list[str] = []
    current_query: str = ""
    evidence: list[Evidence] = []
    candidates: list[Candidate] = []  # Best first, once they are graded.
    passages: list[Passage] = []
    sections: list[Passage] = []  # The best of each section, from which `related` is chosen.
    retrieval_score: float = 0.0
    retry_count: int = 0
    is_reworded: bool = False  # The chat model has been asked for queries.
    exhausted: bool = False  # Another search would find nothing new.
    library_is_empty: bool = False  # A search by keywords alone can find nothing in a full one.
    table_doubt: str = ""  # Why a table that the question seems to be about could not be queried.
    table_questions: list[str] = []  # What could be asked of it instead.
    approved_questions: list[str] = []  # Those of the approved answers that are near this one.
    approved_sources: list[StoredPassage] = []  # Those answers, for a chat model to judge.


class Drafting(BaseModel):
    """`generate` or `plan` writes the draft, and `verify` checks it."""

    draft: DraftAnswer | None = None
    sources: list[StoredPassage] = []  # All that the model was given. [1] is the first.
    table_citations: dict[str, list[Citation]] = {}  # By its source's id: the rows behind a figure.
    refusals: int = 0  # How often the model has found no answer in its sources.
    is_sent_back: bool = False  # The draft failed its check, and is to be written again.
    has_redrafted: bool = False
    is_unsupported: bool = False  # Nothing that the model wrote could be kept.

    def number_of(self, passage: StoredPassage) -> int | None:
        """That of a source which holds all of it."""
        numbered = enumerate(self.sources, start=1)
        holding = (
            n for n, s in numbered if s.version == passage.version and passage.text in s.text
        )
        return next(holding, None)

    def numbered(self, passages: Iterable[StoredPassage]) -> list[int]:
        """Those that are new become sources. A source keeps its number for the whole turn."""
        numbers = []
        for passage in passages:
            if not (number := self.number_of(passage)):
                self.sources.append(passage)
            numbers.append(number or len(self.sources))
        return list(dict.fromkeys(numbers))


class Call(BaseModel):
    id: str  # The model's own, which may repeat from one reply to the next.
    key: str = ""  # Ours, by which a decision names it.
    name: str
    args: Json
    signature: Json | None = None  # Gemini wants it back with the results.
    unreadable: bool = False  # Its arguments were not JSON.
    is_unsteered: bool = False  # No document or web page had been read when it was worded.
    rejected: bool = False
    status: str | None = None  # The name of a CallStatus, once it has one.

    @property
    def shown(self) -> str:
        return f"{self.name}({json.dumps(self.args, ensure_ascii=False)})"


class ChatMessage(BaseModel):
    """A message to or from the model. It names its sources by number, so they can be dropped."""

    type: Literal["question", "user", "ai", "tool"]  # A question opens a conversation.
    text: str = ""
    sources: list[int] = []
    ending: str = ""  # What follows the sources.
    kinds: list[str] = []  # Of the text in it that others wrote: "document" or "web".
    calls: list[Call] = []
    is_by_code: bool = False  # The model did not make these calls.
    replayed: Json = {}  # Its reasoning, which some providers want back.
    at: int = 0  # When the calls were proposed, in milliseconds.
    id: str = ""  # Of the call that it replies to.


class Tools(BaseModel):
    """The conversation with the chat model, and what `act` has done."""

    transcript: list[ChatMessage] = []
    tool_calls: int = 0
    outage: Failure | None = None
    tries_again: bool = False  # The turn failed for a tool that was down, and will call it again.
    settled: list[Json] = []  # What became of the latest calls that waited, in any turn.
    web_left: bool = False  # The fallback to the web is on, and untried.

    @property
    def kinds_read(self) -> set[str]:
        return {kind for message in self.transcript for kind in message.kinds}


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
    suggestions: list[str] = []
    approved: str | None = None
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

    def documents_held(self) -> set[str]:
        """The ids of those whose text the turn is working with."""
        search, drafting = self.search, self.drafting
        passages = [*drafting.sources, *search.approved_sources]
        passages += (p for item in search.evidence for p in item.passages)
        passages += (p for each in search.candidates for p in each.sources)
        passages += (quote.passage for quote in (drafting.draft.quotes if drafting.draft else ()))
        return {passage.document for passage in passages if passage.kind == "document"}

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
