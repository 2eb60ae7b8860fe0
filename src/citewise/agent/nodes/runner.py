"""Run a step as a LangGraph node: for its caller, within the ceilings, and catching failures."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Protocol

from langgraph.config import get_config
from langgraph.graph import END
from langgraph.runtime import Runtime

from citewise.access import Caller, acting_for
from citewise.agent.ceilings import clamp_to_ceilings
from citewise.agent.context import Context
from citewise.agent.endings import failed
from citewise.agent.nodes import Go
from citewise.agent.nodes.route import fresh_turn
from citewise.agent.state import Outcome, State
from citewise.agent.stored_turns import missing_keys
from citewise.agent.tools.batch import report_abandoned_calls
from citewise.agent.tools.journal import Journal
from citewise.agent.turn import Parts, Turn
from citewise.answer import Answer, Failure
from citewise.errors import CitewiseError, UnauthorizedError
from citewise.notices import worded

Step = Callable[[Turn], Awaitable[Go[Any, Any]]]


class Node(Protocol):
    async def __call__(self, state: State, *, runtime: Runtime[Context]) -> State: ...


def as_node(step: Step, parts: Parts, begins_turn: bool) -> Node:
    async def node(state: State, *, runtime: Runtime[Context]) -> State:
        update = fresh_turn(state, parts, runtime.context) if begins_turn else missing_keys(state)
        if parts.keys and runtime.server_info:
            update |= clamp_to_ceilings(state | update, parts.ceilings)
        turn = Turn(step.__name__, state | update, parts, runtime)
        try:
            if begins_turn:
                await report_abandoned_calls(turn, Journal(get_config()), state)
            with _for_the_caller(turn):
                result = await step(turn)
        except CitewiseError as error:  # The server would hide a raised error's cause.
            result = Go(END, failed(turn, Failure.of(error), resume_at=turn.step))
        turn.count_time()
        update = {**update, **turn.ledger}
        for changes in result.changes:
            update |= changes
        if update.get("status"):
            codes = [worded(each).code for each in (state | update)["warnings"]]
            update = {**update, **_identifiers(runtime), "warning_codes": codes}
            # Clients take it from here, as the `values` stream repeats the whole conversation.
            runtime.stream_writer({"answer": Answer.model_validate(state | update).model_dump()})
        return {**update, "next_node": result.to}

    return node


def _for_the_caller(turn: Turn) -> AbstractContextManager[None]:
    """The server names the run's caller, and no input can change that."""
    server, keys = turn.runtime.server_info, turn.parts.keys
    if not keys or server is None:
        return nullcontext()
    try:
        return acting_for(keys.named(server.user.identity if server.user else None))
    except UnauthorizedError:  # The key was withdrawn while its run waited.
        return acting_for(Caller(can_write=False, collections=()))


def _identifiers(runtime: Runtime[Context]) -> Outcome:
    run = runtime.execution_info
    run_id = (run and run.run_id) or get_config().get("metadata", {}).get("run_id")
    return {"thread_id": run.thread_id if run else None, "run_id": run_id and str(run_id)}
