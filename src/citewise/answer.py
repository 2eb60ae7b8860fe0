"""The Answer: the same from the graph, the command line and the client."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from citewise.errors import CitewiseError

Status = Literal["answered", "unknown", "chat", "needs_approval", "failed"]
Route = Literal["rag", "chat", "tools"]


class Citation(BaseModel):
    """The words behind one `[n]` marker."""

    n: int
    kind: Literal["document", "web", "tool"] = "document"
    source: str = Field(description="The file's path, relative to the folder that was ingested.")
    page: int | None = Field(default=None, description="From 1; null where a format has no pages.")
    heading: str = Field(default="", description="The headings above the quote, joined by ' > '.")
    quote: str = Field(description="Verbatim from the source.")
    revision: str = Field(default="", description="SHA-256 of the file that was quoted.")


class Passage(BaseModel):
    """A piece of a document, and how well it answers the question."""

    source: str
    page: int | None = None
    heading: str = ""
    text: str
    score: float = Field(description="0 to 1.")


class Failure(BaseModel):
    code: str
    message: str

    @classmethod
    def of(cls, error: CitewiseError) -> "Failure":
        return cls(code=error.code, message=str(error))


class PendingCall(BaseModel):
    """A tool call that waits for approval."""

    id: str
    tool: str
    args: dict[str, Any]
    reason: str


class Answer(BaseModel):
    status: Status
    answer: str = Field(description="Text with [n] markers that point into `citations`.")
    citations: list[Citation] = []
    passages: list[Passage] = Field(default=[], description="The evidence weighed, best first.")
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
    pending: list[PendingCall] = []
    error: Failure | None = None
