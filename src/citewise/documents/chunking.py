"""Cut a document into passages along headings, paragraphs, sentences and table rows."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from citewise.core.items import Area, Content, Cutter, Item, Span
from citewise.core.passage import PARAGRAPH_BREAK
from citewise.documents.document import Block, Document, Row, Table
from citewise.documents.markup import line_items
from citewise.documents.outline import sections
from citewise.language.sentences import sentence_spans, trim

CountTokens = Callable[[str], int]

_LABEL_SHARE = 0.25
_FURTHEST_LINE = 20_000  # Characters.
# Half a sentence can drop its condition or its "not", and half a table its total. Either may
# overrun a passage by this factor to stay whole.
_OVERRUN = 3
# A large table is searched by keywords and queried whole, so it is stored in larger parts.
LARGE_TABLE_ROWS = 1000
_LARGE_TABLE_OVERRUN = 12
# Where to cut a sentence that is too long for one passage, best first.
_CUTS = tuple(map(re.compile, (r"[;；]|\n", r"[,:]\s|[，：]", r"、|\s")))


@dataclass(frozen=True)
class Chunk:
    text: str
    headings: tuple[str, ...]
    label: str  # The title and headings, shortened, which models read before the text.
    items: tuple[Item, ...] = ()
    page: int | None = None
    sheet: str | None = None
    is_hidden: bool = False
    is_semicolon_separated: bool = False
    share: tuple[int, int, int] | None = None  # Of a long table: rows before, here and in all.
    line_starts: tuple[tuple[int, int], ...] = ()
    section: int = 0  # Counted through the document.
    joint: str = PARAGRAPH_BREAK  # The white space between the passage before and this one.
    wide_row: Content | None = None  # A row that `text` spells out because it is so long.
    anchor: str = ""
    areas: tuple[Area, ...] = ()

    def holding(self, content: Content, **changes: Any) -> "Chunk":
        return replace(self, text=content.text, items=content.items, **changes)


class _Piece(NamedTuple):
    joint: str
    content: Content
    size: int
    areas: tuple[Area, ...] = ()


def chunk(document: Document, count: CountTokens, max_tokens: int) -> Iterator[Chunk]:
    """Passages of `max_tokens` with their label, or of one sentence; within a section and page."""
    found = _chunks(document, count, max_tokens)
    chunks = (each for each in found if any(map(str.isalnum, each.text)))
    return _with_lines(chunks, document.text) if document.text else chunks


def _chunks(document: Document, count: CountTokens, max_tokens: int) -> Iterator[Chunk]:
    for number, section in enumerate(sections(document.parts)):
        headings, parts = section.headings, section.parts
        label = _label(document.title, headings, count, int(max_tokens * _LABEL_SHARE))
        blank = Chunk("", headings, label, section=number, anchor=section.anchor)
        budget = max_tokens - count(label)
        for _, group in groupby(parts, lambda p: [p.page] if isinstance(p, Block) else id(p)):
            first, *others = group
            if isinstance(first, Table):
                in_sheet = replace(
                    blank,
                    sheet=first.sheet,
                    is_hidden=first.is_hidden,
                    is_semicolon_separated=first.is_semicolon_separated,
                )
                yield from _table_chunks(first, in_sheet, count, budget)
                continue
            blocks = (block for block in (first, *others) if isinstance(block, Block))
            pieces = (
                piece._replace(areas=block.areas)
                for block in blocks
                for piece in _split(block.content, count, budget)
            )
            for joint, content, _, areas in _merge(pieces, budget):
                yield blank.holding(content, joint=joint, page=first.page, areas=areas)


def _with_lines(chunks: Iterable[Chunk], whole: str) -> Iterator[Chunk]:
    """Each line of a passage is looked for in the file, a little way on from the one before."""
    done, line = 0, 1
    for each in chunks:
        starts: list[tuple[int, int]] = []
        offset, expected = 0, None
        for text in each.text.split("\n"):
            words = text.strip()
            at = (
                whole.find(words, done, done + len(words) + _FURTHEST_LINE)
                if words.strip("`")
                else -1
            )
            if words and at >= 0:
                done, line = at + len(words), line + whole.count("\n", done, at)
                if line != expected:
                    starts.append((offset, line))
                expected = line
            offset, expected = offset + len(text) + 1, expected and expected + 1
        yield replace(each, line_starts=tuple(starts))


def windows(text: str, count: CountTokens, budget: int) -> list[str]:
    """The text in parts that each fit the budget."""
    return [text[slice(*span)] for span, _ in _fit(text, (0, len(text)), count, budget)]


def _label(title: str, headings: tuple[str, ...], count: CountTokens, budget: int) -> str:
    """When space is short, the title and the nearest heading say the most."""
    names = [name for name in dict.fromkeys([title, *headings]) if name]
    while count(" > ".join(names)) > budget:
        if len(names) > 2:
            del names[1]
        else:
            longest = max(range(len(names)), key=lambda index: len(names[index]))
            name = names[longest][: len(names[longest]) * 4 // 5]
            names[longest : longest + 1] = [name.rpartition(" ")[0] or name] if name else []
    return " > ".join(names)


def _split(content: Content, count: CountTokens, budget: int) -> list[_Piece]:
    """Cut one block into pieces of even size, so that none is a stray last sentence."""
    text = content.text
    if len(text) <= 8 * budget and (size := count(text)) <= budget:
        return [_Piece(PARAGRAPH_BREAK, content, size)]
    spans = sentence_spans(text, line_items(text))
    fitted = [f for span in spans for f in _fit(text, span, count, budget * _OVERRUN)]
    parts = Cutter(content)
    pieces: list[_Piece] = []
    remaining, first = sum(size for _, size in fitted), 0
    while first < len(fitted):
        target = remaining / max(1, math.ceil(remaining / budget))
        last, size = first, fitted[first][1]
        while last + 1 < len(fitted) and size < target and size + fitted[last + 1][1] <= budget:
            last += 1
            size += fitted[last][1]
        start, end = fitted[first][0][0], fitted[last][0][1]
        joint = text[fitted[first - 1][0][1] : start] if first else PARAGRAPH_BREAK
        pieces.append(_Piece(joint, parts.next(start, end), size))
        remaining, first = remaining - size, last + 1
    return pieces


def _fit(text: str, span: Span, count: CountTokens, budget: int) -> Iterator[tuple[Span, int]]:
    """Halve a span at its best break until every part fits; with each part's size."""
    start, end = span
    size = count(text[start:end])
    if end - start <= 1 or size <= budget:
        yield span, size
        return
    middle, margin = (start + end) // 2, max(1, (end - start) // 5)
    breaks = ([m.end() for m in cut.finditer(text, start + margin, end - margin)] for cut in _CUTS)
    cut = min(next(filter(None, breaks), [middle]), key=lambda position: abs(position - middle))
    for half in pairwise((start, cut, end)):
        yield from _fit(text, trim(text, half), count, budget)


def _merge(pieces: Iterable[_Piece], budget: int) -> Iterator[_Piece]:
    last: _Piece | None = None
    for piece in pieces:
        if last and last.size + piece.size <= budget:
            both = Content.joined([("", last.content), (piece.joint, piece.content)])
            areas = tuple(dict.fromkeys(last.areas + piece.areas))
            last = _Piece(last.joint, both, last.size + piece.size, areas)
        else:
            yield from [last] if last else []
            last = piece
    yield from [last] if last else []


def _table_chunks(table: Table, blank: Chunk, count: CountTokens, budget: int) -> Iterator[Chunk]:
    """Each part of a long table repeats its caption and header."""
    top = f"{table.caption}\n\n{table.header}".strip() + ("\n" if table.header else "\n\n")
    room = budget * _OVERRUN - count(top)
    sized = [(row, count(row.text)) for row in table.rows]
    small = sum(size for _, size in sized) <= room
    part_size = room if small else min(room, budget * 3 // 2)
    if len(sized) > LARGE_TABLE_ROWS:
        room = part_size = budget * _LARGE_TABLE_OVERRUN
    groups = _row_groups(sized, part_size)
    before = 0
    for rows, size in groups:
        is_shared = len(groups) > 1 and any(row.cells for row in rows)
        content, share = table.content_of(rows), (before, len(rows), len(sized))
        part = blank.holding(content, page=rows[0].page, share=share if is_shared else None)
        before += len(rows)
        if size <= room:
            yield part
        else:
            yield from _wide_row_chunks(table, rows[0], part, count, budget)


def _wide_row_chunks(
    table: Table, row: Row, part: Chunk, count: CountTokens, budget: int
) -> Iterator[Chunk]:
    """A row that cannot fit, in pieces, with each value after its column's name.

    Only the first piece keeps the row's cells. The others keep its place in the table.
    """
    whole = table.content_of([row])
    prose = replace(table, caption="").content_of([row]).as_prose().strip("| ")
    pieces = (piece.content.text for piece in _split(Content(prose), count, budget))
    place = Content.line("row", "…", number=row.number)
    # A piece with no words is not stored, so it must not be the one that keeps the cells.
    for index, piece in enumerate(text for text in pieces if any(map(str.isalnum, text))):
        text = f"{table.caption}\n\n{piece}".lstrip()
        yield part.holding(Content(text), wide_row=place if index else whole)


def _row_groups(sized: list[tuple[Row, int]], room: int) -> list[tuple[list[Row], int]]:
    groups: list[tuple[list[Row], int]] = []
    for row, size in sized:
        if groups and groups[-1][1] + size <= room and groups[-1][0][0].page == row.page:
            rows, used = groups.pop()
            groups.append(([*rows, row], used + size))
        else:
            groups.append(([row], size))
    return groups
