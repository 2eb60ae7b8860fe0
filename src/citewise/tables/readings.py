"""Ways to read a question that has a word which the table lacks. Each makes the plan less sure."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from citewise.language.language import language_of
from citewise.language.terms import normalise
from citewise.tables.conditions import Nearness
from citewise.tables.linking import take_whole_names
from citewise.tables.marking import Marked
from citewise.tables.planner import Plan, plan
from citewise.tables.query import UnknownWordsError
from citewise.tables.question import asks_for_reckoning
from citewise.tables.table import Note, Table
from citewise.tables.vocabulary import words

_MOST_UNKNOWN = 2
_MOST_VALUES = 12  # Of a column, for them to be compared by meaning.
_MOST_NAMES = 60
# Opposites and neighbours, such as profit and revenue, come as near as 0.92. Two values of one
# kind, such as Monday and Tuesday, come nearer still, unless they are in two languages.
_SAME_COLUMN, _SAME_VALUE, _CLEARLY_NEARER = 0.925, 0.95, 0.02
_BY_MEANING, _AS_THE_ROWS, _PASSED_OVER = 0.88, 0.85, 0.8
_LINKING = r"(?:\s+(?:in|by|for|at|from|to|on|with|against|as))?(?:\s+the)?\s+"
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
        if len(error.words) > _MOST_UNKNOWN or not asks_for_reckoning(text):
            raise
        text, chance, notes = normalise(text), 1.0, list[Note]()
        for word in error.words:
            if name := _nearest(word, table, nearness):
                chance, note = chance * _BY_MEANING, ("read as", word, name)
            elif _is_what_the_rows_are(word, text, title):
                chance, note = chance * _AS_THE_ROWS, ("the rows", word, "")
            elif _only_links(word, text, table):
                chance, note = chance * _PASSED_OVER, ("passed over", word, "")
            else:
                raise
            text = name.join(re.split(rf"(?<![a-zA-Z]){re.escape(word)}(?![a-zA-Z])", text))
            notes.append(note)
    found = plan(text, table, title, nearness, earlier)
    return replace(found, chance=found.chance * chance), notes


def _nearest(word: str, table: Table, nearness: Nearness) -> str:
    """The name of a column, or a value, that clearly means the same."""
    needed = {column.name: _SAME_COLUMN for column in table.columns}
    for at, column in enumerate(table.columns):
        cells = {row.cells[at] for row in table.rows} - {""} if column.kind == "text" else set()
        for cell in sorted(cells) if len(cells) <= _MOST_VALUES else ():
            is_translated = language_of(cell) != language_of(word)
            needed.setdefault(cell, _SAME_COLUMN if is_translated else _SAME_VALUE)
    names = list(needed)[:_MOST_NAMES]
    ranked = sorted(zip(nearness(word, names), names, strict=True), reverse=True)
    best, name = ranked[0]
    is_clear = all(best - other >= _CLEARLY_NEARER for other, _ in ranked[1:2])
    return name if best >= needed[name] and is_clear else ""


def _is_what_the_rows_are(word: str, text: str, title: str) -> bool:
    """As "games" is in "how many games…", if the table has no name that says otherwise."""
    count = words("count").search(text.lower())
    is_counted = count is not None and text[count.end() :].lstrip().startswith(word)
    return is_counted and word.endswith("s") and not _NAMES_NOTHING.sub("", title)


def _only_links(word: str, text: str, table: Table) -> bool:
    """A verb between what is counted and a value, as in "films that star Ada Finch"."""
    after = re.search(rf"\w {re.escape(word)}{_LINKING}(.+)", text)
    before = text[: after.start() + 1].split()[-1].lower() if after else ""
    if not after or not word.islower() or before in ("the", "of", "for", "in", "many", "total"):
        return False
    links = take_whole_names(Marked(after[1]), table)
    return any(link.values and link.span[0] == 0 for link in links)
