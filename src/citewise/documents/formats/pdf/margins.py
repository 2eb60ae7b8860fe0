"""Running headers, footers and page numbers."""

import re
from collections import defaultdict

from citewise.documents.formats.pdf.layout import Piece

_NUMBER = re.compile(r"\d{1,4}")
_PAGE_NUMBER = re.compile(
    r"\W*(?:page |第)? ?(?:\d{1,4}|[ivx]{1,6}) ?(?:页|(?:/|of) ?\d+)?\W*", re.I
)
_FEWEST_REPEATS = 3
_MOST_WORDS_IN_A_TITLE = 16


def without_running_text(pieces: list[Piece]) -> tuple[list[Piece], list[Piece]]:
    """The body, and each running text once."""
    pages: dict[tuple[str, str], set[int]] = defaultdict(set)
    for piece in pieces:
        for form in _forms(piece):
            pages[form].add(piece.page)
    needed = max(2, min(_FEWEST_REPEATS, len({piece.page for piece in pieces})))
    body: list[Piece] = []
    titles = _running_titles(pieces)
    running: dict[tuple[str, str], Piece] = {}
    for piece in pieces:
        repeated = [form for form in _forms(piece) if len(pages[form]) >= needed]
        if piece.margin and _PAGE_NUMBER.fullmatch(piece.text):
            continue
        if repeated:
            running.setdefault(repeated[0], piece)
        elif id(piece) not in titles:
            body.append(piece)
    return body, list(running.values())


def _running_titles(pieces: list[Piece]) -> set[int]:
    """The ids of lines such as "2.3 Repairs 17", which change too often to be seen repeating."""
    in_margins = [piece for piece in pieces if piece.margin and piece.text]
    numbered = {piece.page for piece in in_margins if _PAGE_NUMBER.fullmatch(piece.text)}
    outermost = {(p.page, "top"): p for p in reversed(pieces)}
    outermost |= {(p.page, "bottom"): p for p in pieces}
    in_step: dict[tuple[str, int], list[Piece]] = defaultdict(list)
    for piece in in_margins:
        words = piece.text.split()
        is_outermost = outermost[piece.page, piece.margin] is piece
        if is_outermost and piece.page not in numbered and len(words) <= _MOST_WORDS_IN_A_TITLE:
            for number in filter(_NUMBER.fullmatch, {*words[:1], *words[-1:]}):
                in_step[piece.margin, int(number) - piece.page].append(piece)
    # A line that is never repeated is a heading of its own, as on slides numbered 1, 2 and 3.
    titles = [
        piece
        for found in in_step.values()
        if len(found) >= _FEWEST_REPEATS and len(set(map(_without_numbers, found))) < len(found)
        for piece in found
    ]
    # On other pages the parser has parted the same title from its page number.
    known = {_without_numbers(piece) for piece in titles}
    parted = (p for p in in_margins if p.page in numbered and _without_numbers(p) in known)
    return {id(piece) for piece in (*titles, *parted)}


def _without_numbers(piece: Piece) -> tuple[str, str, float]:
    return _NUMBER.sub("", piece.text).strip(), piece.margin, piece.size


def _forms(piece: Piece) -> list[tuple[str, str]]:
    """Only a number that keeps step with the page may differ: "Total 40" is not "Total 75"."""
    if not piece.margin or not piece.text:
        return []
    text = piece.text
    stepping = (
        f"{text[: number.start()]}\0{int(number[0]) - piece.page}\0{text[number.end() :]}"
        for number in _NUMBER.finditer(text)
        if int(number[0]) <= piece.page + 100
    )
    return [(piece.margin, form) for form in (text, *stepping)]
