"""Reading order from positions alone: for OCR, and where the PDF parser has lost it."""

import statistics
from collections.abc import Iterator
from itertools import groupby

from citewise.documents.grids.aligned_columns import Rows, aligned_rows, is_spread_out
from citewise.documents.grids.words import Line, Word, around, joined, line_text, lines_of

_FEWEST_COLUMN_LINES = 5


def in_reading_order(phrases: list[Word]) -> Iterator[tuple[str | Rows, list[Word]]]:
    """Paragraphs and tables, each with its phrases. A phrase is an unbroken stretch of a line."""
    for column in columns_of(phrases):
        for spread_out, group in groupby(lines_of(column), key=is_spread_out):
            lines = list(group)
            own = [word for line in lines for word in line]
            rows = aligned_rows(own) if spread_out else None
            yield from [(rows, own)] if rows else _paragraphs(lines)


def columns_of(phrases: list[Word]) -> list[list[Word]]:
    """Split at the middle, if long lines stand on both sides of it and few cross it."""
    if not phrases:
        return []
    page = around(phrases)
    across = [each for each in phrases if each.left < page.x < each.right]
    left = [each for each in phrases if each.right <= page.x]
    right = [each for each in phrases if each.left >= page.x]
    third = (page.right - page.left) / 3
    long_lines = min(sum(p.right - p.left > third for p in side) for side in (left, right))
    split = long_lines >= max(_FEWEST_COLUMN_LINES, len(across))
    return [across, left, right] if split else [phrases]


def _paragraphs(lines: list[Line]) -> Iterator[tuple[str, list[Word]]]:
    """A line that stops short of the right edge ends its paragraph."""
    edge = statistics.median_high(line[-1].right for line in lines)
    text, own = "", list[Word]()
    for line in lines:
        text, own = joined(text, line_text(line)), own + line
        if line is lines[-1] or line[-1].right < edge - 3 * line[-1].height:
            yield text, own
            text, own = "", []
