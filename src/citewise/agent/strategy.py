"""What the nodes ask of a strategy, and the forms of its replies."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

from pydantic import BaseModel

from citewise.agent.evidence.citations import Quote
from citewise.agent.evidence.evidence import Evidence, Query
from citewise.agent.state import Helper, Json, Reading, RewriteReason
from citewise.answer import Citation
from citewise.library.storage.records import StoredPassage


class CannotHelpError(Exception):
    """Model mode has nothing for this step: its model failed, is spent, or was of no use."""


@dataclass(frozen=True)
class Graded:
    """The evidence as the local models see it."""

    evidence: list[Evidence]
    score: float
    is_new: bool  # Some of it was graded in this step.
    unseen: list[StoredPassage]  # What a draft made now would have that no earlier one had.
    hops: list[Query]  # Searches for the part of the question that it leaves open.


@dataclass(frozen=True)
class Decision:
    score: float
    action: Literal["answer", "give up"] | RewriteReason


@dataclass(frozen=True)
class Rewrite:
    queries: list[Query] = field(default_factory=list)
    is_retry: bool = False  # It counts against `max_retries`.
    question: str | None = None  # A follow-up, reworded to stand alone.
    reading: Reading = "passages"
    helper: Helper = "documents"


@dataclass(frozen=True)
class Proposal:
    calls: list[Json]
    reasoning: str | None = None  # Some providers want it back with the results.


class Draft(BaseModel):
    """Either quotations, or written text and the sources that its markers count."""

    quotes: list[Quote] = []
    text: str = ""
    sources: list[StoredPassage] = []
    missing: str = ""
    note: str = ""


@dataclass(frozen=True)
class Supported:
    answer: str
    citations: list[Citation]
    read: list[StoredPassage]
    note: str = ""


@dataclass(frozen=True)
class Unsupported:
    search_again: bool
    missing: str = ""


@dataclass(frozen=True)
class Redraft:
    faults: list[str]  # Each claim that failed, and why.


class Strategy(Protocol):
    """One method for each node that works differently with a chat model."""

    async def grade(self, graded: Graded) -> Decision: ...

    async def rewrite(self, may_retry: bool) -> Rewrite: ...

    async def plan(self) -> Proposal | None: ...

    async def generate(self) -> Draft: ...

    async def verify(self, draft: Draft) -> Supported | Unsupported | Redraft: ...

    async def respond(self) -> str | None: ...
