"""The parser joins a heading to the next in the same type, and may box the first alone."""

from collections.abc import Iterator
from dataclasses import replace

from liteparse.types import AnnotationRect, LayoutBlock

from citewise.documents.grids.words import Word, around, lines_of, text_of


def headings_apart(blocks: list[LayoutBlock], words: list[Word]) -> Iterator[LayoutBlock]:
    """A heading that only wraps stays whole, as its second line lies under its first."""
    for block in blocks:
        box = block.bbox if block.kind == "heading" else None
        near = [word for word in words if box.y < word.y < box.y + 3 * box.height] if box else []
        lines = lines_of(near)[:2]
        if len(lines) < 2 or " ".join(map(text_of, lines)) != block.text:
            yield block
        elif around(lines[1]).right < around(lines[0]).left:
            yield from (replace(block, text=text_of(line), bbox=_box_of(line)) for line in lines)
        else:
            yield replace(block, bbox=_box_of(lines[0] + lines[1]))


def _box_of(words: list[Word]) -> AnnotationRect:
    box = around(words)
    return AnnotationRect(box.left, box.top, box.right - box.left, box.height)
