"""The tool with which a chat model has a table queried. It never does the sum itself."""

from collections import Counter
from collections.abc import Callable

from langchain_core.tools import BaseTool, tool
from pydantic import Field

from citewise.errors import UsageError
from citewise.library.reading import document_named
from citewise.library.scope import Scope
from citewise.library.storage.records import StoredPassage
from citewise.tables.answers import answer_to
from citewise.tables.loading import Sheet, sheets_among, typed
from citewise.tables.query import TableError, TableQuery
from citewise.tables.wording import say

QUERY_TABLE = "query_table"

_COMMON_VALUES = 12
_LONGEST_VALUE = 40
_MOST_TABLES_DESCRIBED = 5


class _Request(TableQuery):
    document: str = Field(description="The file's name.")
    sheet: str = Field(default="", description="Words of its sheet or heading, if it has several.")


def columns_and_values(sheets: tuple[Sheet, ...]) -> str:
    table = typed(sheets[:1])
    lines = [f"{sheets[0].part.source} ({sheets[0].title}), {len(table.rows)} rows:"]
    for at, column in enumerate(table.columns):
        if column.kind == "text":
            common = Counter(row.cells[at] for row in table.rows).most_common(_COMMON_VALUES)
            values = "; ".join(cell[:_LONGEST_VALUE] for cell, _ in common)
        else:
            known = sorted(filter(None, column.values))
            values = f"{known[0]} to {known[-1]}" if known else ""
        lines.append(f"- {column.name} ({column.kind}): {values}")
    return "\n".join(lines)


def table_tool(scope: Callable[[], Scope]) -> BaseTool:
    @tool(QUERY_TABLE, args_schema=_Request, response_format="content_and_artifact")
    def query_table(
        document: str, sheet: str = "", **form: object
    ) -> tuple[str, list[StoredPassage]]:
        """Filter, group, count, sum, average or rank all the rows of a table in a document."""
        query, seen = TableQuery.model_validate(form), scope()
        sheets = sheets_among(seen, seen.passages_of(document_named(seen, document).version))
        used = {query.column, query.group_by, *(each.column for each in query.where)} - {None}
        fitting = [s for s in sheets if sheet.lower() in s.title.lower() and used <= set(s.names)]
        try:
            if len(fitting) != 1:
                raise UsageError("Name one table and its own columns")
            answer = answer_to(typed((fitting[0],)), query, "en")
        except (TableError, UsageError) as error:
            cause = (
                say(error.problem, "en", *error.details) if isinstance(error, TableError) else error
            )
            tables = (
                columns_and_values((s,)) for s in (fitting or sheets)[:_MOST_TABLES_DESCRIBED]
            )
            raise UsageError("\n".join([f"{cause}.", *tables])) from None
        body = answer.body.replace("**", "")
        text = (
            f"{answer.work}\n\n{body}" if "\n" in body else f"{answer.work} The result is {body}."
        )
        place = {"position": 0, "version": f"{QUERY_TABLE} {text}", "share": None, "rows": []}
        result = fitting[0].part.model_copy(
            update=place | {"kind": "tool", "text": text, "wide_row": ""}
        )
        return text, [result]

    return query_table
