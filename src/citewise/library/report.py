"""What an ingest did."""

from pydantic import BaseModel, Field


class FileProblem(BaseModel):
    source: str
    reason: str


class IngestReport(BaseModel):
    added: int = 0
    updated: int = 0
    removed: int = 0
    unchanged: int = 0
    passages: int = Field(default=0, description="Passages written by this ingest.")
    failed: list[FileProblem] = Field(default=[], description="Files that could not be read.")
    warnings: list[FileProblem] = Field(default=[], description="Files that were read in part.")

    @property
    def summary(self) -> str:
        counts = f"{self.added} added, {self.updated} updated, {self.removed} removed"
        unread = f", {len(self.failed)} not read" if self.failed else ""
        return f"{counts}, {self.unchanged} unchanged{unread}"
