"""Link a question's words to a table's columns, and to values that are really in its cells."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from citewise.core.items import Span
from citewise.core.rules import is_on
from citewise.language.language import CHINESE_STOPWORDS, ENGLISH_STOPWORDS, HAN_CHARACTER
from citewise.tables.column import Column, is_empty
from citewise.tables.marking import Marked, tokens
from citewise.tables.query import TableError
from citewise.tables.table import Table
from citewise.tables.vocabulary import SYNONYMS, words

Key = tuple[str, ...]

_LONGEST_NAME = 16  # Tokens.
_MOST_VALUES_SEARCHED = 20_000
_QUALIFIER = re.compile(r"\s*[(（\[].*")
_BEFORE_A_VALUE = re.compile(r"(?:\b(?:in|from|at|for|to)(?: the)? |在)$")
_BETWEEN_THINGS = re.compile(r"[,;] |[，；、]")
_NOT_YET = ("待", "未")


@dataclass
class Link:
    span: Span
    columns: list[Column]  # More than one if the words fit several.
    values: dict[str, str] = field(default_factory=dict)  # By column name; empty for a column.
    is_denial: bool = False  # The value says "not" itself, and the words that matched do not.
    is_used: bool = False  # A condition is on this column.
    also: dict[str, list[str]] = field(default_factory=dict)  # Other cells that name the value.


class _Index:
    def __init__(self, table: Table) -> None:
        self.columns: dict[Key, list[Column]] = defaultdict(list)
        self.values: dict[Key, dict[str, str]] = defaultdict(dict)
        # Cells that list several things, as "Lyon, France" does, under each of them.
        self.listing: dict[Key, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for at, column in enumerate(table.columns):
            bare = tokens(_QUALIFIER.sub("", column.name))
            # A name from a program, such as sales_total, is as often said the other way round.
            turned = bare[::-1] if len(bare) == 2 and "_" in column.name else bare
            for key in {tokens(column.name), bare, turned}:
                self.columns[key].append(column)
            if column.kind == "text" and not is_yes_or_no(column):
                for cell in dict.fromkeys(row.cells[at] for row in table.rows):
                    if len(cell) <= 8 * _LONGEST_NAME:
                        self.values[tokens(cell)].setdefault(column.name, cell)
                        parts = set(map(tokens, _BETWEEN_THINGS.split(cell))) - {tokens(cell), ()}
                        for part in parts:
                            self.listing[part][column.name].append(cell)


_indexes: WeakKeyDictionary[Table, _Index] = WeakKeyDictionary()


def is_yes_or_no(column: Column) -> bool:
    answers = (words("yes").fullmatch(v) or words("no").fullmatch(v) for v in _distinct(column))
    return column.kind == "text" and any(column.values) and all(answers)


def _distinct(column: Column) -> list[str]:
    return [
        str(value) for value in dict.fromkeys(column.values) if value and not is_empty(str(value))
    ]


def is_of_every_row(value: str, table: Table) -> bool:
    """With a column "Order date", "orders" may mean all the rows, though one's type is Order."""
    dated = (column for column in table.columns if column.kind == "date")
    return any(value != each.name and _has(tokens(each.name), tokens(value)) for each in dated)


def take_whole_names(question: Marked, table: Table) -> list[Link]:
    """Columns and cell values that it has in full, the longest first."""
    index = _index_of(table)
    links = []
    for key, span in _runs(question):
        written = question.written[slice(*span)]
        is_grammar = written.lower() in ENGLISH_STOPWORDS | CHINESE_STOPWORDS
        also = index.listing.get(key, {}) if key not in index.columns else {}
        values = index.values.get(key) or {name: cells[0] for name, cells in also.items()}
        if is_grammar or written.isdecimal():  # "IT" and "B" can be values, but "it" and "a" not.
            values = {name: cell for name, cell in values.items() if cell == written and span[0]}
        columns = [] if is_grammar and written.islower() else index.columns.get(key, [])
        if values and _is_an_operation(written, question.text[span[1] :], table):
            values = {}
        if question.is_free(span) and (columns or values):
            question.cross_off(span)
            if any(
                written == f"{cell.lower()}s" and is_of_every_row(cell, table)
                for cell in values.values()
            ):
                raise TableError("two meanings", written, ", ".join(values))
            could_be_a_measure = columns or words("money").fullmatch(written.lower())
            if values and could_be_a_measure and not _reads_as_a_value(question, span, values):
                if not columns and not _has_another_measure(question, table):
                    raise TableError("two meanings", written, ", ".join(values))
                values = {} if columns else values
            held_in = [column for column in table.columns if column.name in values]
            others = {n: [c for c in also.get(n, []) if c != cell] for n, cell in values.items()}
            links.append(Link(span, held_in or columns, values, also=others))
    return links


def take_parts_of_names(question: Marked, table: Table, capitalised: bool = False) -> list[Link]:
    """What is left may be a part of one column's name or one value, or another word for it.

    With `capitalised`, only names count, so that Max can be a person before it is a maximum.
    """
    index = _index_of(table)
    links = []
    for key, span in _runs(question):
        written = question.text[slice(*span)]
        if capitalised and not (span[0] and question.written[slice(*span)].istitle()):
            continue
        is_slight = len(written) < (2 if HAN_CHARACTER.match(written) else 3) or written.isdecimal()
        ends = {written.split()[0], written.split()[-1]}
        if (
            is_slight
            or ends & (ENGLISH_STOPWORDS | CHINESE_STOPWORDS)
            or not question.is_free(span)
        ):
            continue
        if any(words(name).fullmatch(written) for name in ("not", "or", "any", "group", "which")):
            continue
        columns = [c for c in table.columns if _has(tokens(c.name), key)]
        columns = columns or [
            c for c in table.columns if any(_has(tokens(c.name), k) for k in _same(key))
        ]
        is_general = any(words(name).fullmatch(written) for name in ("money", "quantity"))
        if is_general or (words("filler").fullmatch(written) and not _same(key)):
            columns = [column for column in columns if column.is_numeric]
        is_general |= words("filler").fullmatch(written) is not None
        searched = (
            ()
            if columns or is_general or len(index.values) > _MOST_VALUES_SEARCHED
            else index.values
        )
        found = [index.values[whole] for whole in searched if _has(whole, key)]
        homes = [c for c in table.columns if found and all(c.name in each for each in found)]
        if len(found) > 1 and len(homes) == 1 and len(found) == len(_distinct(homes[0])) > 2:
            columns, found = homes, []  # As "van" is in Van 1, Van 2 and all the rest.
        if len(found) > 1:  # Of "Paid up" and "Not paid up", the question's own "not" chooses.
            is_denied = any(
                m.end() >= span[0] - 1 for m in words("not").finditer(question.rest, 0, span[0])
            )
            alike = [v for v in found if any(_denies(c, written) for c in v.values()) == is_denied]
            found = alike or found
        if len(found) > 1:
            choices = ", ".join(sorted(cell for each in found for cell in each.values())[:6]) + (
                " …" if len(found) > 6 else ""
            )
            raise TableError("two meanings", question.written[slice(*span)], choices)
        if (columns or found) and is_on("part_of_a_name"):
            question.cross_off(span)
            values = found[0] if found else {}
            denies = any(_denies(cell, written) for cell in values.values())
            held_in = [column for column in table.columns if column.name in values]
            is_a_row = not values and any(_only_qualifies(key, column) for column in columns)
            links.append(Link(span, held_in or columns, values, denies, is_used=is_a_row))
    return links


def take_names_of_the_table(question: Marked, table: Table, title: str) -> int:
    """Words of its file's name, heading or caption, such as "expenses" in expenses.xlsx."""
    own, taken = tokens(re.sub(r"(?<=[a-z])(?=\d)", " ", title)), 0
    for key, span in _runs(question):
        written = question.text[slice(*span)]
        is_word = len(written) > 1 and written not in ENGLISH_STOPWORDS | CHINESE_STOPWORDS
        is_word &= not any(c.kind != "text" and _has(tokens(c.name), key) for c in table.columns)
        if (
            is_word
            and question.is_free(span)
            and any(_has(own, each) for each in (key, *_same(key)))
        ):
            question.cross_off(span)
            taken += 1
    return taken


def _only_qualifies(key: Key, column: Column) -> bool:
    """As "job" does in Job Type, which is not a list of jobs. Customer Name is one of customers."""
    name = tokens(_QUALIFIER.sub("", column.name))
    is_label = column.is_a("identifier") or name[-1:] in (("name",), ("称",), ("名",))
    return not column.is_numeric and _has(name, key) and name[-1] != key[-1] and not is_label


def _same(key: Key) -> list[Key]:
    return [tokens(word) for group in SYNONYMS if key in map(tokens, group) for word in group]


def _index_of(table: Table) -> _Index:
    if table not in _indexes:
        _indexes[table] = _Index(table)
    return _indexes[table]


def _runs(question: Marked) -> list[tuple[Key, Span]]:
    left = question.tokens_left()
    return [
        (
            tuple(token for token, _ in left[at : at + size]),
            (left[at][1][0], left[at + size - 1][1][1]),
        )
        for size in range(min(_LONGEST_NAME, len(left)), 0, -1)
        for at in range(len(left) - size + 1)
    ]


def _has(whole: Key, part: Key) -> bool:
    return part[0] in whole and any(
        whole[at : at + len(part)] == part for at in range(len(whole) - len(part) + 1)
    )


def _denies(cell: str, written: str) -> bool:
    """As 待付款 and "Not paid" do, when only 付款 or "paid" was written."""
    return (cell.startswith(_NOT_YET) or bool(words("not").match(cell.lower()))) and not (
        written.startswith(_NOT_YET) or words("not").match(written)
    )


def _is_an_operation(written: str, following: str, table: Table) -> bool:
    """The word "total" asks for a sum, even if a row has that label. So does "average spend"."""
    if not any(words(name).fullmatch(written.lower()) for name in ("sum", "mean")):
        return False
    after = [token for token in tokens(following) if token not in ("of", "the")][:1]
    measures = (tokens(column.name) for column in table.columns if column.is_measure)
    return bool(table.totals) or any(each in name for name in measures for each in after)


def _reads_as_a_value(question: Marked, span: Span, values: dict[str, str]) -> bool:
    """As "Sales" does in "in Sales" and in "the Sales department"."""
    following = tokens(question.text[span[1] :])
    names_its_column = any(following[:1] == tokens(name)[:1] for name in values)
    return names_its_column or _BEFORE_A_VALUE.search(question.text, 0, span[0]) is not None


def _has_another_measure(question: Marked, table: Table) -> bool:
    asked = set(tokens(question.text))
    return bool(
        words("count").search(question.text) or words("money").search(question.rest)
    ) or any(column.is_numeric and asked & set(tokens(column.name)) for column in table.columns)
