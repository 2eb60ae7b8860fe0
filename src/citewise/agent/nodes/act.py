"""Choose tool calls and run them. Each gets a reply, and only a success becomes evidence."""

from typing import Any, Literal

from langgraph.config import get_config
from langgraph.types import interrupt

from citewise.agent.model_mode.calls import with_model
from citewise.agent.model_mode.planning import next_calls
from citewise.agent.state import Outcome
from citewise.agent.tools.approval import (
    CallStatus,
    approved_arguments,
    ids_in,
    request_for,
    too_late,
)
from citewise.agent.tools.calls import STARTED, propose, run_batch, shown_call, without_rejected
from citewise.agent.tools.toolbox import ToolResult
from citewise.agent.turn import Turn
from citewise.core.answer import Failure, Json
from citewise.core.errors import ToolError
from citewise.core.messages import notice
from citewise.platform.journal import Journal, requested_at_ms
from citewise.search.evidence import Evidence, accumulate
from citewise.search.tuning import TUNING

_DECISIONS_REMEMBERED = 20


async def plan(turn: Turn) -> Literal["act", "grade"]:
    if turn.outcome.pending:  # A late decision left these calls waiting.
        return "act"
    may_plan = turn.request.helper == "tools" and turn.budget.has_spare_call
    if may_plan and turn.budget.tool_calls and (proposal := await with_model(turn, next_calls)):
        calls = without_rejected(turn, proposal.calls)
        turn.report(", ".join(map(shown_call, calls)) or "done")
        if calls:
            propose(turn, calls, proposal.reasoning)
            return "act"
    if not turn.tools.exchanges:  # No tool was ever called, so it is for the documents after all.
        turn.request.route, turn.request.helper = "rag", "documents"
    return "grade"


async def act(turn: Turn) -> Literal["plan"]:
    proposal, journal = turn.tools.exchanges[-1], Journal(get_config())
    calls, pending = proposal["calls"], [call.model_dump() for call in turn.outcome.pending]
    if pending and STARTED in await journal.read():
        turn.warn(notice("decided_already"))
    elif pending:
        reply = interrupt(request_for(pending))
        if _is_for_other_calls(reply, pending, proposal):
            turn.warn(too_late(ids_in(reply), turn.tools.settled))
            return "plan"
        calls = _as_decided(calls, pending, reply)
    _record(turn, await run_batch(turn, journal, calls))
    turn.outcome = Outcome()
    return "plan"


def _is_for_other_calls(reply: Any, pending: list[Json], proposal: Json) -> bool:
    """A reply that names no call is for those that waited when it was sent."""
    if named := ids_in(reply):
        return not set(named) <= {call["id"] for call in pending}
    sent = requested_at_ms(get_config())
    return sent is not None and sent < proposal.get("at", 0)


def _as_decided(calls: list[Json], pending: list[Json], reply: Any) -> list[Json]:
    decisions: dict[str, Json] = {call["id"]: {"rejected": True} for call in pending}
    decisions |= {key: {"args": args} for key, args in approved_arguments(pending, reply).items()}
    return [call | decisions.get(call["key"], {}) for call in calls]


def _record(turn: Turn, ends: list[tuple[Json, CallStatus, ToolResult]]) -> None:
    tools, waited = turn.tools, {call.id for call in turn.outcome.pending}
    calls = [call | {"status": status.name} for call, status, _ in ends]
    tools.exchanges[-1] = tools.exchanges[-1] | {"calls": calls}
    tools.tool_calls = min(tools.tool_calls + len(calls), turn.context.max_tool_calls)
    for call, status, result in ends:
        kinds = {passage.kind for passage in result.passages}
        kinds |= {"document"} if result.has_read else set()
        reply = {"type": "tool", "id": call["id"], "text": result.reply, "kinds": sorted(kinds)}
        tools.exchanges.append(reply)
        turn.search.evidence = accumulate(turn.search.evidence, _as_evidence(result))
        problem = result.problem.text() if result.problem else ""
        if result.problem:
            turn.warn(result.problem)
        if result.outage:
            tools.outage = Failure.of(ToolError(problem))
        elif result.passages:
            tools.outage = None
        if call["key"] in waited:
            settled = {"id": call["key"], "call": shown_call(call), "status": status.name}
            tools.settled = [*tools.settled, settled][-_DECISIONS_REMEMBERED:]
        turn.report(problem or f"{call['name']}: {len(result.passages)} found")


def _as_evidence(result: ToolResult) -> list[Evidence]:
    return [
        Evidence(
            passage=passage,
            pinned=result.is_chosen or passage.kind == "tool" or rank == 0,
            nudge=TUNING.chosen_by_the_model if result.is_chosen else 0.0,
        )
        for rank, passage in enumerate(result.passages)
    ]
