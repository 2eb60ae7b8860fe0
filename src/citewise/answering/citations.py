"""Quotations, and the answers that are made of them."""

import re

from pydantic import BaseModel

from citewise.core.answer import Citation
from citewise.core.items import GRID_LINES, Content
from citewise.core.passage import StoredPassage

_CODE_OR_BRACKETED_NUMBER = re.compile(
    r"(?P<code>(?P<fence>`{3,}).*?(?P=fence)|`[^`\n]+`)"
    r"|(?<=[\w\]])(?<=[ -~])(?P<index>\[\d+)\]|\[(?P<note>\d+)\]",
    re.S,
)


class Quote(BaseModel):
    passage: StoredPassage
    text: str
    highlight: str = ""
    is_clear: bool = True  # No other sentence is nearly as likely to be the answer.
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


class DraftAnswer(BaseModel):
    """Quotations; or a model's text; or code's own text, which comes with its citations."""

    quotes: list[Quote] = []
    text: str = ""
    citations: list[Citation] = []
    note: str = ""


class CheckedAnswer(BaseModel):
    text: str
    citations: list[Citation]
    read: list[StoredPassage] = []
    note: str = ""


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
