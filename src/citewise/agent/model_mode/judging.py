"""Put to a judge, in one call, every claim that code is not sure of."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from citewise.agent.model_mode.calls import ModelCalls
from citewise.agent.model_mode.claims import Finding
from citewise.agent.model_mode.prompt_sections import as_data, prompt, source_entry
from citewise.agent.strategy import CannotHelpError, Draft
from citewise.agent.turn import Turn
from citewise.checking.support import Verdict
from citewise.library.storage.records import StoredPassage
from citewise.models.completions import json_in
from citewise.text.tables import top_of_table
from citewise.text.tokens import estimate_tokens
from citewise.text.units import widened

# Slipped in among the real claims. A judge that passes it passes anything.
_CONTROL = "The office was designed by a famous architect."
# Bytes kept around each quotation, if the whole sections do not fit.
_SMALLER_SIZES = (900, 400, 0)
_REPLY_IS_SHORT = 1.2  # So the prompt may have more of the context than usual.


async def judged(
    turn: Turn, judge: ModelCalls, draft: Draft, findings: list[Finding]
) -> list[Finding] | None:
    """With every doubt settled; or None if there is no judge to trust."""
    doubts = [index for index, each in enumerate(findings) if each.verdict == Verdict.DOUBTFUL]
    if not doubts:
        return findings
    room = int(judge.prompt_tokens * _REPLY_IS_SHORT) - estimate_tokens(turn.context.verify_prompt)
    request = await asyncio.to_thread(_request, turn, draft, [findings[i] for i in doubts], room)
    rulings = {}
    with suppress(CannotHelpError):
        rulings = json_in((await judge.ask(prompt(turn.context.verify_prompt, request))).text)
    if rulings.get(str(len(doubts) + 1)) is not False:
        return None
    settled = list(findings)
    for number, index in enumerate(doubts, start=1):
        settled[index] = _ruled(findings[index], rulings.get(str(number)))
    return settled


def _request(turn: Turn, draft: Draft, doubts: list[Finding], room: int) -> str:
    claims = [*(as_data(finding.claim.statement) for finding in doubts), _CONTROL]
    workings = [formula for finding in doubts for formula in finding.workings]
    question = "\nThat is: ".join(dict.fromkeys([turn.state["original_query"], turn.question]))
    rest = [
        f"Question: {as_data(question)}",
        f"<draft>\n{as_data(draft.text, markers=True)}\n</draft>",
        f"Arithmetic that code has checked: {'; '.join(workings)}" if workings else "",
        "\n".join(f"Claim {n}: {text}" for n, text in enumerate(claims, start=1)),
    ]
    quotes = [quote for finding in doubts for quote in finding.quotes]
    used = {quote.passage.id for quote in quotes}
    used |= {
        draft.sources[n - 1].id
        for f in doubts
        for n in f.claim.cited
        if 0 < n <= len(draft.sources)
    }
    numbered = [(n, each) for n, each in enumerate(draft.sources, start=1) if each.id in used]
    for size in (None, *_SMALLER_SIZES):
        entries = (
            source_entry(n, each if size is None else _around(each, [q.text for q in quotes], size))
            for n, each in numbered or enumerate(draft.sources[:1], start=1)
        )
        sources = "<sources>\n" + "\n\n".join(entries) + "\n</sources>"
        request = "\n\n".join(filter(None, [sources, *rest]))
        if estimate_tokens(request) <= room:
            break
    return request


def _around(source: StoredPassage, quotes: list[str], size: int) -> StoredPassage:
    text, top = source.text, top_of_table(source.text)
    spans = sorted((text.find(q), text.find(q) + len(q)) for q in quotes if q in text)
    parts = (text[slice(*(span if top else widened(text, span, size)))] for span in spans)
    return source.model_copy(update={"text": top + "\n".join(dict.fromkeys(parts))})


def _ruled(finding: Finding, ruling: object) -> Finding:
    if ruling is True:
        return replace(finding, verdict=Verdict.YES, reason="the judge accepted it")
    reason = "the judge found that the sources do not say all of this"
    return replace(
        finding, verdict=Verdict.NO, reason=reason if ruling is False else "the judge skipped it"
    )
