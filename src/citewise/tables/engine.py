"""Run a query in SQLite. Column names and values never become SQL, and sums are of integers."""

import sqlite3
import threading
import time
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any
from weakref import WeakKeyDictionary, finalize

from citewise.language.dates import date_in
from citewise.language.quantities import number_in
from citewise.tables.query import Condition, TableError, TableQuery
from citewise.tables.table import Column, Table, Value, folded, is_empty

MOST_CELLS = 20_000_000
SECONDS = 10

_MOST_PAGES = 262_144  # 1 GB.
_DIGITS = 18  # In a 64-bit integer.
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION)
_FUNCTIONS = {
    "count": "count(*)",
    "distinct": "count(DISTINCT {})",
    "sum": "sum({})",
    "mean": "sum({})",
    "minimum": "min({})",
    "maximum": "max({})",
}
_PERIODS = {
    "day": "{0}",
    "month": "substr({0}, 1, 7)",
    "quarter": "substr({0}, 1, 4) || ' Q' || ((substr({0}, 6, 2) + 2) / 3)",
    "year": "substr({0}, 1, 4)",
}


@dataclass(frozen=True)
class Result:
    rows: list[int]  # Those that it rests on; for a list, those to show, in order.
    matched: int
    figures: list[tuple[str, Value]]  # One for each group, or a single one with no name.
    empty: dict[str, int]  # By column: cells that had to be left out.
    unreadable: dict[str, int]


def run(table: Table, query: TableQuery) -> Result:
    with _lock:  # Queries take milliseconds, and a connection serves one thread at a time.
        if table not in _engines:
            _engines[table] = _Engine(table)
        try:
            return _Run(table, _engines[table], query).result()
        except sqlite3.Error as error:
            raise TableError("too large") from error


class _Engine:
    def __init__(self, table: Table) -> None:
        if len(table.rows) * len(table.columns) > MOST_CELLS:
            raise TableError("too large")
        self.scales = [_scale(column) for column in table.columns]
        self._db = db = sqlite3.connect(":memory:", check_same_thread=False)
        finalize(table, db.close)
        db.executescript(f"PRAGMA temp_store = MEMORY; PRAGMA max_page_count = {_MOST_PAGES}")
        names = [f"c{index}" for index in range(len(table.columns))]
        db.execute(f"CREATE TABLE t (n INTEGER PRIMARY KEY, is_total, {', '.join(names)})")
        pairs = zip(table.columns, self.scales, strict=True)
        stored = ([_stored(value, scale) for value in column.values] for column, scale in pairs)
        numbers = range(len(table.rows))
        rows = zip(numbers, (n in table.totals for n in numbers), *stored, strict=True)
        db.executemany(f"INSERT INTO t VALUES (?, ?{', ?' * len(names)})", rows)
        db.commit()
        db.set_authorizer(
            lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY
        )

    def select(self, sql: str, values: list[Any]) -> list[Any]:
        deadline = time.monotonic() + SECONDS
        self._db.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
        return self._db.execute(sql, values).fetchall()


_lock = threading.Lock()
_engines: WeakKeyDictionary[Table, _Engine] = WeakKeyDictionary()


class _Run:
    def __init__(self, table: Table, engine: _Engine, query: TableQuery) -> None:
        self._table, self._engine, self._query = table, engine, query
        self._values: list[Any] = []
        # A total is shown only in a list that asks for it by its label.
        by_label = (
            query.operation == "list" and not query.order and any(map(self._is_label, query.where))
        )
        tests = [*map(self._test, query.where), "1" if by_label else "NOT is_total"]
        self._where = f"FROM t WHERE {' AND '.join(tests)}"

    def result(self) -> Result:
        query = self._query
        matched = [n for (n,) in self._select("n", "ORDER BY n")]
        measured = [self._index(query.column)] if query.column else []
        if query.operation not in ("list", "count") and not measured:
            raise TableError("which column", ", ".join(c.name for c in self._table.columns))
        tested = [self._index(condition.column) for condition in query.where]
        compared = [i for i in tested if self._table.columns[i].kind != "text"]
        for index in {*measured, *compared}:
            self._check_units(self._table.columns[index], matched)
        counted = [n for n in range(len(self._table.rows)) if n not in self._table.totals]
        gaps = dict.fromkeys(measured, matched) | dict.fromkeys(compared, counted)
        rows, figures = (
            (self._listed(matched), []) if query.operation == "list" else self._figures(matched)
        )
        return Result(rows, len(matched), figures, self._gaps(gaps, True), self._gaps(gaps, False))

    def _listed(self, matched: list[int]) -> list[int]:
        query = self._query
        if not (query.column and query.order):
            return matched[: query.limit]
        name, direction = (
            f"c{self._index(query.column)}",
            "DESC" if query.order == "highest" else "",
        )
        ranked = self._select(f"n, {name}", f"AND {name} NOTNULL ORDER BY {name} {direction}, n")
        return [n for n, _ in _with_ties(ranked, query.limit)]

    def _figures(self, matched: list[int]) -> tuple[list[int], list[tuple[str, Value]]]:
        query = self._query
        index = self._index(query.column) if query.column else 0
        if query.operation in ("sum", "mean") and not self._table.columns[index].is_numeric:
            raise TableError("not numbers", self._table.columns[index].name)
        key, by = "''", self._index(query.group_by) if query.group_by else None
        if by is not None:
            is_date = self._table.columns[by].kind == "date"
            key = _PERIODS[query.period or "day" if is_date else "day"].format(f"c{by}")
        figure = _FUNCTIONS[query.operation].format(f"c{index}")
        found = self._select(
            f"{key}, min(n), {figure}, count(c{index}), group_concat(n)",
            "" if by is None else "GROUP BY 1 ORDER BY 1",
        )
        groups = [
            ((self._label(by, label, first), members), self._value(index, total, count))
            for label, first, total, count, members in found
        ]
        if query.order:
            groups = [group for group in groups if group[1] is not None]
            groups.sort(key=lambda group: group[1], reverse=query.order == "highest")
            groups = _with_ties(groups, query.limit)
        if query.limit and by is not None:
            matched = sorted(int(n) for (_, members), _ in groups for n in members.split(","))
        return matched, [(label, value) for (label, _), value in groups]

    def _label(self, by: int | None, key: object, first: int | None) -> str:
        if by is None or first is None:
            return ""
        is_date = self._table.columns[by].kind == "date"
        return str(key) if is_date and key else self._table.rows[first].cells[by]

    def _value(self, index: int, total: Any, count: int) -> Any:
        operation, column = self._query.operation, self._table.columns[index]
        if operation in ("count", "distinct"):
            return Decimal(total)
        if total is None or not column.is_numeric:
            return total
        exact = Decimal(total).scaleb(-self._engine.scales[index])
        return exact / count if operation == "mean" else exact

    def _select(self, what: str, rest: str) -> list[Any]:
        return self._engine.select(f"SELECT {what} {self._where} {rest}", self._values)

    def _index(self, name: str) -> int:
        column = self._table.column(name)
        if column is None:
            raise TableError("no column", name)
        if column.doubt:
            raise TableError(column.doubt, column.name)
        return next(i for i, each in enumerate(self._table.columns) if each is column)

    def _is_label(self, condition: Condition) -> bool:
        values = self._table.columns[self._index(condition.column)].values
        wanted = set(map(folded, condition.values))
        is_ordinary = any(v in wanted for n, v in enumerate(values) if n not in self._table.totals)
        return condition.test == "is" and not is_ordinary

    def _test(self, condition: Condition) -> str:
        index, test = self._index(condition.column), condition.test
        column, scale = self._table.columns[index], self._engine.scales[index]
        values = [_bound(_read(column, text), scale) for text in condition.values]
        if not test.startswith("is") and len(values) != 1 + test.endswith("between"):
            raise TableError("no value", ", ".join(condition.values), column.name)
        self._values += values
        if test.startswith("is"):
            among = f"c{index} IN ({', '.join('?' * len(values))})"
            return among if test == "is" else f"NOT coalesce({among}, 0)"
        return f"c{index} {test} ?{' AND ?' * test.endswith('between')}"

    def _check_units(self, column: Column, rows: list[int]) -> None:
        if column.units and len(units := {column.units[n] for n in rows} - {""}) > 1:
            raise TableError("units", column.name, ", ".join(sorted(units)))

    def _gaps(self, rows_by_column: dict[int, list[int]], empty: bool) -> dict[str, int]:
        table, counts = self._table, {}
        for index, rows in rows_by_column.items():
            column = table.columns[index]
            cells = (table.rows[n].cells[index] for n in rows if column.values[n] is None)
            counts[column.name] = sum(is_empty(cell) == empty for cell in cells)
        return {name: count for name, count in counts.items() if count}


def _read(column: Column, text: str) -> Value:
    if column.kind == "text":
        value: Value = folded(text)
        known = value in column.values
    elif column.kind == "date":
        known = (value := date_in(text, day_first=True)) == date_in(text, day_first=False)
    else:
        number = number_in(text, ".")
        value, known = number and number.value, number is not None
    if value is None or not known:
        raise TableError("no value", text, column.name)
    return value


def _scale(column: Column) -> int:
    """Decimal places to keep: all that the cells have, unless their sum would then overflow."""
    numbers = [value for value in column.values if isinstance(value, Decimal)]
    places = max((-int(number.as_tuple().exponent) for number in numbers), default=0)
    largest = sum(map(abs, numbers), Decimal(1))
    return min(max(0, places), _DIGITS - 1 - largest.adjusted())


def _stored(value: Value, scale: int) -> int | str | None:
    if isinstance(value, Decimal):
        return round(value.scaleb(scale))
    return value.isoformat() if isinstance(value, date) else value


def _bound(value: Value, scale: int) -> float | str | None:
    """A limit may have more decimals than the cells, and must not be rounded onto one of them."""
    if isinstance(value, Decimal):
        scaled = value.scaleb(scale)
        if scaled != scaled.to_integral_value() or scaled.adjusted() >= _DIGITS:
            return float(scaled)
    return _stored(value, scale)


def _with_ties(ranked: list[Any], limit: int | None) -> list[Any]:
    if not limit or len(ranked) <= limit:
        return ranked
    return ranked[:limit] + [each for each in ranked[limit:] if each[1] == ranked[limit - 1][1]]
