"""One page as pieces of text and grids of cells, in reading order."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

from liteparse.types import LayoutBlock, ParsedPage

from citewise.core.items import Area
from citewise.documents.document import Figure
from citewise.documents.formats.pdf.areas import Paper, words_by_row
from citewise.documents.formats.pdf.blocks import area_of, gutter_of, with_their_words
from citewise.documents.formats.pdf.joined_headings import headings_apart
from citewise.documents.formats.pdf.leaders import leader_lines
from citewise.documents.formats.pdf.listings import code_and_prose, is_mostly_code, is_typewritten
from citewise.documents.formats.pdf.misplaced import margin_note_in, with_tables_in_place
from citewise.documents.formats.pdf.pages import USUAL_CODES, segments_on, words_on
from citewise.documents.formats.pdf.ruled import ruled_tables
from citewise.documents.formats.pdf.text_layer import FORMULA, DrawingOrder
from citewise.documents.formats.pdf.wrapping import in_drawn_order, unwrapped
from citewise.documents.grids.aligned_columns import Rows, aligned_rows, is_spread_out, worded_rows
from citewise.documents.grids.captions import TICK_BOX
from citewise.documents.grids.headers import is_figure
from citewise.documents.grids.reading_order import columns_of, in_reading_order, phrases_in
from citewise.documents.grids.words import (
    Box,
    Word,
    around,
    joined,
    letters_in,
    line_text,
    lines_of,
    text_of,
)
from citewise.language.language import without_wrap_spaces
from citewise.language.sizes import display_width

_EMPHASIS_OR_ESCAPE = re.compile(r"\\([\\*_`])|\*+")
_WIDEST_ROW_LABEL = 40
_MOST_LINES_APART = 3
_EDGE = 0.12
_STAMP_SCALE = 3
_MOST_LOST = 0.03
_MOST_WORDS_IN_A_NAME = 4


@dataclass(frozen=True)
class Piece:
    page: int
    kind: str  # The parser's: heading, paragraph, list_item and so on.
    text: str = ""
    rows: Rows = field(default_factory=list)
    level: int | None = None
    size: float = 0.0
    margin: str = ""  # "top" or "bottom", if it stands in one.
    areas: tuple[Area, ...] = ()
    row_areas: tuple[tuple[Area, ...], ...] = ()
    figure: Figure | None = None


@dataclass(frozen=True)
class _Placed:
    piece: Piece
    words: list[Word]
    is_a_column: bool = False
    settled: list[Word] = field(default_factory=list)  # Its words, if they need no second look.

    @property
    def drawn(self) -> list[Word]:
        return self.words or self.settled

    @cached_property
    def is_tabular(self) -> bool:
        lines = lines_of(self.words)
        return (
            self.piece.kind == "table"
            or self.is_a_column
            or 0 < len(lines) <= 2 * sum(map(is_spread_out, lines))
        )


def pieces_of(page: ParsedPage, turned: int = 0, drawn: DrawingOrder | None = None) -> list[Piece]:
    placed = list(_with_ruled_tables(page, drawn))
    order = with_tables_in_place(
        [each.drawn for each in placed], [bool(each.piece.rows) for each in placed]
    )
    paper = Paper(page.page_num, page.width, page.height, turned)
    return [
        replace(
            with_areas(piece, each.drawn, paper),
            size=piece.size or commonest_size(each.words),
            margin=_margin(each.words if piece.rows else each.drawn, page.height),
        )
        for whole in _with_aligned_tables([placed[index] for index in order])
        for each in _header_apart(whole, page.height)
        for piece in _with_tick_boxes(each)
        if piece.text.strip() or piece.rows
    ]


def with_areas(piece: Piece, words: list[Word], paper: Paper) -> Piece:
    rows = tuple(map(paper.areas_of, words_by_row(piece.rows, words))) if piece.rows else ()
    return replace(piece, areas=paper.areas_of(words), row_areas=rows)


def piece_from(found: str | Rows, page: int, size: float = 0.0) -> Piece:
    if isinstance(found, str):
        return Piece(page, "paragraph", found, size=size)
    return Piece(page, "table", rows=found)


def commonest_size(words: list[Word]) -> float:
    characters: Counter[float] = Counter()
    for word in words:
        characters[round(word.size)] += len(word.text)
    return max(characters, key=characters.__getitem__, default=0.0)


def _with_ruled_tables(page: ParsedPage, order: DrawingOrder | None) -> Iterator[_Placed]:
    words = _without_stamps(words_on(page))
    has_listings = not is_typewritten(words)
    # Shaded or framed code has lines around it, as a table has.
    tables = [
        (frame, rows)
        for frame, rows in ruled_tables(segments_on(page), words)
        if not has_listings or not is_mostly_code(list(filter(frame.holds, words)))
    ]
    waiting = {frame: Piece(page.page_num, "ruled", rows=rows) for frame, rows in tables}
    for text, line in leader_lines(words):
        if not any(frame.holds(line[0]) for frame, _ in tables):
            waiting[around(line)] = Piece(page.page_num, "note", text)
    all_frames = list(waiting)

    def ruled(frame: Box) -> _Placed:
        return _Placed(waiting.pop(frame), [], settled=list(filter(frame.holds, words)))

    framed = {word for frame in waiting for word in words if frame.holds(word)}
    parsed, gutter = [*headings_apart(page.blocks or [], words)], gutter_of(words, page.width)
    blocks = [each for each in with_their_words(parsed, words, framed, order, gutter) if each.words]
    blocks = in_drawn_order(blocks, order) if gutter and order and order.is_known else blocks
    for block, own in unwrapped(blocks, framed):
        frames = [] if framed.isdisjoint(own) else [f for f in all_frames if any(map(f.holds, own))]
        if not frames and has_listings and block.kind != "heading" and is_mostly_code(own):
            yield from _listings(own, page.page_num)
            continue
        if not frames:
            yield from _placed(block, own, words, page.page_num)
            continue
        outside = [word for word in own if word not in framed]
        above = [word for word in outside if word.y < frames[0].top]
        below = [word for word in outside if word not in above]
        yield _Placed(Piece(page.page_num, "paragraph", text_of(above)), above)
        for frame in filter(waiting.__contains__, frames):
            yield ruled(frame)
        yield _Placed(Piece(page.page_num, "paragraph", text_of(below)), below)
    yield from map(ruled, list(waiting))
    placed = {word for _, own in blocks for word in own}
    left_out = [word for word in words if word not in placed and word not in framed]
    plain = _as_plain_text(left_out, page.page_num)
    yield from (each for each in plain if each.piece.rows or each.piece.text.strip("•, "))


def _listings(words: list[Word], page: int) -> Iterator[_Placed]:
    for code, own in code_and_prose(words):
        piece = Piece(
            page, "code" if code else "paragraph", code or text_of(own), size=commonest_size(own)
        )
        yield _Placed(piece, [], settled=own)


def _without_stamps(words: list[Word]) -> list[Word]:
    """An upright watermark is in far larger type, and lies over other words."""
    body = commonest_size(words)
    large = [word for word in words if word.size >= _STAMP_SCALE * body]
    small = [word for word in words if word.size < _STAMP_SCALE * body]
    stamps = {word for word in large if any(map(word.holds, small))}
    return [word for word in words if word not in stamps]


def _as_plain_text(words: list[Word], page: int) -> list[_Placed]:
    size = commonest_size(words)
    return [
        _Placed(piece_from(found, page, size), [], settled=own)
        for found, own in in_reading_order(phrases_in(words))
    ]


def _placed(block: LayoutBlock, own: list[Word], words: list[Word], page: int) -> list[_Placed]:
    """The parser can take two columns of prose for a table, and read across them."""
    if block.kind == "table":
        covered = phrases_in(list(filter(area_of(block).holds, words)))
        if len(columns_of(covered)) > 1:
            return _as_plain_text(own, page)
    piece = _piece(block, page)
    # It also joins a row that has an empty cell to the one above.
    rows = worded_rows(own) if piece.rows and not any(is_figure(word.text) for word in own) else []
    if len(rows) > len(piece.rows) and len(rows[0]) == len(piece.rows[0]):
        piece = replace(piece, rows=rows)
    if block.kind == "code" and any(word.is_monospaced for word in own) and not is_mostly_code(own):
        piece = Piece(page, "paragraph", text_of(own))
    if block.kind == "paragraph" and (note := margin_note_in(own)):
        body = [word for word in own if word not in note]
        return [
            _Placed(replace(piece, text=text_of(body)), body),
            _Placed(Piece(page, "note", text_of(note)), [], settled=note),
        ]
    read, there = letters_in(" ".join([piece.text, *chain(*piece.rows)])), letters_in(text_of(own))
    lost = there - read
    has_lost = lost.total() > _MOST_LOST * there.total() or any(map(str.isdecimal, lost))
    if has_lost and not FORMULA.search(piece.text):
        plain = _as_plain_text(own, page) if piece.rows else []
        return plain or [_Placed(replace(piece, text=text_of(own)), own)]
    return [_Placed(piece, own)]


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
    plain = _EMPHASIS_OR_ESCAPE.sub(lambda match: match[1] or "", text.translate(USUAL_CODES))
    return without_wrap_spaces(" ".join(plain.split()))


def _with_aligned_tables(placed: list[_Placed]) -> Iterator[_Placed]:
    """The parser splits one such table into several, or returns it as plain lines or columns."""
    for index in range(1, len(placed)):
        # Read column by column, a table has each column's name in a block of its own.
        first = index - 1 - (index > 1 and _is_a_name(placed[index - 1]))
        if _are_figures_for(placed[index].words, placed[first].words):
            first -= first > 0 and _names_a_column(
                placed[first - 1], placed[first], placed[index - 1]
            )
            placed[first : index + 1] = (
                replace(p, is_a_column=True) for p in placed[first : index + 1]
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


def _is_a_name(placed: _Placed) -> bool:
    return 0 < len(placed.words) <= _MOST_WORDS_IN_A_NAME and len(lines_of(placed.words)) == 1


def _names_a_column(name: _Placed, column: _Placed, other_name: _Placed) -> bool:
    is_level = _is_a_name(name) and len(lines_of(name.words + other_name.words)) == 1
    return is_level and column is not other_name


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


def _header_apart(placed: _Placed, height: float) -> list[_Placed]:
    """The parser may run a page's header into a paragraph that goes on from the page before."""
    first, *others = lines_of(placed.words) or [[]]
    if not others or _margin(first, height) != "top" or placed.piece.kind != "paragraph":
        return [placed]
    header, rest = line_text(first), list(chain(*others))
    is_apart = around(rest).top - around(first).bottom > around(first).height
    if not is_apart or not placed.piece.text.startswith(header):
        return [placed]
    texts = header, placed.piece.text.removeprefix(header).strip()
    pairs = zip(texts, (first, rest), strict=True)
    return [_Placed(replace(placed.piece, text=text), words) for text, words in pairs]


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
    if box.bottom < _EDGE * height:
        return "top"
    return "bottom" if box.top > (1 - _EDGE) * height else ""
