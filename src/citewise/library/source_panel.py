"""The source behind a citation, for a reader to check."""

import base64
import threading
from contextlib import suppress
from typing import Literal

from pydantic import BaseModel, Field

from citewise.documents.isolation.reader import IsolatedReader
from citewise.errors import UnreadableFileError
from citewise.library.storage.records import StoredPassage
from citewise.library.storage.store import Store

_NEIGHBOURS = 2


class Cited(BaseModel):
    """These fields of a citation, or of a passage with its text as the quote."""

    document: str = Field(pattern="^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$")
    collection: str | None = None
    revision: str = ""
    page: int | None = Field(default=None, ge=1)
    row: int | None = None
    quote: str = Field(max_length=20_000)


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
        source.passages = _around(store.passages.of_version(entry.version), cited)
        if same and original and cited.page and entry.source.lower().endswith(".pdf"):
            with self._lock, suppress(UnreadableFileError):  # The text is shown in any case.
                preview = self._reader.preview(original, cited.page, cited.quote)
                source.image, source.boxes = base64.b64encode(preview.png).decode(), preview.boxes
        return source

    def close(self) -> None:
        with self._lock:
            self._reader.close()


def _around(passages: list[StoredPassage], cited: Cited) -> list[Shown]:
    holding = [passage for passage in passages if cited.quote in passage.text]
    if not holding:
        return []
    best = max(holding, key=lambda p: (p.page == cited.page, p.row_of(cited.quote) == cited.row))
    near = passages[max(0, best.position - _NEIGHBOURS) : best.position + _NEIGHBOURS + 1]
    return [Shown(heading=p.heading, text=p.text, cited=p is best) for p in near]
