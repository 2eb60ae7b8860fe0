"""What belongs together in a text, and how to widen a part of it without tearing any of that.

A unit is a sentence with whatever it cannot do without: a list with its lead-in, a listing with
the sentence that introduces it, a question with its answer.
"""

import re
from collections.abc import Container
from functools import lru_cache
from itertools import pairwise

from citewise.text.sentences import LIST_ITEM, Span, sentence_spans, trim
from citewise.text.tables import is_table_row

FENCE = "```"

# In bytes of UTF-8, which say about as much in either language.
_LONGEST_PROCEDURE = 6000
_LONGEST_STEP = 700  # On average. Longer numbered items are really sections.
_LONGEST_LIST = 1800
_FEWEST_LETTERS = 8

_FENCE_LINE = re.compile(r"^[ \t]*`{3,}[^`\n]*$", re.M)
_LABEL_ALONE = re.compile(r"\**\w+ [\d.-]+\.\**")  # Such as "Example 10.15."
_REFERS_BACK = re.compile(
    r"(?:It|Its|He|His|She|Her|They|Their|This|These|There,|Either way|Otherwise|However|But)\W"
    r"|[他她它其该这此但]|否则"
)


def size_of(text: str) -> int:
    return len(text.encode("utf-8"))


def listings(text: str) -> list[Span]:
    """Fenced code. The text may be a part of a document that begins or ends inside a listing."""
    fences = [match.span() for match in _FENCE_LINE.finditer(text)]
    if fences and _closes(text, fences[0]):
        fences.insert(0, (0, 0))
    fences += [(len(text), len(text))] * (len(fences) % 2)
    return [(a[0], b[1]) for a, b in zip(fences[::2], fences[1::2], strict=True)]


def pieces(text: str) -> list[Span]:
    """Sentences, and listings whole."""
    edges = [0, *(edge for span in listings(text) for edge in span), len(text)]
    found: list[Span] = []
    for index, (start, end) in enumerate(pairwise(edges)):
        if index % 2:
            found.append((start, end))
        else:
            found += ((start + a, start + b) for a, b in sentence_spans(text[start:end]))
    return found


def needs_next(piece: str, following: str) -> bool:
    return (
        piece.rstrip('*_"”').endswith((":", "：", "?", "？"))
        or _LABEL_ALONE.fullmatch(piece) is not None
        or following.lstrip().startswith(FENCE)
        or (piece.endswith(FENCE) and following[:1].islower())
        or (not is_table_row(piece) and sum(map(str.isalnum, piece)) < _FEWEST_LETTERS)
    )


def refers_back(piece: str) -> bool:
    return _REFERS_BACK.match(piece) is not None


@lru_cache(maxsize=64)
def units(text: str) -> tuple[Span, ...]:
    whole = _lists_and_tables(text)
    found: list[Span] = []
    before = ""
    for start, end in pieces(text):
        piece = text[start:end]
        if found and (needs_next(before, piece) or any(a <= start < b for a, b in whole)):
            found[-1] = found[-1][0], end
        else:
            found.append((start, end))
        before = piece
    return tuple(found)


def widened(
    text: str, core: Span, size: int, before: int | None = None, shown: Container[str] = ()
) -> Span:
    """The whole units that hold `core`, and as many around them as `size` bytes have room for.

    It takes two steps forwards for one back, and at most `before` bytes back. It stops at a unit
    that is in `shown`.
    """
    spans = units(text)
    held = [index for index, (a, b) in enumerate(spans) if a < core[1] and core[0] < b]
    if not held or size_of(text[spans[held[0]][0] : spans[held[-1]][1]]) > _LONGEST_PROCEDURE:
        return trim(text, core)
    first, last = held[0], held[-1]
    if first and refers_back(text[slice(*spans[first])]):
        first -= size_of(text[slice(*spans[first - 1])]) <= size // 2

    paragraph = text.rfind("\n\n", 0, spans[first][0]) + 1
    if size and size_of(text[paragraph : spans[first][0]]) <= min(size // 3, before or size):
        first = min(index for index, span in enumerate(spans) if span[1] > paragraph)

    def fits(low: int, high: int, new: int) -> bool:
        return (
            0 <= new < len(spans)
            and size_of(text[spans[low][0] : spans[high][1]]) <= size
            and text[slice(*spans[new])] not in shown
        )

    while True:
        reached = first, last
        for _ in range(2):
            last += fits(first, last + 1, last + 1)
        if fits(first - 1, last, first - 1):
            first -= size_of(text[spans[first - 1][0] : core[0]]) <= (before or size)
        if (first, last) == reached:
            return spans[first][0], spans[last][1]


def _closes(text: str, fence: Span) -> bool:
    """A fence that opens a listing has code right under it."""
    bare = text[slice(*fence)].strip() == FENCE
    return bare and text[fence[1] : fence[1] + 2] in ("", "\n\n") and text[: fence[0]].strip() != ""


def _lists_and_tables(text: str) -> list[Span]:
    """Those that are short enough to show whole. Numbered steps may be longer than the rest."""
    code = listings(text)
    runs: list[Span] = []
    offset, is_open, after_blank = 0, False, False
    for line in text.split("\n"):
        start, offset = offset, offset + len(line) + 1
        in_code = any(a <= start < b for a, b in code)
        opens = not in_code and bool(LIST_ITEM.match(line) or is_table_row(line))
        goes_on = is_open and (opens or in_code or line[:1].isspace() or not after_blank)
        if line.strip():
            if opens or goes_on:
                runs.append((runs.pop()[0] if goes_on else start, offset))
            is_open = opens or goes_on
        after_blank = not line.strip()
    return [run for run in runs if size_of(text[slice(*run)]) <= _longest(text[slice(*run)])]


def _longest(run: str) -> int:
    if run.lstrip()[0] in "-*+•·▪◦|":
        return _LONGEST_LIST
    steps = sum(LIST_ITEM.match(line) is not None for line in run.split("\n"))
    return min(_LONGEST_PROCEDURE, steps * _LONGEST_STEP)
