"""A page as a picture, and where on it a quotation stands."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from citewise.core.items import Area
from citewise.documents.formats.pdf import pages
from citewise.documents.formats.pdf.areas import Paper, lies_in
from citewise.documents.formats.pdf.layout import words_in_reading_order
from citewise.documents.grids.words import Word, around, lines_of
from citewise.language.terms import normalise

_DPI = 130
_LEAD_LETTERS, _MOST_PLACES = 150, 100
_SHORTEST_RUN = 3
_LEAST_FOUND = 0.3


@dataclass(frozen=True)
class Preview:
    png: bytes
    areas: list[Area]


def preview(data: bytes, number: int, quote: str, before: str, stored: Sequence[Area]) -> Preview:
    """`stored` is where the quote's paragraphs or rows are. Without a quote, they are marked whole.

    Passages from an earlier release have none, and the whole page is searched. `before` is the
    text that leads up to the quote, and tells two places with its words apart.
    """
    own = [area for area in stored if area[0] == number]
    found = _areas_of(data, number, quote, before, own) if quote else []
    return Preview(next(pages.pictures(data, [number], _DPI)), found or own)  # A scan has no words.


def _areas_of(data: bytes, number: int, quote: str, before: str, within: list[Area]) -> list[Area]:
    first = pages.one_page(data, number)
    for angle in (0, *pages.sideways_angles(first)):
        page = pages.one_page(data, number, angle) if angle else first
        paper, words = Paper(number, page.width, page.height, angle), words_in_reading_order(page)
        if within:
            words = [w for w in words if any(lies_in(paper.area_of(w), area) for area in within)]
        if found := _words_of(quote, before, words, 0 if within else _LEAST_FOUND):
            return [paper.area_of(around(line)) for line in lines_of(found)]
    return []


def _words_of(quote: str, before: str, words: list[Word], least: float) -> list[Word]:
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
    enough = len(found) >= least * len(wanted)
    return list(dict.fromkeys(owners[index] for index in found)) if enough else []


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, normalise(text).lower()))
