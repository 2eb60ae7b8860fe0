"""A whole PDF: its text layer where that is sound, and OCR where it is not."""

import io
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, groupby

from liteparse.types import ParsedPage
from PIL import Image

from citewise.core.child import beat
from citewise.core.errors import UnreadableFileError
from citewise.core.items import fenced
from citewise.core.messages import Notice, notice
from citewise.documents.document import Block, Document, Heading, Part
from citewise.documents.figures import too_large
from citewise.documents.formats import ocr
from citewise.documents.formats.pdf import pages
from citewise.documents.formats.pdf.annotations import as_shown, remarks_on
from citewise.documents.formats.pdf.areas import Paper
from citewise.documents.formats.pdf.drawn_figures import DrawnFigures
from citewise.documents.formats.pdf.hyphens import Hyphens
from citewise.documents.formats.pdf.layout import Piece, piece_from, pieces_of, with_areas
from citewise.documents.formats.pdf.margins import without_running_text
from citewise.documents.formats.pdf.prose import rejoined, title_of, with_true_headings
from citewise.documents.formats.pdf.text_layer import DrawingOrder, TextLayer
from citewise.documents.grids.headers import MERGED, filled, is_amount
from citewise.documents.grids.tables import GridRow, tables_in
from citewise.documents.grids.words import joined, letters_in

_FEWEST_TITLE_LETTERS = 10
_ROWS_COMPARED = 5
_WATERMARK_LETTERS, _STRAY_LETTERS = 40, 5
_MOST_LOST, _MOSTLY_SLANTED = 0.03, 0.7


@dataclass
class _Reading:
    """What the pages have given so far."""

    data: bytes
    pieces: list[Piece] = field(default_factory=list)
    remarks: list[Block] = field(default_factory=list)
    slanted: dict[int, str] = field(default_factory=dict)
    scanned: list[int] = field(default_factory=list)
    garbled: list[int] = field(default_factory=list)
    incomplete: list[int] = field(default_factory=list)

    @cached_property
    def layer(self) -> TextLayer:
        return TextLayer(self.data)

    @cached_property
    def figures(self) -> DrawnFigures:
        return DrawnFigures(self.layer.document)

    def add(self, page: ParsedPage) -> None:
        plain, order = self.layer.check(page)
        with closing(order):
            self._add(page, plain, order)

    def _add(self, page: ParsedPage, plain: Counter[str], order: DrawingOrder) -> None:
        number = page.page_num
        if _share_lost(plain, page.text) > _MOSTLY_SLANTED and plain.total() > _WATERMARK_LETTERS:
            page = pages.one_page(self.data, number, slanted=True)  # A scan that lies askew.
        elif (plain - letters_in(page.text)).total() > _STRAY_LETTERS:
            self.slanted[number] = self.layer.slanted_text(number)
        self.remarks += (Block(text, number) for text in remarks_on(page) if text)
        if pages.is_garbled(page) or number in self.layer.with_changed_digits:
            self.garbled.append(number)
            return
        if is_a_scan := pages.is_a_scan(page):
            self.scanned.append(number)
        if not (is_a_scan and ocr.is_installed()):
            struck = as_shown(page)
            found = pieces_of(page, drawn=order)
            found = found if is_a_scan else self._with_figures(page, found)
            for angle in pages.sideways_angles(page):
                found += pieces_of(pages.one_page(self.data, number, angle), angle)
            self.pieces += found
            text = " ".join(each for p in found for each in (p.text, *chain(*p.rows)))
            if _share_lost(plain, f"{text} {struck}") > _MOST_LOST:
                self.incomplete.append(number)

    def _with_figures(self, page: ParsedPage, pieces: list[Piece]) -> list[Piece]:
        paper = Paper(page.page_num, page.width, page.height)
        has_photographs = bool(page.complexity and page.complexity.image_block_count)
        return self.figures.among(pieces, paper, has_photographs)

    def warnings(self) -> list[Notice]:
        found = [] if ocr.is_installed() else _unread(self.scanned, self.garbled)
        if self.incomplete:
            found.append(notice("page_in_part", _ranges(self.incomplete)))
        if self.figures.too_large:
            found.append(too_large(notice("on_page", _ranges(self.figures.too_large))))
        return found


def read(data: bytes) -> Document:
    reading = _Reading(data)
    for page in pages.parse(data):
        reading.add(page)
    pieces = [_with_hyphens(piece, reading.layer.hyphens) for piece in reading.pieces]
    pieces += _by_ocr(data, sorted(reading.scanned + reading.garbled)) if ocr.is_installed() else []
    if (problems := reading.warnings()) and not pieces:
        raise UnreadableFileError(problems[0].then(*problems[1:]))
    body, running = without_running_text(sorted(pieces, key=lambda piece: piece.page))
    size = _body_size(body)
    parts: list[Part] = [Block(piece.text, piece.page, piece.areas) for piece in running]
    parts += _parts(rejoined(with_true_headings(body, size)))
    parts += _unless_repeated(reading.slanted)
    parts += [Heading("", 1), *reading.remarks] if reading.remarks else []
    headers = (
        p.text for p in running if p.margin == "top" and len(p.text) >= _FEWEST_TITLE_LETTERS
    )
    title = title_of(body, size)
    return Document(
        parts, next((each for each in headers if title in each), title), reading.warnings()
    )


def _with_hyphens(piece: Piece, hyphens: Hyphens) -> Piece:
    mended = partial(hyphens.mended, piece.page)
    return replace(piece, text=mended(piece.text), rows=[list(map(mended, r)) for r in piece.rows])


def _unless_repeated(slanted: dict[int, str]) -> Iterator[Part]:
    """A watermark in small letters is on several pages, or several times on one."""
    pages_with = Counter(slanted.values())
    for page, text in slanted.items():
        if pages_with[text] == 1 and 2 * len(set(text.split())) > len(text.split()):
            yield from (Heading("", 1), Block(text, page))


def _share_lost(plain: Counter[str], text: str) -> float:
    """Beyond what a watermark could account for."""
    lost = (plain - letters_in(text)).total()
    return lost / plain.total() if lost > _WATERMARK_LETTERS else 0.0


def _unread(scanned: list[int], garbled: list[int]) -> list[Notice]:
    kinds = {"page_scanned": scanned, "page_garbled": garbled}
    return [
        notice(code, _ranges(pages)).then(ocr.HOW_TO_INSTALL)
        for code, pages in kinds.items()
        if pages
    ]


def _ranges(numbers: list[int]) -> str:
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def _by_ocr(data: bytes, numbers: list[int]) -> Iterator[Piece]:
    for done, picture in enumerate(pages.pictures(data, numbers) if numbers else ()):
        beat(done / len(numbers))
        paper = Paper(numbers[done], *Image.open(io.BytesIO(picture)).size)
        for found, words in ocr.read_picture(picture):
            yield with_areas(piece_from(found, paper.number), words, paper)


def _body_size(pieces: list[Piece]) -> float:
    characters: Counter[float] = Counter()
    for piece in pieces:
        characters[piece.size] += len(piece.text) if piece.size else 0
    return max(characters, key=characters.__getitem__, default=0.0)


def _parts(pieces: list[Piece]) -> Iterator[Part]:
    grid: list[GridRow] = []
    for piece in pieces:
        if grid and not _goes_on(grid, piece):
            yield from tables_in(grid)
            grid = []
        if piece.rows:
            pairs = zip(piece.rows, piece.row_areas, strict=True)
            _extend(
                grid, [GridRow(row, piece.page, areas=areas) for row, areas in pairs if filled(row)]
            )
        elif piece.figure:
            yield piece.figure
        elif piece.level:
            yield Heading(piece.text, piece.level)
        else:
            yield Block(
                fenced(piece.text) if piece.kind == "code" else piece.text, piece.page, piece.areas
            )
    yield from tables_in(grid)


def _extend(grid: list[GridRow], rows: list[GridRow]) -> None:
    """The first row on a page may be the rest of the last one on the page before."""
    at = int(bool(grid) and len(rows) > 1 and rows[0].cells == grid[0].cells)
    if grid and rows and _is_the_rest(rows[at].cells, [row.cells for row in grid]):
        last, rest = grid.pop(), rows[at]
        cells = [
            joined(a, b) if b != MERGED else a for a, b in zip(last.cells, rest.cells, strict=True)
        ]
        rows = [replace(last, cells=cells, areas=last.areas + rest.areas), *rows[at + 1 :]]
    grid += rows


def _is_the_rest(cells: list[str], above: list[list[str]]) -> bool:
    """It has no figures, lacks a cell that every row has, and ends what the last row left open."""
    if len(cells) != len(above[-1]) or any(map(is_amount, cells)):
        return False
    always = set.intersection(*(set(filled(row)) for row in above[-_ROWS_COMPARED:]))
    lacks_one = any(not cells[index] for index in always)
    is_open = [bool(above[-1][n]) and not above[-1][n].endswith((".", "。")) for n in filled(cells)]
    return (
        lacks_one and (not cells[0] or cells[0][0].islower() or len(is_open) > 1) and any(is_open)
    )


def _goes_on(grid: list[GridRow], piece: Piece) -> bool:
    """Whether a table at the top of a page is the rest of the one before."""
    rows = [row for row in piece.rows if filled(row)]
    if not rows or piece.page == grid[-1].page or len(rows[-1]) != len(grid[-1].cells):
        return False
    numeric = any(is_amount(cell) for row in grid for cell in row.cells[1:])
    is_header = len(filled(rows[0])) > 1 and not any(map(is_amount, rows[0]))
    return not (numeric and is_header) or rows[0] == grid[0].cells
