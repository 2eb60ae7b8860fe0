"""Run one proposal's calls at most once, however often its node is started again."""

import asyncio
import uuid

from langchain_core.messages import ToolCall
from pydantic import TypeAdapter

from citewise.agent.state import Json, State
from citewise.agent.tools.fates import UNCERTAIN, Fate, calls_that
from citewise.agent.tools.journal import Journal
from citewise.agent.tools.proposals import key_of, shown_call
from citewise.agent.tools.toolbox import ToolResult
from citewise.agent.turn import Turn

STARTED = "started"

_RESULT = TypeAdapter(ToolResult)


async def run_batch(
    turn: Turn, journal: Journal, calls: list[Json]
) -> list[tuple[Json, Fate, ToolResult]]:
    """Each call as it was decided, with what became of it."""
    attempt = uuid.uuid4().hex
    ours: Json = {"attempt": attempt, "calls": calls}
    # Shielded, as LangGraph would give a cancelled node the same approval again.
    await asyncio.shield(journal.write(STARTED, ours))
    notes = await journal.read()
    started, budget = notes.get(STARTED, ours), turn.budget.tool_calls

    async def settle(call: Json, within_budget: bool) -> tuple[Fate, ToolResult]:
        name = call["name"]
        if call.get("rejected"):
            return Fate.REJECTED, _refused(f"{name} was not run: the user rejected the call.")
        if call.get("unreadable"):
            return Fate.SKIPPED, _refused(f"{name} was not run: its arguments were not valid JSON.")
        if not within_budget:
            spent = f"{name} was not run: the turn's tool budget or time is spent."
            return Fate.SKIPPED, _refused(spent)
        if key_of(call) in notes:
            result = _RESULT.validate_python(notes[key_of(call)])
        elif started["attempt"] == attempt or turn.parts.toolbox.only_reads(name):
            asked = ToolCall(name=name, args=call["args"], id=call["id"], type="tool_call")
            result = await turn.parts.toolbox.run(asked, turn.budget.seconds, turn.scope)
            await journal.write(key_of(call), _RESULT.dump_python(result, mode="json"))
        else:
            cut_short = f"{name} was started, but its result is unknown. It was not run again."
            return Fate.UNKNOWN, _refused(cut_short)
        return _fate_of(result), result

    calls = started["calls"]
    ends = await asyncio.gather(*(settle(call, n < budget) for n, call in enumerate(calls)))
    return [(call, *end) for call, end in zip(calls, ends, strict=True)]


async def report_abandoned_calls(turn: Turn, journal: Journal, last_turn: State) -> None:
    """Tell what became of the calls of a turn that was stopped, and then never resumed."""
    messages = last_turn.get("tool_messages", [])
    is_over = last_turn.get("status") not in (None, "needs_approval")
    if is_over or not messages:
        return
    ends = [(call, Fate[call["fate"]]) for call in calls_that((*UNCERTAIN, Fate.RAN), messages)]
    if messages[-1]["type"] == "ai":  # No reply to it was recorded, so only the journal knows.
        notes = await journal.read_last_turn()
        for call in notes.get(STARTED, {}).get("calls", []):
            if result := notes.get(key_of(call)):
                ends.append((call, _fate_of(_RESULT.validate_python(result))))
            elif not call.get("rejected") and not call.get("unreadable"):
                ends.append((call, Fate.UNKNOWN))
    for call, fate in ends:
        if not turn.parts.toolbox.only_reads(call["name"]):
            turn.warn(f"The last turn was not finished. In it, {shown_call(call)} {fate.value}.")


def _fate_of(result: ToolResult) -> Fate:
    if result.is_overdue:
        return Fate.OVERDUE
    if result.outage:
        return Fate.DOWN
    return Fate.FAILED if result.failed else Fate.RAN


def _refused(problem: str) -> ToolResult:
    return ToolResult(f"ERROR. {problem}", problem=problem)
