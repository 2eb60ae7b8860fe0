"""Run the proposed tool calls. Each gets a reply, and only a success becomes evidence."""

import asyncio
from typing import Literal

from langchain_core.messages import ToolCall
from langgraph.types import interrupt

from citewise.agent.evidence.evidence import Evidence, accumulate, dump
from citewise.agent.nodes import Go
from citewise.agent.state import Json, Search
from citewise.agent.tools.approval import decided
from citewise.agent.tools.proposals import Proposed
from citewise.agent.tools.toolbox import ToolResult
from citewise.agent.turn import Turn
from citewise.answer import Failure
from citewise.errors import ToolError

_CHOSEN_BY_THE_MODEL = 2.0  # Added to the grade of what it chose to read.
_HOW_TO_REPLY = 'Reply "approve", "reject", or {"type": "edit", "args": {...}}.'


class Acted(Proposed, Search, total=False):
    """What `act` may change."""


async def act(turn: Turn) -> Go[Literal["plan"], Acted]:
    *earlier, proposal = turn.state["tool_messages"]
    # First, as the node starts again from the top when the run is resumed.
    allowed = _approved(turn, proposal["calls"])
    calls = [call | (allowed.get(call["id"]) or {}) for call in proposal["calls"]]
    within = turn.budget.tool_calls
    outcomes = await asyncio.gather(
        *(_run(turn, call, allowed, index < within) for index, call in enumerate(calls))
    )
    replies: list[Json] = []
    evidence, outage = turn.evidence, turn.state["tool_outage"]
    for call, outcome in zip(calls, outcomes, strict=True):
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
    changes: Acted = {
        "tool_messages": [*earlier, proposal | {"calls": calls}, *replies],
        "tool_calls": turn.state["tool_calls"] + min(len(calls), within),
        "tool_outage": outage,
        "evidence": dump(evidence),
    }
    return Go("plan", {**changes, "status": None, "answer": "", "pending": []})


def _approved(turn: Turn, calls: list[Json]) -> dict[str, ToolCall | None]:
    allowed: dict[str, ToolCall | None] = {
        c["id"]: ToolCall(name=c["name"], args=c["args"], id=c["id"], type="tool_call")
        for c in calls
    }
    if pending := turn.state["pending"]:
        decision = interrupt({"pending": pending, "how": _HOW_TO_REPLY})
        waiting = [call for each in pending if (call := allowed[each["id"]])]
        allowed |= zip((each["id"] for each in pending), decided(waiting, decision), strict=True)
    return allowed


async def _run(
    turn: Turn, call: Json, allowed: dict[str, ToolCall | None], within: bool
) -> ToolResult:
    name, approved = call["name"], allowed[call["id"]]
    if not within:
        refusal = f"{name} was not run: the turn's tool budget or time is spent."
    elif call.get("unreadable"):
        refusal = f"{name} was not run: its arguments were not valid JSON."
    elif approved is None:
        refusal = f"{name} was not run: the user rejected the call."
    else:
        return await turn.parts.toolbox.run(approved, turn.budget.seconds, turn.scope)
    return ToolResult(f"ERROR. {refusal}", problem=refusal)


def _as_evidence(outcome: ToolResult) -> list[Evidence]:
    return [
        Evidence(
            passage=passage,
            pinned=outcome.is_chosen or passage.kind == "tool" or rank == 0,
            nudge=_CHOSEN_BY_THE_MODEL * outcome.is_chosen,
        )
        for rank, passage in enumerate(outcome.passages)
    ]
