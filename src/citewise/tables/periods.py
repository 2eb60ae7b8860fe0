"""Time in a table: columns for the year and the quarter, or a column for each month."""

from collections.abc import Hashable
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import lru_cache

from citewise.language.dates import months_meant
from citewise.tables.column import Column, Value, folded
from citewise.tables.query import TableQuery
from citewise.tables.table import Note, Table
from citewise.tables.vocabulary import words

_FEWEST_MONTHS, _MONTHS_IN_A_YEAR = 3, 12


def year_column(table: Table) -> Column | None:
    return next((c for c in table.columns if words("year column").fullmatch(c.name.lower())), None)


def part_of_year_column(table: Table) -> tuple[Column, dict[Value, range]] | None:
    """A column of quarters or months, and the months that each of its values stands for."""
    for column in (each for each in table.columns if each.kind in ("text", "number")):
        values = {v for n, v in enumerate(column.values) if v is not None and n not in table.totals}
        if 0 < len(values) <= _MONTHS_IN_A_YEAR:
            months: dict[Value, range] = {
                value: own for value in values if (own := _months_of(value, column))
            }
            if len(months) == len(values):
                return column, months
    return None


def _months_of(value: Value, column: Column) -> range | None:
    if not isinstance(value, Decimal):
        return months_meant(str(value))
    name = column.name.lower()
    if words("quarter").fullmatch(name):
        return months_meant(f"q{value}")
    return months_meant(f"{value}月") if name in ("month", "月", "月份") else None


@lru_cache(maxsize=8)
def by_month(table: Table) -> Table | None:
    """A table with a column for each month or quarter, turned into one with a row for each."""
    monthly = [at for at, c in enumerate(table.columns) if c.is_numeric and months_meant(c.name)]
    lengths = {len(months_meant(table.columns[at].name) or ()) for at in monthly}
    if len(monthly) < _FEWEST_MONTHS or len(lengths) > 1 or table.doubt:
        return None
    kept = [at for at, column in enumerate(table.columns) if not column.is_measure]
    is_english = table.columns[monthly[0]].name.isascii()
    added = ["Month" if lengths == {1} else "Quarter", "Amount"] if is_english else ["期间", "金额"]
    records = [n for n in range(len(table.rows)) if n not in table.totals]
    places = [(n, at) for n in records for at in monthly]

    def spread(column: Column) -> Column:
        return replace(column, values=[column.values[n] for n, _ in places], units=[])

    first, sources = table.columns[monthly[0]], [table.columns[at] for at in monthly]
    if any(
        each.units or each.unit != first.unit or each.doubt or each.sum_doubt for each in sources
    ):
        return None
    when = Column(added[0], "text", [folded(table.columns[at].name) for _, at in places])
    figures = replace(
        first, name=added[1], values=[table.columns[at].values[n] for n, at in places]
    )
    rows = [
        replace(row, cells=[*(row.cells[k] for k in kept), table.columns[at].name, row.cells[at]])
        for row, at in ((table.rows[n], at) for n, at in places)
    ]
    columns = [*(spread(table.columns[at]) for at in kept), when, figures]
    return Table(columns, rows, set(), notes=[*table.notes, ("by month",)])


def like_for_like(table: Table, query: TableQuery, rows: list[int]) -> tuple[list[int], list[Note]]:
    """Two years are compared only in the part of the year that the table has for both."""
    column, parts = table.column(query.group_by or ""), part_of_year_column(table)
    if query.compare not in ("difference", "growth") or not column or not rows:
        return rows, []
    if query.period == "year":
        days = [each for each in column.values if isinstance(each, date)]
        years = {each.year for n in rows if isinstance(each := column.values[n], date)}
        last = max(days).month if max(days).year in years else _MONTHS_IN_A_YEAR
        kept = [n for n in rows if isinstance(d := column.values[n], date) and d.month <= last]
        label = f"1–{last}"
        return (kept, [("same months", label)]) if len(kept) < len(rows) else (rows, [])
    if column is not year_column(table) or not parts:
        return rows, []
    held: dict[Value, set[Value]] = {column.values[n]: set() for n in rows}
    for year, part in zip(column.values, parts[0].values, strict=True):
        held.get(year, set()).add(part)
    shared = set.intersection(*held.values())
    kept, at = [n for n in rows if parts[0].values[n] in shared], table.index_of(parts[0])
    names = ", ".join(dict.fromkeys(table.rows[n].cells[at] for n in kept))
    return (kept, [("same parts", names)]) if len(kept) < len(rows) else (rows, [])


def stock_notes(table: Table, query: TableQuery, groups: list[list[int]]) -> list[Note]:
    """A head count or a balance is the same people or money again in each period."""
    column, parts = table.column(query.column or ""), part_of_year_column(table)
    if query.operation != "sum" or not column or not column.is_a("stock"):
        return []
    times = [c for c in table.columns if c.kind == "date" or c is year_column(table)]
    times += parts[:1] if parts else []

    def when(row: int) -> Hashable:
        return tuple(each.values[row] for each in times)

    count = max((len(set(map(when, rows))) for rows in groups), default=0)
    return [("stock", column.name, str(count))] if count > 1 else []
