"""A page as a picture, and where on it a quotation stands."""

from dataclasses import dataclass
from difflib import SequenceMatcher

from liteparse.types import ParsedPage

from citewise.documents.formats.pdf import pages
from citewise.documents.formats.pdf.layout import words_in_reading_order
from citewise.documents.pages.words import Word, around, lines_of
from citewise.text.terms import normalise

Area = tuple[float, float, float, float]  # Left, top, width and height, from 0 to 1.

_DPI = 130
_SHORTEST_RUN = 3
_LEAST_FOUND = 0.3


@dataclass(frozen=True)
class Preview:
    png: bytes
    boxes: list[Area]


def preview(data: bytes, number: int, quote: str) -> Preview:
    page = pages.one_page(data, number)
    boxes = _boxes(page, quote)
    for angle in () if boxes else pages.sideways_angles(page):
        boxes += (_turned(box, angle) for box in _boxes(pages.one_page(data, number, angle), quote))
    return Preview(next(pages.pictures(data, [number], _DPI)), boxes)


def _boxes(page: ParsedPage, quote: str) -> list[Area]:
    lines = map(around, lines_of(_words_of(quote, words_in_reading_order(page))))
    width, height = page.width, page.height
    return [
        (b.left / width, b.top / height, (b.right - b.left) / width, b.height / height)
        for b in lines
    ]


def _turned(box: Area, angle: int) -> Area:
    """From the page as it was set upright, clockwise onto the page as it is shown."""
    for _ in range(angle // 90):
        left, top, width, height = box
        box = 1 - top - height, left, height, width
    return box


def _words_of(quote: str, words: list[Word]) -> list[Word]:
    """By letters alone and loosely, since hyphens, spaces and the order of cells all differ."""
    owners = [word for word in words for _ in _letters(word.text)]
    text, wanted = "".join(_letters(word.text) for word in words), _letters(quote)
    anchor = SequenceMatcher(None, text, wanted, autojunk=False).find_longest_match()
    slack = 0 if anchor.size == len(wanted) else len(wanted) // 2
    start = max(0, anchor.a - anchor.b - slack)
    near = text[start : anchor.a - anchor.b + len(wanted) + slack]
    runs = SequenceMatcher(None, near, wanted, autojunk=False).get_matching_blocks()
    found = [
        start + run.a + n for run in runs if run.size >= _SHORTEST_RUN for n in range(run.size)
    ]
    enough = len(found) >= _LEAST_FOUND * len(wanted)
    return list(dict.fromkeys(owners[index] for index in found)) if enough else []


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, normalise(text).lower()))
