"""Check quotations against the evidence, and write them out with their markers."""

import re

from pydantic import BaseModel

from citewise.agent.evidence.evidence import Evidence, best_passages
from citewise.answer import Citation
from citewise.library.storage.records import StoredPassage
from citewise.text.language import HAN
from citewise.text.sentences import LIST_ITEM, sentences
from citewise.text.tables import is_table_row, top_of_table

_CODE_OR_BRACKETED_NUMBER = re.compile(r"(```.*?```|`[^`\n]+`)|\[(\d+)\]", re.S)
_CHINESE_WRAP = re.compile(rf"(?<=[{HAN}，。；：、])\s*\n\s*(?=[{HAN}])")


class Quote(BaseModel):
    passage: StoredPassage
    text: str


def cite(draft: list[Quote], evidence: list[Evidence]) -> list[Citation]:
    """Number the quotations that stand, word for word, in a passage found in this turn."""
    texts = {passage.id: passage.text for passage, _ in best_passages(evidence, 2 * len(evidence))}
    found = [q for q in draft if q.text.strip() and q.text in texts.get(q.passage.id, "")]
    return [citation(n, quote.passage, quote.text) for n, quote in enumerate(found, start=1)]


def citation(n: int, passage: StoredPassage, quote: str) -> Citation:
    header = table_header(passage) if is_table_row(quote) else ""
    return Citation(**passage.location(quote), n=n, kind=passage.kind, quote=quote, header=header)


def table_header(passage: StoredPassage) -> str:
    """Its caption and column names. In a report, the heading above a table is its title."""
    top = top_of_table(passage.text).strip()
    heading = "".join(passage.headings[-1:]) if top and not passage.sheet else ""
    joint = "\n\n" if is_table_row(top) else " · "
    return f"{heading}{joint}{top}" if heading else top


def write_answer(citations: list[Citation]) -> str:
    return "\n\n".join(_with_marker(each) for each in citations)


def without_markers(text: str) -> str:
    """A paper's own [12] becomes ［12］, so that it is not taken for one of our markers."""
    return _CODE_OR_BRACKETED_NUMBER.sub(lambda match: match[1] or f"［{match[2]}］", text)


def _with_marker(citation: Citation) -> str:
    text, marker = without_markers(citation.quote), f"[{citation.n}]"
    if citation.header:
        between = "\n" if is_table_row(citation.header.rpartition("\n")[2]) else "\n\n"
        text = without_markers(citation.header) + between + text
    lines = text.split("\n")
    if is_table_row(lines[-1]) or "```" in text:
        return f"{text}\n\n{marker}"
    if any(LIST_ITEM.match(line) for line in lines[1:]):
        return f"{text} {marker}"
    unwrapped = (" ".join(_CHINESE_WRAP.sub("", sentence).split()) for sentence in sentences(text))
    return " ".join(f"{sentence} {marker}" for sentence in unwrapped)
