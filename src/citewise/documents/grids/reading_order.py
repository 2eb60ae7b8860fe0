"""Reading order from positions alone: for OCR, and where the PDF parser has lost it."""

import statistics
from bisect import bisect
from collections.abc import Iterator
from itertools import groupby

from citewise.documents.grids.aligned_columns import Rows, aligned_rows, is_spread_out, phrases_of
from citewise.documents.grids.words import Line, Word, around, joined, line_text, lines_of

_FEWEST_COLUMN_LINES = 5


def in_reading_order(phrases: list[Word]) -> Iterator[tuple[str | Rows, list[Word]]]:
    """Paragraphs and tables, each with its phrases. A phrase is an unbroken stretch of a line."""
    for column in columns_of(phrases):
        for spread_out, group in groupby(lines_of(column), key=is_spread_out):
            lines = list(group)
            own = [word for line in lines for word in line]
            rows = aligned_rows(own) if spread_out else None
            yield from [(rows, own)] if rows else paragraphs_of(lines)


def phrases_in(words: list[Word]) -> list[Word]:
    return [phrase for line in lines_of(words) for phrase in phrases_of(line)]


def columns_of(phrases: list[Word]) -> list[list[Word]]:
    """Split in two or three, if long lines stand in each part and few cross between them."""
    if not phrases:
        return []
    page = around(phrases)
    for count in (2, 3):
        width = (page.right - page.left) / count
        edges = [page.left + width * index for index in range(1, count)]
        across = [each for each in phrases if any(each.left < x < each.right for x in edges)]
        columns: list[list[Word]] = [[] for _ in range(count)]
        for each in (each for each in phrases if each not in across):
            columns[bisect(edges, each.x)].append(each)
        long_lines = min(sum(p.right - p.left > 2 * width / 3 for p in own) for own in columns)
        if long_lines >= max(_FEWEST_COLUMN_LINES, len(across)):
            return [across, *columns]
    return [phrases]


def paragraphs_of(lines: list[Line]) -> Iterator[tuple[str, list[Word]]]:
    """A line that stops short of the right edge ends its paragraph."""
    edge = statistics.median_high(line[-1].right for line in lines)
    text, own = "", list[Word]()
    for line in lines:
        text, own = joined(text, line_text(line)), own + line
        if line is lines[-1] or line[-1].right < edge - 3 * line[-1].height:
            yield text, own
            text, own = "", []
