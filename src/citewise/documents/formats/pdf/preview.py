"""A page as a picture, and where on it a quotation stands."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache
from typing import NamedTuple

import pypdfium2

from citewise.core.items import Area
from citewise.documents.formats.pdf import pages
from citewise.documents.formats.pdf.areas import lies_in
from citewise.documents.formats.pdf.text_layer import area_on, printed_letters

_DPI = 130
_LEAD_LETTERS, _MOST_PLACES = 150, 100
_SHORTEST_RUN = 3
_LONGEST_GAP = 12  # Letters. A formula's symbols or a footnote's mark may be among a quote's own.
_LEAST_FOUND, _MOSTLY = 0.3, 0.7
_FAR_APART = 2  # In the size of a letter.


@dataclass(frozen=True)
class Preview:
    png: bytes
    areas: list[Area]
    page_count: int


class _Letter(NamedTuple):
    text: str
    area: Area
    ends_a_number: bool


def preview(data: bytes, number: int, quote: str, before: str, stored: Sequence[Area]) -> Preview:
    """`stored` is where the quote's paragraphs or rows are. Without a quote, they are marked whole.

    Passages from an earlier release have none, and the whole page is searched. `before` is the
    text that leads up to the quote, and tells two places with its words apart.
    """
    marker = Marker(data)
    number = min(number, marker.page_count)
    found = marker.areas_of(quote, before, number, stored) if quote else []
    own = [area for area in found or stored if area[0] == number]  # A scan has no letters.
    return Preview(next(pages.pictures(data, [number], _DPI)), own, marker.page_count)


class Marker:
    """Finds quotations in one PDF, letter by letter, since Chinese has no words to go by."""

    def __init__(self, data: bytes) -> None:
        self._document = pypdfium2.PdfDocument(pages.from_its_mark(data))
        self.page_count = len(self._document)
        self._letters_on = cache(lambda number: list(self._read(number)))

    def areas_of(self, quote: str, before: str, page: int, stored: Sequence[Area]) -> list[Area]:
        """One for each line, on whichever pages it runs over."""
        wanted, lead = printed_letters(quote), printed_letters(before)[-_LEAD_LETTERS:]
        within = {
            each: None
            for area in stored
            for each in self._letters_on(area[0])
            if lies_in(each.area, area)
        }
        numbers = sorted({area[0] for area in stored}) or [page]
        anywhere = [each for number in numbers for each in self._letters_on(number)]
        found = _matching(wanted, lead, [*within], _MOSTLY)
        return _lines(found or _matching(wanted, lead, anywhere, _LEAST_FOUND))

    def _read(self, number: int) -> Iterator[_Letter]:
        page = self._document[number - 1]
        layer, place = page.get_textpage(), area_on(page, number)
        codes = [pypdfium2.raw.FPDFText_GetUnicode(layer, at) for at in range(layer.count_chars())]
        for at, code in enumerate(codes):
            is_last = not any(chr(each).isdecimal() for each in codes[at + 1 : at + 2])
            for letter in printed_letters(chr(code)):
                yield _Letter(letter, place(layer.get_charbox(at, loose=True)), is_last)


def _matching(wanted: str, lead: str, letters: list[_Letter], least: float) -> list[_Letter]:
    """Loosely, since the order of cells and of a formula's parts may differ."""
    text = "".join(each.text for each in letters)
    anchor = SequenceMatcher(None, text, wanted, autojunk=False).find_longest_match()
    slack = 0 if anchor.size == len(wanted) else len(wanted) // 2
    shared = text[anchor.a : anchor.a + anchor.size]

    def fit(at: int) -> tuple[bool, float]:
        above = text[: max(0, at - anchor.b)][-len(lead) :]
        is_whole = letters[at + anchor.size - 1].ends_a_number or not shared[-1].isdecimal()
        return is_whole, SequenceMatcher(None, above, lead, False).ratio()

    places = [match.start() for match in re.finditer(re.escape(shared), text)] if shared else []
    begins = max(places[:_MOST_PLACES], key=fit, default=0) - anchor.b
    start = max(0, begins - slack)
    near = text[start : max(0, begins + len(wanted) + slack)]
    found: list[int] = []
    for run in SequenceMatcher(None, near, wanted, autojunk=False).get_matching_blocks():
        is_near = bool(found) and run.size and start + run.a - found[-1] <= _LONGEST_GAP
        if is_near or run.size >= min(_SHORTEST_RUN, len(wanted) or 1):
            found += range(found[-1] + 1 if is_near else start + run.a, start + run.a + run.size)
    return [letters[at] for at in found] if len(found) >= least * len(wanted) else []


def _lines(letters: list[_Letter]) -> list[Area]:
    lines: list[Area] = []
    for before, letter in zip([None, *letters], letters, strict=False):
        if before and _adjoins(lines[-1], before.area, letter.area):
            lines[-1] = _around(lines[-1], letter.area)
        else:
            lines.append(letter.area)
    return lines


def _adjoins(line: Area, last: Area, letter: Area) -> bool:
    """A line may run across the page or up it, so the letter must only keep it thin."""
    size, both = max(*last[3:], *letter[3:]), _around(line, letter)
    is_near = max(_around(last, letter)[3:]) <= (2 + _FAR_APART) * size
    return line[0] == letter[0] and is_near and min(both[3:]) <= 1.6 * max(size, min(line[3:]))


def _around(one: Area, other: Area) -> Area:
    left, top = min(one[1], other[1]), min(one[2], other[2])
    right, bottom = (max(each[n] + each[n + 2] for each in (one, other)) for n in (1, 2))
    return one[0], left, top, round(right - left, 4), round(bottom - top, 4)
