"""A table whose columns have a type: each cell's text as shown, and its value."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from citewise.core.passage import StoredPassage
from citewise.tables.column import Column, Value, folded
from citewise.tables.parsing.columns import typed_columns
from citewise.tables.parsing.group_names import carried_down, group_column, group_names
from citewise.tables.parsing.totals import find_totals
from citewise.tables.query import TableError

Note = tuple[str, ...]  # A phrase's name, and its values.


@dataclass(frozen=True)
class Record:
    line: str  # As it is quoted.
    cells: list[str]  # One for each column; or more, in a row that is too long.
    passage: StoredPassage
    number: int | None  # As a spreadsheet shows it.

    @property
    def name(self) -> str:
        words = ", ".join(filter(None, self.cells))[:60]
        return f"{self.number} ({words})" if self.number else f"“{words}”"


@dataclass(eq=False)
class Table:
    """Several tables of one shape may be held as one."""

    columns: list[Column]
    rows: list[Record]
    totals: set[int]  # Rows that add up others, and so are never counted.
    charges: set[int] = field(default_factory=set)  # Such as VAT: in a sum, but no record.
    notes: list[Note] = field(default_factory=list)  # How it was put together, for the answer.
    looked_up: list[Record] = field(default_factory=list)  # A row of each table joined to it.
    doubt: TableError | None = None  # Why nothing can be worked out from it.
    doubt_unless_all: TableError | None = None  # The same, unless all its sheets are asked for.

    @classmethod
    def of(
        cls, names: Sequence[str], rows: Sequence[Record], is_semicolon_separated: bool = False
    ) -> "Table":
        too_long = next((row for row in rows if any(row.cells[len(names) :])), None)
        cells = [row.cells[: len(names)] for row in rows]
        first = group_column(cells)
        groups = group_names(names[first], cells, first)
        cells = carried_down(cells, first) if len(groups) > 1 else cells
        columns = typed_columns(names, cells, is_semicolon_separated)
        if len(groups) == 1:
            columns[first].doubt = TableError("one name", groups[0], names[first])
        totals = find_totals(cells, columns)
        for at, n in totals.mismatches.items():
            columns[at].sum_doubt = TableError("total is off", rows[n].name, names[at])
        typed = [
            replace(r, cells=own) if own != r.cells else r
            for r, own in zip(rows, cells, strict=True)
        ]
        table = cls(columns, typed, totals.rows, totals.charges)
        table.notes = [("carried down", names[first])] if len(groups) > 1 else []
        if too_long:
            table.doubt = TableError("too many cells", too_long.name)
        elif totals.unclear is not None:
            table.doubt = TableError("total or record", rows[totals.unclear].name)
        elif totals.part is not None:
            table.doubt = TableError("part of another", rows[totals.part].name)
        return table

    @classmethod
    def stacked(cls, parts: Sequence["Table"]) -> "Table":
        """Each part is typed by itself, as each file has its own way of writing dates."""
        columns = [_stacked(same) for same in zip(*(part.columns for part in parts), strict=True)]
        whole = cls(columns, [], set(), doubt=next((p.doubt for p in parts if p.doubt), None))
        for part in parts:
            whole.totals |= {len(whole.rows) + n for n in part.totals}
            whole.charges |= {len(whole.rows) + n for n in part.charges}
            whole.notes += (note for note in part.notes if note not in whole.notes)
            whole.rows += part.rows
        return whole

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
        both = replace(self, columns=self.columns + columns, rows=rows, notes=notes)
        both.looked_up, both.doubt = other.rows[:1], self.doubt or other.doubt
        return both

    def left_out_of(self, operation: str) -> set[int]:
        return self.totals if operation == "sum" else self.totals | self.charges

    def index_of(self, column: Column) -> int:
        return next(index for index, each in enumerate(self.columns) if each is column)

    def is_one_per_row(self, column: Column) -> bool:
        values = [v for n, v in enumerate(column.values) if v is not None and n not in self.totals]
        return len(set(values)) == len(values)

    def column(self, name: str) -> Column | None:
        return next((c for c in self.columns if folded(c.name) == folded(name)), None)


def _stacked(parts: Sequence[Column]) -> Column:
    first = next((part for part in parts if any(v is not None for v in part.values)), parts[0])
    if len(parts) == 1:
        return first
    fits = [part.kind == first.kind or (part.is_numeric and first.is_numeric) for part in parts]
    values = [v if ok else None for part, ok in zip(parts, fits, strict=True) for v in part.values]
    units = [unit for part in parts for unit in part.units or [part.unit] * len(part.values)]
    return replace(
        first,
        values=values,
        units=units if len(set(filter(None, units))) > 1 else [],
        # A short part may count up by chance, and may also be too short to show that it does.
        is_identifier=2 * sum(len(p.values) for p in parts if p.is_identifier) >= len(values),
        doubt=next((part.doubt for part in parts if part.doubt), None),
        sum_doubt=next((part.sum_doubt for part in parts if part.sum_doubt), None),
    )
