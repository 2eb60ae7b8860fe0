"""A page's figures: its photographs, and whatever is drawn beside a figure's caption."""

import hashlib
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE, FPDF_PAGEOBJ_TEXT

from citewise.core.items import Area
from citewise.documents.document import Figure
from citewise.documents.figures import MAX_PIXELS, as_jpeg, is_caption
from citewise.documents.formats.pdf.areas import Paper
from citewise.documents.formats.pdf.layout import Piece
from citewise.documents.formats.pdf.text_layer import area_on
from citewise.documents.grids.words import Box, around

_SMALLEST_SIDE = 48  # In points, as the next are.
_LABEL_REACH, _PADDING, _THINNEST = 30, 6, 2
_BACKGROUND = 0.8  # Of the page's area.
_SCALE = 1.5
_SHORTEST_PROSE = 120
_MARGIN = 0.06
_OF_A_PART = re.compile(r"[(（][a-h][)）]")


class DrawnFigures:
    def __init__(self, document: Any) -> None:
        self._document, self.too_large = document, list[int]()
        self._drawn: dict[bytes, bytes] = {}  # So that a logo is drawn once, and seen to repeat.

    def among(self, pieces: list[Piece], paper: Paper, has_photographs: bool) -> list[Piece]:
        """The pieces, with each figure before its caption. A figure takes the labels within it."""
        captions = [n for n, p in enumerate(pieces) if p.areas and is_caption(p.text)]
        if not captions and not has_photographs:
            return pieces
        page = self._document[paper.number - 1]
        images = list(page.get_objects([FPDF_PAGEOBJ_IMAGE]))
        if any(width * height > MAX_PIXELS for width, height in (i.get_px_size() for i in images)):
            self.too_large.append(paper.number)  # Drawing any part of the page may decode it.
            return pieces
        layout = _Layout(page, paper, pieces)
        frames = {n: layout.frame_of(n) for n in captions}
        labels = {n: layout.labels_in(frame) if frame else [] for n, frame in frames.items()}
        before: dict[int, list[Figure]] = {n: [] for n in range(len(pieces) + 1)}
        for n, frame in frames.items():
            box = around([frame, *(layout.boxes[at] for at in labels[n])]) if frame else None
            words = (
                text for at in labels[n] for text in (pieces[at].text, *chain(*pieces[at].rows))
            )
            figure = Figure(
                "",
                paper.number,
                (paper.area_of(box),) if box else (),
                _rendered(page, box or Box(0, 0, paper.width, paper.height), paper),
                has_text_layer=not frame
                or len(labels[n]) > 2
                or not any(map(frame.holds, layout.photos)),
                labels=tuple(dict.fromkeys(filter(None, words))),
            )
            before[n].append(figure)
        for image, box in layout.photographs_outside([*filter(None, frames.values())]):
            key = hashlib.sha256(image.get_data(decode_simple=False)).digest()
            self._drawn[key] = self._drawn.get(key) or _rendered(page, box, paper)
            below = (n for n, b in enumerate(layout.boxes) if b.top >= box.y and b.right > box.left)
            figure = Figure("", paper.number, (paper.area_of(box),), self._drawn[key])
            before[next(below, len(pieces))].insert(0, figure)
        taken, result = set(chain(*labels.values())), list[Piece]()
        for n, figures in before.items():
            result += (Piece(paper.number, "figure", figure=each) for each in figures)
            result += pieces[n : n + 1] if n not in taken else []
        return result


class _Layout:
    """Where a page's text and drawings are."""

    def __init__(self, page: Any, paper: Paper, pieces: list[Piece]) -> None:
        self._paper, self._pieces = paper, pieces
        self.boxes = [self._box(p.areas[0] if p.areas else (0, 0, 0, 0, 0)) for p in pieces]
        self._size = max(pieces, key=lambda piece: len(piece.text)).size if pieces else 0
        place = area_on(page, paper.number)
        drawn = (each for each in page.get_objects(max_depth=1) if each.type != FPDF_PAGEOBJ_TEXT)
        placed = ((each, place(each.get_bounds())) for each in drawn)
        self._objects = [(o, self._box(at)) for o, at in placed if at[3] * at[4] < _BACKGROUND]
        self.photos = [box for each, box in self._objects if each.type == FPDF_PAGEOBJ_IMAGE]

    def photographs_outside(self, frames: list[Box]) -> Iterator[tuple[Any, Box]]:
        for each, box in self._objects:
            is_photograph = each.type == FPDF_PAGEOBJ_IMAGE and _is_large(box)
            if is_photograph and not any(frame.holds(box) for frame in frames):
                yield each, box

    def frame_of(self, index: int) -> Box | None:
        """What is drawn above the caption, or else below it, up to the prose of its column."""
        caption, height = self.boxes[index], self._paper.height
        left, right = self._column_of(index)
        limits = [
            box
            for piece, box in zip(self._pieces, self.boxes, strict=True)
            if box.left < caption.right
            and caption.left < box.right
            and self._is_a_limit(piece, box)
        ]
        top = max((b.bottom for b in limits if b.y < caption.top), default=_MARGIN * height)
        bottom = min((b.top for b in limits if b.y > caption.bottom), default=height)
        for space in (Box(left, top, right, caption.top), Box(left, caption.bottom, right, bottom)):
            drawn = [box for _, box in self._objects if space.holds(box)]
            solid = [box for box in drawn if box.height > _THINNEST]
            if solid:  # A thin line further off is a header's or a footnote's.
                near = _grown(around(solid), _PADDING)
                frame = around([box for box in drawn if near.top <= box.y <= near.bottom])
                frame = Box(
                    frame.left,
                    max(frame.top, space.top),
                    frame.right,
                    min(frame.bottom, space.bottom),
                )
                if frame.height > _PADDING and frame.right - frame.left >= _SMALLEST_SIDE:
                    return frame
        return None

    def labels_in(self, frame: Box) -> list[int]:
        near = _grown(frame, _LABEL_REACH)
        return [
            n
            for n, (piece, box) in enumerate(zip(self._pieces, self.boxes, strict=True))
            if near.holds(box)
            and near.left <= box.left
            and box.right <= near.right
            and not (self._is_a_limit(piece, box) or len(piece.text) >= _SHORTEST_PROSE)
            and (frame.holds(box) or not (piece.kind == "heading" or piece.margin))
        ]

    def _column_of(self, index: int) -> tuple[float, float]:
        """Half the page in two columns. A caption beside this one shares the room with it."""
        caption, middle = self.boxes[index], self._paper.width / 2
        has_columns = any(box.left > middle and box.height > _SMALLEST_SIDE for box in self.boxes)
        left = middle if caption.left > middle else 0
        right = middle if caption.right < middle and has_columns else self._paper.width
        for piece, box in zip(self._pieces, self.boxes, strict=True):
            if is_caption(piece.text) and box.top < caption.bottom and caption.top < box.bottom:
                left = max(left, (box.right + caption.left) / 2 if box.right <= caption.left else 0)
                if caption.right <= box.left:
                    right = min(right, (caption.right + box.left) / 2)
        return left, right

    def _is_a_limit(self, piece: Piece, box: Box) -> bool:
        """Prose, a caption or a true table. A chart's grid is read as one with few words."""
        if piece.rows:
            cells = [*chain(*piece.rows)]
            return 2 * sum(map(bool, cells)) > len(cells) and not any(map(box.holds, self.photos))
        ends_a_paragraph = piece.text.endswith((".", "。", ":", "：")) and piece.size >= self._size
        is_prose = len(piece.text) >= _SHORTEST_PROSE / (8 if ends_a_paragraph else 1)
        return is_caption(piece.text) or (is_prose and not _OF_A_PART.match(piece.text))

    def _box(self, area: Area) -> Box:
        (_, left, top, width, height), (_, across, down, _) = area, self._paper
        return Box(left * across, top * down, (left + width) * across, (top + height) * down)


def _is_large(box: Box) -> bool:
    return min(box.right - box.left, box.height) >= _SMALLEST_SIDE


def _grown(box: Box, by: float) -> Box:
    return Box(box.left - by, box.top - by, box.right + by, box.bottom + by)


def _rendered(page: Any, box: Box, paper: Paper) -> bytes:
    box = _grown(box, max(_THINNEST, (_SMALLEST_SIDE - min(box.height, box.right - box.left)) / 2))
    margins = box.left, paper.height - box.bottom, paper.width - box.right, box.top
    try:
        image = page.render(_SCALE, crop=[max(0, each) for each in margins]).to_pil()
    except ValueError:  # It lies off the page.
        return b""
    is_blank = image.convert("L").getextrema()[0] == 255
    return b"" if is_blank else as_jpeg(image)
