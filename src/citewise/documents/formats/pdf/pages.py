"""Parse a PDF into pages, a few at a time."""

import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from typing import Any

import pypdfium2
from liteparse import LiteParse, ParseError
from liteparse.types import ParsedPage, TextItem, WordBox

from citewise.core.child import beat
from citewise.core.errors import UnreadableFileError
from citewise.core.messages import notice
from citewise.documents.formats.pdf import system_fonts
from citewise.documents.formats.symbol_fonts import PRIVATE_CODES, is_monospaced, signs_of
from citewise.documents.grids.words import Box, Word
from citewise.language.language import ENGLISH_STOPWORDS, language_of

MAX_PAGES = 5000

_PAGES_AT_ONCE = 50
_OCR_DPI, _POINTS_PER_INCH = 170, 72
_LONGEST_SIDE = 6000  # Pixels. A poster or a plan is drawn less finely.
_EDGE = 0.08
_MOST_LETTERS_ON_A_SCAN = 80  # A scanner's stamp or a page number.
_FEWEST_SIDEWAYS_LETTERS = 30
_NONSENSE_SHARE = 0.3
_LEAST_GRAMMAR = 0.05
_UNEVEN = 1.22
# What Chinese or a subset font looks like when its codes are read as Latin-1.
_MISREAD = re.compile("[\u00a1-\u00ff\ufffd]")
# Word draws tick boxes with Wingdings, whose codes are private.
_TICKS = str.maketrans("\uf0fe\uf052\uf0a8\uf0a3\uf0fc", "☑☑☐☐✓")
# A font may give a Chinese character the code of a radical or variant that looks the same.
_LOOK_ALIKES = (*range(0x2F00, 0x2FD6), *range(0xF900, 0xFADA))
USUAL_CODES = _TICKS | {code: unicodedata.normalize("NFKC", chr(code)) for code in _LOOK_ALIKES}


def parse(data: bytes) -> Iterator[ParsedPage]:
    try:
        for batch in _parser().parse_batches(from_its_mark(data), _PAGES_AT_ONCE):
            if batch.total_pages > MAX_PAGES:
                raise UnreadableFileError(
                    notice("file_too_many_pages", f"{MAX_PAGES:,}").then(notice("split_it"))
                )
            beat()
            yield from map(_with_signs, batch.result.pages)
    except ParseError as error:
        if "password" in str(error):
            raise UnreadableFileError(
                notice("file_needs_password").then(notice("save_without_password"))
            ) from error
        raise UnreadableFileError(
            notice("file_damaged", error).then(notice("export_again"))
        ) from error


def one_page(data: bytes, number: int, turned: int = 0, slanted: bool = False) -> ParsedPage:
    """`turned` is the angle of the text to set upright. Slanted text is taken for a watermark."""
    parser = _parser(str(number), [(number, turned)] if turned else None, slanted)
    return _with_signs(parser.parse(from_its_mark(data)).pages[0])


def holders_of_text(page: ParsedPage) -> tuple[list[Any], list[Any]]:
    """The page's text is there twice: in its words, and in its blocks and their cells."""
    rows = (
        (b, *(c for row in (b.header or [], *(b.rows or [])) for c in row))
        for b in page.blocks or []
    )
    words = [word for item in page.text_items for word in item.words or []]
    return words, [each for found in rows for each in found]


def _with_signs(page: ParsedPage) -> ParsedPage:
    """Word leaves μ, ± and ≤ in private codes, which mean nothing without their font."""
    signs = {
        code: sign
        for item in page.text_items
        for code in map(ord, item.text)
        if code in PRIVATE_CODES and (sign := signs_of(item.font_name or "").get(code))
    }
    for holder in chain(*holders_of_text(page)) if signs else ():
        holder.text = holder.text and holder.text.translate(signs)
    return page


def angle_of(item: TextItem) -> int:
    return round((item.rotation or 0) / 90) % 4 * 90


def sideways_angles(page: ParsedPage) -> list[int]:
    """Those at which it has more than a stray label."""
    letters: Counter[int] = Counter()
    for item in page.text_items:
        letters[angle_of(item)] += sum(map(str.isalnum, item.text))
    least = min(_FEWEST_SIDEWAYS_LETTERS, letters.total() / 2)
    return [angle for angle, count in letters.most_common() if angle and count >= max(1, least)]


def pictures(data: bytes, numbers: list[int], dpi: int = _OCR_DPI) -> Iterator[bytes]:
    """These pages as PNG."""
    with closing(pypdfium2.PdfDocument(from_its_mark(data))) as document:
        document.init_forms()  # So that filled-in fields are drawn.
        for number in numbers:
            with closing(document[number - 1]) as page:
                scale = min(dpi / _POINTS_PER_INCH, _LONGEST_SIDE / max(page.get_size()))
                picture, file = page.render(scale).to_pil(), io.BytesIO()
            picture.save(file, "PNG", compress_level=3)
            yield file.getvalue()


def is_a_scan(page: ParsedPage) -> bool:
    letters, found = sum(map(str.isalnum, page.text)), page.complexity
    if found is None:
        return not letters
    if not letters:
        return bool(found.image_block_count or found.full_page_image or found.uncovered_vector_area)
    # A scanner or a signing service types a line or two on it, mostly at its edges.
    inside = [item for item in page.text_items if _EDGE < item.y / page.height < 1 - _EDGE]
    is_one_line = len({round(item.y) for item in inside}) <= 1
    typed = sum(sum(map(str.isalnum, item.text)) for item in inside)
    return found.full_page_image and (is_one_line or typed < _MOST_LETTERS_ON_A_SCAN)


def is_garbled(page: ParsedPage) -> bool:
    marks = "".join(page.text.split())
    unassigned = sum(unicodedata.category(mark) in ("Co", "Cc", "Cn") for mark in marks)
    nonsense = unassigned + len(_MISREAD.findall(marks)) > _NONSENSE_SHARE * max(len(marks), 10)
    # The parser's own test catches shifted letters, but also takes dot leaders for nonsense.
    suspect = bool(page.complexity and page.complexity.is_garbled)
    return nonsense or (suspect and not _has_words(page.text))


def _has_words(text: str) -> bool:
    words = re.findall("[a-z]{2,}", text.lower())
    grammar = sum(word in ENGLISH_STOPWORDS for word in words)
    return grammar >= _LEAST_GRAMMAR * len(words) or language_of(text) == "zh"


def words_on(page: ParsedPage) -> list[Word]:
    return [word for item in page.text_items if not angle_of(item) for word in _words_of(item)]


def _words_of(item: TextItem) -> Iterator[Word]:
    bottom, font = item.y + _height(item), (_size(item), _is_code(item))
    for at, word in enumerate(item.words or [WordBox(item.text, item.x, item.y, item.width, 0)]):
        if text := word.text.strip():
            is_spaced = at > 0 and text.isascii() and f" {text}" in item.text
            text = text if text.isascii() else text.translate(USUAL_CODES)
            yield Word(word.x, item.y, word.x + word.width, bottom, text, *font, is_spaced)


def _is_code(item: TextItem) -> bool:
    """The parser names only a line's first font, and in code all letters are as wide."""
    if not is_monospaced(item.font_name or ""):
        return False
    words = (each for each in item.words or () if len(each.text) > 3 and each.text.isascii())
    widths = [word.width / len(word.text) for word in words] or [1]
    return max(widths) < _UNEVEN * min(widths)


def segments_on(page: ParsedPage) -> list[Box]:
    lines = page.vector_graphics.lines if page.vector_graphics else []
    return [Box(min(s.x1, s.x2), min(s.y1, s.y2), max(s.x1, s.x2), max(s.y1, s.y2)) for s in lines]


def _parser(
    only: str | None = None, turns: list[tuple[int, int]] | None = None, slanted: bool = False
) -> LiteParse:
    system_fonts.hide_from_the_parser()
    return LiteParse(
        ocr_enabled=False,  # It would download language data.
        output_format="markdown",
        extract_blocks=True,
        extract_links=False,
        extract_annotations=True,
        extract_form_fields=True,
        extract_vector_graphics=True,
        emit_word_boxes=True,
        include_complexity=True,
        keep_headers_footers=True,
        preserve_very_small_text=True,  # Such as the figures of a fraction.
        max_pages=MAX_PAGES,
        target_pages=only,
        page_orientation_corrections=turns,
        skip_diagonal_text=not slanted,
        quiet=True,
    )


def _size(item: TextItem) -> float:
    """A font's size means nothing inside a figure that was scaled."""
    size, height = item.font_size or 0, _height(item)
    return size if 0.6 * height < size < 1.3 * height else height


def _height(item: TextItem) -> float:
    """A font of symbols claims room far below its line, over the next one."""
    size = item.font_size or 0
    return 1.2 * size if 1.5 * size < item.height < 2.2 * size else item.height


def from_its_mark(data: bytes) -> bytes:
    # liteparse would hand anything else to an office converter.
    if b"%PDF-" not in data[:1024]:
        raise UnreadableFileError(
            notice("file_misnamed", notice("a_pdf")).then(notice("export_again"))
        )
    return data[data.index(b"%PDF-") :]
