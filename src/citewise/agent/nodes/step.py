"""What every node shares: how it is accounted for, how it fails, and how a turn ends."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol

from langchain_core.messages import AIMessage
from langgraph.config import get_config
from langgraph.runtime import Runtime

from citewise.access import Caller, acting_for
from citewise.agent.ceilings import held_down
from citewise.agent.context import Context
from citewise.agent.state import Json, State
from citewise.agent.turn import Parts, Turn
from citewise.answer import Answer, Citation, Failure, Status
from citewise.errors import CitewiseError, UnauthorizedError

_NEAREST_KEPT = 3

Step = Callable[[Turn], Awaitable[None]]


class Node(Protocol):
    async def __call__(self, state: State, *, runtime: Runtime[Context]) -> Json: ...


def as_node(step: Step, parts: Parts) -> Node:
    async def node(state: State, *, runtime: Runtime[Context]) -> Json:
        turn = Turn(step.__name__, state, parts, runtime)
        try:
            await _run(step, turn)
        except CitewiseError as error:
            # The server would hide a raised error's cause from the caller.
            turn.set(error=Failure.of(error).model_dump(), failed_step=turn.name)
        turn.count_time()
        if turn.changes.get("status"):
            turn.set(**_identifiers(runtime))
            # Clients take it from here, as the `values` stream repeats the whole conversation.
            runtime.stream_writer({"answer": Answer.model_validate(turn.state).model_dump()})
        return turn.changes

    return node


async def _run(step: Step, turn: Turn) -> None:
    """On behalf of the run's caller, whom the server names and no input can change."""
    server, keys = turn.runtime.server_info, turn.parts.keys
    if not keys or server is None:
        return await step(turn)
    turn.set(**held_down(turn.state, turn.parts.ceilings))
    try:
        caller = keys.named(server.user.identity if server.user else None)
    except UnauthorizedError:  # The key was withdrawn while its run waited.
        caller = Caller(can_write=False, collections=())
    with acting_for(caller):
        await step(turn)
    return turn.set(**held_down(turn.state, turn.parts.ceilings))


def finish(turn: Turn, status: Status, answer: str, citations: Sequence[Citation] = ()) -> None:
    """End the turn. Nothing else adds to `messages`."""
    outcome = {"status": status, "citations": [citation.model_dump() for citation in citations]}
    text = "\n\n".join(filter(None, [answer, turn.state["note"]]))
    nearest = turn.state["passages"][:_NEAREST_KEPT] if status == "unknown" else []
    kept = {"question": turn.question, "warnings": turn.state["warnings"], "passages": nearest}
    message = AIMessage(text, response_metadata=outcome | kept)
    turn.set(**outcome, answer=text, messages=[message])
    if status != "failed":  # A failed turn keeps its work, to be resumed.
        turn.set(evidence=[], draft=None)


def _identifiers(runtime: Runtime[Context]) -> Json:
    run = runtime.execution_info
    run_id = (run and run.run_id) or get_config().get("metadata", {}).get("run_id")
    return {"thread_id": run and run.thread_id, "run_id": run_id and str(run_id)}
