"""What every reader returns."""

from dataclasses import dataclass, field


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


@dataclass(frozen=True)
class Row:
    text: str  # One line: cells between bars, or a note.
    page: int | None = None
    number: int | None = None  # As a spreadsheet shows it.


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    header: str = ""  # The column names, and the rule under them.
    caption: str = ""  # Its title, unit and period.
    sheet: str | None = None


Part = Heading | Block | Table


@dataclass(frozen=True)
class Document:
    parts: list[Part]
    title: str = ""
    warnings: list[str] = field(default_factory=list)
