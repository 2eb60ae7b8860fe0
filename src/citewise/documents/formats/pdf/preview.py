"""A page as a picture, and where on it a quotation stands."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from liteparse.types import ParsedPage

from citewise.documents.formats.pdf import pages
from citewise.documents.formats.pdf.layout import words_in_reading_order
from citewise.documents.grids.words import Word, around, lines_of
from citewise.language.terms import normalise

Area = tuple[float, float, float, float]  # Left, top, width and height, from 0 to 1.

_DPI = 130
_LEAD_LETTERS, _MOST_PLACES = 150, 100
_SHORTEST_RUN = 3
_LEAST_FOUND = 0.3


@dataclass(frozen=True)
class Preview:
    png: bytes
    boxes: list[Area]


def preview(data: bytes, number: int, quote: str, before: str = "") -> Preview:
    """`before` is the text that leads up to the quote. It tells two places with its words apart."""
    page = pages.one_page(data, number)
    boxes = _boxes(page, quote, before)
    for angle in () if boxes else pages.sideways_angles(page):
        upright = pages.one_page(data, number, angle)
        boxes += (_turned(box, angle) for box in _boxes(upright, quote, before))
    return Preview(next(pages.pictures(data, [number], _DPI)), boxes)


def _boxes(page: ParsedPage, quote: str, before: str) -> list[Area]:
    lines = map(around, lines_of(_words_of(quote, before, words_in_reading_order(page))))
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


def _words_of(quote: str, before: str, words: list[Word]) -> list[Word]:
    """By letters alone and loosely, since hyphens, spaces and the order of cells all differ."""
    owners = [word for word in words for _ in _letters(word.text)]
    text, wanted = "".join(_letters(word.text) for word in words), _letters(quote)
    anchor = SequenceMatcher(None, text, wanted, autojunk=False).find_longest_match()
    slack = 0 if anchor.size == len(wanted) else len(wanted) // 2
    lead, shared = _letters(before)[-_LEAD_LETTERS:], text[anchor.a : anchor.a + anchor.size]

    def fit(at: int) -> tuple[bool, float]:
        end = at + anchor.size
        ends_a_word = end == len(text) or owners[end] is not owners[end - 1]
        above = text[: max(0, at - anchor.b)][-len(lead) :]
        return ends_a_word or not shared[-1].isdecimal(), SequenceMatcher(
            None, above, lead, False
        ).ratio()

    places = [match.start() for match in re.finditer(re.escape(shared), text)] if shared else []
    begins = max(places[:_MOST_PLACES], key=fit, default=0) - anchor.b
    start = max(0, begins - slack)
    near = text[start : max(0, begins + len(wanted) + slack)]
    runs = SequenceMatcher(None, near, wanted, autojunk=False).get_matching_blocks()
    found = [
        start + run.a + n for run in runs if run.size >= _SHORTEST_RUN for n in range(run.size)
    ]
    enough = len(found) >= _LEAST_FOUND * len(wanted)
    return list(dict.fromkeys(owners[index] for index in found)) if enough else []


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, normalise(text).lower()))
