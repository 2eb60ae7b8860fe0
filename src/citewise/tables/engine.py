"""Work a query out over every row, in exact decimals."""

import operator
import statistics
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal, localcontext
from typing import Any

from citewise.language.dates import date_in
from citewise.language.quantities import number_in
from citewise.tables.column import NO_UNIT, Column, Value, folded, is_empty
from citewise.tables.periods import like_for_like, stock_notes
from citewise.tables.query import Condition, Period, TableError, TableQuery
from citewise.tables.table import Note, Table

GroupValue = tuple[tuple[str, ...], Value]  # A group's names, and its value.
_Group = tuple[tuple[str, ...], list[int]]  # Its names, and its rows.

_DIGITS = 80  # Enough that no sum of cells is ever rounded.
_AGGREGATES: dict[str, Callable[[list[Any]], Any]] = {
    "distinct": lambda values: Decimal(len(set(values))),
    "sum": sum,
    "mean": lambda values: sum(values) / len(values),
    "median": statistics.median,
    "minimum": min,
    "maximum": max,
}
_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class Result:
    rows: list[int]  # Those that it rests on; for a list, those to show, in order.
    matched: int
    figures: list[GroupValue]  # One for each group, or a single one with no name.
    members: list[list[int]]  # The rows behind each figure.
    compared: Decimal | None  # The difference or the growth between two of them.
    empty: dict[str, int]  # By column: cells that had to be left out.
    unreadable: dict[str, int]
    notes: list[Note]


def run(table: Table, query: TableQuery) -> Result:
    with localcontext(prec=_DIGITS):
        return _Run(table, query).result()


class _Run:
    def __init__(self, table: Table, query: TableQuery) -> None:
        self._table, self._query = table, query
        left_out = table.left_out_of(query.operation)
        self._counted = [n for n in range(len(table.rows)) if n not in left_out]
        self._measured = [self._column(c) for c in (query.column, query.times, query.minus) if c]

    def result(self) -> Result:
        query = self._query
        if self._table.doubt and not query.is_look_up:
            raise self._table.doubt.afresh()
        if query.operation not in ("list", "count") and not query.column:
            raise TableError("which column", ", ".join(c.name for c in self._table.columns))
        matched = self._matching() or self._stated_total()
        matched, notes = like_for_like(self._table, query, matched)
        tested = (self._column(each.column) for each in (*query.where, *query.any_of))
        compared = [column for column in tested if column.kind != "text"]
        gaps = {c.name: matched for c in self._measured} | {c.name: self._counted for c in compared}
        # Groups may each have a unit of their own, unless they are set against each other.
        if query.order or query.compare or query.having:
            self._check_units(self._measured, matched)
        rows, groups = (
            (self._listed(matched), []) if query.operation == "list" else self._figures(matched)
        )
        figures = [(names, value) for (names, _), value in groups]
        change = self._change(figures) if query.compare in ("difference", "growth") else None
        members = [own for (_, own), _ in groups]
        return Result(
            rows,
            len(matched),
            figures,
            members,
            change,
            self._gaps(gaps, True),
            self._gaps(gaps, False),
            notes + stock_notes(self._table, query, members),
        )

    def _check_units(self, columns: list[Column], rows: list[int]) -> None:
        found = [({c.units[n] for n in rows} if c.units else {c.unit}) - {""} for c in columns]
        if self._query.minus and columns is self._measured:
            found = [set[str]().union(*found)] * len(found)
        for column, units in zip(columns, found, strict=True):
            if len(units) > 1 and NO_UNIT in units:
                raise TableError("unit missing", column.name, ", ".join(sorted(units - {NO_UNIT})))
            if len(units) > 1:
                raise TableError("units", column.name, ", ".join(sorted(units)))

    def _matching(self) -> list[int]:
        query = self._query
        # A total is shown only in a list that asks for it by its label.
        by_label = (
            query.operation == "list" and not query.order and any(map(self._is_label, query.where))
        )
        rows = list(range(len(self._table.rows))) if by_label else self._counted
        # Figures are tested last, as the other conditions may leave rows of one unit.
        for condition in sorted(query.where, key=lambda each: self._column(each.column).is_numeric):
            rows = self._passing(condition, rows)
        if query.any_of:
            rows = sorted({n for each in query.any_of for n in self._passing(each, rows)})
        return rows

    def _stated_total(self) -> list[int]:
        """The sum "in Q2" may be a row of the table, which is otherwise never counted."""
        query, rows = self._query, sorted(self._table.totals)
        if query.operation == "list" or not query.where or query.any_of:
            return []
        for condition in query.where:
            rows = self._passing(condition, rows) if self._is_label(condition) else []
        has_figure = len(rows) == 1 and all(c.values[rows[0]] is not None for c in self._measured)
        if rows and not (has_figure and query.operation == "sum"):
            raise TableError("total row", self._table.rows[rows[0]].name)
        return rows

    def _passing(self, condition: Condition, rows: list[int]) -> list[int]:
        column = self._column(condition.column)
        self._check_units([column], rows)
        holds = _test(condition, [_read(column, text) for text in condition.values])
        return [n for n in rows if holds(column.values[n])]

    def _listed(self, matched: list[int]) -> list[int]:
        query = self._query
        if query.position in ("before", "after") and matched:
            edge = matched[0] if query.position == "before" else matched[-1]
            if len(matched) > 1:
                raise TableError("several rows", str(len(matched)))
            at = bisect_left(self._counted, edge) + (-1 if query.position == "before" else 1)
            return self._counted[at : at + 1] if at >= 0 else []
        if query.position:
            count = query.limit or 1
            return matched[:count] if query.position == "first" else matched[-count:]
        if not (query.column and query.order):
            return matched[: query.limit]
        values = self._values()
        ranked = [(n, values[n]) for n in matched if values[n] is not None]
        return [n for n, _ in self._ranked(ranked)]

    def _figures(self, matched: list[int]) -> tuple[list[int], list[tuple[_Group, Any]]]:
        query = self._query
        for column in self._measured if query.operation in ("sum", "mean", "median") else ():
            if not column.is_numeric or column.is_identifier:
                raise TableError("identifiers" if column.is_numeric else "not numbers", column.name)
            if column.sum_doubt:
                raise column.sum_doubt.afresh()
        values = self._values()
        groups = [(group, self._aggregated(values, group[1])) for group in self._groups(matched)]
        if query.compare == "share":
            whole = self._aggregated(values, matched if query.group_by else self._counted)
            if query.operation not in ("sum", "count") or not whole:
                raise TableError("no whole")
            groups = [(group, 100 * (value or 0) / whole) for group, value in groups]
        if having := query.having:
            holds = _test(having, [_number(text, having.column) for text in having.values])
            groups = [each for each in groups if holds(each[1])]
        if query.order:
            groups = self._ranked([each for each in groups if each[1] is not None])
        if query.group_by and (query.limit or having):
            matched = sorted(n for (_, members), _ in groups for n in members)
        return matched, groups

    def _aggregated(self, values: Sequence[Value], rows: list[int]) -> Any:
        if self._query.operation == "count":
            return Decimal(len(rows))
        self._check_units(self._measured, rows)
        for column in (each for each in self._table.columns if each.holds_versions):
            if len(versions := {str(column.values[n]) for n in rows if column.values[n]}) > 1:
                raise TableError("versions", ", ".join(sorted(versions)))
        known = [values[n] for n in rows if values[n] is not None]
        return (
            _AGGREGATES[self._query.operation](known)
            if known or self._query.operation == "distinct"
            else None
        )

    def _groups(self, rows: list[int]) -> list[_Group]:
        """In the order of their values; or of the condition, if one names them."""
        query = self._query
        columns = [self._column(name) for name in (query.group_by, query.then_by) if name]
        if not columns:
            return [((), rows)]
        keys = [[_period_of(column.values[n], query.period) for n in rows] for column in columns]
        members: dict[tuple[Any, ...], list[int]] = defaultdict(list)
        for n, key in zip(rows, zip(*keys, strict=True), strict=True):
            members[key].append(n)
        order = sorted(
            members,
            key=lambda key: [(part is not None, 0 if part is None else part) for part in key],
        )
        for condition in query.where if query.compare and columns[0].kind == "text" else ():
            if condition.test == "is" and self._column(condition.column) is columns[0]:
                named = dict.fromkeys(map(folded, condition.values))
                order = [key for name in named for key in order if key[0] == name]
        return [
            (
                tuple(
                    self._name(c, part, members[key][0])
                    for c, part in zip(columns, key, strict=True)
                ),
                members[key],
            )
            for key in order
        ]

    def _name(self, column: Column, key: object, row: int) -> str:
        if key is None or column.kind == "date":
            return str(key or "")
        return self._table.rows[row].cells[self._table.index_of(column)]

    def _change(self, figures: list[GroupValue]) -> Decimal:
        is_series = self._query.period is not None and len(figures) > 1
        ends = [value for _, value in (*figures[:1], *figures[-1:]) if isinstance(value, Decimal)]
        if len(ends) != 2 or not (is_series or len(figures) == 2):
            raise TableError("not two", str(len(figures)))
        if self._query.compare == "difference":
            return ends[1] - ends[0]
        if ends[0] <= 0:
            raise TableError("no whole")
        return 100 * (ends[1] - ends[0]) / ends[0]

    def _values(self) -> Sequence[Value]:
        """Each row's figure."""
        if len(self._measured) < 2:
            return self._measured[0].values if self._measured else []
        if len(self._measured) > 2 or not all(column.is_numeric for column in self._measured):
            raise TableError("not numbers", ", ".join(column.name for column in self._measured))
        combine = operator.mul if self._query.times else operator.sub
        pairs = zip(*(column.values for column in self._measured), strict=True)
        return [None if None in pair else combine(*pair) for pair in pairs]

    def _ranked(self, pairs: list[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
        """Ties at the limit are kept."""
        limit = self._query.limit
        ranked = sorted(pairs, key=lambda pair: pair[1], reverse=self._query.order == "highest")
        if not limit or len(ranked) <= limit:
            return ranked
        return ranked[:limit] + [each for each in ranked[limit:] if each[1] == ranked[limit - 1][1]]

    def _column(self, name: str) -> Column:
        column = self._table.column(name)
        if column is None:
            raise TableError("no column", name)
        if column.doubt:
            raise column.doubt.afresh()
        return column

    def _is_label(self, condition: Condition) -> bool:
        values, wanted = self._column(condition.column).values, set(map(folded, condition.values))
        return condition.test == "is" and not any(values[n] in wanted for n in self._counted)

    def _gaps(self, rows_by_column: dict[str, list[int]], empty: bool) -> dict[str, int]:
        counts = {}
        for name, rows in rows_by_column.items():
            column = self._column(name)
            at = self._table.index_of(column)
            cells = (self._table.rows[n].cells[at] for n in rows if column.values[n] is None)
            counts[name] = sum(is_empty(cell, column.kind) == empty for cell in cells)
        return {name: count for name, count in counts.items() if count}


def _test(condition: Condition, wanted: list[Any]) -> Callable[[Any], bool]:
    test = condition.test
    if test in ("is", "is not"):
        among = set(wanted)
        return lambda value: (value in among) == (test == "is")
    if len(wanted) != (2 if test.endswith("between") else 1):
        raise TableError("no value", ", ".join(condition.values), condition.column)
    if test in _COMPARE:
        return lambda value: value is not None and _COMPARE[test](value, wanted[0])
    return lambda value: (
        value is not None and (wanted[0] <= value <= wanted[1]) == (test == "between")
    )


def _period_of(value: Value, period: Period | None) -> Value:
    if not isinstance(value, date):
        return value
    if period == "quarter":
        return f"{value.year} Q{(value.month + 2) // 3}"
    return value.isoformat()[: {"year": 4, "month": 7}.get(period or "day")]


def _read(column: Column, text: str) -> Value:
    if column.is_numeric:
        return _number(text, column.name)
    if column.kind == "text" and folded(text) in column.values:
        return folded(text)
    if column.kind == "date" and (day := date_in(text, True)) and day == date_in(text, False):
        return day
    raise TableError("no value", text, column.name)


def _number(text: str, column: str) -> Decimal:
    if number := number_in(text, "."):
        return number.value
    raise TableError("no value", text, column)
