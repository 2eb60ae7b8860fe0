"""Run the proposed tool calls. Each gets a reply, and only a success becomes evidence."""

from typing import Any, Literal

from langgraph.config import get_config
from langgraph.types import interrupt

from citewise.agent.evidence.evidence import Evidence, accumulate, dump
from citewise.agent.nodes import Go
from citewise.agent.run_clock import requested_at_ms
from citewise.agent.state import Json, Search
from citewise.agent.tools.approval import approved_arguments, ids_in, request_for, too_late
from citewise.agent.tools.batch import STARTED, run_batch
from citewise.agent.tools.fates import Fate
from citewise.agent.tools.journal import Journal
from citewise.agent.tools.proposals import Proposed, key_of, shown_call
from citewise.agent.tools.toolbox import ToolResult
from citewise.agent.turn import Turn
from citewise.answer import Failure
from citewise.errors import ToolError

_CHOSEN_BY_THE_MODEL = 2.0  # Added to the grade of what it chose to read.
_DECISIONS_REMEMBERED = 20


class Acted(Proposed, Search, total=False):
    """What `act` may change."""


async def act(turn: Turn) -> Go[Literal["plan"], Acted]:
    proposal, pending = turn.state["tool_messages"][-1], turn.state["pending"]
    calls, journal = proposal["calls"], Journal(get_config())
    if pending and STARTED in await journal.read():
        turn.warn("These calls had been decided already, and that decision stands.")
    elif pending:
        reply = interrupt(request_for(pending))
        if _is_for_other_calls(reply, pending, proposal):
            turn.warn(too_late(ids_in(reply), turn.state["settled"]))
            return Go("plan", {"status": "needs_approval"})
        calls = _as_decided(calls, pending, reply)
    changes = _recorded(turn, await run_batch(turn, journal, calls))
    return Go("plan", {**changes, "status": None, "answer": "", "pending": []})


def _is_for_other_calls(reply: Any, pending: list[Json], proposal: Json) -> bool:
    """A reply that names no call is for those that waited when it was sent."""
    if named := ids_in(reply):
        return not set(named) <= {call["id"] for call in pending}
    sent = requested_at_ms(get_config())
    return sent is not None and sent < proposal.get("at", 0)


def _as_decided(calls: list[Json], pending: list[Json], reply: Any) -> list[Json]:
    decisions: dict[str, Json] = {call["id"]: {"rejected": True} for call in pending}
    decisions |= {key: {"args": args} for key, args in approved_arguments(pending, reply).items()}
    return [call | decisions.get(key_of(call), {}) for call in calls]


def _recorded(turn: Turn, ends: list[tuple[Json, Fate, ToolResult]]) -> Acted:
    *earlier, proposal = turn.state["tool_messages"]
    replies: list[Json] = []
    evidence, outage = turn.evidence, turn.state["tool_outage"]
    for call, _, outcome in ends:
        kinds = sorted({p.kind for p in outcome.passages} | set(outcome.has_read * ["document"]))
        replies.append({"type": "tool", "id": call["id"], "text": outcome.reply, "kinds": kinds})
        evidence = accumulate(evidence, _as_evidence(outcome))
        if outcome.problem:
            turn.warn(outcome.problem)
        if outcome.outage:
            outage = Failure.of(ToolError(outcome.problem)).model_dump()
        elif outcome.passages:
            outage = None
        turn.report(outcome.problem or f"{call['name']}: {len(outcome.passages)} found")
    left = turn.context.max_tool_calls - turn.state["tool_calls"]
    calls = [call | {"fate": fate.name} for call, fate, _ in ends]
    waited = {call["id"] for call in turn.state["pending"]}
    settled = [
        {"id": key_of(call), "call": shown_call(call), "outcome": fate.value}
        for call, fate, _ in ends
        if key_of(call) in waited
    ]
    return {
        "tool_messages": [*earlier, proposal | {"calls": calls}, *replies],
        "tool_calls": turn.state["tool_calls"] + min(len(calls), left),
        "tool_outage": outage,
        "evidence": dump(evidence),
        "settled": [*turn.state["settled"], *settled][-_DECISIONS_REMEMBERED:],
    }


def _as_evidence(outcome: ToolResult) -> list[Evidence]:
    return [
        Evidence(
            passage=passage,
            pinned=outcome.is_chosen or passage.kind == "tool" or rank == 0,
            nudge=_CHOSEN_BY_THE_MODEL * outcome.is_chosen,
        )
        for rank, passage in enumerate(outcome.passages)
    ]
