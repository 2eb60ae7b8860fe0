"""Quotations, and the answers that are made of them."""

import re

from pydantic import BaseModel

from citewise.core.answer import Citation
from citewise.core.items import GRID_LINES, Content
from citewise.core.passage import StoredPassage
from citewise.search.evidence import Evidence

_CODE_OR_BRACKETED_NUMBER = re.compile(
    r"(?P<code>(?P<fence>`{3,}).*?(?P=fence)|`[^`\n]+`)"
    r"|(?<=[\w\]])(?<=[ -~])(?P<index>\[\d+)\]|\[(?P<note>\d+)\]",
    re.S,
)


class Quote(BaseModel):
    passage: StoredPassage
    text: str
    highlight: str = ""
    introduction: str = ""  # Shown in place of its heading.

    @classmethod
    def whole(cls, passage: StoredPassage) -> "Quote":
        return cls(passage=passage, text=passage.content.body.text)

    @property
    def content(self) -> Content:
        """With the items of the passage that it covers."""
        return self.passage.content.find(self.text)

    def cited_as(self, n: int) -> Citation:
        return Citation(
            **self.passage.location(self.text, self.highlight),
            n=n,
            kind=self.passage.kind,
            quote=self.text,
            highlight=self.highlight if self.highlight in self.text else "",
            header=table_header(self.passage) if self.content.opening(*GRID_LINES) else "",
        )


class CandidateAnswer(BaseModel):
    """Either quotations, or written text and the sources that its markers count."""

    quotes: list[Quote] = []
    text: str = ""
    sources: list[StoredPassage] = []
    missing: str = ""  # What the model wants searched for.
    is_absent: bool = False  # The model says that the library lacks the answer.
    read_on: StoredPassage | None = None  # The source whose sequel it wants.
    still_needed: list[StoredPassage] = []
    note: str = ""


class CheckedAnswer(BaseModel):
    text: str
    citations: list[Citation]
    read: list[StoredPassage] = []
    note: str = ""


def found_in(evidence: list[Evidence], quotes: list[Quote]) -> list[Quote]:
    """The quotations that stand, word for word, in a passage found in this turn."""
    versions = {passage.version for item in evidence for passage in item.passages}
    found = (q for q in quotes if q.passage.version in versions and q.text in q.passage.text)
    return [quote for quote in found if quote.text.strip()]


def table_header(passage: StoredPassage) -> str:
    """Its caption and column names. In a report, the heading above a table is its title."""
    top = passage.content.top.strip()
    heading = "".join(passage.headings[-1:]) if top and not passage.sheet else ""
    joint = "\n\n" if passage.content.opening("header") else " · "
    return f"{heading}{joint}{top}" if heading else top


def without_markers(text: str) -> str:
    """So that a document's own numbers in brackets are not taken for our markers.

    A paper's [12] becomes ［12］. An index, as in items[0], may be typed by the reader, so it only
    gets Markdown's backslash, which is not shown.
    """

    def escaped(match: re.Match[str]) -> str:
        return match["code"] or (
            f"{match['index']}\\]" if match["index"] else f"［{match['note']}］"
        )

    return _CODE_OR_BRACKETED_NUMBER.sub(escaped, text)
