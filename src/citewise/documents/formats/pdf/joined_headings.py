"""The parser joins a heading to the next in the same type, and may box the first alone."""

from collections.abc import Iterator
from dataclasses import replace

from liteparse.types import LayoutBlock

from citewise.documents.formats.pdf.blocks import rectangle_around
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
            yield from (
                replace(block, text=text_of(line), bbox=rectangle_around(line)) for line in lines
            )
        else:
            yield replace(block, bbox=rectangle_around(lines[0] + lines[1]))
