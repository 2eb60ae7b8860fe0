"""What every reader returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from citewise.core.items import Area, Content, DatedBy, ItemKind, header_text, row_text
from citewise.core.messages import Notice
from citewise.documents.markup import bare, typed


@dataclass(frozen=True)
class Heading:
    text: str
    level: int
    anchor: str = field(default="", compare=False)  # What a link to it has after the #.


@dataclass(frozen=True)
class Block:
    """A paragraph, list or listing. A slide counts as a page."""

    text: str
    page: int | None = None
    areas: tuple[Area, ...] = field(default=(), compare=False)

    @property
    def content(self) -> Content:
        return typed(self.text.strip())


@dataclass(frozen=True)
class Figure(Block):
    """Its text is its caption or alternative text. One that a file only links to has no picture."""

    picture: bytes = field(default=b"", repr=False)
    has_text_layer: bool = False  # Its words are read with the page's, so it needs no OCR.
    labels: tuple[str, ...] = ()  # Those words, such as a chart's axes have.
    number: int = 0
    description: str = ""

    @property
    def content(self) -> Content:
        return Content.line("figure", self.text, picture=self.number, description=self.description)


@dataclass(frozen=True)
class Row:
    """One line of a table. A note between its rows has no cells."""

    cells: Sequence[str]
    page: int | None = None
    number: int | None = None  # As a spreadsheet shows it.
    written: str = ""  # A note's words, or the row as a Markdown file has it.
    areas: tuple[Area, ...] = field(default=(), compare=False)

    @property
    def text(self) -> str:
        return self.written or row_text(self.cells)

    @property
    def content(self) -> Content:
        kind: ItemKind = "row" if self.cells else "note"
        return Content.line(
            kind, self.text, [*map(bare, self.cells)], number=self.number, areas=self.areas
        )


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    names: Sequence[str] = ()  # Of its columns.
    caption: str = ""  # Its title, unit and period.
    sheet: str | None = None
    is_hidden: bool = False  # Its sheet is.
    is_semicolon_separated: bool = False  # Then 1.200 may well be twelve hundred.
    written_header: str = ""  # The names and the rule under them, as a Markdown file has them.

    @property
    def header(self) -> str:
        return self.written_header or (header_text(self.names) if self.names else "")

    def content_of(self, rows: Sequence[Row]) -> Content:
        """Some of its rows, under its caption and header."""
        names, _, rule = self.header.partition("\n")
        lines = [
            Content.line("header", names, [*map(bare, self.names)]),
            Content.line("rule", rule),
            *(row.content for row in rows),
        ]
        grid = Content.joined(("\n", line) for line in lines if line.text)
        parts = Content.line("caption", self.caption), grid
        return Content.joined(("\n\n", part) for part in parts if part.text)


Part = Heading | Block | Table


@dataclass(frozen=True)
class Document:
    parts: list[Part]
    title: str = ""
    warnings: list[Notice] = field(default_factory=list)
    text: str = field(default="", compare=False)  # Of code and plain text, to count lines in.
    date: str = ""  # In ISO 8601.
    dated_by: DatedBy = ""
    aliases: list[str] = field(default_factory=list)  # Other names of a note.

    def all_text(self) -> str:
        pieces = (p.rows if isinstance(p, Table) else [p] for p in self.parts)
        return "\n".join(each.text for piece in pieces for each in piece)


@dataclass(frozen=True)
class Surroundings:
    """What reading a file needs from the files beside it."""

    ignored_attachments: list[str] = field(default_factory=list)  # Of a mail.
    people: list[str] = field(default_factory=list)  # Of a chat: each an id, a space and a name.


def media_type(picture: bytes) -> str:
    """Of a picture that was kept, which is one of these three."""
    kinds = {b"\x89PNG": "png", b"RIFF": "webp"}
    return f"image/{kinds.get(picture[:4], 'jpeg')}"
