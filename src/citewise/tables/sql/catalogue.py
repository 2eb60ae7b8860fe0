"""The names that tables have in SQL, and what a chat model is told of each."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal

from citewise.core.errors import UsageError
from citewise.core.passage import StoredPassage
from citewise.library.reading import document_named
from citewise.search.scope import Scope
from citewise.tables.loading import Sheet, of_the_same_shape, sheets_among, sheets_of, typed
from citewise.tables.query import TableError
from citewise.tables.sql.schema import SqlColumn, SqlTable
from citewise.tables.wording import say

_ALL_LIKE = "all like "
_COMMON_VALUES = 12
_LONGEST_VALUE = 40
_MOST_COLUMNS = 60
_MOST_DESCRIBED = 5


def table_named(scope: Scope, name: str) -> SqlTable:
    sheet = _sheet_named(scope, name.removeprefix(_ALL_LIKE))
    sheets = _with_those_alike(scope, sheet) if name.startswith(_ALL_LIKE) else (sheet,)
    return SqlTable.of(name, typed(sheets), len(sheets) > 1)


def described(scope: Scope, sheets: Iterable[Sheet]) -> str:
    """One of each shape. A hidden sheet is left out."""
    shapes = {tuple(s.names): s for s in reversed([*sheets]) if not s.part.is_hidden}
    chosen = [*reversed(shapes.values())]
    lines = [line for sheet in chosen[:_MOST_DESCRIBED] for line in _description(scope, sheet)]
    if rest := chosen[_MOST_DESCRIBED:]:
        lines.append(f"Other tables: {_listed(scope, rest, _MOST_COLUMNS)}")
    return "\n".join(lines)


def described_if_large(scope: Scope, passages: Iterable[StoredPassage]) -> str:
    """The tables that these passages are parts of, and the other sheets of their workbooks.

    A report's small table is simply read.
    """
    parts = [each for each in passages if each.share or each.rows]
    found = sheets_among(scope, parts)
    workbooks = dict.fromkeys(sheet.part.version for sheet in found if sheet.part.sheet)
    return described(scope, [*found, *(s for each in workbooks for s in sheets_of(scope, each))])


def summary_of(table: SqlTable) -> list[str]:
    lines = [f"Table {quoted(table.name)}, {len(table.rows)} rows.{table.notes('en')}"]
    if doubt := table.table.doubt:
        lines[0] += f" Nothing can be worked out from it: {cause_of(doubt)}."
    lines += (f"- {quoted(c.name)} {_values(c)}" for c in table.columns[:_MOST_COLUMNS])
    if rest := table.columns[_MOST_COLUMNS:]:
        lines.append(f"- Also: {', '.join(quoted(column.name) for column in rest)}")
    return lines


def cause_of(error: TableError) -> str:
    return say(error.problem, "en", *error.details)


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _sheet_named(scope: Scope, name: str) -> Sheet:
    for at in (at for at, character in enumerate(name) if character == "/"):
        with suppress(UsageError):
            tables = _tables_of(scope, document_named(scope, name[:at]).version or "")
            if sheet := {k.casefold(): s for k, s in tables.items()}.get(name[at + 1 :].casefold()):
                return sheet
    own = sheets_of(scope, document_named(scope, name).version or "")
    if len(shown := [sheet for sheet in own if not sheet.part.is_hidden]) != 1:
        cure = f"Name one:\n{described(scope, shown)}" if shown else "Read it instead."
        raise UsageError(f"{name} has {len(shown)} tables. {cure}")
    return shown[0]


def _tables_of(scope: Scope, version: str) -> dict[str, Sheet]:
    """By their sheets' names where those tell them apart, and otherwise by number."""
    sheets = sheets_of(scope, version)
    counts = Counter(sheet.part.sheet for sheet in sheets)
    return {
        each.part.sheet if each.part.sheet and counts[each.part.sheet] == 1 else f"table {n}": each
        for n, each in enumerate(sheets, start=1)
    }


def _name_of(scope: Scope, sheet: Sheet) -> str:
    tables = _tables_of(scope, sheet.part.version)
    labels = [f"/{label}" for label, each in tables.items() if each == sheet and len(tables) > 1]
    return sheet.part.source + "".join(labels)


def _with_those_alike(scope: Scope, sheet: Sheet) -> tuple[Sheet, ...]:
    return tuple(s for s in of_the_same_shape(scope, sheet) if s == sheet or not s.part.is_hidden)


def _description(scope: Scope, sheet: Sheet) -> list[str]:
    name, alike = _name_of(scope, sheet), _with_those_alike(scope, sheet)
    lines = summary_of(SqlTable.of(name, typed((sheet,))))
    if about := " ".join([*sheet.part.headings[-1:], sheet.caption]).strip():
        lines[0] += f" It stands under: {about[:200]}"
    if others := [each for each in alike if each != sheet]:
        lines.append(
            f"Tables with the same columns: {_listed(scope, others, _COMMON_VALUES)}. "
            f'{quoted(_ALL_LIKE + name)} has the rows of all {len(alike)}, and a column "sheet".'
        )
    return lines


def _listed(scope: Scope, sheets: list[Sheet], most: int) -> str:
    names = [quoted(_name_of(scope, sheet)) for sheet in sheets[:most]]
    return ", ".join([*names, *(["…"] if sheets[most:] else [])])


def _values(column: SqlColumn) -> str:
    known = [value for value in column.values if value is not None]
    kind = f"({', '.join(filter(None, [column.kind, column.unit]))})"
    if column.doubt:
        return f"{kind}: unusable, as {cause_of(column.doubt)}"
    if column.kind == "text" or not known:
        counts = Counter(map(str, known))
        shown = [
            value[:_LONGEST_VALUE] + "…" * bool(value[_LONGEST_VALUE:])
            for value, _ in counts.most_common(_COMMON_VALUES)
        ]
        more = f"; … ({len(counts)} different)" if len(counts) > len(shown) else ""
        values = "; ".join(shown) + more
    else:
        ends = sorted(known, key=lambda v: (0, v) if isinstance(v, Decimal) else (1, v))
        values = f"{ends[0]} to {ends[-1]}"
    blank = len(column.values) - len(known)
    return f"{kind}: {values}" + (f" (NULL in {blank} rows)" if blank else "")
