"""Check quotations against the evidence, number them, and notice when they disagree."""

import re
from itertools import combinations

from pydantic import BaseModel

from citewise.answering.checking.statement import statement_of
from citewise.core.answer import Citation
from citewise.core.items import GRID_LINES, Content
from citewise.core.passage import StoredPassage
from citewise.language.quantities import same_amount
from citewise.search.evidence import Evidence, grade_of
from citewise.search.excerpts import excerpts
from citewise.search.question_words import QuestionWords

_CODE_OR_BRACKETED_NUMBER = re.compile(r"(```.*?```|`[^`\n]+`)|\[(\d+)\]", re.S)

_SAME_WORDING = 0.6
_NEARLY_AS_GOOD = 1.5
_MOST_RIVALS = 3


class Quote(BaseModel):
    passage: StoredPassage
    text: str
    highlight: str = ""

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
    missing: str = ""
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
    """A paper's own [12] becomes ［12］, so that it is not taken for one of our markers."""
    return _CODE_OR_BRACKETED_NUMBER.sub(lambda match: match[1] or f"［{match[2]}］", text)


def rival_quotes(
    asked: QuestionWords, quotes: list[Quote], evidence: list[Evidence]
) -> list[Quote]:
    """What other documents say instead, where nothing in the question chooses between them."""
    if not quotes or evidence[0].lead:
        return []
    first = quotes[0].passage
    rivals: list[Quote] = []
    ours = [quote.highlight or quote.text for quote in quotes if quote.passage.id == first.id]
    for item in evidence:
        other = item.passage
        if (
            _origin(other) != _origin(first)
            and not item.lead
            and grade_of(item) >= grade_of(evidence[0]) - _NEARLY_AS_GOOD
            and asked.lacking(other) <= asked.lacking(first)
        ):
            parts = (other.text[slice(*excerpt.span)] for excerpt in excerpts(other.content))
            found = (part for part in parts if any(disagree(part, text) for text in ours))
            closest = sorted(found, key=lambda part: -_likeness(part, ours[0]))[:1]
            rivals += (Quote(passage=other, text=text) for text in closest)
    shown = "\n".join(quote.text for quote in quotes)
    return [rival for rival in rivals if rival.text not in shown][:_MOST_RIVALS]


def in_conflict(citations: list[Citation]) -> bool:
    return any(
        (one.document, one.header) != (other.document, other.header)
        and disagree(one.highlight or one.quote, other.highlight or other.quote)
        for one, other in combinations(citations, 2)
    )


def _origin(passage: StoredPassage) -> tuple[str, str]:
    return passage.document, table_header(passage)


def disagree(one: str, other: str) -> bool:
    first, second = statement_of(one).quantities, statement_of(other).quantities
    return _likeness(one, other) >= _SAME_WORDING and all(
        any(not any(same_amount(figure, rival) for rival in theirs) for figure in ours)
        for ours, theirs in ((first, second), (second, first))
    )


def _likeness(one: str, other: str) -> float:
    first, second = set(statement_of(one).words), set(statement_of(other).words)
    return len(first & second) / max(1, len(first | second))
