"""What code can say about each claim in a written answer, and which words it would cite."""

from collections.abc import Sequence
from dataclasses import dataclass

from citewise.answering.checking.arithmetic import column_sums, working_for
from citewise.answering.checking.drafts import Claim
from citewise.answering.checking.statement import Statement, statement_of
from citewise.answering.checking.support import (
    Verdict,
    absent_figures,
    absent_names,
    copied_listing,
    copied_row,
    copied_sentence,
)
from citewise.answering.checking.windows import Window, by_meaning, window_for
from citewise.answering.citations import Quote
from citewise.core.items import Content
from citewise.core.passage import StoredPassage
from citewise.language.quantities import Quantity, same_number, stated_scales
from citewise.search.grading import Scorer

_CLOSE = 0.75  # The share of a claim's words that a window has, for it to be the right one.
_SAYS_SOMETHING = 4  # Words. A shorter lead-in needs no marker.


@dataclass(frozen=True)
class Finding:
    claim: Claim
    verdict: Verdict
    reason: str
    cited: tuple[tuple[Quote, ...], ...] = ()  # For each of the claim's spots.
    workings: tuple[str, ...] = ()  # The arithmetic that gives its new figures.

    @property
    def quotes(self) -> list[Quote]:
        return [quote for quotes in self.cited for quote in quotes]


def examine(
    claim: Claim,
    sources: list[StoredPassage],
    question: str,
    draft: str = "",
    earlier: Sequence[Finding] = (),
    logits: Scorer | None = None,
) -> Finding:
    """`logits` is the reranker, which finds the supporting sentence where the wording cannot."""
    cited = _numbered(claim.cited, sources)
    # Words from one product's page may be false of another's, so a wrong marker is a doubt.
    for passage in (cited or sources) if len(claim.spots) == 1 and not claim.is_advice else ():
        if words := _copied(claim, passage.content):
            quote = Quote(passage=passage, text=words)
            return Finding(claim, Verdict.YES, "the source says so word for word", ((quote,),))
    text = claim.code if claim.kind == "code" else claim.statement
    statement, known = statement_of(text), [question, *map(_vouched_for, sources)]
    written = claim.text if claim.kind in ("sentence", "caption") else f"# {text}"
    if name := next(absent_names(written, known), None):
        return Finding(claim, Verdict.NO, f"{name} is in none of the sources")
    # A listing with no marker belongs to the sentence before it.
    others = [*_cited_so_far(earlier[-1:]), *sources]
    windows = [
        _windows(claim.words_before(at), _numbered(spot.cited, sources), others, draft, logits)
        for at, spot in enumerate(claim.spots)
        if cited or _needs_a_marker(claim, statement)
    ] or [[] for _ in claim.spots]
    quotes = [[quote for pair in own for quote in _quotes(*pair)] for own in windows]
    scales = [scale for passage in cited or sources for scale in stated_scales(passage.text)]
    beside = [each for own in windows for _, window in own for each in window.quantities]
    workings, unfounded = [], []
    proven = [formula.rpartition("=")[2] for each in earlier for formula in each.workings]
    sums = column_sums(claim, [each.claim for each in earlier if each.verdict != Verdict.NO])
    for figure in absent_figures(statement, [*known, *proven]):
        operands = _sound_figures(f"{text}\n{question}\n{draft}", known, beside, scales)
        usable = [f for f in (*sums, *operands) if f.value != figure.value]
        summed = (working for total, working in sums.items() if same_number(total, figure))
        if not (working := next(summed, None) or working_for(figure, usable, scales)):
            unfounded.append(figure.text)
            continue
        workings.append(working.formula)
        at = next((i for i in range(len(quotes)) if figure.text in claim.words_before(i)), -1)
        quotes[at] += _holding(
            working.operands, quotes[at], [*cited, *_cited_so_far(earlier), *sources], question
        )
    if unfounded:
        reason = f"{', '.join(unfounded)} is in none of the sources, and does not follow from them"
        return Finding(claim, Verdict.NO, reason)
    found = tuple(map(tuple, quotes))
    return Finding(claim, Verdict.DOUBTFUL, "it is not word for word", found, tuple(workings))


def _numbered(numbers: list[int], sources: list[StoredPassage]) -> list[StoredPassage]:
    return [sources[n - 1] for n in numbers if 1 <= n <= len(sources)]


def _needs_a_marker(claim: Claim, statement: Statement) -> bool:
    says_little = claim.text.startswith("#") or len(statement.words) < _SAYS_SOMETHING
    return not (claim.is_advice or (claim.kind == "caption" and says_little))


def _sound_figures(
    written: str, known: list[str], beside: list[Quantity], scales: list[float]
) -> list[Quantity]:
    """The written figures that a source has, those beside them there, and what those give."""
    statement = statement_of(written)
    absent = absent_figures(statement, known)
    given = [*(figure for figure in statement.quantities if figure not in absent), *beside]
    return given + [figure for figure in absent if working_for(figure, given, scales)]


def _vouched_for(passage: StoredPassage) -> str:
    """A tool's arguments are the model's own words, so they vouch for nothing."""
    labels = [] if passage.kind == "tool" else [passage.source, passage.title, *passage.headings]
    return "\n".join([*labels, f"page {passage.page}" if passage.page else "", passage.text])


def _copied(claim: Claim, source: Content) -> str | None:
    if claim.kind == "row":
        return copied_row(claim.names, claim.cells, source)
    if claim.kind == "code":
        return copied_listing(claim.code, source)
    span = copied_sentence(claim.text, source)
    return source.text[slice(*span)] if span else None


def _windows(
    words: str,
    cited: list[StoredPassage],
    others: list[StoredPassage],
    draft: str,
    logits: Scorer | None,
) -> list[tuple[StoredPassage, Window]]:
    """In the sources that it cites. With none, in the first of the closest `others`."""
    claim, candidates = statement_of(words), cited or others
    found = [(p, window) for p in candidates if (window := window_for(claim, p.content)).lines]
    if found and not cited:
        found = [max(found, key=lambda pair: pair[1].closeness(claim))]
    return [
        (p, by_meaning(claim, window, statement_of(draft), logits))
        if logits and window.closeness(claim) < _CLOSE
        else (p, window)
        for p, window in found
    ]


def _quotes(passage: StoredPassage, window: Window) -> list[Quote]:
    best = window.highlight
    return [
        Quote(passage=passage, text=text, highlight=best if best in text and best != text else "")
        for text in window.quotes
    ]


def _cited_so_far(earlier: Sequence[Finding]) -> list[StoredPassage]:
    return [quote.passage for finding in earlier for quote in finding.quotes]


def _holding(
    operands: tuple[Quantity, ...], quoted: list[Quote], sources: list[StoredPassage], question: str
) -> list[Quote]:
    """For each operand that is not yet quoted, the first line that has it."""
    found: list[Quote] = []
    for operand in operands:
        shown = statement_of(
            " ".join([question, *(quote.text for quote in (*quoted, *found))])
        ).quantities
        if not any(same_number(operand, figure) for figure in shown):
            windows = ((p, window_for(statement_of(operand.text), p.content)) for p in sources)
            found += next((_quotes(*pair) for pair in windows if pair[1].best), [])
    return found
