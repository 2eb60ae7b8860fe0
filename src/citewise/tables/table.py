"""A table whose columns have a type: each cell's text as shown, and its value."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import filterfalse, pairwise
from typing import Literal

from citewise.core.passage import StoredPassage
from citewise.language.dates import date_in
from citewise.language.quantities import decimal_marks, number_in
from citewise.language.terms import normalise
from citewise.language.units import CURRENCIES

Kind = Literal["number", "money", "percentage", "date", "text"]
Note = tuple[str, ...]  # A phrase's name, and its values.
Value = Decimal | date | str | None

_SHARE_OF_ONE_KIND = 0.6
_SHARE_UNNAMED = 0.3  # With fewer, the empty cells are simply missing.
_SAMPLE = 300
_SHORTEST_RUN = 6  # Up to a smaller number, real amounts rise by ones often enough.
_UNIT_IN_NAME = re.compile(r"[(（\[]([^()（）\[\]]{1,12})[)）\]]\s*$")
_TOTAL = r"(?:grand |sub-? ?)?totals?|sum|average|[合小总] ?计|汇总|平均值?"
_SURELY_TOTAL = re.compile(rf"\W*(?:{_TOTAL})\W*|.* sub-?total\W*|.*[合小总]计\W*", re.I)
_MAYBE_TOTAL = re.compile(_TOTAL, re.I)

_NO_VALUE = re.compile(
    r"\W*|#?n\W?a\W?|nan|#[a-z/0]+[!?]|tb[acd]|none|nil|null|无|暂无|不适用|待定", re.I
)


@dataclass(frozen=True)
class Record:
    line: str  # As it is quoted.
    cells: list[str]
    passage: StoredPassage
    number: int | None  # As a spreadsheet shows it.


@dataclass
class Column:
    name: str
    kind: Kind
    values: list[Value]  # None where a cell is empty or cannot be read as this kind.
    unit: str = ""
    units: list[str] = field(default_factory=list)  # Each cell's, if they differ.
    doubt: Literal["", "dates", "decimals"] = ""  # It could be read in two ways.

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("number", "money", "percentage")

    @cached_property
    def is_of_years(self) -> bool:
        """Years name rows, and are no figures to add up."""
        is_named = any(word in self.name.lower() for word in ("year", "season", "年"))
        known = (value for value in self.values if isinstance(value, Decimal))
        return is_named and self.kind == "number" and all(1000 <= value <= 2200 for value in known)

    @cached_property
    def counts_up(self) -> bool:
        """As ranks and ward numbers do. They name rows, so their sum means nothing."""
        known = [value for value in self.values if isinstance(value, Decimal)]
        steps = (after - before for before, after in pairwise([Decimal(0), *known]))
        return all(step in (0, 1) for step in steps) and max(known, default=0) >= _SHORTEST_RUN


@dataclass(eq=False)
class Table:
    """Several tables of one shape may be held as one."""

    columns: list[Column]
    rows: list[Record]
    totals: set[int]  # Rows that add up others, and so are never counted.
    notes: list[Note] = field(default_factory=list)  # How it was put together, for the answer.
    looked_up: list[Record] = field(default_factory=list)  # A row of each table joined to it.

    @classmethod
    def of(cls, names: Sequence[str], parts: Sequence[Sequence[Record]]) -> "Table":
        """Each part is typed by itself, as each file has its own way of writing dates."""
        given, parts = parts, [_with_names_carried_down(part) for part in parts]
        typed = [_typed(names, part) for part in parts]
        columns = [_joined(same) for same in zip(*typed, strict=True)]
        totals, before = set(), 0
        for part, own in zip(parts, typed, strict=True):
            totals |= {before + index for index in _totals(part, own)}
            before += len(part)
        is_carried = any(new is not old for new, old in zip(parts, given, strict=True))
        notes: list[Note] = [("carried down", names[0])] if is_carried else []
        return cls(columns, [row for part in parts for row in part], totals, notes)

    def joined_to(self, other: "Table") -> "Table | None":
        """With the other's columns, if one shared column names each of its rows once."""
        shared = [(ours, theirs) for theirs in other.columns if (ours := self.column(theirs.name))]
        keys = [(ours, theirs) for ours, theirs in shared if other.is_one_per_row(theirs)]
        added = [column for column in other.columns if not self.column(column.name)]
        if len(keys) != 1 or not added:
            return None
        [(ours, theirs)] = keys
        row_of: dict[Value, int] = {
            value: n for n, value in enumerate(theirs.values) if value is not None
        }
        found = [row_of.get(value) for value in ours.values]
        if 2 * found.count(None) > len(found):
            return None
        places = list(map(other.index_of, added))
        rows = [
            replace(
                row,
                cells=row.cells + ["" if n is None else other.rows[n].cells[at] for at in places],
            )
            for row, n in zip(self.rows, found, strict=True)
        ]
        columns = [
            replace(
                c,
                values=[None if n is None else c.values[n] for n in found],
                units=c.units and ["" if n is None else c.units[n] for n in found],
            )
            for c in added
        ]
        unmatched = sum(each is None for n, each in enumerate(found) if n not in self.totals)
        note = "joined", other.rows[0].passage.sheet or other.rows[0].passage.source, ours.name
        notes = [*self.notes, note, *([("unmatched", str(unmatched))] if unmatched else [])]
        return Table(self.columns + columns, rows, self.totals, notes, other.rows[:1])

    def index_of(self, column: Column) -> int:
        return next(index for index, each in enumerate(self.columns) if each is column)

    def is_one_per_row(self, column: Column) -> bool:
        values = [v for n, v in enumerate(column.values) if v is not None and n not in self.totals]
        return len(set(values)) == len(values)

    def column(self, name: str) -> Column | None:
        return next((c for c in self.columns if folded(c.name) == folded(name)), None)


def folded(text: str) -> str:
    """Cells that differ only in case, width, spacing or a closing stop hold the same value."""
    return " ".join(normalise(text).casefold().split()).rstrip(".。 ")


def _with_names_carried_down(rows: Sequence[Record]) -> Sequence[Record]:
    """A group's name may be written once, in the first column, above the group's other rows."""
    names = [
        row.cells[0] for row in rows if row.cells[0] and not _SURELY_TOTAL.fullmatch(row.cells[0])
    ]
    unnamed = [
        row for row in rows if not row.cells[0] and any(map(str.isalpha, "".join(row.cells)))
    ]
    is_grouped = len(unnamed) >= _SHARE_UNNAMED * len(rows) and len(set(names)) == len(names)
    if not (rows and rows[0].cells[0] and is_grouped) or any(
        number_in(name, ".") for name in names
    ):
        return rows
    carried, name = [], ""
    for row in rows:
        name = row.cells[0] or name
        is_member = any(map(str.isalpha, "".join(row.cells[1:]))) and not _SURELY_TOTAL.fullmatch(
            name
        )
        carried.append(replace(row, cells=[name, *row.cells[1:]]) if is_member else row)
    return carried


def _typed(names: Sequence[str], rows: Sequence[Record]) -> list[Column]:
    cells = [[row.cells[index] for row in rows] for index in range(len(names))]
    marks = [decimal_marks(filterfalse(is_empty, set(column))) for column in cells]
    usual = "," if set().union(*marks) == {","} else "."
    columns = [
        _column(name, texts, own or {usual})
        for name, texts, own in zip(names, cells, marks, strict=True)
    ]
    for currency in (c for c in columns if c.kind == "text" and _names_currencies(c)):
        for amounts in (c for c in columns if c.kind == "number" and not c.unit and not c.units):
            amounts.units = [CURRENCIES.get(str(value), "") for value in currency.values]
    return columns


def _names_currencies(column: Column) -> bool:
    named = set(filter(None, column.values))
    return len(named) > 1 and named <= CURRENCIES.keys()


def _column(name: str, cells: list[str], marks: set[str]) -> Column:
    distinct = [cell for cell in dict.fromkeys(cells) if not is_empty(cell)]
    sample = distinct[:: max(1, len(distinct) // _SAMPLE)]
    needed = max(1, _SHARE_OF_ONE_KIND * len(sample))
    if sum(bool(date_in(cell, True) or date_in(cell, False)) for cell in sample) >= needed:
        return _dates(name, cells, distinct)
    is_code = any(cell.isdecimal() and cell.startswith("0") and cell != "0" for cell in sample)
    readable = sum(any(number_in(cell, mark) for mark in marks) for cell in sample)
    if readable >= needed and not is_code and (found := _numbers(name, cells, distinct, marks)):
        return found
    keys = {cell: folded(cell) for cell in distinct}
    return Column(name, "text", [keys.get(cell) for cell in cells])


def _dates(name: str, cells: list[str], distinct: list[str]) -> Column:
    one, other = ({cell: date_in(cell, order) for cell in distinct} for order in (True, False))
    only_one = any(one[cell] and not other[cell] for cell in distinct)
    only_other = any(other[cell] and not one[cell] for cell in distinct)
    # Points between the parts are European, where the day comes first.
    is_open = one != other and only_one == only_other and (only_one or "." not in distinct[0])
    read = other if only_other and not only_one else one
    return Column(name, "date", [read.get(c) for c in cells], doubt="dates" if is_open else "")


def _numbers(name: str, cells: list[str], distinct: list[str], marks: set[str]) -> Column | None:
    mark = max(marks)
    read = {cell: number for cell in distinct if (number := number_in(cell, mark))}
    units = Counter(number.unit for number in read.values() if number.unit)
    if len(units) > 1 and all(
        len(unit) == 1 and unit.isascii() and unit.isalpha() for unit in units
    ):
        return None  # Codes, such as the classes 3A and 3B.
    stated = _UNIT_IN_NAME.search(name)
    unit = next(iter(units)) if len(units) == 1 else stated[1].strip() if stated else ""
    unit = CURRENCIES.get(unit.lower(), unit)
    is_money = not set(CURRENCIES.values()).isdisjoint([unit, *units]) or unit.endswith("元")
    return Column(
        name,
        "money" if is_money else "percentage" if unit == "%" else "number",
        [read[cell].value if cell in read else None for cell in cells],
        unit,
        [read[cell].unit if cell in read else "" for cell in cells] if len(units) > 1 else [],
        "decimals" if len(marks) > 1 else "",
    )


def _joined(parts: Sequence[Column]) -> Column:
    first = next((part for part in parts if any(v is not None for v in part.values)), parts[0])
    if len(parts) == 1:
        return first
    fits = [part.kind == first.kind or (part.is_numeric and first.is_numeric) for part in parts]
    values = [v if ok else None for part, ok in zip(parts, fits, strict=True) for v in part.values]
    units = [unit for part in parts for unit in part.units or [part.unit] * len(part.values)]
    differ = len(set(filter(None, units))) > 1
    doubt = max(part.doubt for part in parts)
    return Column(first.name, first.kind, values, first.unit, units if differ else [], doubt)


def _totals(rows: Sequence[Record], columns: list[Column]) -> set[int]:
    """By its label; or, as "Total Oil" may be a vendor, by its label and its figures together."""
    numeric = [column.values for column in columns if column.is_numeric]
    wordy = [index for index, column in enumerate(columns) if not column.is_numeric]
    since, overall = [Decimal(0)] * len(numeric), [Decimal(0)] * len(numeric)
    found: set[int] = set()
    for index, row in enumerate(rows):
        labels = list(filter(None, (row.cells[at] for at in wordy or range(len(columns)))))
        figures = [
            v if isinstance(v := values[index], Decimal) else Decimal(0) for values in numeric
        ]
        is_sparse = len(labels) <= max(2, len(wordy) // 2)
        labelled = is_sparse and any(map(_SURELY_TOTAL.fullmatch, [*labels, row.cells[0]]))
        suspect = index > 1 and (not labels or (is_sparse and _MAYBE_TOTAL.search(labels[0])))
        if labelled or (
            suspect
            and any(f and f in pair for f, *pair in zip(figures, since, overall, strict=True))
        ):
            found.add(index)
            since = [Decimal(0)] * len(numeric)
        else:
            since, overall = (
                [a + b for a, b in zip(s, figures, strict=True)] for s in (since, overall)
            )
    return found


def is_empty(cell: str) -> bool:
    return _NO_VALUE.fullmatch(cell) is not None
