"""The source behind a citation, for a reader to check."""

import base64
import threading
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import Literal

from pydantic import BaseModel, Field

from citewise.core.errors import UnreadableFileError
from citewise.core.messages import Notice
from citewise.core.passage import StoredPassage
from citewise.documents.isolation import IsolatedReader
from citewise.search.sections import joined, joined_rows
from citewise.store.store import Store

_NEIGHBOURS, _PER_TURN = 2, 8
_MOST_SECTIONS = 2000
_MOST_PAGES = 4


class Cited(BaseModel):
    """These fields of a citation, or of a passage with its text as the quote.

    Without a quote, it asks for whatever is at `position`, or else for a PDF's `page`.
    """

    document: str = Field(pattern="^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$")
    collection: str | None = None
    revision: str = ""
    page: int | None = Field(default=None, ge=1)
    row: int | None = None
    sheet: str | None = None
    rows: list[int] = Field(default=[], max_length=1000)
    heading: str = ""
    position: int | None = None
    quote: str = Field(default="", max_length=20_000)
    highlight: str = Field(default="", max_length=20_000)


class Shown(BaseModel):
    heading: str
    text: str
    cited: bool


class Section(BaseModel):
    heading: str
    depth: int
    position: int


class PageImage(BaseModel):
    image: str | None = Field(default=None, description="A PDF's page, as PNG in base64.")
    boxes: list[tuple[float, float, float, float]] = Field(
        default=[], description="The quote on the image: left, top, width and height, from 0 to 1."
    )
    page: int | None = None


class Source(PageImage):
    state: Literal["same", "changed", "removed"] = Field(
        description="The file, since it was cited."
    )
    passages: list[Shown] = Field(default=[], description="Around the quote, if it is still there.")
    other_pages: list[PageImage] = Field(default=[], description="If the quote runs over pages.")
    warning: str = Field(default="", description="Why the text may not be the file's any more.")
    notice: Notice | None = Field(default=None, description="That warning, as a code.")
    outline: list[Section] = []
    earlier: int | None = Field(default=None, description="The `position` to turn back to.")
    later: int | None = None
    page_count: int | None = Field(default=None, description="With `image`. Some may have no text.")
    has_original: bool = False


class SourceViewer:
    def __init__(self) -> None:
        self._reader, self._lock = IsolatedReader(), threading.Lock()

    def open(self, store: Store, cited: Cited) -> Source:
        found = store.catalogue.get([cited.document]) if store.collection.exists() else {}
        entry = found.get(cited.document)
        if entry is None or entry.version is None:
            return Source(state="removed")
        is_pdf = entry.source.lower().endswith(".pdf")
        original = store.originals.get(entry) if is_pdf else None
        is_there = original is not None if is_pdf else store.originals.has(entry)
        # An upload's copy may have been lost; a file on disk that differs has been edited.
        same = entry.revision == cited.revision and (
            is_there or not store.originals.is_on_disk(entry)
        )
        if entry.is_withheld:  # A picture of its page would show a secret too.
            original, is_there = None, False
        passages = _visible(store.passages.of_version(entry.version), cited)
        stale = store.staleness(entry)
        source = Source(
            state="same" if same else "changed", warning=stale.text() if stale else "", notice=stale
        )
        source.outline, source.has_original = outline(passages), is_there
        run = _cited_run(passages, cited)
        if not run:
            return source
        source.page = (cited.page if cited.quote or cited.position is None else None) or run[0].page
        if same and original and source.page:
            self._add_pages(
                source, original, cited.quote, run, _leading_up(passages, run, cited.quote)
            )
        start, end = _index_of(run[0].position, passages), _index_of(run[-1].position, passages)
        first, last = (
            (start - _NEIGHBOURS, end + _NEIGHBOURS)
            if cited.quote
            else (start, start + _PER_TURN - 1)
        )
        source.passages = (_rows(passages, cited) if same else []) or [
            *(_shown([each], False) for each in passages[max(0, first) : start]),
            _shown(run, bool(cited.quote)),
            *(_shown([each], False) for each in passages[end + 1 : last + 1]),
        ]
        if source.image:
            source.earlier, source.later = _pages_beside(passages, source.page or 0)
        else:
            source.earlier = passages[max(0, first - _PER_TURN)].position if first > 0 else None
            source.later = passages[last + 1].position if last + 1 < len(passages) else None
        return source

    def close(self) -> None:
        with self._lock:
            self._reader.close()

    def _add_pages(
        self, source: Source, original: bytes, quote: str, run: list[StoredPassage], before: str
    ) -> None:
        whole = joined_rows(run) if run[0].share else joined(run)[0]
        items = whole.content.find(quote).of_kind("row", "note") if quote else []
        rows = [area for item in items for area in item.areas]
        # Rows alone are marked whole. Among paragraphs, the quote's own words are marked.
        words = "" if rows and whole.content.top else quote
        stored = [*rows, *(area for passage in run for area in passage.areas if words)]
        others = sorted({area[0] for area in stored} - {source.page})[: _MOST_PAGES - 1]
        with self._lock, suppress(UnreadableFileError):  # The text is shown in any case.
            for page in (source, *(PageImage(page=number) for number in others)):
                preview = self._reader.preview(original, page.page or 1, words, before, stored)
                page.image = base64.b64encode(preview.png).decode()
                source.page_count = preview.page_count
                page.boxes = [area[1:] for area in preview.areas]
                source.other_pages += [] if page is source else [page]


def _visible(passages: list[StoredPassage], cited: Cited) -> list[StoredPassage]:
    """A hidden sheet is shown only with a citation of it, which a question has asked for."""
    return [p for p in passages if not p.is_hidden or (cited.quote and p.sheet == cited.sheet)]


def _index_of(position: int, passages: list[StoredPassage]) -> int:
    return bisect_left(passages, position, key=lambda passage: passage.position)


def outline(passages: list[StoredPassage]) -> list[Section]:
    starts: list[Section] = []
    above: list[str] = []
    for passage in passages:
        starts += (
            Section(heading=heading, depth=depth, position=passage.position)
            for depth, heading in enumerate(passage.headings)
            if above[: depth + 1] != passage.headings[: depth + 1]
        )
        above = passage.headings
    return starts[:_MOST_SECTIONS]


def _shown(run: list[StoredPassage], is_cited: bool) -> Shown:
    return Shown(heading=run[0].heading, text=_text_of(run), cited=is_cited)


def _pages_beside(passages: list[StoredPassage], page: int) -> tuple[int | None, int | None]:
    starts = {passage.page: passage.position for passage in reversed(passages) if passage.page}
    earlier = max((other for other in starts if other < page), default=0)
    return starts.get(earlier), starts.get(min((n for n in starts if n > page), default=0))


def _leading_up(passages: list[StoredPassage], run: list[StoredPassage], quote: str) -> str:
    """As it stands on the page: the passage before, any new heading, and the run's opening."""
    before = passages[: _index_of(run[0].position, passages)][-1:]
    headings = [name for name in run[0].headings if not before or name not in before[0].headings]
    opening = _text_of(run).partition(quote)[0] if quote else ""
    return " ".join([*(passage.text for passage in before), *headings, opening])


def _rows(passages: list[StoredPassage], cited: Cited) -> list[Shown]:
    """All the rows that a figure was worked out from, under their header."""
    wanted = set(cited.rows)
    parts = [p for p in passages if p.sheet == cited.sheet and p.grid.top and wanted & set(p.rows)]
    if not parts:
        return []
    rows = (p.grid.part(i.start, i.end) for p in parts for i in p.grid.items if i.number in wanted)
    return [Shown(heading=parts[0].heading, text=parts[0].grid.under_top(rows).text, cited=True)]


def _cited_run(passages: list[StoredPassage], cited: Cited) -> list[StoredPassage]:
    if not cited.quote and cited.position is None and cited.page:
        return [each for each in passages if (each.page or 0) >= cited.page][:1] or passages[-1:]
    if not cited.quote:
        return passages[_index_of(cited.position or 0, passages) :][:1]
    runs = [*([passage] for passage in passages), *_runs_holding(passages, cited.quote)]

    def fit(run: list[StoredPassage]) -> tuple[bool | int, ...]:
        """A position holds only in its own revision, and older citations have none."""
        first = run[0]
        is_placed = cited.position is not None and first.revision == cited.revision
        distance = min(abs(p.position - (cited.position or 0)) for p in run)
        return (
            (first.heading, first.sheet) == (cited.heading, cited.sheet),
            cited.page in (passage.page for passage in run),
            first.row_of(cited.quote) == cited.row,
            -distance if is_placed else 0,
        )

    return max((r for r in runs if r and cited.quote in _text_of(r)), key=fit, default=[])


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
