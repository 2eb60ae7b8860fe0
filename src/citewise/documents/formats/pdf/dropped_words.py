"""Put back the words that the parser drops, such as a line with symbols, or half a fraction."""

import ctypes
import re
import unicodedata
from collections import Counter, defaultdict
from typing import Any

from liteparse.types import ParsedPage, TextItem, WordBox
from pypdfium2 import raw

from citewise.documents.formats.pdf.pages import words_on
from citewise.documents.grids.words import Box, Word, around

_LINE, _NO_LETTER = re.compile(r"[^\r\n]+"), re.compile(r"[\W_]+")
_TOKEN = re.compile(r"[^\s\ufffe]+")
_TEX_COMMAND = re.compile(r"\\[a-zA-Z]+")
_BAND = 4  # Points. Words are looked up by the bands of the page that they cross.
_LEVEL = 0.02  # Radians.


def put_back_words(page: ParsedPage, theirs: Any, layer: Any, text: str) -> None:
    """`theirs` and `layer` are PDFium's page and its text."""
    written = (" ".join(w.text for w in item.words or ()) or item.text for item in page.text_items)
    read = _letters(_TEX_COMMAND.sub("", " ".join(written)))
    worded = (line for line in _LINE.finditer(text) if not line[0].strip().isdecimal())
    lines = [line.span() for line in worded if _letters(line[0]) not in read]
    missing = Counter(_letters(text)) - Counter(read) if lines else Counter[str]()
    if not missing or theirs.get_rotation() or len(text) != layer.count_chars():
        return
    bands: dict[int, list[Word]] = defaultdict(list)
    for word in words_on(page):
        for band in range(int(word.top // _BAND), int(word.bottom // _BAND) + 1):
            bands[band].append(word)
    left, _, _, top = theirs.get_bbox()
    paper = Box(0, 0, page.width, page.height)

    def box_at(index: int, loose: bool = True) -> Box:
        a, b, c, d = layer.get_charbox(index, loose)
        return Box(a - left, top - d, c - left, top - b)

    def is_dropped(index: int) -> bool:
        boxes = box_at(index), box_at(index, loose=False)
        over = (word for box in boxes for word in bands[int(box.y // _BAND)] if word.holds(box))
        is_read = any(_letters(text[index]) in _letters(word.text) for word in over)
        return not is_read and paper.holds(boxes[1]) and _is_seen_upright(layer, index)

    for line in lines:
        for token in _TOKEN.finditer(text, *line):
            if missing.keys().isdisjoint(_letters(token[0])):
                continue
            places = [at for at in range(*token.span()) if text[at].isalnum()]
            own = list(filter(is_dropped, places))
            # A word from the next line may overlap it, and have a letter in common by chance.
            own = list(range(*token.span())) if 2 * len(own) > len(places) else own
            letters = Counter(_letters(lost := "".join(text[at] for at in own)))
            if letters and letters <= missing and (lost == token[0] or lost.isdecimal()):
                missing -= letters
                size = raw.FPDFText_GetFontSize(layer, own[0])
                _add(page, lost, around([*map(box_at, own)]), size)


def _letters(text: str) -> str:
    return _NO_LETTER.sub("", unicodedata.normalize("NFKC", text))


def _is_seen_upright(layer: Any, index: int) -> bool:
    """A watermark and text that nobody sees are left out on purpose."""
    colour = [ctypes.c_uint() for _ in "rgba"]
    raw.FPDFText_GetFillColor(layer, index, *colour)
    *shades, opacity = (each.value for each in colour)
    mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(layer, index))
    is_seen = mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE and opacity and min(shades) < 255
    return bool(is_seen) and abs(raw.FPDFText_GetCharAngle(layer, index)) < _LEVEL


def _add(page: ParsedPage, text: str, box: Box, size: float) -> None:
    place = box.left, box.top, box.right - box.left, box.height
    if text.isprintable():
        page.text_items.append(
            TextItem(text, *place, font_size=size, words=[WordBox(text, *place)])
        )
