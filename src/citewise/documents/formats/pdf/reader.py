"""A whole PDF: its text layer where that is sound, and OCR where it is not."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, groupby

from citewise.core.child import beat
from citewise.core.errors import UnreadableFileError
from citewise.documents.document import Block, Document, Heading, Part
from citewise.documents.formats import ocr
from citewise.documents.formats.pdf import pages
from citewise.documents.formats.pdf.layout import Piece, piece_from, pieces_of
from citewise.documents.formats.pdf.margins import without_running_text
from citewise.documents.formats.pdf.prose import rejoined, title_of, with_true_headings
from citewise.documents.formats.pdf.text_layer import TextLayer, letters_in
from citewise.documents.grids.headers import filled, is_amount
from citewise.documents.grids.tables import GridRow, tables_in

_FEWEST_TITLE_LETTERS = 10
_WATERMARK_LETTERS, _STRAY_LETTERS = 40, 5
_MOST_LOST, _MOSTLY_SLANTED = 0.03, 0.7


def read(data: bytes) -> Document:
    pieces: list[Piece] = []
    scanned, garbled, incomplete = [], [], []
    layer, slanted = None, dict[int, str]()
    for parsed in pages.parse(data):
        layer = layer or TextLayer(data)
        page, plain = parsed, layer.check(parsed)
        if _share_lost(plain, page.text) > _MOSTLY_SLANTED and plain.total() > _WATERMARK_LETTERS:
            page = pages.one_page(data, page.page_num, slanted=True)  # A scan that lies askew.
        elif (plain - letters_in(page.text)).total() > _STRAY_LETTERS:
            slanted[page.page_num] = layer.slanted_text(page.page_num)
        if pages.is_garbled(page):
            garbled.append(page.page_num)
            continue
        if pages.is_a_scan(page):
            scanned.append(page.page_num)
        if page.page_num not in scanned[-1:] or not ocr.is_installed():
            turned = (pages.one_page(data, page.page_num, a) for a in pages.sideways_angles(page))
            found = [piece for each in (page, *turned) for piece in pieces_of(each)]
            pieces += (_with_hyphens(piece, layer.hyphenated) for piece in found)
            text = " ".join(each for p in found for each in (p.text, *chain(*p.rows)))
            if _share_lost(plain, text) > _MOST_LOST:
                incomplete.append(page.page_num)
    warnings = [] if ocr.is_installed() else _unread(scanned, garbled)
    pieces += _by_ocr(data, sorted(scanned + garbled)) if ocr.is_installed() else []
    if warnings and not pieces:
        raise UnreadableFileError("; ".join(warnings))
    if incomplete:
        warnings.append(f"some of the text on page {_ranges(incomplete)} could not be read")
    body, running = without_running_text(sorted(pieces, key=lambda piece: piece.page))
    size = _body_size(body)
    parts = [Block(piece.text, piece.page) for piece in running] + [
        *_parts(rejoined(with_true_headings(body, size)))
    ]
    parts += _unless_repeated(slanted)
    headers = (
        p.text for p in running if p.margin == "top" and len(p.text) >= _FEWEST_TITLE_LETTERS
    )
    title = title_of(body, size)
    return Document(parts, next((header for header in headers if title in header), title), warnings)


def _with_hyphens(piece: Piece, names: dict[str, str]) -> Piece:
    def mended(text: str) -> str:
        for joined, name in names.items():
            text = text.replace(joined, name)
        return text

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


def _unread(scanned: list[int], garbled: list[int]) -> list[str]:
    kinds = {"has no text layer": scanned, "has a garbled text layer": garbled}
    return [
        f"page {_ranges(numbers)} {fault} and was not read; {ocr.HOW_TO_INSTALL}"
        for fault, numbers in kinds.items()
        if numbers
    ]


def _ranges(numbers: list[int]) -> str:
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def _by_ocr(data: bytes, numbers: list[int]) -> Iterator[Piece]:
    for done, picture in enumerate(pages.pictures(data, numbers) if numbers else ()):
        beat(done / len(numbers))
        yield from (piece_from(found, numbers[done]) for found in ocr.read_picture(picture))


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
            grid += (GridRow(row, piece.page) for row in piece.rows if filled(row))
        else:
            yield Heading(piece.text, piece.level) if piece.level else Block(piece.text, piece.page)
    yield from tables_in(grid)


def _goes_on(grid: list[GridRow], piece: Piece) -> bool:
    """Whether a table at the top of a page is the rest of the one before."""
    rows = [row for row in piece.rows if filled(row)]
    if not rows or piece.page == grid[-1].page or len(rows[-1]) != len(grid[-1].cells):
        return False
    numeric = any(is_amount(cell) for row in grid for cell in row.cells[1:])
    is_header = len(filled(rows[0])) > 1 and not any(map(is_amount, rows[0]))
    return not (numeric and is_header) or rows[0] == grid[0].cells
