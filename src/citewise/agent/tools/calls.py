"""Propose a turn's tool calls, run each at most once, and record what became of it."""

import asyncio
import json
import uuid

from langchain_core.messages import ToolCall
from pydantic import TypeAdapter

from citewise.agent.tools.approval import CallStatus
from citewise.agent.tools.toolbox import ToolResult
from citewise.agent.turn import Turn
from citewise.core.answer import Json, PendingCall
from citewise.core.messages import Notice, notice
from citewise.migrations.turns import tool_result_as_today
from citewise.platform.journal import Journal, now_ms

STARTED = "started"

_RESULT = TypeAdapter(ToolResult)


# These may have had their effect, so the user is told, and they run again only if approved.
UNCERTAIN = (CallStatus.UNKNOWN, CallStatus.OVERDUE)


def calls_that(turn: Turn, *statuses: CallStatus) -> list[Json]:
    calls = (call for exchange in turn.tools.exchanges for call in exchange.get("calls", []))
    return [call for call in calls if call.get("status") in [each.name for each in statuses]]


def is_among(call: Json, others: list[Json]) -> bool:
    return any((call["name"], call["args"]) == (each["name"], each["args"]) for each in others)


def without_rejected(turn: Turn, calls: list[Json]) -> list[Json]:
    """A rejection holds for the turn. A batch that is proposed again loses what has run, too."""
    if not any(is_among(call, calls_that(turn, CallStatus.REJECTED)) for call in calls):
        return calls
    done = calls_that(turn, CallStatus.REJECTED, CallStatus.RAN)
    return [call for call in calls if not is_among(call, done)]


def propose(turn: Turn, calls: list[Json], reasoning: str | None = None) -> None:
    """Note the calls for `act`, and pause the turn if any needs approval."""
    # A model's own ids may repeat from one reply to the next, so a decision could not name them.
    calls = [call | {"key": new_call_id()} for call in calls]
    waiting = [
        (call, reason)
        for call in calls[: turn.budget.tool_calls]
        if not call.get("unreadable") and (reason := _why_approve(turn, call))
    ]
    turn.tools.exchanges.append(
        {"type": "ai", "calls": calls, "reasoning": reasoning, "at": now_ms()}
    )
    if waiting:
        turn.outcome.status = "needs_approval"
        turn.outcome.answer = turn.say("approval", ", ".join(shown_call(c) for c, _ in waiting))
        turn.outcome.pending = [
            PendingCall(
                id=c["key"], tool=c["name"], args=c["args"], reason=why.text(), code=why.code
            )
            for c, why in waiting
        ]


def _why_approve(turn: Turn, call: Json) -> Notice | None:
    if is_among(call, calls_that(turn, *UNCERTAIN)):
        return notice("started_before")
    kinds_read = {kind for exchange in turn.tools.exchanges for kind in exchange.get("kinds", [])}
    if turn.search.table_columns:
        kinds_read.add("document")
    return turn.parts.toolbox.why_approve(call["name"], kinds_read)


def shown_call(call: Json) -> str:
    return f"{call['name']}({json.dumps(call['args'], ensure_ascii=False)})"


def new_call_id() -> str:
    return f"call_{uuid.uuid4().hex[:12]}"


async def run_batch(
    turn: Turn, journal: Journal, calls: list[Json]
) -> list[tuple[Json, CallStatus, ToolResult]]:
    """Each call as it was decided, with what became of it."""
    attempt = uuid.uuid4().hex
    ours: Json = {"attempt": attempt, "calls": calls}
    # Shielded, as LangGraph would give a cancelled node the same approval again.
    await asyncio.shield(journal.write(STARTED, ours))
    notes = await journal.read()
    started, budget = notes.get(STARTED, ours), turn.budget.tool_calls

    async def settle(call: Json, within_budget: bool) -> tuple[CallStatus, ToolResult]:
        name = call["name"]
        if call.get("rejected"):
            return CallStatus.REJECTED, _refused("tool_rejected", name)
        if call.get("unreadable"):
            return CallStatus.SKIPPED, _refused("tool_arguments_unreadable", name)
        if not within_budget:
            return CallStatus.SKIPPED, _refused("tool_budget_spent", name)
        if call["key"] in notes:
            result = _noted_result(notes[call["key"]])
        elif started["attempt"] == attempt or turn.parts.toolbox.only_reads(name):
            asked = ToolCall(name=name, args=call["args"], id=call["id"], type="tool_call")
            result = await turn.parts.toolbox.run(asked, turn.budget.seconds, turn.scope)
            await journal.write(call["key"], _RESULT.dump_python(result, mode="json"))
        else:
            return CallStatus.UNKNOWN, _refused("tool_result_unknown", name)
        return _status_of(result), result

    calls = started["calls"]
    ends = await asyncio.gather(*(settle(call, n < budget) for n, call in enumerate(calls)))
    return [(call, *end) for call, end in zip(calls, ends, strict=True)]


async def abandoned_calls(last_turn: Turn, journal: Journal) -> list[Notice]:
    """What became of the calls of a turn that was stopped, and then never resumed."""
    exchanges = last_turn.tools.exchanges
    if last_turn.outcome.status not in (None, "needs_approval") or not exchanges:
        return []
    ends = [(c, CallStatus[c["status"]]) for c in calls_that(last_turn, *UNCERTAIN, CallStatus.RAN)]
    if exchanges[-1]["type"] == "ai":  # No reply to it was recorded, so only the journal knows.
        notes = await journal.read_last_turn()
        for call in notes.get(STARTED, {}).get("calls", []):
            if result := notes.get(call["key"]):
                ends.append((call, _status_of(_noted_result(result))))
            elif not call.get("rejected") and not call.get("unreadable"):
                ends.append((call, CallStatus.UNKNOWN))
    return [
        notice("turn_abandoned", notice(status.value, shown_call(call)))
        for call, status in ends
        if not last_turn.parts.toolbox.only_reads(call["name"])
    ]


def _status_of(result: ToolResult) -> CallStatus:
    if result.is_overdue:
        return CallStatus.OVERDUE
    if result.outage:
        return CallStatus.DOWN
    return CallStatus.FAILED if result.failed else CallStatus.RAN


def _refused(code: str, tool: str) -> ToolResult:
    problem = notice(code, tool)
    return ToolResult(f"ERROR. {problem.text()}", problem=problem)


def _noted_result(note: Json) -> ToolResult:
    return _RESULT.validate_python(tool_result_as_today(note))
