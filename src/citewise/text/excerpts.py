"""The parts of a passage that can be quoted: sentences, with what each needs to make sense."""

import re
from dataclasses import dataclass

from citewise.text.sentences import LIST_ITEM, Span, sentence_spans
from citewise.text.tables import (
    cells,
    header_text,
    is_header_rule,
    is_table_row,
    row_text,
    top_of_table,
)
from citewise.text.terms import terms

_FEWEST_LETTERS = 8
_MOST_ROWS = 4
_OPENS_SOMETHING = re.compile(r"[:：?？][*_\"”]*$")
_REFERS_BACK = re.compile(
    r"(?:It|Its|He|His|She|Her|They|Their|This|These|There,)\s|[他她它其该这此]"
)


@dataclass(frozen=True)
class Excerpt:
    span: Span
    focus: str  # What is scored: for a table's row, with the caption and header.


def excerpts(text: str) -> list[Excerpt]:
    top = top_of_table(text)
    spans = [span for span in sentence_spans(text) if span[0] >= len(top)]
    pieces = [text[start:end] for start, end in spans]
    found: dict[Span, Excerpt] = {}
    for index, piece in enumerate(pieces):
        if any(map(str.isalnum, piece)):
            ends = (index, index) if top else (_first(pieces, index), _last(pieces, index))
            start, end = spans[ends[0]][0], spans[ends[1]][1]
            found.setdefault((start, end), Excerpt((start, end), top + text[start:end]))
    return list(found.values())


def likely_excerpts(question: str, text: str, most_rows: int = _MOST_ROWS) -> list[Excerpt]:
    """Of a table, only the rows that have the most of the question's words, if any has one."""
    found = excerpts(text)
    if not top_of_table(text):
        return found
    asked = set(terms(question))
    found = [
        row for row in found if any(cells(text[slice(*row.span)])[1:])
    ] or found  # With values.
    shared = {each: len(asked & set(terms(text[slice(*each.span)]))) for each in found}
    best = sorted(found, key=lambda each: -shared[each])
    return best[:most_rows] if any(shared.values()) else best[: 2 * most_rows]


def gist(question: str, text: str) -> str:
    """A table spelt out in full is too long for the reranker, and mostly beside the point."""
    top = top_of_table(text)
    rows = (text[slice(*row.span)] for row in likely_excerpts(question, text, 1)) if top else ()
    return top + "\n".join(rows) if top else text


def named_columns(question: str, text: str) -> str:
    """A table without the columns of figures that the question does not name, if it names one."""
    lines = text.split("\n")
    rule = next((index for index, line in enumerate(lines) if is_header_rule(line)), 0)
    if not rule or not top_of_table(text):
        return text
    names, rows = cells(lines[rule - 1]), [cells(line) for line in lines[rule + 1 :]]
    figures = [
        i for i, cell in enumerate(rows[0][: len(names)]) if i and not any(map(str.isalpha, cell))
    ]
    asked = set(terms(question))
    unnamed = {index for index in figures if not asked & set(terms(names[index]))}
    if len(unnamed) == len(figures):
        return text
    names, *rows = ([c for i, c in enumerate(row) if i not in unnamed] for row in (names, *rows))
    return "\n".join([*lines[: rule - 1], header_text(names), *map(row_text, rows)])


def _is_row(pieces: list[str], index: int) -> bool:
    return index < len(pieces) and is_table_row(pieces[index])


def _first(pieces: list[str], index: int) -> int:
    """A pronoun or a scrap needs what comes before it."""
    first = index - 1 if index and _REFERS_BACK.match(pieces[index]) else index
    while first > 0 and _is_scrap(pieces[first : index + 1]):
        first -= 1
    return first


def _last(pieces: list[str], index: int) -> int:
    """A question, or a line that ends in a colon, needs what follows it."""
    last = index
    while last + 1 < len(pieces) and (
        _OPENS_SOMETHING.search(pieces[last])
        or (last > index and LIST_ITEM.match(pieces[last + 1]))
        or (last > index and _is_row(pieces, last) and _is_row(pieces, last + 1))
        or _is_scrap(pieces[: last + 1])
    ):
        last += 1
    return last


def _is_scrap(pieces: list[str]) -> bool:
    return sum(map(str.isalnum, "".join(pieces))) < _FEWEST_LETTERS
