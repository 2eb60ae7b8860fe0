"""What code can say about each claim in a written answer, and which words it would cite."""

from collections.abc import Sequence
from dataclasses import dataclass

from citewise.answering.checking.arithmetic import working_for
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
from citewise.answering.checking.windows import Window, window_for
from citewise.answering.citations import Quote
from citewise.core.items import Content
from citewise.core.passage import StoredPassage
from citewise.language.language import language_of
from citewise.language.quantities import Quantity, same_number, stated_scales
from citewise.search.excerpts import widened

# In the share of a claim's words that a window has.
_CLOSE, _CLEARLY_CLOSER, _FAR = 0.75, 0.25, 0.4
_AROUND_A_LOOSE_MATCH, _AROUND_A_FAR_ONE = 700, 2500  # Bytes.
_SAYS_SOMETHING = 4  # Words. A shorter heading or lead-in needs no marker.
_TELLING_WORDS = 5


@dataclass(frozen=True)
class Finding:
    claim: Claim
    verdict: Verdict
    reason: str
    quotes: tuple[Quote, ...] = ()
    workings: tuple[str, ...] = ()  # The arithmetic that gives its new figures.


def examine(
    claim: Claim,
    sources: list[StoredPassage],
    question: str,
    draft: str = "",
    earlier: Sequence[Finding] = (),
) -> Finding:
    cited = [sources[n - 1] for n in claim.cited if 1 <= n <= len(sources)]
    # Words from one product's page may be false of another's, so a wrong marker is a doubt.
    for passage in cited or sources:
        if words := _copied(claim, passage.content):
            quote = Quote(passage=passage, text=words)
            return Finding(claim, Verdict.YES, "the source says so word for word", (quote,))
    text = claim.code if claim.kind == "code" else claim.statement
    statement, known = statement_of(text), [question, *map(_vouched_for, sources)]
    written = claim.text if claim.kind in ("sentence", "caption") else f"# {text}"
    if name := next(absent_names(written, known), None):
        return Finding(claim, Verdict.NO, f"{name} is in none of the sources")
    # A listing or a row with no marker belongs to the sentence before it.
    leaned_on = [quote.passage for each in earlier[-1:] for quote in each.quotes]
    windows = _windows(statement, cited or leaned_on, sources)
    closeness = sum(window.closeness(statement) for _, window in windows)
    quotes = [_quote(passage, window, closeness) for passage, window in windows]
    scales = [scale for passage in cited or sources for scale in stated_scales(passage.text)]
    beside = [each for _, window in windows for each in window.quantities]
    workings = []
    proven = [formula.rpartition("=")[2] for each in earlier for formula in each.workings]
    for figure in absent_figures(statement, [*known, *proven]):
        operands = _sound_figures(f"{text}\n{question}\n{draft}", known, beside, scales)
        if not (
            working := working_for(figure, [f for f in operands if f.value != figure.value], scales)
        ):
            reason = f"{figure.text} is in none of the sources, and does not follow from them"
            return Finding(claim, Verdict.NO, reason)
        workings.append(working.formula)
        quotes += _holding(
            working.operands, quotes, [*cited, *_cited_so_far(earlier), *sources], question
        )
    if claim.kind == "caption" and not cited and len(statement.words) < _SAYS_SOMETHING:
        quotes = []
    return Finding(
        claim, Verdict.DOUBTFUL, "it is not word for word", tuple(quotes), tuple(workings)
    )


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
    claim: Statement, cited: list[StoredPassage], sources: list[StoredPassage]
) -> list[tuple[StoredPassage, Window]]:
    """In the sources that it cites; or in another, if it cites none or that is clearly closer."""
    found = {passage.text: (passage, window_for(claim, passage.content)) for passage in sources}
    found = {key: pair for key, pair in found.items() if pair[1].lines}
    ours = [(passage, found[passage.text][1]) for passage in cited if passage.text in found]
    best = max(found.values(), key=lambda pair: pair[1].closeness(claim), default=None)
    together = sum(window.closeness(claim) for _, window in ours)
    # Across languages nothing is close, and the marker is all that there is to go by.
    is_translated = any(language_of(p.text) != language_of(claim.text) for p, _ in ours)
    is_closer = best and best[1].closeness(claim) >= max(_FAR, together) + _CLEARLY_CLOSER
    # A few words, as in "Log in to your account", are close to some other source by chance.
    is_telling = len(claim.words) >= _TELLING_WORDS and not is_translated
    return [best] if best and (not ours or (is_closer and is_telling)) else ours


def _quote(passage: StoredPassage, window: Window, closeness: float = 1) -> Quote:
    """The looser the match, the more is quoted, so that the supporting words are in it."""
    text = window.quote
    if closeness < _CLOSE and not passage.content.top:
        start = passage.text.find(text)
        size = _AROUND_A_FAR_ONE if closeness < _FAR else _AROUND_A_LOOSE_MATCH
        text = passage.text[slice(*widened(passage.content, (start, start + len(text)), size))]
    is_marked = closeness >= _CLOSE and window.highlight != text
    return Quote(passage=passage, text=text, highlight=window.highlight if is_marked else "")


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
            found += [_quote(passage, window) for passage, window in windows if window.best][:1]
    return found
