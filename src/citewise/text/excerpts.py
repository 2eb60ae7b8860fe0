"""The parts of a passage that can be quoted: sentences, with what each needs to make sense."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from citewise.text.sentences import LIST_ITEM, Span, sentence_spans
from citewise.text.tables import is_header_rule, is_table_row

_FEWEST_LETTERS = 8
_OPENS_SOMETHING = re.compile(r"[:：?？][*_\"”]*$")
_REFERS_BACK = re.compile(
    r"(?:It|Its|He|His|She|Her|They|Their|This|These|There,)\s|[他她它其该这此]"
)


@dataclass(frozen=True)
class Excerpt:
    span: Span
    focus: str  # What is scored: for a table, the header and one row, not the rows between.


def excerpts(text: str) -> list[Excerpt]:
    spans = sentence_spans(text)
    pieces = [text[start:end] for start, end in spans]
    found: dict[Span, Excerpt] = {}
    for first, last, focus in _stretches(pieces):
        span = spans[first][0], spans[last][1]
        found.setdefault(span, Excerpt(span, focus or text[span[0] : span[1]]))
    return list(found.values())


def _stretches(pieces: list[str]) -> Iterator[tuple[int, int, str]]:
    header = None
    for index, piece in enumerate(pieces):
        if not is_table_row(piece):
            header = None
        elif _has_rule_below(pieces, index) and _is_row(pieces, index + 2):
            header = index
        if header is not None:
            if index > header + 1:
                yield header, index, "\n".join((pieces[header], pieces[header + 1], piece))
        elif any(map(str.isalnum, piece)):
            yield _first(pieces, index), _last(pieces, index), ""


def _has_rule_below(pieces: list[str], index: int) -> bool:
    return _is_row(pieces, index + 1) and is_header_rule(pieces[index + 1])


def _is_row(pieces: list[str], index: int) -> bool:
    return index < len(pieces) and is_table_row(pieces[index])


def _first(pieces: list[str], index: int) -> int:
    """A pronoun or a scrap needs what comes before it."""
    first = index - 1 if index and _REFERS_BACK.match(pieces[index]) else index
    while first > 0 and _is_scrap(pieces[first : index + 1]):
        first -= 1
    return first


def _last(pieces: list[str], index: int) -> int:
    """A question, or a line that ends in a colon, needs what follows it."""
    last = index
    while last + 1 < len(pieces) and (
        _OPENS_SOMETHING.search(pieces[last])
        or (last > index and LIST_ITEM.match(pieces[last + 1]))
        or (last > index and _is_row(pieces, last) and _is_row(pieces, last + 1))
        or _is_scrap(pieces[: last + 1])
    ):
        last += 1
    return last


def _is_scrap(pieces: list[str]) -> bool:
    return sum(map(str.isalnum, "".join(pieces))) < _FEWEST_LETTERS
