"""What a library holds, and what an ingest did."""

from collections import Counter
from typing import Literal

from pydantic import BaseModel, Field

from citewise.core.messages import Notice, notice


class DocumentInfo(BaseModel):
    id: str
    root: str = Field(description="The folder that was ingested, or a label for uploads.")
    source: str = Field(description="The file's path under `root`.")
    title: str
    revision: str = Field(description="SHA-256 of the content that is indexed; empty if none is.")
    state: Literal["ready", "keywords", "failed"]
    passages: int
    without_vectors: int = Field(description="Passages that only keywords can find so far.")
    warnings: list[str]
    error: str | None
    notices: list[Notice] = Field(default=[], description="The error and warnings, as codes.")
    outdated: bool = Field(description="Whether an ingest would read the same content again.")
    uploaded: bool = Field(default=False, description="Sent to a server, which keeps a copy.")
    url: str | None = Field(default=None, description="For a document from the web.")
    etag: str | None = None
    date: str = Field(default="", description="In ISO 8601, or empty if nothing gives one.")
    dated_by: str = Field(default="", description="Such as its front matter or its file name.")
    ignored_attachments: list[str] = Field(default=[], description="Named by an ignore file.")
    people: list[str] = Field(default=[], description="Of a chat: each an id and a name.")
    aliases: list[str] = Field(default=[], description="Other names of a note.")
    watched: bool = Field(default=False, description="In a folder that the server follows.")
    restricted_to: list[list[str]] = Field(
        default=[], description="For each restriction on it, the groups that it admits."
    )


class FileProblem(BaseModel):
    source: str
    reason: str
    notice: Notice | None = Field(default=None, description="The reason, as a code.")

    @classmethod
    def of(cls, source: str, reason: Notice) -> "FileProblem":
        return cls(source=source, reason=reason.text(), notice=reason)

    def has(self, code: str) -> bool:
        return self.notice is not None and self.notice.has(code)


class IngestReport(BaseModel):
    added: int = 0
    updated: int = 0
    removed: int = 0
    unchanged: int = 0
    kept: int = Field(default=0, description="Not removed, as most of their folder is gone.")
    passages: int = Field(default=0, description="Passages written by this ingest.")
    embedded: int = Field(default=0, description="Passages that were given a new dense vector.")
    without_vectors: int = Field(default=0, description="Passages that still wait for one.")
    failed: list[FileProblem] = Field(default=[], description="Files that could not be read.")
    warnings: list[FileProblem] = Field(default=[], description="Files that were read in part.")
    passed_over: dict[str, int] = Field(default={}, description="Files and folders, by reason.")
    people: int = Field(default=0, description="People whom an import added.")

    @property
    def summary(self) -> str:
        counts = f"{self.added} added, {self.updated} updated, {self.removed} removed"
        unread = f", {len(self.failed)} not read" if self.failed else ""
        kept = f", {self.kept} kept without their files" if self.kept else ""
        people = f", {self.people} people added" if self.people else ""
        return f"{counts}, {self.unchanged} unchanged{unread}{kept}{people}"

    def __add__(self, later: "IngestReport") -> "IngestReport":
        sums = {name: value + getattr(later, name) for name, value in self if name != "passed_over"}
        sums["passed_over"] = Counter(self.passed_over) + Counter(later.passed_over)
        return self.model_validate(sums | {"without_vectors": later.without_vectors})

    def note_failure(self, source: str, reason: Notice, has_revision: bool) -> None:
        kept = [notice("earlier_revision_kept")] if has_revision else []
        self.failed.append(FileProblem.of(source, reason.then(*kept)))

    def note_warnings(self, source: str, warnings: list[Notice]) -> None:
        self.warnings += (FileProblem.of(source, warning) for warning in warnings)
