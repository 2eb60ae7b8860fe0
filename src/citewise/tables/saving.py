"""A figure that was worked out, or the rows behind it, in full and ready for a spreadsheet."""

import unicodedata
from collections.abc import Sequence
from decimal import Decimal

from citewise.core.answer import Citation, WorkedOut
from citewise.core.errors import NotFoundError, UsageError
from citewise.core.passage import StoredPassage
from citewise.documents.spreadsheets import Format, Rows, as_file
from citewise.language.language import language_of
from citewise.library.library import Library
from citewise.search.scope import Scope
from citewise.tables.answers import TableAnswer, column_names
from citewise.tables.asking import ask_tables
from citewise.tables.column import Column
from citewise.tables.table import Record
from citewise.tables.wording import unit_of

_MOST_DIGITS = 15  # A spreadsheet rounds any more away.


def _rows(
    scope: Scope, worked_out: WorkedOut, citations: Sequence[Citation], behind_it: bool
) -> Rows:
    """The query is run again, as an answer holds only the first rows of its result."""
    hits = [part for cited in citations for part in _stored(scope, cited)]
    found = ask_tables(scope, worked_out.turns, hits)
    if not isinstance(found, TableAnswer):
        raise NotFoundError("The table has changed since that answer. Ask again, and save that.")
    table, query, result = found.table, found.query, found.result
    if behind_it or query.operation == "list":
        columns = table.columns
        body = (
            [
                *(_cell(c, n, table.rows[n].cells[at]) for at, c in enumerate(columns)),
                *_place(table.rows[n]),
            ]
            for n in result.rows
        )
        return [[*(column.name for column in columns), "source", "row"], *body]
    names = column_names(query, language_of(worked_out.turns[-1]))
    rows: list[list[str | Decimal]] = [[*names]]
    rows += (
        [*group, value if isinstance(value, Decimal) else str(value or "")]
        for group, value in result.figures
    )
    units = [unit_of(table.column(query.column or ""), own) for own in result.members]
    if len(set(units) - {""}) > 1:
        rows = [[*row, unit] for row, unit in zip(rows, ["unit", *units], strict=True)]
    if result.compared is not None:
        rows.append([str(query.compare), *[""] * (len(names) - 2), result.compared])
    return rows


def _stored(scope: Scope, cited: Citation) -> list[StoredPassage]:
    entry = scope.entry(cited.document or "")
    if entry is None or entry.revision != cited.revision or cited.position is None:
        raise NotFoundError("The table has changed since that answer. Ask again, and save that.")
    return scope.passages_of(entry.version, with_hidden=True)[cited.position : cited.position + 1]


def _cell(column: Column, row: int, text: str) -> str | Decimal:
    """A plain number is saved as one. An id, or one with a unit of its own, stays as written."""
    value = column.values[row]
    has_own_unit = any(c.isalpha() or c == "%" for c in text) or (
        bool(column.units) and any(unicodedata.category(c) == "Sc" for c in text)
    )
    is_exact = isinstance(value, Decimal) and len(value.as_tuple().digits) <= _MOST_DIGITS
    is_plain = is_exact and not (has_own_unit or column.is_identifier or column.doubt)
    return value if is_plain and isinstance(value, Decimal) else text


def _place(row: Record) -> list[str | Decimal]:
    name = " · ".join(filter(None, [row.passage.source, row.passage.sheet]))
    return [name, Decimal(row.number) if row.number else ""]


def table_file(library: Library, citations: list[Citation], rows: bool, kind: Format) -> bytes:
    worked_out = citations[0].worked_out if citations else None
    if worked_out is None:
        raise UsageError("That answer was not worked out from a table, so it has no rows to save.")
    scope = library.scope(citations[0].collection, worked_out.sources)
    return as_file(_rows(scope, worked_out, citations, rows), kind)
