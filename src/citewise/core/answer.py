"""The Answer: the same from the graph, the command line and the client."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from citewise.core.errors import CitewiseError
from citewise.core.messages import Notice

MAX_SQL_CHARACTERS = 4000

Json = dict[str, Any]
Status = Literal["answered", "unknown", "chat", "needs_approval", "failed"]
SourceKind = Literal["document", "web", "tool", "approved"]
Route = Literal["rag", "chat", "tools"]
_Name = Annotated[str, Field(max_length=1024)]
Within = _Name | Annotated[list[_Name], Field(max_length=2000)] | None
Day = Annotated[str, Field(pattern=r"^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])$")] | None


def place_in(
    source: str, page: int | None, sheet: str | None, row: int | None, line: int | None = None
) -> str:
    unit = "slide" if source.lower().endswith(".pptx") else "page"
    parts = source, page and f"{unit} {page}", sheet and f"sheet {sheet}", row and f"row {row}"
    return ", ".join(str(part) for part in (*parts, line and f"line {line}") if part)


class ShownFigure(BaseModel):
    picture: int = Field(
        description="Its number in the document, or 0 if the file only links to it."
    )
    text: str = Field(description="Its caption or alternative text, and any words read by OCR.")
    description: str = Field(default="", description="By a chat model: not the document's words.")


class Located(BaseModel):
    source: str = Field(description="The file's path, relative to the folder that was ingested.")
    page: int | None = Field(default=None, description="Or slide, from 1; null if it has none.")
    sheet: str | None = None
    row: int | None = Field(default=None, description="The first, as a spreadsheet numbers it.")
    line: int | None = Field(default=None, description="In code and plain text, from 1.")
    heading: str = Field(default="", description="The headings above it, joined by ' > '.")
    revision: str = Field(default="", description="SHA-256 of the file as it was indexed.")
    document: str | None = Field(default=None, description="The document's id in its collection.")
    collection: str | None = None
    position: int | None = Field(default=None, description="Its place in that revision, from 0.")
    url: str | None = Field(default=None, description="For a web page, with the section's anchor.")
    date: str | None = Field(default=None, description="The document's, as 2027-03-09.")
    figures: list[ShownFigure] = Field(default=[], description="Those among the words.")

    @property
    def place(self) -> str:
        return place_in(self.source, self.page, self.sheet, self.row, self.line)


class Sources(BaseModel):
    """The documents that a question may use."""

    within: Within = Field(
        default=None,
        description="Only these files, folders or patterns such as *.md. A leading ! leaves out.",
    )
    since: Day = Field(
        default=None, description="Only documents of this day or later, as 2027-03-09."
    )
    until: Day = Field(default=None, description="Only documents of this day or earlier.")

    @property
    def names(self) -> list[str]:
        return [*filter(None, [self.within] if isinstance(self.within, str) else self.within or [])]


class Chart(BaseModel):
    kind: Literal["bar", "line"]
    labels: list[str]
    values: list[float]


class WorkedOut(BaseModel):
    """What a table was asked, in words or in a chat model's SQL, and among which sources."""

    turns: list[str] = Field(default=[], max_length=10)
    sql: str = Field(default="", max_length=MAX_SQL_CHARACTERS)
    sources: Sources = Sources()


class Citation(Located):
    """The words behind one `[n]` marker."""

    n: int
    kind: SourceKind = "document"
    quote: str = Field(description="Verbatim from the source.")
    highlight: str = Field(
        default="", description="The words within `quote` that answer most directly, or empty."
    )
    header: str = Field(default="", description="For table rows: the caption and column names.")
    rows: list[int] = Field(default=[], description="The first 1,000 that a figure rests on.")
    row_count: int = Field(default=0, description="How many it rests on in all.")
    worked_out: WorkedOut | None = Field(default=None, description="For saving it in full.")
    chart: Chart | None = Field(default=None, description="That figure for each group of them.")

    @property
    def place(self) -> str:
        is_of_a_query = self.worked_out and self.worked_out.sql  # It rests on many rows.
        return (
            place_in(self.source, self.page, self.sheet, None) if is_of_a_query else super().place
        )


class Passage(Located):
    """A piece of a document, and how well it answers the question."""

    text: str
    score: float = Field(description="The chance that it answers the question, from 0 to 1.")


class Matches(BaseModel):
    """One page of an exact search."""

    passages: list[Passage]
    total: int = Field(description="On all pages.")
    next_skip: int | None = Field(default=None, description="If there is more: `skip` to get it.")


class Reading(Located):
    """A part of a document, whole and in order."""

    text: str = Field(description="As Markdown, with its subsections' headings.")
    outline: str = Field(description="The document's headings, as a Markdown list.")
    next_skip: int | None = Field(default=None, description="If there is more: `skip` to get it.")


class Failure(BaseModel):
    code: str
    message: str
    notice: Notice | None = Field(default=None, description="The message, as a code and values.")

    @classmethod
    def of(cls, error: CitewiseError) -> "Failure":
        return cls(code=error.code, message=str(error), notice=error.notice)


class PendingCall(BaseModel):
    """A tool call that waits for approval."""

    id: str
    tool: str
    args: dict[str, Any]
    reason: str
    code: str = Field(default="", description="Of the reason.")


class Answer(BaseModel):
    status: Status
    answer: str = Field(description="Text with [n] markers that point into `citations`.")
    citations: list[Citation] = []
    passages: list[Passage] = Field(default=[], description="The evidence weighed, best first.")
    related: list[Passage] = Field(default=[], description="Up to four other sections, best first.")
    suggestions: list[str] = Field(default=[], description="Up to three questions to ask instead.")
    approved: str | None = Field(default=None, description="The day on which an owner did.")
    route: Route = "rag"
    original_query: str = ""
    current_query: str = ""
    retrieval_score: float = 0.0
    retry_count: int = 0
    llm_calls: int = 0
    tool_calls: int = 0
    tokens: int = 0
    thread_id: str | None = None
    run_id: str | None = None
    warnings: list[str] = []
    warning_codes: list[str] = Field(default=[], description="One for each warning.")
    notices: list[Notice] = Field(default=[], description="The warnings, as codes and values.")
    pending: list[PendingCall] = []
    error: Failure | None = None

    def warn(self, warning: Notice) -> None:
        self.warnings.append(warning.text())
        self.warning_codes.append(warning.code)
        self.notices.append(warning)


class DocumentAnswers(BaseModel):
    source: str
    document: str = ""
    revision: str = ""
    cells: list[Answer | None] = Field(description="One for each question; null until it is asked.")
    checked: list[int] = Field(default=[], description="The cells that a person has checked.")


class Grid(BaseModel):
    """Each question, put to each document."""

    questions: list[str]
    rows: list[DocumentAnswers]
