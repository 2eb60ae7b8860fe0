"""The source behind a citation, for a reader to check."""

import base64
import threading
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import Literal

from pydantic import BaseModel, Field

from citewise.documents.isolation.reader import IsolatedReader
from citewise.errors import UnreadableFileError
from citewise.library.search.stretches import joined, joined_rows
from citewise.library.storage.records import StoredPassage
from citewise.library.storage.store import Store
from citewise.text.tables import top_of_table

_NEIGHBOURS = 2


class Cited(BaseModel):
    """These fields of a citation, or of a passage with its text as the quote."""

    document: str = Field(pattern="^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$")
    collection: str | None = None
    revision: str = ""
    page: int | None = Field(default=None, ge=1)
    row: int | None = None
    sheet: str | None = None
    rows: list[int] = Field(default=[], max_length=1000)
    quote: str = Field(max_length=20_000)
    highlight: str = Field(default="", max_length=20_000)


class Shown(BaseModel):
    heading: str
    text: str
    cited: bool


class Source(BaseModel):
    state: Literal["same", "changed", "removed"] = Field(
        description="The file, since it was cited."
    )
    passages: list[Shown] = Field(default=[], description="Around the quote, if it is still there.")
    image: str | None = Field(default=None, description="A PDF's page, as PNG in base64.")
    boxes: list[tuple[float, float, float, float]] = Field(
        default=[], description="The quote on the image: left, top, width and height, from 0 to 1."
    )


class SourceViewer:
    def __init__(self) -> None:
        self._reader, self._lock = IsolatedReader(), threading.Lock()

    def open(self, store: Store, cited: Cited) -> Source:
        found = store.catalogue.get([cited.document]) if store.collection.exists() else {}
        entry = found.get(cited.document)
        if entry is None or entry.version is None:
            return Source(state="removed")
        original = store.originals.get(entry)
        # An upload's copy may be on another server; a file on disk that differs has been edited.
        same = entry.revision == cited.revision and (
            original is not None or not store.originals.is_on_disk(entry)
        )
        source = Source(state="same" if same else "changed")
        passages = store.passages.of_version(entry.version)
        source.passages = (
            _rows(passages, cited) if cited.rows and same else _around(passages, cited)
        )
        if same and original and cited.page and entry.source.lower().endswith(".pdf"):
            with self._lock, suppress(UnreadableFileError):  # The text is shown in any case.
                preview = self._reader.preview(original, cited.page, cited.quote)
                if cited.highlight and not preview.boxes:  # Most of the quote is on another page.
                    preview = self._reader.preview(original, cited.page, cited.highlight)
                source.image, source.boxes = base64.b64encode(preview.png).decode(), preview.boxes
        return source

    def close(self) -> None:
        with self._lock:
            self._reader.close()


def _rows(passages: list[StoredPassage], cited: Cited) -> list[Shown]:
    """All the rows that a figure was worked out from, under their header."""
    wanted = set(cited.rows)
    parts = [
        p
        for p in passages
        if p.sheet == cited.sheet and top_of_table(p.grid) and wanted & set(p.rows)
    ]
    lines = (
        line
        for part in parts
        for line, number in zip(part.grid.split("\n")[-len(part.rows) :], part.rows, strict=False)
        if number in wanted
    )
    text = "".join(top_of_table(part.grid) for part in parts[:1]) + "\n".join(lines)
    return [Shown(heading=parts[0].heading, text=text, cited=True)] if parts else []


def _around(passages: list[StoredPassage], cited: Cited) -> list[Shown]:
    runs: Iterator[list[StoredPassage]] = ([passage] for passage in passages)
    if not any(cited.quote in passage.text for passage in passages):
        runs = _runs_holding(passages, cited.quote)
    holding = [run for run in runs if cited.quote in _text_of(run)]
    if not holding:
        return []

    def is_the_place(run: list[StoredPassage]) -> tuple[bool, bool]:
        return cited.page in (p.page for p in run), run[0].row_of(cited.quote) == cited.row

    best = max(holding, key=is_the_place)
    first, after = best[0].position, best[-1].position + 1
    before, behind = passages[max(0, first - _NEIGHBOURS) : first], passages[after:][:_NEIGHBOURS]
    return [
        Shown(heading=run[0].heading, text=_text_of(run), cited=run is best)
        for run in (*([p] for p in before), best, *([p] for p in behind))
    ]


def _runs_holding(passages: list[StoredPassage], quote: str) -> Iterator[list[StoredPassage]]:
    """For a quote that reaches over several passages: just those that it touches."""
    for _, group in groupby(passages, lambda p: (p.section, p.headings, p.share and p.share[2])):
        section = list(group)
        whole, spans = joined(section)
        if section[0].share and quote in _text_of(section):
            yield [p for p in section if set(p.text.split("\n")) & set(quote.split("\n"))]
        elif (start := whole.text.find(quote)) >= 0:
            end = start + len(quote)
            yield [p for p, (a, b) in zip(section, spans, strict=True) if a < end and start < b]


def _text_of(run: list[StoredPassage]) -> str:
    return (joined_rows(run) if run[0].share else joined(run)[0]).text
