"""Let through only what the sources support."""

import asyncio
from typing import Literal

from citewise.agent.endings import End, finished
from citewise.agent.judging import Redraft, check_draft
from citewise.agent.state import ChatMessage
from citewise.agent.turn import Turn
from citewise.answering.checking.drafts import strip_markers
from citewise.answering.citations import CheckedAnswer, DraftAnswer, without_markers
from citewise.answering.conflicts import in_conflict, with_date
from citewise.answering.markdown import excerpt, write_answer
from citewise.answering.prompts import as_data, missing_parts, paragraphs, without_no_answer
from citewise.answering.rows import rows_covered
from citewise.core.answer import Citation
from citewise.core.messages import notice

_LONGEST_NOTE = 600


async def verify(turn: Turn) -> Literal["plan", "generate", "grade"] | End:
    drafting, draft = turn.drafting, turn.drafting.draft or DraftAnswer()
    drafting.is_sent_back = False
    if draft.citations:  # Code worked it out, from a table or the catalogue.
        checked: CheckedAnswer | Redraft | None = CheckedAnswer.model_validate(dict(draft))
    elif draft.text:
        checked = await check_draft(turn, without_no_answer(draft.text))
        drafting.is_unsupported = checked is None
    else:
        checked = _check_quotations(turn, draft)
    if isinstance(checked, Redraft):
        _send_back(turn, checked.faults)
        return "plan" if turn.request.strategy == "agent" else "generate"
    if checked is None:
        turn.request.strategy = "pipeline"
        return "grade"
    if draft.text.strip() != without_no_answer(draft.text):
        turn.warn(notice("partly_answered"))
        checked.note = paragraphs(checked.note, _what_is_missing(turn, draft.text))
    await asyncio.to_thread(warn_about_sources, turn, checked.citations)
    return finished(turn, "answered", checked.text, checked.citations, _caveat(turn, checked))


def _check_quotations(turn: Turn, draft: DraftAnswer) -> CheckedAnswer | None:
    found = [
        quote for quote in draft.quotes if quote.text.strip() and quote.text in quote.passage.text
    ]
    kept, quoted = len(found), len(draft.quotes)
    turn.report(f"{kept} of {quoted} found in the sources", supported=kept, checked=quoted)
    if kept < quoted:
        turn.warn(notice("quotations_dropped", quoted - kept, quoted))
        turn.drafting.refusals += not found
    text, citations = write_answer(found)
    read = [quote.passage for quote in found]
    return (
        CheckedAnswer(text=text, citations=citations, read=read, note=draft.note) if found else None
    )


def _what_is_missing(turn: Turn, draft: str) -> str:
    parts = excerpt(strip_markers(missing_parts(draft)), _LONGEST_NOTE)
    is_spent = not turn.budget.tool_calls or not turn.budget.has_spare_call
    why = "not_reached" if is_spent and turn.request.strategy == "agent" else "left_out"
    return without_markers(turn.say(why, parts)) if parts else ""


def _send_back(turn: Turn, faults: list[str]) -> None:
    listed = "\n".join(f"- {as_data(fault)}" for fault in faults)
    text = (
        f"Your answer was not shown, because these claims failed:\n{listed}\n"
        "Write the whole answer again. Correct them from the sources, and keep every step."
    )
    turn.tools.transcript.append(ChatMessage(type="user", text=text))
    turn.drafting.is_sent_back = turn.drafting.has_redrafted = True


def warn_about_sources(turn: Turn, citations: list[Citation]) -> None:
    if ids := {citation.document for citation in citations if citation.document}:
        store = turn.library.store(turn.collection)
        for entry in store.catalogue.get(ids).values():
            if warning := store.staleness(entry):
                turn.warn(warning)
            for sheet in (each.sheet for each in citations if each.document == entry.id):
                if notice("hidden_sheet", sheet) in entry.warnings:
                    turn.warn(notice("source_hidden", sheet, entry.source))


def _caveat(turn: Turn, checked: CheckedAnswer) -> str:
    if rows := rows_covered(turn.question.text, checked.citations, checked.read):
        turn.warn(notice("part_of_table", *rows))
        return paragraphs(checked.note, turn.say("partial", *rows))
    # A model that writes says so itself, and the parts of a survey are meant to differ.
    is_one_quoted_answer = not (turn.ledger.verdicts or turn.question.parts or checked.note)
    if is_one_quoted_answer and checked.read and (rivals := in_conflict(checked.citations)):
        names = dict.fromkeys(
            turn.say("figure_in", figures, with_date(each.source, each.date))
            for each, figures in rivals
        )
        return without_markers(turn.say("conflict", turn.say("separator").join(names)))
    return checked.note
