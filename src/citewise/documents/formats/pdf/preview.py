"""A page as a picture, and where on it a quotation stands."""

from dataclasses import dataclass
from difflib import SequenceMatcher

from citewise.documents.formats.pdf import pages
from citewise.documents.formats.pdf.layout import words_in_reading_order
from citewise.documents.pages.words import Word, around, lines_of
from citewise.text.terms import normalise

_DPI = 130
_SHORTEST_RUN = 3
_LEAST_FOUND = 0.3


@dataclass(frozen=True)
class Preview:
    png: bytes
    boxes: list[tuple[float, float, float, float]]  # Left, top, width and height, from 0 to 1.


def preview(data: bytes, number: int, quote: str) -> Preview:
    page = pages.one_page(data, number)
    lines = map(around, lines_of(_words_of(quote, words_in_reading_order(page))))
    width, height = page.width, page.height
    boxes = [
        (b.left / width, b.top / height, (b.right - b.left) / width, b.height / height)
        for b in lines
    ]
    return Preview(next(pages.pictures(data, [number], _DPI)), boxes)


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
