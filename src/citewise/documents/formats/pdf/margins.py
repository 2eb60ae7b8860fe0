"""Running headers, footers and page numbers."""

import re
from collections import defaultdict

from citewise.documents.formats.pdf.layout import Piece

_NUMBER = re.compile(r"\d{1,4}")
_PAGE_NUMBER = re.compile(
    r"\W*(?:page |第)? ?(?:\d{1,4}|[ivx]{1,6}) ?(?:页|(?:/|of) ?\d+)?\W*", re.I
)
_FEWEST_REPEATS = 3


def without_running_text(pieces: list[Piece]) -> tuple[list[Piece], list[Piece]]:
    """The body, and each running text once."""
    pages: dict[tuple[str, str], set[int]] = defaultdict(set)
    for piece in pieces:
        for form in _forms(piece):
            pages[form].add(piece.page)
    needed = max(2, min(_FEWEST_REPEATS, len({piece.page for piece in pieces})))
    body: list[Piece] = []
    running: dict[tuple[str, str], Piece] = {}
    for piece in pieces:
        repeated = [form for form in _forms(piece) if len(pages[form]) >= needed]
        if piece.margin and _PAGE_NUMBER.fullmatch(piece.text):
            continue
        if repeated:
            running.setdefault(repeated[0], piece)
        else:
            body.append(piece)
    return body, list(running.values())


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
