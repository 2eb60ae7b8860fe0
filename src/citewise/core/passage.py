"""Catalogue entries and passages, as stored. Changing one changes the stored format."""

import uuid
import zlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote as quoted

from langchain_core.documents import Document
from pydantic import BaseModel

from citewise.core.answer import SourceKind
from citewise.core.items import Area, Content, DatedBy, Item
from citewise.core.messages import Notice

_NAMESPACE = uuid.UUID("5f0f4f0e-6b53-4c0a-9a5e-63697465776a")
_LONGEST_FILE_NAME = 40
_PER_STRETCH = 3
_SPREADSHEETS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")

PARAGRAPH_BREAK = "\n\n"


def labelled(label: str, text: str) -> str:
    return f"{label}\n{text}" if label else text


def shape_of(column_names: Sequence[str]) -> int:
    return zlib.crc32("\0".join(column_names).encode(errors="replace"))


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
    warnings: list[Notice] = []
    error: Notice | None = None  # Why its latest content could not be read.
    uploaded: bool = False  # Then `root` is only a label, and is never opened.
    url: str | None = None  # For a document from the web.
    etag: str | None = None
    date: str = ""  # In ISO 8601. A mail's has its time too.
    dated_by: DatedBy = ""
    shapes: list[int] | None = None  # Of its spreadsheets' headers, if they are known.
    has_undescribed_pictures: bool = False
    ignored_attachments: list[str] = []  # Those that an ignore file named when it was read.
    people: list[str] = []  # Of a chat: the id and name of each, when it was read.
    aliases: list[str] = []
    leftovers: list[str] = []  # Other versions whose passages may still be stored.

    @property
    def id(self) -> str:
        return point_id("document", self.root, self.source)

    def may_have_shape(self, shape: int) -> bool:
        if self.shapes is None:
            return self.source.lower().endswith(_SPREADSHEETS)
        return shape in self.shapes

    @property
    def holds_secrets(self) -> bool:
        """Its file does. They are blanked out in its passages."""
        return self.warns_of("secret_blanked")

    @property
    def is_withheld(self) -> bool:
        """Its file holds what was kept out of the index, so the file is not given out."""
        return self.warns_of("secret_blanked", "attachment_unread")

    def warns_of(self, *codes: str) -> bool:
        return any(each.has(*codes) for each in self.warnings)


class StoredPassage(BaseModel):
    document: str
    version: str
    position: int
    source: str
    revision: str
    title: str  # The document's own, which it may lack.
    aliases: list[str] = []  # The document's other names.
    headings: list[str]
    page: int | None = None
    sheet: str | None = None
    is_hidden: bool = False  # Its sheet is.
    is_semicolon_separated: bool = False  # Its file is, so the decimal mark may be a comma.
    share: list[int] | None = None  # Of a long table: rows before, here and in all.
    label: str  # Without the file's name, so that a rename changes no dense vector.
    text: str
    items: tuple[Item, ...] = ()
    line_starts: list[tuple[int, int]] = []  # Offset and line, wherever the count of lines jumps.
    section: int = 0  # Counted through the document.
    joint: str = PARAGRAPH_BREAK  # The white space between the passage before and this one.
    # A row that `text` spells out because it is so long. Its later pieces have only its number.
    wide_row: Content | None = None
    url: str | None = None
    anchor: str = ""
    date: str = ""  # The document's.
    areas: tuple[Area, ...] = ()  # Where a PDF draws the paragraphs that it is from.
    # Not stored:
    page_starts: list[tuple[int, int]] = []  # For passages joined together: offset and page.
    kind: SourceKind = "document"
    collection: str | None = None

    @property
    def id(self) -> str:
        return point_id("passage", self.version, self.position)

    @property
    def content(self) -> Content:
        return Content(self.text, self.items)

    @property
    def grid(self) -> Content:
        """The content, with any table in it as rows of cells."""
        return self.wide_row or self.content

    @property
    def rows(self) -> list[int]:
        """The sheet's numbers for its rows. Only a spreadsheet has them."""
        return [item.number for item in self.grid.items if item.number]

    @property
    def is_table(self) -> bool:
        return bool(self.share or self.sheet or self.rows or self.content.top)

    @property
    def heading(self) -> str:
        return " > ".join(self.headings)

    @property
    def named_label(self) -> str:
        """With the file's name standing in for a missing title."""
        name = "" if self.title else PurePosixPath(self.source).stem[:_LONGEST_FILE_NAME]
        return " > ".join(filter(None, [name, *self.aliases, self.label]))

    @property
    def labelled_text(self) -> str:
        return labelled(self.named_label, self.text)

    @property
    def searchable_text(self) -> str:
        """Keywords have no length limit, so they get the path, title and headings in full."""
        path = self.source.rpartition(".")[0].replace("/", " ") if self.kind == "document" else ""
        above = dict.fromkeys([path, self.title, *self.aliases, *self.headings])
        return "\n".join([*above, *self.descriptions, self.text])

    @property
    def descriptions(self) -> list[str]:
        """A chat model's words for its pictures. They help to find it, and are never quoted."""
        return [item.description for item in self.items if item.description]

    @property
    def metadata(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude={"text", "kind"}, exclude_defaults=True)

    def shares_section_with(self, other: "StoredPassage") -> bool:
        ours, theirs = ((p.version, p.section, p.headings, p.sheet) for p in (self, other))
        return ours == theirs

    @property
    def section_key(self) -> tuple[object, ...]:
        """Its section; or in a document with no headings, a run of a few passages."""
        is_headed = self.section > 0 or len(self.headings) > 1 or bool(self.rows)
        return (
            self.version,
            self.section,
            self.heading,
            -1 if is_headed else self.position // _PER_STRETCH,
        )

    def page_of(self, words: str) -> int | None:
        offset = self.text.find(words)
        return next((page for at, page in self.page_starts[::-1] if at <= offset), self.page)

    def row_of(self, quote: str) -> int | None:
        at = 0 if self.wide_row else self.text.rfind(quote)
        return next(
            (item.number for item in self.grid.items if item.number and item.end > at), None
        )

    def holding(self, content: Content, **changes: Any) -> "StoredPassage":
        at = self.text.find(content.text) if self.line_starts else -1
        own = {"text": content.text, "items": content.items, "line_starts": self.lines_from(at)}
        return self.model_copy(update=own | changes)

    def line_at(self, offset: int) -> int | None:
        """In its file. The fence that stands above code is no line of it."""
        if not self.line_starts or offset < 0:
            return None
        start, line = max(
            [self.line_starts[0], *(each for each in self.line_starts if each[0] <= offset)]
        )
        return line + self.text.count("\n", start, offset)

    def lines_from(self, offset: int) -> list[tuple[int, int]]:
        if (line := self.line_at(offset)) is None:
            return []
        later = [(at - offset, n) for at, n in self.line_starts if at > offset]
        return later if offset < self.line_starts[0][0] else [(0, line), *later]

    def location(self, quote: str, highlight: str = "") -> dict[str, Any]:
        """The fields that citations and returned passages share."""
        own = self.model_dump(include={"source", "sheet", "revision", "collection"})
        document = self.document if self.kind == "document" else None
        own["page"] = self.page_of(quote[quote.find(highlight) :] if highlight else quote)
        fragment = f"page={own['page']}" if own["page"] else quoted(self.anchor, safe=":/%")
        own["url"] = self.url and f"{self.url}#{fragment}".removesuffix("#")
        own["line"] = self.line_at(self.text.find(highlight or quote, self.text.find(quote)))
        own["date"] = self.date[:10] or None
        own["position"] = self.position if document else None
        quoted_part = self.content.find(quote)
        own["figures"] = [
            {
                "picture": each.picture,
                "text": quoted_part.text_of(each),
                "description": each.description,
            }
            for each in quoted_part.of_kind("figure")
            if each.start >= 0
        ]
        return own | {"row": self.row_of(quote), "heading": self.heading, "document": document}

    @classmethod
    def from_document(cls, document: Document) -> "StoredPassage":
        return cls.model_validate(document.metadata | {"text": document.page_content})
