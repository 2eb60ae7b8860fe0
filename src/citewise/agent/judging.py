"""Check a written draft: code settles what it can, and a judge settles the rest."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from citewise.agent.model_calls import ModelCalls, with_model
from citewise.agent.turn import Turn
from citewise.answering.checking.claims import Finding, examine
from citewise.answering.checking.drafts import (
    OWN,
    Line,
    has_hole,
    markers_in,
    put_together,
    take_apart,
)
from citewise.answering.checking.support import Verdict
from citewise.answering.citations import CheckedAnswer, Quote, without_markers
from citewise.answering.markdown import write_answer
from citewise.answering.prompts import as_data, paragraphs, prompt, sources_section
from citewise.core.answer import Citation, Json
from citewise.core.messages import notice
from citewise.core.passage import StoredPassage
from citewise.language.sizes import estimate_tokens
from citewise.language.terms import unmatched_words
from citewise.models.completions import json_in
from citewise.search.excerpts import widened

_MOST_CLAIMS = 150
_LONGEST_EARLIER_QUESTION = 800
_MOST_SECTIONS_QUOTED = 2

# Slipped in among the real claims. A judge that passes it passes anything.
_CONTROL = "The office was designed by a famous architect."
_WORKINGS = "Arithmetic that code has found for new figures, which may fit only by chance"
# Bytes kept around each quotation, if the whole sections do not fit.
_SMALLER_SIZES = (900, 400, 0)
_REPLY_IS_SHORT = 1.2  # So the prompt may have more of the context than usual.


@dataclass(frozen=True)
class Redraft:
    faults: list[str]  # Each claim that failed, and why.


async def check_draft(turn: Turn, text: str) -> CheckedAnswer | Redraft | None:
    """None if nothing in it can be kept."""
    lines = take_apart(text)
    by_code = await asyncio.to_thread(_examine_all, turn, lines)
    findings: list[Finding] | None = by_code
    if any(finding.verdict == Verdict.DOUBTFUL for finding in by_code):
        findings = await with_model(turn, partial(_judged, text, by_code), as_judge=True)
    _report(turn, by_code, findings or by_code)
    if findings is None:
        turn.warn(notice("no_judge"))
        return None
    failed = [finding for finding in findings if finding.verdict == Verdict.NO]
    # A new draft needs its own call, and one for the judge.
    if failed and not turn.drafting.has_redrafted and turn.budget.has_spare_call:
        return Redraft([f"“{finding.claim.statement}”: {finding.reason}" for finding in failed])
    if not (citations := _number(findings, turn.drafting.table_citations)):
        return None
    if has_hole(lines):
        turn.warn(notice("heart_unsupported"))
        return _sections_quoted(findings)
    if failed:
        turn.warn(notice("sentences_removed", len(failed), len(findings)))
    text, note = put_together(lines), _rows_left_out(turn, failed)
    return CheckedAnswer(text=text, citations=citations, read=turn.drafting.sources, note=note)


def _rows_left_out(turn: Turn, failed: list[Finding]) -> str:
    """Each by its first cell, unless that may be the very thing that was made up."""
    known = [_what_was_asked(turn), *(s.searchable_text for s in turn.drafting.sources)]
    labels = ["".join(each.claim.cells[:1]) for each in failed if each.claim.kind == "row"]
    sound = [x for x in labels if any(not unmatched_words(x, text) for text in known)]
    named = f" ({turn.say('separator').join(sound)})" if sound else ""
    return without_markers(turn.say("rows_left_out", len(labels), named)) if labels else ""


def _examine_all(turn: Turn, lines: list[Line]) -> list[Finding]:
    claims = [claim for line in lines for claim in line.claims]
    plain = " ".join(claim.statement for claim in claims[:_MOST_CLAIMS])
    found: list[Finding] = []
    sources, asked = turn.drafting.sources, _what_was_asked(turn)
    for claim in claims[:_MOST_CLAIMS]:
        found.append(examine(claim, sources, asked, plain, found, turn.scope.logits))
    return found + [Finding(c, Verdict.NO, "the answer is too long") for c in claims[_MOST_CLAIMS:]]


def _what_was_asked(turn: Turn) -> str:
    """A follow-up makes sense only with the questions before it."""
    earlier = (f"Asked earlier: {each.asked[:_LONGEST_EARLIER_QUESTION]}" for each in turn.history)
    return "\n".join([turn.request.original_query, *earlier])


def _number(findings: list[Finding], of_tables: dict[str, list[Citation]]) -> list[Citation]:
    """Gives each claim that passed its markers. One that repeats the last is left out.

    A figure from a table's query is cited by the rows behind it.
    """
    citations: dict[str, Citation] = {}

    def numbers(quotes: Sequence[Quote]) -> Iterator[int]:
        for each in (c for q in quotes for c in of_tables.get(q.passage.id, [q.cited_as(0)])):
            key = each.model_dump_json(exclude={"n", "highlight"})
            yield citations.setdefault(key, each.model_copy(update={"n": len(citations) + 1})).n

    for before, finding in zip([None, *findings], findings, strict=False):
        repeats = before is not None and before.claim.text == finding.claim.text
        if finding.verdict == Verdict.YES and not repeats:
            finding.claim.markers = [[*dict.fromkeys(numbers(own))] for own in finding.cited]
    return list(citations.values())


def _sections_quoted(findings: list[Finding]) -> CheckedAnswer:
    used = {quote.passage.id: quote.passage for finding in findings for quote in finding.quotes}
    sections = list(used.values())[:_MOST_SECTIONS_QUOTED]
    text, citations = write_answer(list(map(Quote.whole, sections)))
    return CheckedAnswer(text=text, citations=citations, read=sections)


def _report(turn: Turn, by_code: list[Finding], findings: list[Finding]) -> None:
    verdicts: list[Json] = [
        {
            "sentence": final.claim.text,
            "code": first.verdict.name.lower(),
            "kept": final.verdict == Verdict.YES,
            "reason": final.reason,
        }
        for first, final in zip(by_code, findings, strict=True)
    ]
    kept, written = sum(verdict["kept"] for verdict in verdicts), len(verdicts)
    turn.report(f"{kept} of {written} sentences supported", supported=kept, checked=written)
    turn.ledger.verdicts = verdicts


async def _judged(
    draft: str, findings: list[Finding], turn: Turn, judge: ModelCalls
) -> list[Finding] | None:
    """With every doubt settled; or None if there is no judge to trust."""
    doubts = [index for index, each in enumerate(findings) if each.verdict == Verdict.DOUBTFUL]
    room = int(judge.prompt_tokens * _REPLY_IS_SHORT) - estimate_tokens(turn.context.verify_prompt)
    request = await asyncio.to_thread(_request, turn, draft, [findings[i] for i in doubts], room)
    rulings = json_in((await judge.ask(prompt(turn.context.verify_prompt, request))).text)
    if rulings.get(str(len(doubts) + 1)) is not False:
        return None
    settled = list(findings)
    for number, index in enumerate(doubts, start=1):
        settled[index] = _ruled(findings[index], rulings.get(str(number)))
    return settled


def _request(turn: Turn, draft: str, doubts: list[Finding], room: int) -> str:
    claims = [as_data(f.claim.statement) + f" {OWN}" * f.claim.is_advice for f in doubts]
    claims.append(_CONTROL)
    workings = [formula for finding in doubts for formula in finding.workings]
    rest = [
        f"Question: {as_data(_what_was_asked(turn))}",
        f"<draft>\n{as_data(draft, markers=True)}\n</draft>",
        f"{_WORKINGS}: {'; '.join(workings)}" if workings else "",
        "\n".join(f"Claim {n}: {text}" for n, text in enumerate(claims, start=1)),
    ]
    quotes = [quote for finding in doubts for quote in finding.quotes]
    sources, cited = turn.drafting.sources, set(markers_in(draft))
    used = [quote.passage for quote in quotes]
    # "The most" or "the first" can be judged only beside the table's other rows.
    tables = {each.section_key for each in used if each.share}
    numbered = [
        (n, each)
        for n, each in enumerate(sources, start=1)
        if n in cited or each in used or (each.share and each.section_key in tables)
    ]
    for size in (None, *_SMALLER_SIZES):
        entries = (
            (n, each if size is None else _around(each, [q.text for q in quotes], size))
            for n, each in numbered or enumerate(sources[:1], start=1)
        )
        request = paragraphs(sources_section(entries), *rest)
        if estimate_tokens(request) <= room:
            break
    return request


def _around(source: StoredPassage, quotes: list[str], size: int) -> StoredPassage:
    text, content = source.text, source.content
    spans = sorted((text.find(q), text.find(q) + len(q)) for q in quotes if q in text)
    wider = dict.fromkeys(span if content.top else widened(content, span, size) for span in spans)
    return source.holding(content.under_top(content.part(*span) for span in wider))


def _ruled(finding: Finding, ruling: object) -> Finding:
    if ruling is True:
        return replace(finding, verdict=Verdict.YES, reason="the judge accepted it")
    reason = "the judge found that the sources do not say all of this"
    return replace(
        finding, verdict=Verdict.NO, reason=reason if ruling is False else "the judge skipped it"
    )
