"""The graph's state, grouped by the step that owns each part.

It is messages and plain JSON, so that a stored thread outlives any class. The groups share one
flat set of keys, because a turn that an earlier release stored must find its keys again. Every key
is optional, so a group is also the type of an update to it.
"""

from typing import Annotated, Any, Literal

from langchain_core.messages import AnyMessage
from langgraph.graph.message import add_messages
from typing_extensions import TypedDict  # On Python 3.11, pydantic gives only this one a schema.

from citewise.answer import Route, Status

Json = dict[str, Any]
Reading = Literal["passages", "place", "catalogue", "summary", "each"]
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


class Ledger(TypedDict, total=False):
    """What any step spends or notes on its way. It is saved even if the step then fails."""

    options: Json  # The run context as the turn began, so that a resumed turn keeps it.
    seconds: float  # Time spent in nodes, which leaves out any wait for approval.
    llm_calls: int
    tokens: int
    model_up: bool  # False once the chat model has failed in this turn.
    warnings: list[str]
    verdicts: list[Json]  # Each written sentence, with its verdict and the reason.


class Question(TypedDict, total=False):
    """Set by `route`, and revised by `rewrite`."""

    original_query: str
    question: str  # The question standing alone. Evidence is graded against it.
    reading: Reading  # What must be read to answer it.
    helper: Helper | None  # What is to answer it; None until that has been decided.
    route: Route


class Search(TypedDict, total=False):
    """The loop of `retrieve`, `grade` and `rewrite`."""

    queries: list[Json]  # What `retrieve` searches for next.
    searched: list[str]
    current_query: str
    evidence: list[Json]
    passages: list[Json]
    retrieval_score: float
    rewrite_for: RewriteReason  # Said by the node that sends the turn to `rewrite`.
    retry_count: int
    exhausted: bool  # Another search would find nothing new.
    table_doubt: str  # Why a table that the question seems to be about could not be queried.
    table_columns: str  # That table, described for a model.
    note: str  # How much of the library a question about whole documents covered.


class Drafting(TypedDict, total=False):
    """`generate` and `verify`."""

    draft: Json | None  # Quotations or written text that `verify` has yet to check.
    shown: list[str]  # The passages that `generate` has seen.
    generations: int
    faults: list[str]  # Why the last draft was sent back. Only one in a turn is.
    missing: str  # What the model said the evidence lacks.


class Tools(TypedDict, total=False):
    """`plan` and `act`."""

    tool_messages: list[Json]
    tool_calls: int
    tool_outage: Json | None
    tries_again: bool  # The turn failed for a tool that was down, and will call it if resumed.
    settled: list[Json]  # What became of the latest calls that waited, in any turn.
    web_left: bool  # The fallback to the web is on, and untried.


class Outcome(TypedDict, total=False):
    """How the turn ended or paused."""

    messages: Annotated[list[AnyMessage], add_messages]
    status: Status | None
    answer: str
    citations: list[Json]
    pending: list[Json]
    error: Json | None
    warning_codes: list[str]
    failed_step: str | None  # Where a failed turn resumes.
    thread_id: str | None
    run_id: str | None


class State(Ledger, Question, Search, Drafting, Tools, Outcome, total=False):
    next_node: str  # Where the last node sent the turn.
    intent: str | None  # Only in turns that version 0.1 stored; see `stored_turns.py`.
