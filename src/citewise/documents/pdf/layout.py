"""One page as pieces of text and grids of cells, in reading order."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from liteparse.types import LayoutBlock, ParsedPage

from citewise.documents.aligned import Rows, aligned_rows, is_spread_out
from citewise.documents.headers import is_figure
from citewise.documents.pdf.pages import TICKS, segments_on, words_on
from citewise.documents.pdf.ruled import ruled_tables
from citewise.documents.words import Box, Word, around, joined, line_text, lines_of, text_of
from citewise.text.language import without_wrap_spaces
from citewise.text.sentences import display_width
from citewise.text.tables import TICK_BOX

_EMPHASIS_OR_ESCAPE = re.compile(r"\\([\\*_`])|\*+")
_WIDEST_ROW_LABEL = 40
_MOST_LINES_APART = 3
_EDGE = 0.12


@dataclass(frozen=True)
class Piece:
    page: int
    kind: str  # The parser's: heading, paragraph, list_item and so on.
    text: str = ""
    rows: Rows = field(default_factory=list)
    level: int | None = None
    size: float = 0.0
    margin: str = ""  # "top" or "bottom", if it stands in one.


@dataclass(frozen=True)
class _Placed:
    piece: Piece
    words: list[Word]
    is_a_column: bool = False

    @property
    def is_tabular(self) -> bool:
        lines = lines_of(self.words)
        return (
            self.piece.kind == "table"
            or self.is_a_column
            or 0 < len(lines) <= 2 * sum(map(is_spread_out, lines))
        )


def pieces_of(page: ParsedPage) -> list[Piece]:
    placed = _with_aligned_tables(list(_with_ruled_tables(page)))
    return [
        replace(piece, size=commonest_size(each.words), margin=_margin(each.words, page.height))
        for each in placed
        for piece in _with_tick_boxes(each)
        if piece.text.strip() or piece.rows
    ]


def commonest_size(words: list[Word]) -> float:
    characters: Counter[float] = Counter()
    for word in words:
        characters[round(word.size)] += len(word.text)
    return max(characters, key=characters.__getitem__, default=0.0)


def _with_ruled_tables(page: ParsedPage) -> Iterator[_Placed]:
    words = words_on(page)
    tables = list(ruled_tables(segments_on(page), words))
    waiting = dict(tables)
    for block in page.blocks or []:
        if block.kind in ("rule", "figure"):
            continue
        box = block.bbox
        area = box and Box(box.x, box.y, box.x + box.width, box.y + box.height)
        own = [word for word in words if area and area.holds(word)]
        frames = [frame for frame, _ in tables if any(map(frame.holds, own))]
        if not frames:
            yield _Placed(_piece(block, page.page_num), own)
            continue
        outside = [word for word in own if not any(frame.holds(word) for frame in frames)]
        above = [word for word in outside if word.y < frames[0].top]
        below = [word for word in outside if word not in above]
        yield _Placed(Piece(page.page_num, "paragraph", text_of(above)), above)
        for frame in filter(waiting.__contains__, frames):
            yield _Placed(Piece(page.page_num, "ruled", rows=waiting.pop(frame)), [])
        yield _Placed(Piece(page.page_num, "paragraph", text_of(below)), below)
    yield from (_Placed(Piece(page.page_num, "ruled", rows=rows), []) for rows in waiting.values())


def _piece(block: LayoutBlock, page: int) -> Piece:
    if block.kind == "table":
        rows = [[_clean(c.text) for c in row] for row in (block.header or [], *(block.rows or []))]
        return Piece(page, "table", rows=[row for row in rows if any(row)])
    text = "\n".join(block.lines) if block.lines else _clean(block.text or "")
    if block.kind == "list_item":
        marker = block.marker or "-"
        text = f"{marker if marker.isprintable() else '-'} {text}"
    return Piece(page, block.kind, text, level=block.level)


def _clean(text: str) -> str:
    plain = _EMPHASIS_OR_ESCAPE.sub(lambda match: match[1] or "", text.translate(TICKS))
    return without_wrap_spaces(" ".join(plain.split()))


def _with_aligned_tables(placed: list[_Placed]) -> Iterator[_Placed]:
    """The parser splits one such table into several, or returns it as plain lines or columns."""
    for index in range(1, len(placed)):
        if _are_figures_for(placed[index].words, placed[index - 1].words):
            placed[index - 1 : index + 1] = (
                replace(each, is_a_column=True) for each in placed[index - 1 : index + 1]
            )
    start = 0
    while start < len(placed):
        end = _end_of_table(placed, start)
        words = list(dict.fromkeys(word for each in placed[start:end] for word in each.words))
        if placed[start].is_tabular and (rows := aligned_rows(words)):
            yield _Placed(Piece(placed[start].piece.page, "table", rows=rows), words)
        else:
            yield from placed[start:end]
        start = end


def _are_figures_for(words: list[Word], labels: list[Word]) -> bool:
    """Mostly figures, and level with the lines of the block before."""
    if not labels or sum(is_figure(word.text) for word in words) <= len(words) / 2:
        return False
    own, theirs, both = (len(lines_of(each)) for each in (words, labels, words + labels))
    return min(own, theirs) > 1 and both <= max(own, theirs) + 2 <= 2 * min(own, theirs) + 2


def _end_of_table(placed: list[_Placed], start: int) -> int:
    end = start + 1
    for index in range(start + 1, len(placed) if placed[start].is_tabular else 0):
        above, each = placed[index - 1], placed[index]
        if not (above.words and each.words) or each.piece.text.startswith(("Table", "表")):
            break
        region = around([word for earlier in placed[start:index] for word in earlier.words])
        box = around(each.words)
        near = (
            each.is_a_column
            or region.top <= box.top <= region.bottom + _MOST_LINES_APART * each.words[0].height
        )
        if not near or not (each.is_tabular or display_width(each.piece.text) <= _WIDEST_ROW_LABEL):
            break
        end = index + 1 if each.is_tabular else end
    return end


def _with_tick_boxes(placed: _Placed) -> Iterator[Piece]:
    """The parser takes an empty box for a bullet and drops it, which turns a no into a yes."""
    if placed.piece.rows or not any(TICK_BOX.search(word.text) for word in placed.words):
        yield placed.piece
        return
    text = ""
    for line in map(line_text, lines_of(placed.words)):
        if len(TICK_BOX.findall(line)) > 1:
            yield Piece(placed.piece.page, "choices", f"{text} {line}".strip())
            text = ""
        elif TICK_BOX.match(line):
            yield Piece(placed.piece.page, "list_item", text)
            text = line
        else:
            text = joined(text, line)
    yield Piece(placed.piece.page, "paragraph", text)


def _margin(words: list[Word], height: float) -> str:
    if not words:
        return ""
    box = around(words)
    return "top" if box.bottom < _EDGE * height else "bottom" * (box.top > (1 - _EDGE) * height)
