"""Let through only what the evidence supports."""

from typing import Literal

from citewise.agent.endings import Ending, finished
from citewise.agent.evidence.conflicts import in_conflict
from citewise.agent.evidence.stale_sources import warn_of_stale_sources
from citewise.agent.evidence.table_coverage import rows_covered
from citewise.agent.modes import in_best_mode
from citewise.agent.nodes import End, Go
from citewise.agent.phrases import phrase
from citewise.agent.strategy import Draft, Redraft, Supported
from citewise.agent.turn import Turn


async def verify(turn: Turn) -> Go[Literal["generate", "rewrite", "abstain"] | End, Ending]:
    draft = Draft.model_validate(turn.state["draft"])
    result = await in_best_mode(turn, lambda mode: mode.verify(draft))
    if isinstance(result, Supported):
        await warn_of_stale_sources(turn, result.citations)
        note = _caveat(turn, result) or result.note
        return Go("__end__", finished(turn, "answered", result.answer, result.citations, note))
    if isinstance(result, Redraft):
        return Go("generate", {"faults": result.faults})
    missing = result.missing or turn.state["missing"]
    if result.search_again and turn.budget.can_draft:
        return Go("rewrite", {"missing": missing, "rewrite_for": "weak evidence"})
    return Go("abstain", {"missing": missing})


def _caveat(turn: Turn, result: Supported) -> str:
    if rows := rows_covered(turn.question, result.citations, result.read):
        turn.warn("The answer rests on part of a table: {} of its {} rows.".format(*rows))
        return phrase("partial", turn.question, *rows)
    if turn.state["reading"] == "passages" and in_conflict(result.citations):
        return phrase("conflict", turn.question)
    return ""
