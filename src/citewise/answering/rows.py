"""Which rows of a table to quote, and whether they are enough for a sum, a count or a ranking."""

import re

from citewise.answering.citations import Quote
from citewise.core.answer import Citation
from citewise.core.items import GRID_LINES, Content
from citewise.core.passage import StoredPassage
from citewise.core.rules import is_on
from citewise.language.names import mentions
from citewise.language.sizes import size_of
from citewise.language.terms import content_words, unmatched_words
from citewise.search.tuning import TUNING
from citewise.tables.question import needs_aggregation
from citewise.tables.vocabulary import words

_LONGEST_FIGURE = 30  # Characters, with its unit. A longer cell is a list or a remark.


def quoted_rows(question: str, passage: StoredPassage, best: str) -> Quote:
    """The rows that the question names. If it names none, it asks about them all."""
    content, top = passage.content, passage.content.top
    rows = list(map(content.text_of, content.of_kind("row", "note")))
    own = " ".join(unmatched_words(question, f"{passage.named_label} {top}"))
    lacking = [set(unmatched_words(own, row)) for row in rows]
    at = next((index for index, row in enumerate(rows) if best in row), 0)
    at = next((index for index, each in enumerate(lacking) if each < lacking[at]), at)
    is_named = _labels_named(question, content.find(rows[at]))
    is_short = not passage.share and size_of(content.text) <= TUNING.context_window
    if (is_short and not is_named) or all(each == lacking[at] for each in lacking):
        return Quote(passage=passage, text="\n".join(rows), highlight=rows[at])
    # Another row is another fact, so it is quoted only if it is named as fully or by other words.
    fewest = len(lacking[at])
    named = [i for i, each in enumerate(lacking) if i == at or len(each) <= fewest]
    text = "\n".join(rows[named[0] : named[-1] + 1])
    return Quote(passage=passage, text=text, highlight=rows[at])


def is_part_of_a_sum(question: str, quote: Quote, was_declined: bool) -> bool:
    """Whether these rows would pass for a count or ranking. `was_declined` by the table planner."""
    passage, text = quote.passage, quote.highlight or quote.text
    return (
        needs_many_rows(question, passage, text)
        or (leaves_the_counting(question, passage, text) and is_on("count_by_quoting"))
        or (
            bool(passage.rows)
            and is_about_other_rows(question, passage, text)
            and is_on("about_other_rows")
        )
        or (
            was_declined
            and not names_a_row_and_a_column(question, passage, text)
            and is_on("declined_by_planner")
        )
    )


def needs_many_rows(question: str, passage: StoredPassage, quote: str) -> bool:
    """Not where the question names the quoted row, as in "What were total assets?"."""
    quoted = passage.content.find(quote)
    if not (needs_aggregation(question) and (passage.share or quoted.opening(*GRID_LINES))):
        return False
    rows = passage.content.of_kind("row")
    own = [cell for row in quoted.of_kind("row") for cell in row.cells if content_words(cell)]
    own = [cell for cell in own if not words("sum").fullmatch(cell.lower())]
    unique = (cell for cell in own if sum(cell in row.cells for row in rows) == 1)
    return not any(_names(question, cell) for cell in unique)


def leaves_the_counting(question: str, passage: StoredPassage, quote: str) -> bool:
    """It asks how many rows there are, or how many things a cell lists. No cell has that figure."""
    counting = words("count").search(question.lower())
    rows = passage.content.find(quote).of_kind("row")
    if not (counting and rows and passage.rows):
        return False
    counted = " ".join(content_words(" ".join(question[counting.end() :].split()[:2]))[:2])

    def has_the_noun(name: str) -> bool:
        return unmatched_words(counted, name) != content_words(counted)

    cells = zip(passage.content.column_names, rows[0].cells, strict=False)
    if named := [cell for name, cell in cells if has_the_noun(name)]:
        return all(len(cell) > _LONGEST_FIGURE for cell in named)
    return has_the_noun(passage.source) or (question.isascii() and not counted)


def names_a_row_and_a_column(question: str, passage: StoredPassage, quote: str) -> bool:
    """Then it asks for one cell, whatever else it seems to ask."""
    labels, names = (
        _labels_named(question, passage.content.find(quote)),
        passage.content.column_names,
    )
    rest = unmatched_words(
        question,
        " ".join([*labels, *names, passage.named_label, passage.source, passage.content.top]),
    )
    counting = words("count").search(question.lower())
    counted = content_words(question[counting.end() :])[:1] if counting else []
    is_of_no_column = any(word in rest for word in counted)
    return bool(labels) and not is_of_no_column and not needs_aggregation(" ".join(rest))


def is_about_other_rows(question: str, passage: StoredPassage, quote: str) -> bool:
    """It names a row only to ask for another, or names several to have them added up."""
    rows, said = passage.content.find(quote), question.lower()
    table = f"{passage.content.top} {rows.text}".lower()
    relations = (
        found[0]
        for name in ("after", "before", "like another", "difference")
        for found in words(name).finditer(said)
    )
    if any(not mentions(table, each) for each in relations):
        return True
    named = [
        row
        for row in passage.content.of_kind("row")
        if _labels_named(question, passage.content.part(row.start, row.end))
    ]
    return len(named) > 1 and words("sum").search(said) is not None


def _labels_named(question: str, rows: Content) -> list[str]:
    cells = (cell for row in rows.of_kind("row") for cell in row.cells)
    return [cell for cell in cells if content_words(cell) and _names(question, cell)]


def rows_covered(
    question: str, citations: list[Citation], read: list[StoredPassage]
) -> tuple[int, int] | None:
    """Rows read and rows in all, if the answer aggregates over a table that was read in part."""
    for citation in citations:
        for cited in (p for p in read if p.share and citation.quote in p.text):
            whole = citation.quote.count("\n") + 1 == (cited.share or [0, 0])[1] > 1
            if needs_many_rows(question, cited, citation.quote) or (
                whole and needs_aggregation(question)
            ):
                parts = {p.share[0]: p.share for p in read if p.share and _same_table(p, cited)}
                shares = list(parts.values())
                if (covered := sum(share[1] for share in shares)) < shares[0][2]:
                    return covered, shares[0][2]
    return None


def _names(question: str, cell: str) -> bool:
    label = re.sub(r"[(（].*?[)）]|^.{1,3}[、：]", "", cell).strip()
    lacking = unmatched_words(label, question)
    return mentions(question, label) or 2 * len(lacking) < len(content_words(label))


def _same_table(one: StoredPassage, other: StoredPassage) -> bool:
    def table(passage: StoredPassage) -> tuple[object, ...]:
        total = passage.share and passage.share[2]
        return passage.version, passage.headings, passage.content.top, total

    return table(one) == table(other)
