"""Ways to read a question that has a word which the table lacks. Each makes the plan less sure."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from citewise.core.rules import is_on
from citewise.language.english import is_english_word
from citewise.language.language import language_of
from citewise.language.terms import normalise
from citewise.tables.column import Column
from citewise.tables.conditions import Nearness
from citewise.tables.linking import is_of_every_row
from citewise.tables.planner import Plan, plan
from citewise.tables.query import TableQuery, UnknownWordsError
from citewise.tables.question import needs_aggregation
from citewise.tables.table import Note, Table
from citewise.tables.vocabulary import words

_MOST_UNKNOWN = 3
_SHORTEST_ABBREVIATION = 4
_MOST_VALUES = 12  # Of a column, for them to be compared by meaning.
_MOST_NAMES = 60
# Opposites and neighbours, such as profit and revenue, come as near as 0.92. Two values of one
# kind, such as Monday and Tuesday, come nearer still, unless they are in two languages.
_SAME_COLUMN, _SAME_VALUE, _CLEARLY_NEARER = 0.925, 0.95, 0.02
_ALIKE, _RELATED = 0.86, 0.87  # Unrelated words come as near as 0.85.
_ASKS_FOR_A_PROPERTY = re.compile(r" (?:did|does|do) ")
_NAMES_NOTHING = re.compile(
    r"[\W\d_]+|sheet|table|data|book|csv|export|untitled|工作[表簿]|数据", re.I
)


def best_reading(
    turns: Sequence[str], table: Table, title: str, nearness: Nearness
) -> tuple[Plan, list[Note]]:
    """`turns` is the question, after any that it follows up. Raises TableError."""
    last: Plan | None = None
    notes: list[Note] = []
    for text in turns:
        step, notes = _read(text, table, title, nearness, last)
        if last:
            is_implied = step.is_sum_implied and last.is_sum_implied
            step = replace(step, links=last.links + step.links, is_sum_implied=is_implied)
        last = step
    return cast(Plan, last), notes


def _read(
    text: str, table: Table, title: str, nearness: Nearness, last: Plan | None
) -> tuple[Plan, list[Note]]:
    earlier = last.query if last else None
    try:
        return plan(text, table, title, nearness, earlier), []
    except UnknownWordsError as error:
        if len(error.words) > _MOST_UNKNOWN or not (
            needs_aggregation(text) or words("group").search(text)
        ):
            raise
        unknown = error
    text, notes = normalise(text), list[Note]()
    for word in unknown.words:
        name = ""
        if (
            _is_a_unit(word, text)
            and not any(map(_may_state_a_unit, table.columns))
            and is_on("word_as_unit")
        ):
            notes.append(("passed over", word, ""))
        elif (
            _stands_for_rows(word, text)
            and not _is_like_a_value(word, table, nearness)
            and is_on("word_as_rows")
        ):
            name = "rows" if word.isascii() else "记录"
            notes.append(("the rows", word, ""))
        elif (
            _is_a_verb(word, text)
            and _restates(word, table, title, nearness)
            and is_on("verb_passed_over")
        ):
            notes.append(("passed over", word, ""))
        elif (name := _nearest(word, table, nearness)) and is_on("word_by_meaning"):
            notes.append(("read as", word, name))
        else:
            raise unknown
        text = name.join(re.split(rf"(?<![a-zA-Z]){re.escape(word)}(?![a-zA-Z])", text))
    found = plan(text, table, title, nearness, earlier)
    # "How many engineers are there?" is not about just any sheet.
    if (
        found.query == TableQuery(operation="count")
        and found.links < 2
        and _NAMES_NOTHING.sub("", title)
    ):
        raise unknown
    return replace(found, guessed_words=len(notes)), notes


def _categories(table: Table) -> list[str]:
    """The values of the columns that have few."""
    found = []
    for at, column in enumerate(table.columns):
        cells = {row.cells[at] for row in table.rows} - {""} if column.kind == "text" else set()
        found += sorted(cells) if len(cells) <= _MOST_VALUES else []
    return found[:_MOST_NAMES]


def _nearest(word: str, table: Table, nearness: Nearness) -> str:
    """The name of a column, or a value, that clearly means the same or is its abbreviation."""
    needed = {column.name: _SAME_COLUMN for column in table.columns[:_MOST_NAMES]}
    for cell in _categories(table):
        needed.setdefault(
            cell, _SAME_COLUMN if language_of(cell) != language_of(word) else _SAME_VALUE
        )
    if len(short := [name for name in needed if _abbreviates(name, word)]) == 1:
        return short[0]
    ranked = sorted(zip(nearness(word, list(needed)), needed, strict=True), reverse=True)
    best, name = ranked[0]
    is_clear = all(best - other >= _CLEARLY_NEARER for other, _ in ranked[1:2])
    return name if best >= needed[name] and is_clear and not is_of_every_row(name, table) else ""


def _abbreviates(name: str, word: str) -> bool:
    """As "manuf" does "manufacturing". A whole word, as "sales" is in "salesman", may not."""
    is_cut = len(name) >= _SHORTEST_ABBREVIATION and word.lower().startswith(name.lower())
    return is_cut and name.isascii() and not is_english_word(name)


def _is_a_unit(word: str, text: str) -> bool:
    """As in "over 18 hours", where the table does not say what its figures are in."""
    return (
        word.islower()
        and word.endswith("s")
        and re.search(rf"\d {re.escape(word)}", text) is not None
    )


def _may_state_a_unit(column: Column) -> bool:
    is_named = "(" in column.name or column.is_a("length") or column.is_a("weight")
    return column.is_numeric and (bool(column.unit) or is_named)


def _stands_for_rows(word: str, text: str) -> bool:
    """It is what is counted, chosen or ranked; but not in "how many staff did Norvik have"."""
    before, _, after = text.lower().partition(word.lower())
    if _ASKS_FOR_A_PROPERTY.match(after) and words("count").search(before):
        return False
    cues = (words(name).pattern for name in ("count", "highest", "lowest", "which"))
    follows_a_cue = re.search(rf"(?:{'|'.join(cues)}) ?$", before) is not None
    is_plural = word.endswith("s") and word.islower() and word.isalpha()
    if is_plural:
        return follows_a_cue or re.search(r"\b(?:the|all) $", before) is not None
    return follows_a_cue and (not word.isascii() or before.endswith("which "))


def _is_like_a_value(word: str, table: Table, nearness: Nearness) -> bool:
    """Then it names some of the rows, as "managers" does beside "Engineer" and "Analyst"."""
    cells = _categories(table)
    return (
        any(_abbreviates(cell, word) for cell in cells)
        or max(nearness(word, cells), default=0) >= _ALIKE
    )


def _is_a_verb(word: str, text: str) -> bool:
    """It comes after what is counted, and not where it would qualify a noun."""
    before = text.partition(word)[0].lower().split()[-1:]
    qualifies = not before or before[0] in ("the", "of", "for", "in", "many", "total", "average")
    return word.islower() and word.isascii() and not qualifies


def _restates(word: str, table: Table, title: str, nearness: Nearness) -> bool:
    """As "died" does a table that has a date of death. "Arrested" would not."""
    names = [title, *(column.name.replace("_", " ") for column in table.columns[:_MOST_NAMES])]
    return max(nearness(word, names)) >= _RELATED
