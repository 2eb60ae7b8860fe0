"""Make a draft from the evidence, and let through only what the evidence supports."""

import asyncio
from typing import Literal

from citewise.agent.endings import End, finished
from citewise.agent.model_mode.calls import with_model
from citewise.agent.model_mode.drafting import written_draft
from citewise.agent.model_mode.verifying import Redraft, check_draft
from citewise.agent.quote_mode import is_part_of_a_sum, quoted_draft
from citewise.agent.turn import Turn
from citewise.answering.citations import CandidateAnswer, CheckedAnswer, found_in, in_conflict
from citewise.answering.markdown import write_answer
from citewise.answering.rows import rows_covered, with_all_rows
from citewise.core.answer import Citation
from citewise.core.messages import notice
from citewise.search.evidence import for_writing

AfterVerifying = Literal["generate", "rewrite", "abstain"] | End


async def generate(turn: Turn) -> Literal["verify"]:
    if turn.search.computed:
        return "verify"
    drafting = turn.drafting
    drafting.draft = await with_model(turn, written_draft)
    if draft := drafting.draft:
        turn.report("a draft" if draft.text else f"missing: {draft.missing}")
    else:
        drafting.draft = await asyncio.to_thread(quoted_draft, turn)
        count = len(drafting.draft.quotes)
        turn.report(f"{count} quotation{'' if count == 1 else 's'}")
    shown = (passage.id for passage in for_writing(turn.search.evidence, turn.context.top_k))
    drafting.shown = list(dict.fromkeys([*drafting.shown, *shown]))
    drafting.generations += 1
    return "verify"


async def verify(turn: Turn) -> AfterVerifying:
    if computed := turn.search.computed:
        return await _answer(turn, computed, computed.note)
    draft = turn.drafting.draft or CandidateAnswer()
    turn.search.rewrite_for = "weak evidence"
    if draft.text:
        return await _verify_writing(turn, draft)
    if draft.missing:
        turn.report("nothing to check")
        turn.drafting.missing = draft.missing
        return "rewrite" if turn.budget.can_rewrite and turn.budget.can_draft else "abstain"
    return await _verify_quotations(turn, draft)


async def _verify_writing(turn: Turn, draft: CandidateAnswer) -> AfterVerifying:
    checked = await check_draft(turn, draft)
    if isinstance(checked, Redraft):
        turn.drafting.faults = checked.faults
        return "generate"
    if checked:
        if draft.missing and turn.request.coverage == "passages":
            turn.warn(notice("partly_answered"))
        return await _answer(turn, checked, _caveat(turn, checked))
    quoted = await asyncio.to_thread(quoted_draft, turn)
    if not quoted.quotes:
        return "abstain"  # Another search would only ask the same model again.
    turn.warn(notice("answer_unsupported"))
    return await _verify_quotations(turn, quoted)


async def _verify_quotations(turn: Turn, draft: CandidateAnswer) -> AfterVerifying:
    if is_part_of_a_sum(turn, draft):
        return "abstain"
    quotes = with_all_rows(turn.question.text, draft.quotes)
    found = found_in(turn.search.evidence, quotes)
    kept, quoted = len(found), len(quotes)
    turn.report(f"{kept} of {quoted} found in the sources", supported=kept, checked=quoted)
    if kept < quoted:
        turn.warn(notice("quotations_dropped", quoted - kept, quoted))
    if not found:
        return "rewrite" if turn.budget.can_search_again and turn.budget.can_draft else "abstain"
    text, citations = write_answer(found)
    read = [quote.passage for quote in quotes]
    checked = CheckedAnswer(text=text, citations=citations, read=read, note=draft.note)
    return await _answer(turn, checked, _caveat(turn, checked))


async def _answer(turn: Turn, checked: CheckedAnswer, note: str) -> End:
    await asyncio.to_thread(_warn_of_stale_sources, turn, checked.citations)
    return finished(turn, "answered", checked.text, checked.citations, note)


def _warn_of_stale_sources(turn: Turn, citations: list[Citation]) -> None:
    if ids := {citation.document for citation in citations if citation.document}:
        store = turn.library.store(turn.collection)
        for warning in filter(None, map(store.staleness, store.catalogue.get(ids).values())):
            turn.warn(warning)


def _caveat(turn: Turn, checked: CheckedAnswer) -> str:
    if rows := rows_covered(turn.question.text, checked.citations, checked.read):
        turn.warn(notice("part_of_table", *rows))
        return turn.say("partial", *rows)
    if turn.request.coverage == "passages" and in_conflict(checked.citations):
        return turn.say("conflict")
    return checked.note
