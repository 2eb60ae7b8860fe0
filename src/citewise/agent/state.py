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
    error: Json | None


class State(OutputState):
    queries: list[Json]  # What `retrieve` searches for next.
    searched: list[str]
    evidence: list[Json]
    found_new: bool
    draft: list[Json]  # Quotations that `verify` has yet to check.
