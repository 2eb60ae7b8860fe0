"""The tool with which a chat model has a table queried."""

from collections import Counter

from pydantic import Field

from citewise.agent.tools.results import ToolResult
from citewise.core.errors import UsageError
from citewise.library.reading import document_named
from citewise.search.look_alikes import is_out_of_sight
from citewise.search.scope import Scope
from citewise.tables.answers import answer_to
from citewise.tables.column import NO_UNIT
from citewise.tables.loading import Sheet, of_the_same_shape, sheets_of, typed
from citewise.tables.query import TableError, TableQuery
from citewise.tables.table import Table
from citewise.tables.wording import say

_COMMON_VALUES = 12
_LONGEST_VALUE = 40
_MOST_TABLES_DESCRIBED = 5


class TableRequest(TableQuery):
    document: str
    sheet: str = Field(default="", description="Words of its sheet or heading.")
    every_file: bool = Field(default=False, description="With all sheets that have these columns.")
    look_up_in: str = Field(default="", description="Another file or sheet, to join by a key.")


def query_table(scope: Scope, request: TableRequest) -> ToolResult:
    query = TableQuery.model_validate(request.model_dump())
    sheets = sheets_of(scope, document_named(scope, request.document).version or "")
    sheets = [each for each in sheets if not is_out_of_sight(each.part, request.sheet)]
    named = {query.column, query.group_by, *(each.column for each in query.where)} - {None}
    used = set() if request.look_up_in else named
    fitting = [s for s in sheets if request.sheet.lower() in s.title.lower() and used <= {*s.names}]
    try:
        if not fitting or (len(fitting) > 1 and not request.every_file and not request.look_up_in):
            raise UsageError("Name one table and its own columns")
        takes_all = request.every_file and not request.sheet
        alike = of_the_same_shape(scope, fitting[0]) if takes_all else fitting[:1]
        table = typed(
            tuple(each for each in alike if each == fitting[0] or not each.part.is_hidden)
        )
        answer = answer_to(_with_look_up(scope, table, sheets, request.look_up_in), query, "en")
    except (TableError, UsageError) as error:
        cause = say(error.problem, "en", *error.details) if isinstance(error, TableError) else error
        tables = map(_columns_and_values, (fitting or sheets)[:_MOST_TABLES_DESCRIBED])
        raise UsageError("\n".join([f"{cause}.", *tables])) from None
    source = answer.as_source()
    return ToolResult(passages=[source], table_citations={source.id: answer.citations})


def _columns_and_values(sheet: Sheet) -> str:
    table = typed((sheet,))
    lines = [f"{sheet.part.source} ({sheet.title}), {len(table.rows)} rows:"]
    for at, column in enumerate(table.columns):
        if column.kind == "text":
            common = Counter(row.cells[at] for row in table.rows).most_common(_COMMON_VALUES)
            values = "; ".join(cell[:_LONGEST_VALUE] for cell, _ in common)
        else:
            known = sorted(filter(None, column.values))
            values = f"{known[0]} to {known[-1]}" if known else ""
        kind = "identifier" if column.is_identifier else column.kind
        units = sorted({column.unit, *column.units} - {"", NO_UNIT})
        lines.append(f"- {column.name} ({', '.join([kind, *units])}): {values}")
    return "\n".join(lines)


def _with_look_up(scope: Scope, table: Table, own: list[Sheet], name: str) -> Table:
    if not name:
        return table
    others = [sheet for sheet in own if name.lower() in (sheet.part.sheet or "").lower()]
    if not others:
        in_file = sheets_of(scope, document_named(scope, name).version or "")
        others = [sheet for sheet in in_file if not sheet.part.is_hidden]
    if both := next(filter(None, (table.joined_to(typed((other,))) for other in others)), None):
        return both
    raise UsageError(f"{name} shares no column that names each of its rows once")
