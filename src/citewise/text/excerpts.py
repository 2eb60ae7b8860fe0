"""The parts of a passage that are scored one by one: its sentences, or a table's rows."""

from dataclasses import dataclass

from citewise.text.sentences import Span
from citewise.text.tables import (
    cells,
    header_text,
    is_header_rule,
    row_text,
    top_of_table,
)
from citewise.text.terms import terms
from citewise.text.units import needs_next, pieces, refers_back

_MOST_ROWS = 4


@dataclass(frozen=True)
class Excerpt:
    span: Span
    focus: str  # What is scored: for a table's row, with the caption and header.


def excerpts(text: str) -> list[Excerpt]:
    top = top_of_table(text)
    spans = [span for span in pieces(text) if span[0] >= len(top)]
    words = [text[start:end] for start, end in spans]
    found, last = [], -1
    for index, piece in enumerate(words):
        if index > last and any(map(str.isalnum, piece)):
            first, last = index - (index > 0 and refers_back(piece)), index
            while not top and last + 1 < len(words) and needs_next(words[last], words[last + 1]):
                last += 1
            start, end = spans[first][0], spans[last][1]
            found.append(Excerpt((start, end), top + text[start:end]))
    return found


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
