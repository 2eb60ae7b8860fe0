"""A typed table as SQL sees it: without its totals, and with one column for each unit."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache

from citewise.language.language import Language
from citewise.tables.column import NO_UNIT, Column, is_empty
from citewise.tables.query import TableError
from citewise.tables.table import Table
from citewise.tables.wording import say

Cell = Decimal | str | None

_ROWS_NAMED = 6
_LONGEST_INTEGER = 18  # Digits. SQLite would round a longer one.


@dataclass(frozen=True, eq=False)
class SqlColumn:
    name: str
    kind: str
    values: list[Cell]
    unit: str = ""
    is_amount: bool = False  # Neither words, nor a date, a year or an identifier.
    unreadable: int = 0
    doubt: TableError | None = None
    sum_doubt: TableError | None = None


@dataclass(frozen=True, eq=False)
class SqlTable:
    name: str
    table: Table
    rows: list[int]  # Those of `table` that are records. The first has the rowid 1.
    columns: list[SqlColumn]

    @classmethod
    def of(cls, name: str, table: Table, names_sheets: bool = False) -> "SqlTable":
        return cls(name, table, *_records(table, names_sheets))

    def notes(self, language: Language) -> str:
        """How it was put together, and what was left out."""
        left_out = sorted(self.table.left_out_of("count"))
        names = [self.table.rows[n].name for n in left_out[:_ROWS_NAMED]]
        listed = "; ".join([*names, *(["…"] if left_out[_ROWS_NAMED:] else [])])
        notes = [*self.table.notes, *([("left out", listed)] if left_out else [])]
        return "".join(say(name, language, *values) for name, *values in notes)


@lru_cache(maxsize=8)
def _records(table: Table, names_sheets: bool) -> tuple[list[int], list[SqlColumn]]:
    left_out = table.left_out_of("count")
    rows = [n for n in range(len(table.rows)) if n not in left_out]
    columns = [
        each
        for at, column in enumerate(table.columns)
        for each in _as_columns(column, rows, [table.rows[n].cells[at] for n in rows])
    ]
    if names_sheets:
        parts = (table.rows[n].passage for n in rows)
        names: list[Cell] = ["/".join(filter(None, [p.source, p.sheet])) for p in parts]
        columns.append(SqlColumn("sheet", "text", names))
    seen: set[str] = set()
    for at, column in enumerate(columns):  # To SQLite, Total and TOTAL are one name.
        if column.name.lower() in seen:
            columns[at] = replace(column, name=f"{column.name} #{at + 1}")
        seen.add(column.name.lower())
    return rows, columns


def _as_columns(column: Column, rows: list[int], cells: list[str]) -> Iterator[SqlColumn]:
    written: list[Cell] = [None if is_empty(cell, column.kind) else cell for cell in cells]
    if column.kind == "text":
        yield SqlColumn(column.name, "text", written, doubt=column.doubt)
        return
    if column.is_identifier:
        yield SqlColumn(column.name, "identifier", list(map(_identifier, written)))
        return
    values: list[Cell] = [
        v if v is None or isinstance(v, Decimal) else str(v)
        for v in (column.values[n] for n in rows)
    ]
    unreadable = sum(
        v is None and cell is not None for v, cell in zip(values, written, strict=True)
    )
    facts = column.unit, column.is_measure, unreadable, column.doubt, column.sum_doubt
    whole = SqlColumn(column.name, column.kind, values, *facts)
    units = [column.units[n] for n in rows] if column.units else []
    present = [each for each in dict.fromkeys(units) if each]
    if len(present) < 2:
        yield replace(whole, unit="".join(present).strip(NO_UNIT) or column.unit)
    for unit in present if len(present) > 1 else ():
        own = [value if u == unit else None for value, u in zip(values, units, strict=True)]
        label = "no unit" if unit == NO_UNIT else unit
        yield replace(whole, name=f"{column.name} ({label})", values=own, unit=label)
    if unreadable or column.doubt:
        yield SqlColumn(f"{column.name} (as written)", "text", written)


def _identifier(cell: Cell) -> Cell:
    text = str(cell)
    is_plain = text.isascii() and text.isdecimal() and not text.startswith("0")
    return Decimal(text) if is_plain and len(text) <= _LONGEST_INTEGER else cell
