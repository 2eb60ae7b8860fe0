"""Check quotations against the evidence, and number them."""

import re

from pydantic import BaseModel

from citewise.agent.evidence.evidence import Evidence
from citewise.answer import Citation
from citewise.library.storage.records import StoredPassage
from citewise.text.tables import is_table_row, top_of_table

_CODE_OR_BRACKETED_NUMBER = re.compile(r"(```.*?```|`[^`\n]+`)|\[(\d+)\]", re.S)


class Quote(BaseModel):
    passage: StoredPassage
    text: str
    highlight: str = ""

    @classmethod
    def whole(cls, passage: StoredPassage) -> "Quote":
        return cls(passage=passage, text=passage.text[len(top_of_table(passage.text)) :])


def cite(draft: list[Quote], evidence: list[Evidence]) -> list[Citation]:
    """Number the quotations that stand, word for word, in a passage found in this turn."""
    versions = {passage.version for item in evidence for passage in item.passages}
    found = [q for q in draft if q.passage.version in versions and q.text in q.passage.text]
    numbered = enumerate((quote for quote in found if quote.text.strip()), start=1)
    return [citation(n, quote.passage, quote.text, quote.highlight) for n, quote in numbered]


def citation(n: int, passage: StoredPassage, quote: str, highlight: str = "") -> Citation:
    return Citation(
        **passage.location(quote, highlight),
        n=n,
        kind=passage.kind,
        quote=quote,
        highlight=highlight if highlight in quote else "",
        header=table_header(passage) if is_table_row(quote) else "",
    )


def table_header(passage: StoredPassage) -> str:
    """Its caption and column names. In a report, the heading above a table is its title."""
    top = top_of_table(passage.text).strip()
    heading = "".join(passage.headings[-1:]) if top and not passage.sheet else ""
    joint = "\n\n" if is_table_row(top) else " · "
    return f"{heading}{joint}{top}" if heading else top


def without_markers(text: str) -> str:
    """A paper's own [12] becomes ［12］, so that it is not taken for one of our markers."""
    return _CODE_OR_BRACKETED_NUMBER.sub(lambda match: match[1] or f"［{match[2]}］", text)
