"""The plain text layer, from a second reader: for raised digits, and to check nothing is lost."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import pypdfium2
from liteparse.types import ParsedPage, WordBox

from citewise.core.items import Area
from citewise.documents.formats.pdf.annotations import rewrite_blocks
from citewise.documents.formats.pdf.areas import Paper
from citewise.documents.formats.pdf.digits import has_changed_digits
from citewise.documents.formats.pdf.dropped_words import put_back_words
from citewise.documents.formats.pdf.hyphens import Hyphens
from citewise.documents.formats.pdf.pages import from_its_mark, holders_of_text
from citewise.documents.grids.words import Box, Word, letters_in

_NUMBER = re.compile(r"\d[\d.,−-]{0,30}\d")
FORMULA = re.compile(r"\$[^$]*?[\\{][^$]*\$")  # As the parser writes one.
_NOT_PRINTED = re.compile(r" \((?:https?://\S+|\S+@\S+)\)|\\(?!(?:min|max|exp|log)\b)[a-zA-Z]+")
_NO_LETTER = re.compile(r"[\W_α-ωϕˆ]+")  # TeX spells Greek letters out.
_LAST_SHORT_CODE, _FIRST_OF_TWO = "\uffff", range(0xD800, 0xDC00)
_SMALLER = 0.85
_TALLEST_BODY_LETTER, _LEVEL = 18, 2  # In points, and in degrees.
_OFF_THE_LINE = 0.2  # In the height of the digit before.


class TextLayer:
    def __init__(self, data: bytes) -> None:
        self.document = pypdfium2.PdfDocument(from_its_mark(data))
        self.hyphens = Hyphens()
        self.with_changed_digits: list[int] = []  # Pages.

    def check(self, page: ParsedPage) -> tuple[Counter[str], "DrawingOrder"]:
        """Marks the page's raised digits. Returns the layer's letters and digits, and its order."""
        theirs = self.document[page.page_num - 1]
        layer = theirs.get_textpage()
        text = layer.get_text_range()
        if has_changed_digits(page, theirs, layer):
            self.with_changed_digits.append(page.page_num)
        put_back_words(page, theirs, layer, text)
        if len(text) == layer.count_chars():
            for number, at, mark, rank in _raised(layer, text):
                _mark(page, number, f"{number[:at]}{mark}{number[at:]}", rank)
        if max(text, default="") > _LAST_SHORT_CODE:
            rewrite_blocks(page, list(_put_back(page, layer)))
        self.hyphens.note(page.page_num, text)
        # Each run once, so that a tiled watermark counts for little.
        return letters_in("".join(dict.fromkeys(text.split()))), DrawingOrder(theirs, layer, text)

    def slanted_text(self, number: int) -> str:
        """What lies askew on a page in letters of ordinary size, as a note or a table's header."""
        page = self.document[number - 1]
        layer = page.get_textpage()
        text, kept = layer.get_text_range(), []
        for index, letter in enumerate(text if len(text) == layer.count_chars() else ""):
            angle = math.degrees(pypdfium2.raw.FPDFText_GetCharAngle(layer, index)) % 90
            _, bottom, _, top = layer.get_charbox(index, loose=True)
            is_kept = _LEVEL < angle < 90 - _LEVEL and top - bottom <= _TALLEST_BODY_LETTER
            kept.append(letter if is_kept else " ")
        layer.close()
        page.close()
        return " ".join("".join(kept).split())


def printed_letters(text: str) -> str:
    """In order, and without what reading adds: links' addresses, and the TeX of a formula."""
    plain = unicodedata.normalize("NFKC", _NOT_PRINTED.sub("", text)).casefold()
    return _NO_LETTER.sub("", plain)


def area_on(page: Any, number: int) -> Callable[[Sequence[float]], Area]:
    """Turns PDFium's left, bottom, right and top into shares of the page as it is shown."""
    left, bottom, right, top = page.get_bbox()
    paper = Paper(number, right - left, top - bottom, page.get_rotation())
    return lambda box: paper.area_of(Box(box[0] - left, top - box[3], box[2] - left, top - box[1]))


class DrawingOrder:
    """The order in which a page's text is drawn, which is nearly always its author's."""

    def __init__(self, page: Any, layer: Any, text: str) -> None:
        self._page, self._layer, self._letters = page, layer, printed_letters(text)
        self._left, _, _, self._top = page.get_bbox()
        self.is_known = not page.get_rotation()  # The parser turns such a page upright.
        self.rank = cache(self._rank)

    def has(self, text: str) -> bool:
        """Whether these words are drawn one after another."""
        return printed_letters(text) in self._letters

    def sorted(self, words: Iterable[Word]) -> list[Word]:
        return sorted(words, key=lambda word: (self.rank(word), word.left))

    def close(self) -> None:
        self._layer.close()
        self._page.close()

    def _rank(self, word: Word) -> int:
        place = self._left + word.x, self._top - word.y
        found = self._layer.get_index(*place, word.height, word.height / 2)
        return -1 if found is None else int(found)


def _put_back(page: ParsedPage, layer: Any) -> Iterator[Box]:
    """The parser drops letters that take two codes, as a formula's do. Yields where each goes."""
    if max(page.text, default="") > _LAST_SHORT_CODE:
        return
    codes = [pypdfium2.raw.FPDFText_GetUnicode(layer, at) for at in range(layer.count_chars())]
    for at, (first, second) in enumerate(pairwise(codes)):
        if first not in _FIRST_OF_TWO or not page.text_items:
            continue
        letter = (
            (chr(first) + chr(second)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        )
        left, bottom, right, top = layer.get_charbox(at)
        box = Box(left, page.height - top, right, page.height - bottom)
        line = min(
            page.text_items,
            key=lambda item: 50 * abs(item.y + item.height / 2 - box.y) + abs(item.x - left),
        )
        word = WordBox(
            unicodedata.normalize("NFKC", letter), left, line.y, right - left, line.height
        )
        line.words = [*(line.words or []), word]
        yield box


def _raised(layer: Any, text: str) -> Iterator[tuple[str, int, str, int]]:
    """Each number whose end is set small: where that begins, and which of its kind it is."""
    seen: Counter[str] = Counter()
    for match in _NUMBER.finditer(text):
        _, bottom, _, top = layer.get_charbox(match.start())

        def offset(index: int, bottom: float = bottom, top: float = top) -> float:
            _, low, _, high = layer.get_charbox(index)
            is_small = high - low < _SMALLER * (top - bottom)
            return float((low - bottom) / (top - bottom)) if is_small else 0.0

        if top > bottom and abs(shift := offset(match.end() - 1)) > _OFF_THE_LINE:
            at = next(
                index
                for index in range(match.start() + 1, match.end())
                if text[index].isdecimal() and abs(offset(index)) > _OFF_THE_LINE
            )
            at -= text[at - 1] in "-−"
            yield match[0], at - match.start(), "^" if shift > 0 else "_", seen[match[0]]
        else:
            seen[match[0]] += 1


def _mark(page: ParsedPage, plain: str, marked: str, rank: int) -> None:
    """`rank` counts the earlier places on the page where the same digits are an ordinary number."""
    pattern = re.compile(rf"(?<![\d^_]){re.escape(plain)}(?!\d)")
    for holders in holders_of_text(page):
        places = [(each, match) for each in holders for match in pattern.finditer(each.text or "")]
        for holder, match in places[rank : rank + 1]:
            holder.text = holder.text[: match.start()] + marked + holder.text[match.end() :]
