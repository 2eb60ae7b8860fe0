"""The parts of a passage that are scored or quoted, and how to widen one without tearing anything.

A sentence is kept with whatever it cannot do without: a list with its lead-in, a listing with the
sentence that introduces it, a question with its answer.
"""

import re
from collections.abc import Container
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from citewise.core.items import GRID_LINES, Content, Item, Span
from citewise.language.sentences import sentence_spans, trim
from citewise.language.sizes import size_of
from citewise.language.terms import terms

# In bytes of UTF-8, which say about as much in either language.
_LONGEST_PROCEDURE = 6000
_LONGEST_STEP = 700  # On average. Longer numbered items are really sections.
_LONGEST_LIST = 1800
_FEWEST_LETTERS = 8
_LABEL_ALONE = re.compile(r"\**\w+ [\d.-]+\.\**")  # Such as "Example 10.15."
_REFERS_BACK = re.compile(
    r"(?:It|Its|He|His|She|Her|They|Their|This|These|There,|Either way|Otherwise|However|But)\W"
    r"|[他她它该这此但]|其(?![他它余])|否则"
)

_MOST_ROWS = 4


def pieces(content: Content) -> list[Span]:
    """Sentences, and listings whole."""
    edges = [0, *(edge for span in content.listings for edge in span), len(content.text)]
    found: list[Span] = []
    for index, (start, end) in enumerate(pairwise(edges)):
        if index % 2:
            found.append((start, end))
        else:
            prose = content.part(start, end)
            found += ((start + a, start + b) for a, b in sentence_spans(prose.text, prose.items))
    return found


def _needs_next(piece: Content, following: Content) -> bool:
    is_short = sum(map(str.isalnum, piece.text)) < _FEWEST_LETTERS
    return (
        piece.text.rstrip('*_"”').endswith((":", "：", "?", "？"))
        or _LABEL_ALONE.fullmatch(piece.text) is not None
        or bool(following.listings)
        or (bool(piece.listings) and following.text[:1].islower())
        or (is_short and not piece.opening(*GRID_LINES))
    )


def refers_back(piece: str) -> bool:
    return _REFERS_BACK.match(piece) is not None


@lru_cache(maxsize=64)
def blocks_of(content: Content) -> tuple[Span, ...]:
    """The runs of pieces that are never torn apart."""
    whole = _lists_and_tables(content)
    found: list[Span] = []
    before = Content("")
    for start, end in pieces(content):
        piece = content.part(start, end)
        if found and (_needs_next(before, piece) or any(a <= start < b for a, b in whole)):
            found[-1] = found[-1][0], end
        else:
            found.append((start, end))
        before = piece
    return tuple(found)


def widened(
    content: Content, core: Span, size: int, before: int | None = None, shown: Container[str] = ()
) -> Span:
    """The whole blocks that hold `core`, and as many around them as `size` bytes have room for.

    It takes two steps forwards for one back, and at most `before` bytes back. It stops at a block
    that is in `shown`.
    """
    text, spans = content.text, blocks_of(content)
    held = [index for index, (a, b) in enumerate(spans) if a < core[1] and core[0] < b]
    if not held or size_of(text[spans[held[0]][0] : spans[held[-1]][1]]) > _LONGEST_PROCEDURE:
        return trim(text, core)
    first, last = held[0], held[-1]
    is_short = size_of(text[slice(*spans[first - 1])]) <= size // 2
    if first and is_short and refers_back(text[slice(*spans[first])]):
        first -= 1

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
            if fits(first, last + 1, last + 1):
                last += 1
        is_near = size_of(text[spans[first - 1][0] : core[0]]) <= (before or size)
        if is_near and fits(first - 1, last, first - 1):
            first -= 1
        if (first, last) == reached:
            return spans[first][0], spans[last][1]


def _lists_and_tables(content: Content) -> list[Span]:
    """Those that are short enough to show whole. Numbered steps may be longer than the rest."""
    runs: list[list[Item]] = []
    end = 0
    for item in content.items:
        opens = item.start >= 0 and item.kind in ("list item", *GRID_LINES)
        if runs and item.kind != "caption" and not content.text[end : item.start].strip():
            runs[-1].append(item)
        elif opens:
            runs.append([item])
        else:
            continue
        end = max(end, item.end)
    spans = ((run[0].start, max(item.end for item in run)) for run in runs)
    return [
        (start, end)
        for (start, end), run in zip(spans, runs, strict=True)
        if size_of(content.text[start:end]) < _longest(run)
    ]


def _longest(run: list[Item]) -> int:
    if not any(map(str.isalnum, run[0].marker)):
        return _LONGEST_LIST
    return min(_LONGEST_PROCEDURE, _LONGEST_STEP * sum(item.kind == "list item" for item in run))


@dataclass(frozen=True)
class Excerpt:
    span: Span
    focus: Content  # What is scored: for a table's row, with the caption and header.


def excerpts(content: Content) -> list[Excerpt]:
    top = content.top
    spans = [span for span in pieces(content) if span[0] >= len(top)]
    parts = [content.part(*span) for span in spans]
    found, last = [], -1
    for index, piece in enumerate(parts):
        if index > last and any(map(str.isalnum, piece.text)):
            first, last = index - (index > 0 and refers_back(piece.text)), index
            while not top and last + 1 < len(parts) and _needs_next(parts[last], parts[last + 1]):
                last += 1
            span = spans[first][0], spans[last][1]
            found.append(Excerpt(span, content.under_top([content.part(*span)])))
    return found


def likely_excerpts(question: str, content: Content, most_rows: int = _MOST_ROWS) -> list[Excerpt]:
    """Of a table, only the rows that have the most of the question's words, if any has one."""
    found = excerpts(content)
    if not content.top:
        return found
    asked = set(terms(question))
    with_values = {item.start for item in content.of_kind("row") if any(item.cells[1:])}
    found = [row for row in found if row.span[0] in with_values] or found
    shared = {e.span: len(asked & set(terms(content.text[slice(*e.span)]))) for e in found}
    best = sorted(found, key=lambda each: -shared[each.span])
    return best[:most_rows] if any(shared.values()) else best[: 2 * most_rows]


def gist(question: str, content: Content) -> Content:
    """A table spelt out in full is too long for the reranker, and mostly beside the point."""
    if not content.top:
        return content
    rows = likely_excerpts(question, content, 1)
    return content.under_top(content.part(*row.span) for row in rows)
