"""Catalogue entries and passages, as stored. Changing one changes the stored format."""

import uuid
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any, Literal
from urllib.parse import quote as quoted

from langchain_core.documents import Document
from pydantic import BaseModel

from citewise.documents import secrets
from citewise.documents.chunking import PARAGRAPH_BREAK, labelled

_NAMESPACE = uuid.UUID("5f0f4f0e-6b53-4c0a-9a5e-63697465776a")
_LONGEST_NAME = 40


@lru_cache(maxsize=4096)  # A turn asks for the same passages' ids thousands of times.
def point_id(*parts: object) -> str:
    return str(uuid.uuid5(_NAMESPACE, "\0".join(map(str, parts))))


class Entry(BaseModel):
    """A document in the catalogue. Only passages of its `version` may be shown."""

    root: str
    source: str
    title: str = ""
    revision: str = ""
    version: str | None = None
    reading: int = 0  # The READING_VERSION that made its passages.
    passages: int = 0
    warnings: list[str] = []
    error: str | None = None  # Why its latest content could not be read.
    uploaded: bool = False  # Then `root` is only a label, and is never opened.
    url: str | None = None  # For a document from the web.
    etag: str | None = None
    leftovers: list[str] = []  # Other versions whose passages may still be stored.

    @property
    def id(self) -> str:
        return point_id("document", self.root, self.source)

    @property
    def holds_secrets(self) -> bool:
        """Its file does. They are blanked out in its passages."""
        return secrets.WARNING in self.warnings


class StoredPassage(BaseModel):
    document: str
    version: str
    position: int
    source: str
    revision: str
    title: str  # The document's own, which it may lack.
    headings: list[str]
    page: int | None = None
    sheet: str | None = None
    rows: list[int] = []  # The sheet's numbers for the last lines of the text.
    share: list[int] | None = None  # Of a long table: rows before, here and in all.
    label: str  # Without the file's name, so that a rename changes no dense vector.
    text: str
    # The outline. In format 1 every section is 0, and only the headings tell sections apart.
    section: int = 0
    joint: str = PARAGRAPH_BREAK  # The white space between the passage before and this one.
    wide_row: str = ""  # A row that `text` spells out because it is so long, under its header.
    url: str | None = None
    anchor: str = ""
    # Not stored:
    page_starts: list[tuple[int, int]] = []  # For passages joined together: offset and page.
    kind: Literal["document", "web", "tool"] = "document"
    collection: str | None = None

    @property
    def id(self) -> str:
        return point_id("passage", self.version, self.position)

    @property
    def grid(self) -> str:
        """The text, with any table in it as lines of cells."""
        return self.wide_row or self.text

    @property
    def heading(self) -> str:
        return " > ".join(self.headings)

    @property
    def named_label(self) -> str:
        """With the file's name standing in for a missing title."""
        name = "" if self.title else PurePosixPath(self.source).stem[:_LONGEST_NAME]
        return " > ".join(filter(None, [name, self.label]))

    @property
    def labelled_text(self) -> str:
        return labelled(self.named_label, self.text)

    @property
    def searchable_text(self) -> str:
        """Keywords have no length limit, so they get the path, title and headings in full."""
        path = self.source.rpartition(".")[0].replace("/", " ") if self.kind == "document" else ""
        return "\n".join([*dict.fromkeys([path, self.title, *self.headings]), self.text])

    @property
    def metadata(self) -> dict[str, Any]:
        return self.model_dump(exclude={"text", "kind"}, exclude_defaults=True)

    def shares_section_with(self, other: "StoredPassage") -> bool:
        ours, theirs = ((p.version, p.section, p.headings, p.sheet) for p in (self, other))
        return ours == theirs

    def page_of(self, words: str) -> int | None:
        offset = self.text.find(words)
        return next((page for at, page in self.page_starts[::-1] if at <= offset), self.page)

    def row_of(self, quote: str) -> int | None:
        lines_below = self.text.count("\n", max(0, self.text.rfind(quote)))
        return self.rows[max(0, len(self.rows) - 1 - lines_below)] if self.rows else None

    def location(self, quote: str, highlight: str = "") -> dict[str, Any]:
        """The fields that citations and returned passages share."""
        own = self.model_dump(include={"source", "sheet", "revision", "collection"})
        document = self.document if self.kind == "document" else None
        own["page"] = self.page_of(quote[quote.find(highlight) :] if highlight else quote)
        fragment = f"page={own['page']}" if own["page"] else quoted(self.anchor, safe=":/%")
        own["url"] = self.url and f"{self.url}#{fragment}".removesuffix("#")
        own["position"] = self.position if document else None
        return own | {"row": self.row_of(quote), "heading": self.heading, "document": document}

    @classmethod
    def from_document(cls, document: Document) -> "StoredPassage":
        return cls.model_validate(document.metadata | {"text": document.page_content})
