"""Cut a document into passages along headings, paragraphs and sentences."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from citewise.documents.document import Block, Document, Heading
from citewise.text.sentences import Span, sentence_spans, trim

CountTokens = Callable[[str], int]

_LABEL_SHARE = 0.25
# Half a sentence can drop its condition or its "not", so a long one may overrun its passage.
_SENTENCE_OVERRUN = 3
# Where to cut a sentence that is too long for one passage, best first.
_CUTS = tuple(map(re.compile, (r"[;；]|\n", r"[,:]\s|[，：]", r"、|\s")))


@dataclass(frozen=True)
class Chunk:
    text: str
    headings: tuple[str, ...]
    page: int | None
    label: str  # The title and headings, shortened, which models read before the text.


def labelled(label: str, text: str) -> str:
    return f"{label}\n{text}" if label else text


def chunk(document: Document, count: CountTokens, max_tokens: int) -> list[Chunk]:
    """Passages of `max_tokens` with their label, or of one sentence; within a section and page."""
    chunks: list[Chunk] = []
    for (headings, page), group in groupby(_placed_blocks(document), key=lambda pair: pair[0]):
        label = _label(document.title, headings, count, int(max_tokens * _LABEL_SHARE))
        budget = max_tokens - count(label)
        pieces = [piece for _, block in group for piece in _split(block.text, count, budget)]
        chunks += (
            Chunk(text, headings, page, label)
            for text in _merge(pieces, count, budget)
            if any(map(str.isalnum, text))
        )
    return chunks


def windows(text: str, count: CountTokens, budget: int) -> list[str]:
    """The text in parts that each fit the budget."""
    return [text[start:end] for start, end in _fit(text, (0, len(text)), count, budget)]


def _placed_blocks(
    document: Document,
) -> Iterator[tuple[tuple[tuple[str, ...], int | None], Block]]:
    above: list[Heading] = []
    for part in document.parts:
        if isinstance(part, Heading):
            above = [*(heading for heading in above if heading.level < part.level), part]
        else:
            yield (tuple(heading.text for heading in above if heading.text), part.page), part


def _label(title: str, headings: tuple[str, ...], count: CountTokens, budget: int) -> str:
    """When space is short, the title and the nearest heading say the most."""
    names = list(dict.fromkeys([title, *headings]))
    while count(" > ".join(names)) > budget:
        if len(names) > 2:
            del names[1]
        else:
            longest = max(range(len(names)), key=lambda index: len(names[index]))
            name = names[longest][: len(names[longest]) * 4 // 5]
            names[longest : longest + 1] = [name.rpartition(" ")[0] or name] if name else []
    return " > ".join(name for name in names if name)


def _split(text: str, count: CountTokens, budget: int) -> list[str]:
    """Cut one block into pieces of even size, so that none is a stray last sentence."""
    longest = budget * _SENTENCE_OVERRUN
    spans = [fit for span in sentence_spans(text) for fit in _fit(text, span, count, longest)]
    sizes = [count(text[start:end]) for start, end in spans]
    pieces: list[str] = []
    remaining, first = sum(sizes), 0
    while first < len(spans):
        target = remaining / max(1, math.ceil(remaining / budget))
        last, size = first, sizes[first]
        while (
            last + 1 < len(spans)
            and size < target
            and count(text[spans[first][0] : spans[last + 1][1]]) <= budget
        ):
            last += 1
            size += sizes[last]
        pieces.append(text[spans[first][0] : spans[last][1]])
        remaining, first = remaining - size, last + 1
    return pieces


def _fit(text: str, span: Span, count: CountTokens, budget: int) -> Iterator[Span]:
    """Halve a span at its best break until every part fits."""
    start, end = span
    if end - start <= 1 or count(text[start:end]) <= budget:
        yield span
        return
    middle, margin = (start + end) // 2, max(1, (end - start) // 5)
    breaks = ([m.end() for m in cut.finditer(text, start + margin, end - margin)] for cut in _CUTS)
    cut = min(next(filter(None, breaks), [middle]), key=lambda position: abs(position - middle))
    for half in pairwise((start, cut, end)):
        yield from _fit(text, trim(text, half), count, budget)


def _merge(pieces: list[str], count: CountTokens, budget: int) -> list[str]:
    merged: list[str] = []
    for piece in pieces:
        if merged and count(joined := f"{merged[-1]}\n\n{piece}") <= budget:
            merged[-1] = joined
        else:
            merged.append(piece)
    return merged
