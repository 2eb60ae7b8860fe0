"""What every node shares: its report to the log and the stream, and how it fails."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Protocol

from langchain_core.messages import AIMessage
from langgraph.runtime import Runtime

from citewise.agent.context import Context
from citewise.agent.state import Json, State
from citewise.answer import Failure, Status
from citewise.errors import CitewiseError
from citewise.library.library import Library

logger = logging.getLogger("citewise.agent")


@dataclass(frozen=True)
class Turn:
    """What a node works with."""

    name: str
    state: State
    library: Library
    runtime: Runtime[Context]

    @property
    def context(self) -> Context:
        return context_of(self.runtime)

    @property
    def question(self) -> str:
        return self.state["original_query"]

    def report(self, detail: str) -> None:
        run = self.runtime.execution_info
        thread = (run and run.thread_id) or "-"
        logger.info("%s: %r (thread %s)", self.name, detail, thread)
        self.runtime.stream_writer({"step": self.name, "detail": detail})


Step = Callable[[Turn], Awaitable[Json]]


class Node(Protocol):
    async def __call__(self, state: State, *, runtime: Runtime[Context]) -> Json: ...


def as_node(step: Step, library: Library) -> Node:
    async def node(state: State, *, runtime: Runtime[Context]) -> Json:
        try:
            return await step(Turn(step.__name__, state, library, runtime))
        except CitewiseError as error:
            # The server would hide a raised error's cause from the caller.
            return {"error": Failure.of(error).model_dump()}

    return node


def context_of(runtime: Runtime[Context]) -> Context:
    return runtime.context or Context()


def finish(status: Status, answer: str, citations: list[Json] | None = None) -> Json:
    """End the turn. Nothing else adds to `messages`."""
    outcome = {"status": status, "citations": citations or []}
    message = AIMessage(answer, response_metadata=outcome)
    return outcome | {"answer": answer, "messages": [message], "evidence": [], "draft": []}
