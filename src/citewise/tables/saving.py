"""A figure that was worked out, or the rows behind it, in full and ready for a spreadsheet."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal

from citewise.core.answer import Citation, WorkedOut
from citewise.core.errors import NotFoundError, UsageError
from citewise.core.messages import phrase
from citewise.core.passage import StoredPassage
from citewise.documents.spreadsheets import Cell, Format, Rows, as_file
from citewise.language.language import language_of
from citewise.library.library import Library
from citewise.search.scope import Scope
from citewise.tables.answers import TableAnswer, column_names
from citewise.tables.asking import ask_tables
from citewise.tables.column import Column
from citewise.tables.table import Record, Table
from citewise.tables.wording import unit_of

_MOST_DIGITS = 15  # A spreadsheet rounds any more away.
_PART_OF_A_DATE = re.compile(r"\d+|[A-Za-z]{3,}")
_CHANGED = "The table has changed since that answer. Ask again, and save that."


def table_file(library: Library, citations: list[Citation], rows: bool, kind: Format) -> bytes:
    """Of the first query that the answer cites. It is run again, as a citation may cut it short."""
    while citations and not citations[0].worked_out:
        citations = citations[1:]
    if not citations or not (asked := citations[0].worked_out) or not (asked.sql or asked.turns):
        raise UsageError("That answer was not worked out from a table, so it has no rows to save.")
    scope = library.scope(citations[0].collection, asked.sources)
    if asked.sql:
        return as_file(_of_sql(scope, asked.sql, citations[0], rows), kind)
    return as_file(_of_a_question(asked_again(scope, asked, citations), asked, rows), kind)


def asked_again(scope: Scope, asked: WorkedOut, citations: Sequence[Citation]) -> TableAnswer:
    hits = [part for cited in citations if cited.document for part in _stored(scope, cited)]
    if not isinstance(found := ask_tables(scope, asked.turns, hits), TableAnswer):
        raise NotFoundError(_CHANGED)
    return found


def _of_sql(scope: Scope, sql: str, cited: Citation, behind_it: bool) -> Rows:
    from citewise.tables.sql.querying import run_sql  # sqlglot is slow to import.

    _stored(scope, cited)
    result = run_sql(scope, sql)
    if all(result.as_source(language).text != cited.quote for language in ("en", "zh")):
        raise NotFoundError(_CHANGED)
    if behind_it:  # Several tables follow each other, each under its own header.
        return [row for each, rows in result.behind.items() for row in _records(each.table, rows)]
    return [result.names, *(list(map(_exactly, row)) for row in result.rows)]


def _of_a_question(found: TableAnswer, asked: WorkedOut, behind_it: bool) -> Rows:
    table, query, result = found.table, found.query, found.result
    if behind_it or query.operation == "list":
        return _records(table, result.rows)
    names = column_names(query, language := language_of(asked.turns[-1]))
    rows: list[list[Cell]] = [[*names]]
    rows += (
        [*group, value if isinstance(value, Decimal | date) else str(value or "")]
        for group, value in result.figures
    )
    units = [unit_of(table.column(query.column or ""), own) for own in result.members]
    if len(set(units) - {""}) > 1:
        units.insert(0, phrase("heading_unit", language))
        rows = [[*row, unit] for row, unit in zip(rows, units, strict=True)]
    if result.compared is not None:
        rows.append([str(query.compare), *[""] * (len(names) - 2), result.compared])
    return rows


def _records(table: Table, rows: list[int]) -> Rows:
    body = (
        [
            *(_cell(c, n, table.rows[n].cells[at]) for at, c in enumerate(table.columns)),
            *_place(table.rows[n]),
        ]
        for n in rows
    )
    names = [column.name for column in table.columns]
    ours = (phrase(f"heading_{name}", language_of(" ".join(names))) for name in ("source", "row"))
    return [[*names, *ours], *body]


def _stored(scope: Scope, cited: Citation) -> list[StoredPassage]:
    entry = scope.entry(cited.document or "")
    if entry is None or entry.revision != cited.revision or cited.position is None:
        raise NotFoundError(_CHANGED)
    return scope.passages_of(entry.version, with_hidden=True)[cited.position : cited.position + 1]


def _cell(column: Column, row: int, text: str) -> Cell:
    """A plain number or a day is saved as one. An id, or one with a unit, stays as written."""
    value = column.values[row]
    if isinstance(value, date):  # A month alone, or a time of day, would not come back from it.
        is_a_day = len(_PART_OF_A_DATE.findall(text)) >= 3 and ":" not in text
        return value if is_a_day and not column.doubt else text
    has_own_unit = any(c.isalpha() or c == "%" for c in text) or (
        bool(column.units) and any(unicodedata.category(c) == "Sc" for c in text)
    )
    is_plain = not (has_own_unit or column.is_identifier or column.doubt)
    return value if is_plain and isinstance(value, Decimal) and _fits(value) else text


def _exactly(cell: str | Decimal | None) -> Cell:
    if isinstance(cell, Decimal):
        return cell if _fits(cell) else f"{cell:f}"
    with suppress(ValueError):  # SQL gives a day as text.
        if (day := date.fromisoformat(cell or "")).isoformat() == cell:
            return day
    return cell or ""


def _fits(value: Decimal) -> bool:
    return value.is_finite() and len(value.as_tuple().digits) <= _MOST_DIGITS


def _place(row: Record) -> list[str | Decimal]:
    name = " · ".join(filter(None, [row.passage.source, row.passage.sheet]))
    return [name, Decimal(row.number) if row.number else ""]
