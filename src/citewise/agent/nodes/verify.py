import asyncio

from citewise.agent.citing import cite, write_answer
from citewise.agent.conflicts import in_conflict
from citewise.agent.fallback import answers_the_question, quotations
from citewise.agent.nodes.step import finish
from citewise.agent.quoting import Quote
from citewise.agent.replies import reply
from citewise.agent.surveys import SURVEYS
from citewise.agent.totals import rows_covered, widened
from citewise.agent.turn import Turn
from citewise.agent.verifying import check_draft
from citewise.agent.writing import Draft
from citewise.answer import Citation
from citewise.library.records import StoredPassage


async def verify(turn: Turn) -> None:
    """Let through only what the evidence supports. With no status set, the turn goes on."""
    draft = Draft.model_validate(turn.state["draft"])
    if draft.text:
        await _verify_written(turn, draft)
    elif draft.missing:
        turn.report("nothing to check")
        turn.set(missing=draft.missing)
    else:
        _verify_quoted(turn, draft.quotes)


async def _verify_written(turn: Turn, draft: Draft) -> None:
    checked = await check_draft(turn, draft)
    written = len(checked.verdicts)
    kept = written - checked.removed
    turn.report(f"{kept} of {written} sentences supported", supported=kept, checked=written)
    turn.set(verdicts=checked.verdicts)
    if checked.removed:
        turn.warn(f"{checked.removed} of {written} sentences were removed as unsupported.")
    if bool(checked.citations) and await asyncio.to_thread(
        answers_the_question, turn, checked.answer, checked.citations
    ):
        if draft.missing and turn.state["intent"] not in ("summary", "each"):
            turn.warn("The model says that the sources answer only a part of the question.")
        _add_notes(turn, checked.citations, draft.sources)
        finish(turn, "answered", checked.answer, checked.citations)
    elif quotes := await asyncio.to_thread(quotations, turn):
        turn.warn("The model's answer did not pass the checks, so this one is quoted.")
        _verify_quoted(turn, quotes)
    else:
        turn.set(exhausted=True)  # Another round would only ask the same model again.


def _verify_quoted(turn: Turn, quotes: list[Quote]) -> None:
    quotes = widened(turn.question, quotes)
    citations = cite(quotes, turn.evidence)
    kept, quoted = len(citations), len(quotes)
    turn.report(f"{kept} of {quoted} found in the sources", supported=kept, checked=quoted)
    if removed := len(quotes) - len(citations):
        turn.warn(f"{removed} of {len(quotes)} quotations were not in their source.")
    if citations:
        _add_notes(turn, citations, [quote.passage for quote in quotes])
        finish(turn, "answered", write_answer(citations), citations)


def _add_notes(turn: Turn, citations: list[Citation], read: list[StoredPassage]) -> None:
    if turn.state["intent"] not in SURVEYS and in_conflict(citations):
        turn.set(note=reply("conflict", turn.question))
    if rows := rows_covered(turn.question, citations, read):
        turn.set(note=reply("partial", turn.question, *rows))
        turn.warn("The answer rests on part of a table: {} of its {} rows.".format(*rows))
