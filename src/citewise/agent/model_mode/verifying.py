"""What becomes of a written draft: it is shown, written again, or gives way to quotations."""

import asyncio

from citewise.agent.evidence.citations import Quote, citation
from citewise.agent.model_mode.calls import ModelCalls
from citewise.agent.model_mode.claims import Finding, examine
from citewise.agent.model_mode.judging import judged
from citewise.agent.quote_mode.markdown import write_answer
from citewise.agent.state import Json
from citewise.agent.strategy import CannotHelpError, Draft, Redraft, Supported
from citewise.agent.turn import Turn
from citewise.answer import Citation
from citewise.checking.layout import Row, has_hole, put_together, take_apart
from citewise.checking.support import Verdict

_MOST_CLAIMS = 80
_MOST_SECTIONS_QUOTED = 2


async def check_draft(turn: Turn, judge: ModelCalls, draft: Draft) -> Supported | Redraft:
    """Raises CannotHelpError where quote mode should answer instead."""
    rows = take_apart(draft.text)
    by_code = await asyncio.to_thread(_examine_all, turn, rows, draft)
    findings = await judged(turn, judge, draft, by_code)
    _report(turn, by_code, findings or by_code)
    if findings is None:
        turn.warn("No judge could be trusted with the model's answer.")
        raise CannotHelpError
    failed = [finding for finding in findings if finding.verdict == Verdict.NO]
    # A new draft needs its own call, and one for the judge.
    can_redraft = not turn.state["faults"] and judge.has_spare and turn.budget.can_draft
    if failed and can_redraft and turn.state["reading"] in ("passages", "place"):
        return Redraft([f"“{finding.claim.statement}”: {finding.reason}" for finding in failed])
    citations = _number(findings)
    if not citations:
        raise CannotHelpError
    if has_hole(rows) and turn.state["reading"] in ("passages", "place"):
        turn.warn(
            "The heart of the model's answer did not pass the checks, so its source is quoted."
        )
        return _sections_quoted(findings)
    if failed:
        turn.warn(f"{len(failed)} of {len(findings)} sentences were removed as unsupported.")
    return Supported(put_together(rows), citations, draft.sources, draft.note)


def _examine_all(turn: Turn, rows: list[Row], draft: Draft) -> list[Finding]:
    claims = [claim for row in rows for claim in row.claims]
    question = f"{turn.state['original_query']}\n{turn.question}"
    plain = " ".join(claim.statement for claim in claims[:_MOST_CLAIMS])
    found: list[Finding] = []
    for claim in claims[:_MOST_CLAIMS]:
        found.append(examine(claim, draft.sources, question, plain, found))
    return found + [Finding(c, Verdict.NO, "the answer is too long") for c in claims[_MOST_CLAIMS:]]


def _number(findings: list[Finding]) -> list[Citation]:
    """Gives each claim that passed its markers. One that repeats the last is left out."""
    citations: dict[tuple[str, str], Citation] = {}
    for before, finding in zip([None, *findings], findings, strict=False):
        repeats = before is not None and before.claim.text == finding.claim.text
        if finding.verdict == Verdict.YES and not repeats:
            cited = (
                citations.setdefault(
                    (q.passage.id, q.text),
                    citation(len(citations) + 1, q.passage, q.text, q.highlight),
                )
                for q in finding.quotes
            )
            finding.claim.markers = list(dict.fromkeys(each.n for each in cited))
    return list(citations.values())


def _sections_quoted(findings: list[Finding]) -> Supported:
    used = {quote.passage.id: quote.passage for finding in findings for quote in finding.quotes}
    sections = list(used.values())[:_MOST_SECTIONS_QUOTED]
    citations = [citation(n, each, Quote.whole(each).text) for n, each in enumerate(sections, 1)]
    return Supported(write_answer(citations, {s.title for s in sections}), citations, sections)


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
    turn.record({"verdicts": verdicts})
