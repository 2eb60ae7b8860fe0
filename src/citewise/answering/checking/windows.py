"""Find the words in one passage that a claim rests on, which become its citation's quote."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from citewise.answering.checking.statement import Statement, statement_of, term_of
from citewise.core.items import GRID_LINES, Content, Span
from citewise.language.quantities import Quantity, same_number
from citewise.language.sentences import sentence_spans, trim
from citewise.language.sizes import size_of
from citewise.search.grading import Scorer

_MOST_SENTENCES = 4
_WIDEST_GAP = 120  # Bytes.
_LONGEST_SENTENCE = 700  # A contract's may fill a page, and is then taken a few clauses at a time.
_CLAUSE_END = re.compile(r"(?<=[,;:])\s+|(?<=[，；：])")
_WORDS_TO_JOIN = 2
_USE_WEIGHT, _SHORT_LINE = 6, 8  # In logits, and in words.
_FIGURE_WEIGHT = 1.5  # In words.


@dataclass(frozen=True)
class Segment:
    """A sentence, or a table row with its header."""

    span: Span
    statement: Statement
    header: Span | None = None


@dataclass(frozen=True)
class Window:
    source: Content
    lines: list[Segment]
    best: Span | None = None  # The line that is closest to the claim, if any is close.

    @property
    def quotes(self) -> list[str]:
        """Lines that stand near each other are quoted together, with what lies between them."""
        text, spans = self.source.text, list[Span]()
        for line in self.lines:
            start, end = line.span
            if spans and (line.header or size_of(text[spans[-1][1] : start]) <= _WIDEST_GAP):
                start = spans.pop()[0]
            elif line.header and not self.source.top:
                start = line.header[0]
            spans.append((start, end))
        return [text[start:end] for start, end in spans]

    @property
    def highlight(self) -> str:
        return self.source.text[slice(*self.best)] if self.best else ""

    def closeness(self, claim: Statement) -> float:
        """The share of the claim's words and figures that it has."""
        figures = [figure for figure in claim.quantities if not figure.incidental]
        held = {figure for line in self.lines for figure in _held(figures, line)}
        whole = len(claim.words) + _FIGURE_WEIGHT * len(figures)
        return (len(self.terms & set(claim.words)) + _FIGURE_WEIGHT * len(held)) / (whole or 1)

    @property
    def headers(self) -> list[str]:
        headers = [self.source.text[slice(*line.header)] for line in self.lines if line.header]
        caption = self.source.top.split("\n")[:1] if headers else []
        return list(dict.fromkeys(filter(None, [*caption, *headers])))

    @property
    def quantities(self) -> list[Quantity]:
        statements = (*map(statement_of, self.headers), *(line.statement for line in self.lines))
        return [quantity for statement in statements for quantity in statement.quantities]

    @property
    def terms(self) -> frozenset[str]:
        statements = (*map(statement_of, self.headers), *(line.statement for line in self.lines))
        return frozenset().union(*(statement.terms for statement in statements))


def window_for(claim: Statement, source: Content) -> Window:
    """Chosen by wording and by figures. With neither in common, as across languages, all of it."""
    remaining = _lines(source)
    names = set(map(term_of, claim.names))
    wanted, figures = set(claim.words), [q for q in claim.quantities if not q.incidental]
    chosen: list[Segment] = []
    while remaining and len(chosen) < _MOST_SENTENCES:
        best = max(remaining, key=lambda line: _fit(wanted, names, figures, line))
        gained, held = wanted & best.statement.terms, _held(figures, best)
        needed = 1 if best.header or not chosen else _WORDS_TO_JOIN
        if len(gained) < needed and not held:
            break
        chosen.append(best)
        remaining.remove(best)
        wanted, figures = wanted - gained, [figure for figure in figures if figure not in held]
    chosen += (line for line in remaining if _is_repeated(line, claim))
    best_first = chosen[0].span if chosen else None
    return Window(source, sorted(chosen or remaining, key=lambda line: line.span), best_first)


def by_meaning(claim: Statement, window: Window, draft: Statement, logits: Scorer) -> Window:
    """For a paraphrase, a translation or a summary: the likeliest line, and any that adds to it.

    A summary shares few words with any line, but the rest of the draft has those of the right one.
    """
    source, figures = window.source, [q for q in claim.quantities if not q.incidental]
    lines = list({line.statement.text: line for line in _lines(source)}.values())
    if len(lines) < 2 or source.top:
        return window
    wanted = set(claim.words) - set(map(term_of, claim.names))

    def merit(line: Segment, logit: float) -> float:
        words = line.statement.words
        used = len(draft.terms.intersection(words)) / max(len(words), _SHORT_LINE)
        return logit + _fit(wanted, set(), figures, line) + _USE_WEIGHT * used

    scores = list(map(merit, lines, logits(claim.text, [line.statement.text for line in lines])))
    best = lines[scores.index(max(scores))]
    wanted -= best.statement.terms
    figures = [figure for figure in figures if not _held([figure], best)]
    adding = [
        line
        for line in window.lines
        if _held(figures, line)
        or len(wanted & line.statement.terms) > _WORDS_TO_JOIN
        or (line != best and _is_repeated(line, claim))
    ]
    return Window(source, sorted([best, *adding], key=lambda line: line.span), best.span)


def _is_repeated(line: Segment, claim: Statement) -> bool:
    words = line.statement.text.rstrip(".;。；")
    return len(line.statement.words) > 1 and words in claim.text


def _fit(wanted: set[str], names: set[str], figures: list[Quantity], line: Segment) -> float:
    shared = wanted & line.statement.terms
    return len(shared) - len(shared & names) / 4 + _FIGURE_WEIGHT * len(_held(figures, line))


def _held(figures: list[Quantity], line: Segment) -> list[Quantity]:
    return [f for f in figures if any(same_number(f, found) for found in line.statement.quantities)]


def _lines(source: Content) -> list[Segment]:
    kinds = {item.start: item.kind for item in source.of_kind(*GRID_LINES)}
    lines, header = list[Segment](), None
    for span in sentence_spans(source.text, source.items):
        kind = kinds.get(span[0])
        if kind != "rule":
            header = span if kind == "header" else header if kind == "row" else None
        parts = [span] if kind == "row" else _clauses(source.text, span) if kind is None else ()
        lines += (Segment(part, statement_of(source.text[slice(*part)]), header) for part in parts)
    return lines


def _clauses(text: str, sentence: Span) -> Iterator[Span]:
    start, end = sentence
    for match in _CLAUSE_END.finditer(text, start, end):
        is_half_full = size_of(text[start : match.start()]) > _LONGEST_SENTENCE // 2
        if is_half_full and size_of(text[start:end]) > _LONGEST_SENTENCE and match.end() < end:
            yield trim(text, (start, match.start()))
            start = match.end()
    yield start, end
