"""Put a page's blocks in their author's order, and join those that are one paragraph.

The parser takes an indented first line for a heading, and a line that opens in another font for
code. Type that runs to the edge of its column and goes on below is a paragraph all the same.
"""

import statistics
from dataclasses import replace
from itertools import pairwise
from operator import itemgetter

from citewise.documents.formats.pdf.annotations import as_markup
from citewise.documents.formats.pdf.blocks import Worded, rectangle_around
from citewise.documents.formats.pdf.listings import is_mostly_code
from citewise.documents.formats.pdf.text_layer import DrawingOrder
from citewise.documents.grids.aligned_columns import is_spread_out
from citewise.documents.grids.words import Line, Word, around, gap, joined, lines_of, text_of

_SHORTEST_LINE = 18  # In its height.
_WIDEST_LEADING = 0.8
_NEAR = 60  # Points.
_FEWEST_WORDS = 12  # Of a block that is surely prose.
_FEWEST_GAPS = 4
_MOST_TURNS = 2  # Back up the page: to the second column, and after a figure that spans both.


def in_drawn_order(blocks: list[Worded], order: DrawingOrder) -> list[Worded]:
    """For a page of two columns, unless it is drawn in some order of its own."""
    groups: list[list[Worded]] = []
    for each in blocks:
        above = groups[-1][-1] if groups else None
        # The parts of a table stay as they are, since that order is how they are put together.
        is_with = above and not (_is_prose(above) or _is_prose(each)) and _is_near(above, each)
        groups += [] if is_with else [[]]
        groups[-1].append(each)
    ranks = [max(map(order.rank, group[-1].words[:3])) for group in groups]
    drawn = [
        each
        for _, group in sorted(zip(ranks, groups, strict=True), key=itemgetter(0))
        for each in group
    ]
    prose = [around(each.words) for each in drawn if _is_prose(each)]
    turns = sum(later.top < earlier.top for earlier, later in pairwise(prose))
    return drawn if min(ranks, default=0) >= 0 and turns <= _MOST_TURNS else blocks


def _is_prose(each: Worded) -> bool:
    is_worded = sum(word.text[0].isalpha() for word in each.words) >= _FEWEST_WORDS
    return is_worded and each.block.kind != "table"


def _is_near(one: Worded, other: Worded) -> bool:
    a, b = around(one.words), around(other.words)
    return max(a.top - b.bottom, b.top - a.bottom, a.left - b.right, b.left - a.right) < _NEAR


def unwrapped(blocks: list[Worded], framed: set[Word]) -> list[Worded]:
    result: list[Worded] = []
    for each in map(_as_prose, blocks):
        above = result[-1] if result else None
        if above and framed.isdisjoint([*above.words, *each.words]) and _goes_on(above, each):
            words, kind = above.words + each.words, above.block.kind
            block = replace(
                above.block,
                kind=kind if kind == "list_item" else "paragraph",
                level=None,
                text=joined(above.block.text or "", each.block.text or ""),
                bbox=rectangle_around(words),
            )
            result[-1] = Worded(block, words)
        else:
            result.append(each)
    return result


def _as_prose(each: Worded) -> Worded:
    block, words = each
    is_a_line_of_prose = len(block.lines or ()) == 1 or any(word.is_monospaced for word in words)
    if block.kind != "code" or is_mostly_code(words) or not is_a_line_of_prose:
        return each
    return Worded(
        replace(block, kind="paragraph", lines=None, text=as_markup(text_of(words))), words
    )


def _goes_on(above: Worded, below: Worded) -> bool:
    kinds = above.block.kind, below.block.kind
    if not {*kinds} <= {"paragraph", "heading", "list_item"} or kinds[1] == "list_item":
        return False
    if (above.block.text or "").rstrip("*").endswith((".", ":", "?", "!", "。", "：", "？", "；")):
        return False
    last, first = lines_of(above.words)[-1], lines_of(below.words)[0]
    if any(_is_a_row(line) or is_mostly_code(line) for line in (last, first)):
        return False
    one, other, height = around(last), around(first), statistics.median(w.height for w in last)
    is_long = one.right - one.left > _SHORTEST_LINE * height
    is_full = is_long and one.right > around(below.words).right - height
    is_under = -height / 2 < other.top - one.bottom < _WIDEST_LEADING * height
    is_flush = one.left - 3 * height < other.left < one.left + height / 2
    is_a_title = kinds == ("heading", "heading")  # Its lines are as alike as a paragraph's.
    return (
        is_full and is_under and is_flush and abs(_size(last) - _size(first)) < 1 and not is_a_title
    )


def _is_a_row(line: Line) -> bool:
    """A loosely justified line has wide gaps too, but all alike."""
    gaps = [gap(a, b) for a, b in pairwise(line)]
    return is_spread_out(line) and (len(gaps) < _FEWEST_GAPS or max(gaps) > 2 * min(gaps))


def _size(line: Line) -> float:
    return statistics.median_high(word.size for word in line if not word.is_monospaced)
