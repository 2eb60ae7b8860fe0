"""The parser joins a heading to the next in the same type, and gives the box of the first alone."""

from collections.abc import Iterator
from dataclasses import replace

from liteparse.types import LayoutBlock

from citewise.documents.pages.words import Word, around, lines_of, text_of


def headings_apart(blocks: list[LayoutBlock], words: list[Word]) -> Iterator[LayoutBlock]:
    """A heading that only wraps stays whole, as its second line lies under its first."""
    for block in blocks:
        box, text = block.bbox, block.text or ""
        if block.kind != "heading" or not box:
            yield block
            continue
        below = [w for w in words if box.y + box.height < w.y < box.y + 3 * box.height]
        line = next(iter(lines_of(below)), [])
        rest = text_of(line)
        if not line or not text.endswith(f" {rest}"):
            yield block
        elif (area := around(line)).right < box.x:
            yield replace(block, text=text.removesuffix(f" {rest}"))
            own = replace(box, x=area.left, y=area.top, width=area.right - area.left)
            yield replace(block, text=rest, bbox=own)
        else:
            left, right = min(box.x, area.left), max(box.x + box.width, area.right)
            whole = replace(box, x=left, width=right - left, height=area.bottom - box.y)
            yield replace(block, bbox=whole)
