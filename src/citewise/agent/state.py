"""The graph's state: messages and plain JSON, so that a stored thread outlives any class."""

from typing import Annotated, Any

from langchain_core.messages import AnyMessage
from langgraph.graph.message import add_messages
from typing_extensions import TypedDict  # On Python 3.11, pydantic gives only this one a schema.

from citewise.answer import Route, Status

Json = dict[str, Any]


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
    pending: list[Json]
    error: Json | None


class State(OutputState):
    options: Json  # The run context as the turn began, so that a resumed turn keeps it.
    seconds: float  # Time spent in nodes, which leaves out any wait for approval.
    model_up: bool
    failed_step: str | None

    question: str  # The question standing alone. Evidence is graded against it.
    follows_up: bool
    intent: str | None  # The model's route, or the kind of survey.
    queries: list[Json]  # What `retrieve` searches for next.
    searched: list[str]
    evidence: list[Json]
    partial: bool  # The best passage leaves part of the question open, for a second hop.
    exhausted: bool  # The last retry found nothing new.
    web_left: bool  # The fallback to the web is on, and untried.

    shown: list[str]  # The passages that `generate` has seen.
    generations: int
    missing: str  # What the model said the evidence lacks.
    draft: Json | None  # Quotations or written text that `verify` has yet to check.
    verdicts: list[Json]  # Each written sentence, with its verdict and the reason.
    note: str  # How much a survey covered.

    tool_messages: list[Json]
    tool_outage: Json | None
