"""Turn a written draft into an answer in which every sentence has its supporting words."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from citewise.agent.evidence.citations import citation
from citewise.agent.model_mode.calls import ModelCalls
from citewise.agent.model_mode.claims import Finding, examine
from citewise.agent.model_mode.prompt_sections import as_data, prompt
from citewise.agent.state import Json
from citewise.agent.strategy import CannotHelpError, Draft, Supported
from citewise.agent.turn import Turn
from citewise.answer import Citation
from citewise.checking.layout import put_together, take_apart
from citewise.checking.support import Verdict
from citewise.models.completions import json_in
from citewise.text.tables import top_of_table
from citewise.text.tokens import estimate_tokens

_MOST_CLAIMS = 60
# Slipped in among the real claims. A judge that passes it passes anything.
_CONTROL = (
    "Source: The office opens on weekdays.\nClaim: The office was designed by a famous architect."
)


async def check_draft(turn: Turn, model: ModelCalls, draft: Draft) -> Supported:
    rows = take_apart(draft.text)
    claims = [claim for row in rows for claim in row.claims]
    question = f"{turn.state['original_query']}\n{turn.question}"

    def examine_all() -> list[Finding]:
        found = [examine(claim, draft.sources, question) for claim in claims[:_MOST_CLAIMS]]
        return found + [
            Finding(c, Verdict.NO, "the answer is too long") for c in claims[_MOST_CLAIMS:]
        ]

    by_code = await asyncio.to_thread(examine_all)
    citations: dict[tuple[str, str], Citation] = {}
    said: set[str] = set()
    verdicts: list[Json] = []
    for first, final in zip(by_code, await _settle_doubts(turn, model, by_code), strict=True):
        claim, kept = final.claim, final.verdict == Verdict.YES
        if kept and claim.statement not in said:
            said.add(claim.statement)
            claim.markers = [
                citations.setdefault((p.id, quote), citation(len(citations) + 1, p, quote)).n
                for p, quote in final.quotes
            ]
        code = first.verdict.name.lower()
        verdicts.append(
            {"sentence": claim.text, "code": code, "kept": kept, "reason": final.reason}
        )
    _report(turn, verdicts)
    return Supported(put_together(rows), list(citations.values()), draft.sources, draft.note)


def _report(turn: Turn, verdicts: list[Json]) -> None:
    kept, written = sum(verdict["kept"] for verdict in verdicts), len(verdicts)
    turn.report(f"{kept} of {written} sentences supported", supported=kept, checked=written)
    turn.record({"verdicts": verdicts})
    if kept < written:
        turn.warn(f"{written - kept} of {written} sentences were removed as unsupported.")


async def _settle_doubts(turn: Turn, model: ModelCalls, findings: list[Finding]) -> list[Finding]:
    """One call for all the doubts. Claims that code rejected are not sent."""
    room = model.prompt_tokens - estimate_tokens(
        turn.context.verify_prompt + turn.question + _CONTROL
    )
    cases: dict[int | None, str] = {}
    for index, finding in enumerate(findings):
        if finding.verdict == Verdict.DOUBTFUL and (size := estimate_tokens(_case(finding))) < room:
            cases[index], room = _case(finding), room - size - 4
    rulings: dict[int | None, object] = {}
    if cases:
        cases[None] = _CONTROL
        listed = (f"{n}.\n{text}" for n, text in enumerate(cases.values(), start=1))
        request = prompt(turn.context.verify_prompt, f"Question: {turn.question}", *listed)
        with suppress(CannotHelpError):  # What code has passed stands without a judge.
            fields = json_in((await model.ask(request)).text)
            rulings = {index: fields.get(str(n)) for n, index in enumerate(cases, start=1)}
    trusted = rulings.get(None) is False
    return [
        _ruled(finding, rulings.get(index) if trusted else None)
        for index, finding in enumerate(findings)
    ]


def _case(finding: Finding) -> str:
    sources = (
        f"Source ({as_data(passage.named_label)}): {as_data(top_of_table(passage.text) + quote)}"
        for passage, quote in finding.quotes
    )
    return "\n".join([*sources, f"Claim: {as_data(finding.claim.statement)}"])


def _ruled(finding: Finding, ruling: object) -> Finding:
    if finding.verdict != Verdict.DOUBTFUL:
        return finding
    if ruling is True:
        return replace(
            finding, verdict=Verdict.YES, reason=f"{finding.reason}; the model accepted it"
        )
    outcome = "the model rejected it" if ruling is False else "the model gave no usable verdict"
    return replace(finding, verdict=Verdict.NO, reason=f"{finding.reason}; {outcome}")
