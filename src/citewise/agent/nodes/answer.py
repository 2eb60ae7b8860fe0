"""Make a draft from the evidence, and let through only what the evidence supports."""

import asyncio
from typing import Literal

from citewise.agent.endings import End, finished
from citewise.agent.model_mode.calls import with_model
from citewise.agent.model_mode.choosing import chosen_draft
from citewise.agent.model_mode.drafting import written_draft
from citewise.agent.model_mode.verifying import Redraft, check_draft
from citewise.agent.quote_mode import is_part_of_a_sum, quoted_draft
from citewise.agent.turn import Turn
from citewise.answering.citations import CandidateAnswer, CheckedAnswer, found_in, without_markers
from citewise.answering.markdown import write_answer
from citewise.answering.other_voices import in_conflict, with_date
from citewise.answering.rows import rows_covered, with_all_rows
from citewise.core.answer import Citation
from citewise.core.messages import notice
from citewise.search.places import sequel_of
from citewise.search.tuning import TUNING

AfterVerifying = Literal["generate", "rewrite", "abstain"] | End


async def generate(turn: Turn) -> Literal["verify"]:
    if turn.search.computed:
        return "verify"
    drafting, step = (
        turn.drafting,
        chosen_draft if turn.context.answer_style == "quote" else written_draft,
    )
    if draft := await with_model(turn, step) if turn.budget.can_consult else None:
        turn.report(_what_it_did(draft))
    else:
        draft = await asyncio.to_thread(quoted_draft, turn)
        turn.report(f"{len(draft.quotes)} quotation{'' if len(draft.quotes) == 1 else 's'}")
    drafting.draft, drafting.carried = draft, draft.still_needed
    drafting.given += draft.sources or [item.passage for item in turn.search.evidence]
    drafting.generations += 1
    return "verify"


def _what_it_did(draft: CandidateAnswer) -> str:
    if draft.quotes:
        chosen = (" · ".join([q.passage.source, *q.passage.headings[-1:]]) for q in draft.quotes)
        return f"the model chose {'; '.join(chosen)}"
    if draft.text:
        return "a draft"
    if draft.read_on:
        return f"the model reads on in {draft.read_on.source}"
    return (
        "the model says that the library lacks it"
        if draft.is_absent
        else f"missing: {draft.missing}"
    )


async def verify(turn: Turn) -> AfterVerifying:
    if computed := turn.search.computed:
        return await _answer(turn, computed, computed.note)
    draft = turn.drafting.draft or CandidateAnswer()
    turn.search.rewrite_for = "weak evidence"
    if draft.text:
        return await _verify_writing(turn, draft)
    if draft.missing and not draft.quotes:
        turn.report("nothing to check")
        return await _do_as_asked(turn, draft)
    return await _verify_quotations(turn, draft)


async def _do_as_asked(turn: Turn, draft: CandidateAnswer) -> AfterVerifying:
    budget, turn.drafting.missing = turn.budget, draft.missing
    if not budget.can_draft or (draft.is_absent and not budget.can_route):
        return "abstain"
    if (source := draft.read_on) and source.kind == "document" and budget.can_consult:
        sequel = await asyncio.to_thread(sequel_of, turn.scope, source, TUNING.read_on)
        if sequel := [each for each in sequel if not turn.drafting.has_seen(each)]:
            turn.drafting.carried = [source, *sequel]
            return "generate"
    return "rewrite" if budget.can_rewrite else "abstain"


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
        for entry in store.catalogue.get(ids).values():
            if warning := store.staleness(entry):
                turn.warn(warning)
            for sheet in (each.sheet for each in citations if each.document == entry.id):
                if notice("hidden_sheet", sheet).text() in entry.warnings:
                    turn.warn(notice("source_hidden", sheet, entry.source))


def _caveat(turn: Turn, checked: CheckedAnswer) -> str:
    if rows := rows_covered(turn.question.text, checked.citations, checked.read):
        turn.warn(notice("part_of_table", *rows))
        return turn.say("partial", *rows)
    is_one_question = turn.request.coverage == "passages" and not turn.question.parts
    if is_one_question and (rivals := in_conflict(checked.citations)):
        names = dict.fromkeys(with_date(each.source, each.date) for each in rivals)
        return without_markers(turn.say("conflict", turn.say("separator").join(names)))
    return checked.note
