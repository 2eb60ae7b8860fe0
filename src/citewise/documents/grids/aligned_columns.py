"""Tables of figures that are held together only by alignment."""

from itertools import pairwise

from citewise.documents.grids.headers import column_names, is_amount, is_figure
from citewise.documents.grids.words import (
    Box,
    Line,
    Word,
    around,
    as_one,
    gap,
    joined,
    lines_of,
)

_BETWEEN_CELLS = 0.7  # In line heights.
_CLEARLY_APART = 1.2
_MOST_HEADER_LINES = 5

Rows = list[list[str]]


def is_spread_out(line: Line) -> bool:
    return any(gap(a, b) > _CLEARLY_APART for a, b in pairwise(line))


def aligned_rows(words: list[Word]) -> Rows | None:
    """A header row if there is one, then the data. None unless figures stand in columns."""
    lines = lines_of(words)
    phrases = [phrases_of(line) for line in lines]
    amounts = [sum(is_amount(phrase.text) for phrase in found[1:]) for found in phrases]
    data = [index for index, count in enumerate(amounts) if count]
    while data and amounts[data[0]] * 3 < max(amounts) and len(phrases[data[0]]) > 3:
        del data[0]  # A header may hold a figure or two.
    if len(data) < 2 or data[0] > _MOST_HEADER_LINES:
        return None
    columns = _columns([phrase for index in data for phrase in phrases[index]])
    widest = max(len(phrases[index]) for index in data)
    if len(columns) < 2 or not widest - 1 <= len(columns) <= 2 * widest:
        return None
    body = _merged([_cells(found, columns) for found in phrases[data[0] :]], lines[data[0] :])
    # A line over the first column alone is a label among the rows.
    above = [_cells(line, columns) for line in lines[: data[0]]]
    while above and not any(above[-1][1:]):
        body.insert(0, above.pop())
    if not above:
        return body
    names, overall = column_names(above, centred=True)
    return [[overall], names, *body]


def worded_rows(words: list[Word]) -> Rows:
    """A table of words with no lines. A row begins where two cells do, one of them the first."""
    phrases = list(map(phrases_of, lines_of(words)))
    columns, rows = _columns([phrase for line in phrases for phrase in line]), list[list[str]]()
    for cells in (_cells(line, columns) for line in phrases):
        begun = [cell[:1].isupper() or cell[:1].isdecimal() for cell in cells]
        if not rows or (begun[0] and any(begun[1:])):
            rows.append(cells)
        else:
            rows[-1] = [joined(a, b) for a, b in zip(rows[-1], cells, strict=True)]
    return rows


def phrases_of(line: Line) -> list[Word]:
    groups = [[line[0]]]
    for before, word in pairwise(line):
        figures = is_figure(before.text) and is_figure(word.text) and gap(before, word) > 0.3
        if figures or gap(before, word) > _BETWEEN_CELLS:
            groups.append([])
        groups[-1].append(word)
    return list(map(as_one, groups))


def _columns(phrases: list[Word]) -> list[Box]:
    columns: list[Box] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.left):
        if columns and phrase.left <= columns[-1].right:
            columns[-1] = around([columns[-1], phrase])
        else:
            columns.append(phrase)
    return columns


def _cells(line: Line, columns: list[Box]) -> list[str]:
    cells = [""] * len(columns)
    for word in line:
        overlaps = [min(word.right, c.right) - max(word.left, c.left) for c in columns]
        index = overlaps.index(max(overlaps))
        cells[index] = joined(cells[index], word.text)
    return cells


def _merged(rows: Rows, lines: list[Line]) -> Rows:
    """A line set half-way between two others belongs with them: as their label, or their values."""
    boxes = [around(line) for line in lines]
    counts = [sum(map(bool, row)) for row in rows]
    absorbed: set[int] = set()
    for index, row in enumerate(rows):
        for other in (index - 1, index + 1):
            if (
                0 <= other < len(rows)
                and counts[other] > counts[index]
                and abs(boxes[other].y - boxes[index].y) < 0.8 * boxes[index].height
            ):
                pairs = zip(
                    *((row, rows[other]) if other > index else (rows[other], row)), strict=True
                )
                rows[other] = [joined(first, second) for first, second in pairs]
                absorbed.add(index)
    return [row for index, row in enumerate(rows) if index not in absorbed]
