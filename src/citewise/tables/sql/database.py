"""Run one read-only query in a database in memory, within limits of time and size."""

import sqlite3
import time
from collections.abc import Sequence
from contextlib import suppress

from sqlglot import exp

from citewise.core.errors import UsageError
from citewise.tables.sql.exact import Decimals, with_exact_operators
from citewise.tables.sql.schema import Cell, SqlTable

SECONDS = 5
MOST_ROWS = 100_000

_LONGEST_VALUE = 1_000_000  # Bytes.
_MOST_CHARACTERS = 50_000_000
_STEPS_BETWEEN_CLOCKS = 100
_ALLOWED = {
    *(sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ),
    *(sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE),
}
_REFUSED_FUNCTIONS = {"load_extension", "zeroblob", "randomblob", "random"}


class Database:
    def __init__(self, tables: Sequence[SqlTable]) -> None:
        self._tables, self._decimals = {table.name: table for table in tables}, Decimals()
        self._connection = connection = sqlite3.connect(":memory:")
        connection.execute("PRAGMA temp_store = MEMORY")
        for table in tables:
            self._load(table)
        self._decimals.install(connection)
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
        connection.set_authorizer(_authorize)
        self._deadline = time.monotonic() + SECONDS
        connection.set_progress_handler(self._is_late, _STEPS_BETWEEN_CLOCKS)

    def close(self) -> None:
        self._connection.close()

    def run(self, query: exp.Expr) -> tuple[list[str], list[list[Cell]]]:
        """The names of the result's columns, and its rows. Raises UsageError."""
        rows: list[list[Cell]] = []
        size = 0
        try:
            cursor = self._connection.execute(_as_text(with_exact_operators(query)))
            for row in cursor:
                rows.append(list(map(self._cell, row)))
                size += sum(len(cell) for cell in rows[-1] if isinstance(cell, str))
                if len(rows) > MOST_ROWS or size > _MOST_CHARACTERS:
                    raise UsageError(
                        f"The result is over the limit of {MOST_ROWS:,} rows or 50 MB. "
                        "Group it, or add LIMIT."
                    )
        except (sqlite3.Error, MemoryError, OverflowError) as error:
            late = f"The query was stopped at the limit of {SECONDS} seconds" * self._is_late()
            raise UsageError(f"{late or self._decimals.problem or error}.") from None
        return [column[0] for column in cursor.description], rows

    def rows_behind(self, query: exp.Expr) -> dict[SqlTable, list[int]]:
        """For each table, the rows that the query's SELECTs took from it."""
        self._deadline = time.monotonic() + SECONDS
        self._connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MOST_CHARACTERS)
        found: dict[SqlTable, set[int]] = {table: set() for table in self._tables.values()}
        for reference in query.find_all(exp.Table):
            table, select = self._tables.get(reference.name), reference.parent_select
            if table is None or select is None:
                continue
            rowids: Sequence[int] = range(1, len(table.rows) + 1)
            with suppress(UsageError):  # A subquery that refers to its outer one cannot run alone.
                _, rows = self.run(_with_rowids(select, reference, query))
                rowids = [int(n) for row in rows if row[-1] for n in str(row[-1]).split(",")]
            found[table].update(table.rows[n - 1] for n in rowids)
        return {table: sorted(rows) for table, rows in found.items()}

    def repeats_rows_of(self, reference: exp.Table, query: exp.Expr) -> bool:
        """Whether a join brings one of that table's rows into a group more than once."""
        with suppress(UsageError):
            if select := reference.parent_select:
                _, rows = self.run(_with_rowids(select, reference, query))
                groups = (str(row[-1]).split(",") for row in rows)
                return any(len(set(rowids)) < len(rowids) for rowids in groups)
        return False

    def _load(self, table: SqlTable) -> None:
        # With these types, a quoted '2024' finds the number, and a bare 7 finds the text.
        kinds = {"text": "TEXT COLLATE NOCASE", "date": "TEXT"}
        columns = ", ".join(
            f"{_quoted(each.name)} {kinds.get(each.kind, _type_of(each.values))}"
            for each in table.columns
        )
        values = [map(self._decimals.stored, each.values) for each in table.columns]
        name, places = _quoted(table.name), ", ".join("?" * len(values))
        try:
            self._connection.execute(f"CREATE TABLE {name} ({columns})")
            rows = zip(*values, strict=True)
            self._connection.executemany(f"INSERT INTO {name} VALUES ({places})", rows)
        except (sqlite3.Error, ValueError) as error:
            raise UsageError(f"{table.name} cannot be queried: {error}.") from None

    def _cell(self, value: int | float | str | bytes | None) -> Cell:
        if isinstance(value, int | float):
            return self._decimals.exact(value)
        return value.hex() if isinstance(value, bytes) else value

    def _is_late(self) -> bool:
        return time.monotonic() > self._deadline


def _type_of(values: list[Cell]) -> str:
    return "TEXT" if any(isinstance(value, str) for value in values) else "NUMERIC"


def _authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    is_refused = action == sqlite3.SQLITE_FUNCTION and second in _REFUSED_FUNCTIONS
    return sqlite3.SQLITE_OK if action in _ALLOWED and not is_refused else sqlite3.SQLITE_DENY


def _with_rowids(select: exp.Select, reference: exp.Table, query: exp.Expr) -> exp.Select:
    rowid: exp.Expr = exp.column("_rowid_", exp.to_identifier(reference.alias_or_name, quoted=True))
    is_grouped = select.args.get("group") or any(
        each.parent_select is select and not each.find_ancestor(exp.Window)
        for each in select.find_all(exp.AggFunc)
    )
    own = select.select(exp.func("group_concat", rowid) if is_grouped else rowid)
    if not own.ctes and (shared := query.find(exp.With)):
        own.set("with_", shared.copy())
    return own


def _as_text(query: exp.Expr) -> str:
    """SQLite takes a misspelt name in double quotes for a string. In backticks it is an error."""
    for name in query.find_all(exp.Identifier):
        if name.quoted:
            name.set("this", _quoted(name.this))
            name.set("quoted", False)
    return query.sql("sqlite")


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"
