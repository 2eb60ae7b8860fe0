"""Run one proposal's calls at most once, however often its node is started again."""

import asyncio
import uuid

from langchain_core.messages import ToolCall
from pydantic import TypeAdapter

from citewise.agent.state import Json
from citewise.agent.tools.fates import Fate
from citewise.agent.tools.journal import Journal
from citewise.agent.tools.proposals import key_of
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
        return Fate.DOWN if result.outage else Fate.FAILED if result.failed else Fate.RAN, result

    calls = started["calls"]
    ends = await asyncio.gather(*(settle(call, n < budget) for n, call in enumerate(calls)))
    return [(call, *end) for call, end in zip(calls, ends, strict=True)]


def _refused(problem: str) -> ToolResult:
    return ToolResult(f"ERROR. {problem}", problem=problem)
