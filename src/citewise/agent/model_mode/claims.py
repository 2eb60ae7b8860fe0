"""What the code can say about each claim in a written answer."""

import re
import textwrap
from dataclasses import dataclass, replace

from citewise.checking.layout import MARKERS, Claim, markers_in, strip_markers
from citewise.checking.statement import read
from citewise.checking.support import Support, Verdict, check, firmest
from citewise.library.storage.records import StoredPassage

_CLAUSE_BREAK = re.compile(r"[;；，]|,? (?:while|whereas|but|compared (?:to|with)) |, (?:and|so) ")
_CAPTION_WORDS = 3


@dataclass(frozen=True)
class Finding:
    claim: Claim
    verdict: Verdict
    reason: str
    quotes: tuple[tuple[StoredPassage, str], ...] = ()


def examine(claim: Claim, sources: list[StoredPassage], question: str) -> Finding:
    if claim.kind == "code":
        return _listing(claim, sources)
    if claim.kind == "caption" and _claims_nothing(claim.statement, question):
        return Finding(claim, Verdict.YES, "it only introduces what follows")
    cited = [sources[n - 1] for n in claim.cited if 1 <= n <= len(sources)]
    options = [_against(claim, claim.statement, cited, question)] if cited else []
    if len(cited) > 1:
        options.append(_by_clause(claim, sources, cited, question))
    if not any(option.verdict == Verdict.YES for option in options):
        options.append(_repaired(claim, sources, cited, question))
    return max(options, key=lambda option: option.verdict)


def _supports(text: str, passages: list[StoredPassage], question: str) -> list[Support]:
    # A tool's arguments are the model's own words, so they vouch for nothing.
    labels = (
        "" if p.kind == "tool" else "\n".join([p.source, p.title, *p.headings]) for p in passages
    )
    return [check(text, p.text, label, question) for p, label in zip(passages, labels, strict=True)]


def _against(claim: Claim, text: str, passages: list[StoredPassage], question: str) -> Finding:
    supports = _supports(text, passages, question)
    index = firmest(supports)
    # A calculator's result shares no words with the sentence that reports it.
    for at, passage in enumerate(passages):
        if passage.kind == "tool" and supports[at].verdict > supports[index].verdict:
            index = at
    support = supports[index]
    return Finding(claim, support.verdict, support.reason, ((passages[index], support.quote),))


def _repaired(
    claim: Claim, sources: list[StoredPassage], cited: list[StoredPassage], question: str
) -> Finding:
    finding = _against(claim, claim.statement, sources, question)
    if finding.verdict == Verdict.NO or finding.quotes[0][0] in cited:
        return finding
    return replace(finding, reason=f"{finding.reason}; its marker was repaired")


def _by_clause(
    claim: Claim, sources: list[StoredPassage], cited: list[StoredPassage], question: str
) -> Finding:
    """A comparison or a sum spans sources. Each clause must still hold in a single one."""
    ends = [match.end() for match in MARKERS.finditer(claim.written)]
    marked = [claim.written[a:b] for a, b in zip([0, *ends], [*ends, None], strict=True)]
    found: list[Finding] = []
    for piece in marked:
        own = [sources[n - 1] for n in markers_in(piece) if 1 <= n <= len(sources)] or cited
        for clause in _CLAUSE_BREAK.split(strip_markers(piece)):
            if read(clause).words or read(clause).quantities:
                found.append(_against(claim, clause, own, question))
    held = [finding for finding in found if finding.verdict != Verdict.NO]
    quotes = list({(p.id, text): (p, text) for f in held for p, text in f.quotes}.values())
    failed = [finding for finding in found if finding.verdict == Verdict.NO]
    if failed or not held:
        return (
            _worked_out(claim, cited, question)
            or (failed or [Finding(claim, Verdict.NO, "it is empty")])[0]
        )
    return Finding(claim, Verdict.DOUBTFUL, "it joins several sources", tuple(quotes))


def _worked_out(claim: Claim, cited: list[StoredPassage], question: str) -> Finding | None:
    """The one case for pooling: a figure that no source gives, but that follows from theirs."""
    supports = _supports(claim.statement, cited, question)
    pooled = check(
        claim.statement, " ".join(s.quote for s in supports), question=question, as_one=True
    )
    if not pooled.derived or pooled.verdict == Verdict.NO:
        return None
    quotes = tuple((passage, s.quote) for passage, s in zip(cited, supports, strict=True))
    return Finding(claim, Verdict.DOUBTFUL, "it may be worked out from several sources", quotes)


def _listing(claim: Claim, sources: list[StoredPassage]) -> Finding:
    code = textwrap.dedent(claim.written.partition("\n")[2].rpartition("```")[0])
    pattern = r"\s+".join(map(re.escape, code.split()))
    for passage in sources if pattern else []:
        if match := re.search(pattern, passage.text):
            return Finding(claim, Verdict.YES, "the source has this code", ((passage, match[0]),))
    return Finding(claim, Verdict.NO, "no source has this code")


def _claims_nothing(caption: str, question: str) -> bool:
    statement, asked = read(caption), read(question)
    new_words = set(statement.words) - asked.terms
    figures = any(not figure.incidental for figure in statement.quantities)
    new_names = any(name not in asked.text for name in (*statement.names, *statement.identifiers))
    return len(new_words) <= _CAPTION_WORDS and not (figures or new_names or statement.negated)
