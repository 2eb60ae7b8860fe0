"""Find the words in one passage that a claim rests on."""

from dataclasses import dataclass

from citewise.checking.quantities import Quantity, same_amount
from citewise.checking.statement import Statement, key, read
from citewise.text.sentences import Span, sentence_spans
from citewise.text.tables import is_header_rule, is_table_row, top_of_table

_MOST_SENTENCES = 4
_WORDS_TO_JOIN = 2


@dataclass(frozen=True)
class Line:
    """A sentence, or a table row with its header."""

    span: Span
    statement: Statement
    header: Span | None = None


@dataclass(frozen=True)
class Window:
    passage: str
    lines: list[Line]

    @property
    def quote(self) -> str:
        rows = [line for line in self.lines if line.header and top_of_table(self.passage)]
        start = rows[0].span[0] if rows else min((x.header or x.span)[0] for x in self.lines)
        return self.passage[start : max(line.span[1] for line in self.lines)]

    @property
    def text(self) -> str:
        return "\n".join([*self.headers, *(line.statement.text for line in self.lines)])

    @property
    def headers(self) -> list[str]:
        headers = [self.passage[slice(*line.header)] for line in self.lines if line.header]
        caption = top_of_table(self.passage).split("\n")[:1] if headers else []
        return list(dict.fromkeys(filter(None, [*caption, *headers])))

    @property
    def quantities(self) -> list[Quantity]:
        statements = (*map(read, self.headers), *(line.statement for line in self.lines))
        return [quantity for statement in statements for quantity in statement.quantities]

    @property
    def terms(self) -> frozenset[str]:
        statements = (*map(read, self.headers), *(line.statement for line in self.lines))
        return frozenset().union(*(statement.terms for statement in statements))


def whole(passage: str) -> Window:
    return Window(passage, _lines(passage))


def window_for(claim: Statement, passage: str) -> Window:
    """Chosen by wording. A line cannot get in just by holding the claim's number or name."""
    remaining = _lines(passage)
    names = set(map(key, claim.names))
    wanted = set(claim.words)
    chosen: list[Line] = []
    while remaining and len(chosen) < _MOST_SENTENCES:
        best = max(remaining, key=lambda line: _fit(claim, wanted, names, line))
        gained = wanted & best.statement.terms
        needed = 1 if best.header else _WORDS_TO_JOIN
        if chosen and (len(gained) < needed or not (best.header or gained - names)):
            break
        chosen.append(best)
        remaining.remove(best)
        wanted -= gained
    return Window(passage, sorted(chosen, key=lambda line: line.span))


def _fit(claim: Statement, wanted: set[str], names: set[str], line: Line) -> tuple[float, int]:
    shared = wanted & line.statement.terms
    figures = sum(
        any(same_amount(claimed, found) for found in line.statement.quantities)
        for claimed in claim.quantities
    )
    return len(shared) - len(shared & names) / 4, figures


def _lines(passage: str) -> list[Line]:
    spans = sentence_spans(passage)
    texts = [passage[start:end] for start, end in spans]
    lines, header = [], None
    for span, text, following in zip(spans, texts, [*texts[1:], ""], strict=False):
        if not is_table_row(text):
            header = None
        if is_header_rule(following) and is_table_row(text):
            header = span
        elif not is_header_rule(text):
            lines.append(Line(span, read(text), header))
    return lines
