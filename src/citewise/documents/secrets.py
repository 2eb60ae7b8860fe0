"""Blank out private keys and access tokens, so that they are never indexed or quoted."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from citewise.core.items import Span
from citewise.core.messages import notice
from citewise.documents.document import Block, Document, Figure, Heading, Part, Row, Table
from citewise.documents.markup import cells_in
from citewise.documents.secret_patterns import secret_spans

BLANK = "(secret removed)"

_KEY_TEXT = re.compile(r"[\w+/=](?:.*[\w+/=])?", re.S)


def blank_secrets(document: Document) -> Document:
    """A key may run over several paragraphs or rows, so the texts are searched as one."""
    texts = [document.title, *(text for part in document.parts for text in _texts_of(part))]
    blanked = _blanked(texts)
    if blanked == texts:
        return document
    title, rest = blanked[0], iter(blanked[1:])
    parts = [_with_texts(part, rest) for part in document.parts]
    parts = _without_pictures_near_secrets(document.parts, parts)
    return replace(
        document, parts=parts, title=title, warnings=[*document.warnings, notice("secret_blanked")]
    )


def _without_pictures_near_secrets(before: list[Part], after: list[Part]) -> list[Part]:
    """A picture in the same section, or on the same page, may show what was blanked out."""
    sections = list(accumulate(isinstance(part, Heading) for part in after))
    changed = [at for at, part in enumerate(after) if part != before[at]]
    near = {sections[at] for at in changed}
    pages = {page for at in changed for page in _pages_of(after[at]) if page}
    return [
        replace(part, picture=b"", number=0)
        if isinstance(part, Figure) and (section in near or part.page in pages)
        else part
        for part, section in zip(after, sections, strict=True)
    ]


def _pages_of(part: Part) -> list[int | None]:
    if isinstance(part, Table):
        return [row.page for row in part.rows]
    return [part.page] if isinstance(part, Block) else []


def _blanked(texts: list[str]) -> list[str]:
    whole = "\n".join(texts)
    starts = list(accumulate((len(text) + 1 for text in texts), initial=0))
    hidden: dict[int, list[Span]] = {}
    for start, end in secret_spans(whole):
        for index in range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1)):
            offset = starts[index]
            # A listing's fence and a row's outer bars stay.
            if found := _KEY_TEXT.search(texts[index], max(0, start - offset), end - offset):
                hidden.setdefault(index, []).append(found.span())
    return [_without(text, hidden[n]) if n in hidden else text for n, text in enumerate(texts)]


def _without(text: str, spans: list[Span]) -> str:
    kept, done = list[str](), 0
    for start, end in spans:
        if not kept or text[done:start].strip():  # The lines of one key share one blank.
            kept += [text[done:start], BLANK]
        done = max(done, end)
    return "".join([*kept, text[done:]])


def _texts_of(part: Part) -> list[str]:
    if isinstance(part, Table):
        return [part.caption, part.header, *(row.text for row in part.rows)]
    return [part.text, part.anchor] if isinstance(part, Heading) else [part.text]


def _with_texts(part: Part, texts: Iterator[str]) -> Part:
    if isinstance(part, Table):
        caption, header = next(texts), next(texts)
        if header != part.header:
            part = replace(part, names=cells_in(header.partition("\n")[0]), written_header=header)
        return replace(part, caption=caption, rows=[_row_as(row, next(texts)) for row in part.rows])
    if isinstance(part, Heading):
        return replace(part, text=next(texts), anchor=next(texts))
    return replace(part, text=next(texts))


def _row_as(row: Row, text: str) -> Row:
    if text == row.text:
        return row
    return replace(row, cells=cells_in(text) if row.cells else (), written=text)
