"""A page's figures: its photographs, and whatever is drawn above a figure's caption."""

import hashlib
from collections.abc import Iterator
from typing import Any

import pypdfium2

from citewise.documents.document import Figure
from citewise.documents.figures import MAX_PIXELS, as_jpeg, is_caption
from citewise.documents.formats.pdf.areas import Paper
from citewise.documents.formats.pdf.layout import Piece
from citewise.documents.grids.words import Box

_SMALLEST_SIDE = 48  # In points.
_BACKGROUND = 0.8  # Of the page's area.
_SCALE = 1.5
_SHORTEST_PROSE = 120
_TOP_MARGIN = 0.07


class DrawnFigures:
    def __init__(self, document: Any) -> None:
        self._document, self.too_large = document, list[int]()
        self._drawn: dict[bytes, bytes] = {}  # So that a logo is drawn once, and seen to repeat.

    def on(
        self, paper: Paper, pieces: list[Piece], has_photographs: bool
    ) -> Iterator[tuple[int, Figure]]:
        """Each with the index of the piece that it stands before."""
        captions = [n for n, p in enumerate(pieces) if p.areas and is_caption(p.text)]
        if not captions and not has_photographs:
            return
        page = self._document[paper.number - 1]
        images = list(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
        if any(width * height > MAX_PIXELS for width, height in (i.get_px_size() for i in images)):
            self.too_large.append(paper.number)  # Drawing any part of the page may decode it.
            return
        boxes = [_box(piece, paper) for piece in pieces]
        spaces = {n: _space_above(boxes[n], pieces, boxes, paper) for n in captions}
        spaces = {n: box for n, box in spaces.items() if box.height >= _SMALLEST_SIDE}
        for index, box in spaces.items():
            has_photograph = any(box.holds(_place_of(each, paper)) for each in images)
            picture = _rendered(page, box, paper)
            yield (
                index,
                Figure("", paper.number, (paper.area_of(box),), picture, not has_photograph),
            )
        for image in images if not page.get_rotation() else ():
            box = _place_of(image, paper)
            width = box.right - box.left
            is_fit = (
                min(width, box.height) >= _SMALLEST_SIDE
                and width * box.height < _BACKGROUND * paper.width * paper.height
            )
            if (
                is_fit
                and not image.level
                and not any(space.holds(box) for space in spaces.values())
            ):
                key = hashlib.sha256(image.get_data(decode_simple=False)).digest()
                self._drawn[key] = self._drawn.get(key) or _rendered(page, box, paper)
                after = (
                    n
                    for n, other in enumerate(boxes)
                    if other.top >= box.y and other.right > box.left
                )
                yield (
                    next(after, len(pieces)),
                    Figure("", paper.number, (paper.area_of(box),), self._drawn[key]),
                )


def _box(piece: Piece, paper: Paper) -> Box:
    _, left, top, width, height = piece.areas[0] if piece.areas else (0, 0, 0, 0, 0)
    return Box(
        left * paper.width,
        top * paper.height,
        (left + width) * paper.width,
        (top + height) * paper.height,
    )


def _place_of(image: Any, paper: Paper) -> Box:
    left, bottom, right, top = image.get_bounds()
    return Box(left, paper.height - top, right, paper.height - bottom)


def _space_above(caption: Box, pieces: list[Piece], boxes: list[Box], paper: Paper) -> Box:
    """Up to the prose or heading before it, and as wide as its column."""
    middle = paper.width / 2
    left = middle if caption.left > middle else 0
    right = (
        middle if caption.right < middle and any(b.left > middle for b in boxes) else paper.width
    )
    limits = (
        box.bottom
        for piece, box in zip(pieces, boxes, strict=True)
        if box.bottom <= caption.top
        and left < box.x < right
        and (
            len(piece.text) >= _SHORTEST_PROSE
            or piece.text.endswith((".", "。", ":", "："))
            or is_caption(piece.text)
        )
    )
    return Box(left, max(limits, default=_TOP_MARGIN * paper.height), right, caption.top)


def _rendered(page: Any, box: Box, paper: Paper) -> bytes:
    margins = box.left, paper.height - box.bottom, paper.width - box.right, box.top
    try:
        image = page.render(_SCALE, crop=[max(0, each) for each in margins]).to_pil()
    except ValueError:  # It lies off the page.
        return b""
    is_blank = image.convert("L").getextrema()[0] == 255
    return b"" if is_blank else as_jpeg(image)
