"""Sums, counts and rankings, which need a whole table and not one row of it."""

import re

from citewise.agent.evidence.citations import Quote
from citewise.answer import Citation
from citewise.library.storage.records import StoredPassage
from citewise.text.cues import cue
from citewise.text.names import mentions
from citewise.text.tables import cells, is_table_row, top_of_table
from citewise.text.terms import content_words, unmatched_words


def needs_many_rows(question: str, passage: StoredPassage, quote: str) -> bool:
    """Not where the question names the quoted row, as in "What were total assets?"."""
    if not (cue("over rows").search(question) and (passage.share or is_table_row(quote))):
        return False
    rows = passage.text[len(top_of_table(passage.text)) :].split("\n")
    own = [cell for line in quote.split("\n") for cell in cells(line) if content_words(cell)]
    own = [cell for cell in own if not cue("over rows").fullmatch(cell)]  # Such as "Total".
    unique = (cell for cell in own if sum(cell in cells(row) for row in rows) == 1)
    return not any(_names(question, cell) for cell in unique)


def widened(question: str, quotes: list[Quote]) -> list[Quote]:
    """Every row that the passage has, as no single one answers."""
    found: dict[tuple[str, str], Quote] = {}
    for quote in quotes:
        passage, text = quote.passage, quote.text
        if needs_many_rows(question, passage, text):
            text = passage.text[len(top_of_table(passage.text)) :]
        found[passage.id, text] = quote.model_copy(update={"text": text})
    return list(found.values())


def rows_covered(
    question: str, citations: list[Citation], read: list[StoredPassage]
) -> tuple[int, int] | None:
    """Rows read and rows in all, if the answer reckons over a table that was read in part."""
    for citation in citations:
        for cited in (p for p in read if p.share and citation.quote in p.text):
            whole = citation.quote.count("\n") + 1 == (cited.share or [0, 0])[1] > 1
            if needs_many_rows(question, cited, citation.quote) or (
                whole and cue("over rows").search(question)
            ):
                parts = {p.share[0]: p.share for p in read if p.share and _same_table(p, cited)}
                shares = list(parts.values())
                if (covered := sum(share[1] for share in shares)) < shares[0][2]:
                    return covered, shares[0][2]
    return None


def _names(question: str, cell: str) -> bool:
    label = re.sub(r"[(（].*?[)）]|^.{1,3}[、：]", "", cell).strip()
    words = content_words(label)
    return mentions(question, label) or 2 * len(unmatched_words(label, question)) < len(words)


def _same_table(one: StoredPassage, other: StoredPassage) -> bool:
    def table(passage: StoredPassage) -> tuple[object, ...]:
        total = passage.share and passage.share[2]
        return passage.version, passage.headings, top_of_table(passage.text), total

    return table(one) == table(other)
