"""The tools with which a chat model reads a document or has a table queried."""

from collections import Counter
from collections.abc import Callable

from langchain_core.tools import BaseTool, tool
from pydantic import Field

from citewise.core.errors import UsageError
from citewise.core.passage import StoredPassage
from citewise.documents import markup
from citewise.library.langchain import listed
from citewise.library.reading import document_named, outline_of, part_named
from citewise.search.scope import Scope
from citewise.tables.answers import answer_to
from citewise.tables.loading import Sheet, sheets_among, typed
from citewise.tables.query import TableError, TableQuery
from citewise.tables.wording import say

OUTLINE, READ = "document_outline", "read_document"

_MOST_PASSAGES = 12

QUERY_TABLE = "query_table"

_COMMON_VALUES = 12
_LONGEST_VALUE = 40
_MOST_TABLES_DESCRIBED = 5


def reading_tools(scope: Callable[[], Scope]) -> list[BaseTool]:
    def passages_of(document: str) -> list[StoredPassage]:
        return scope().passages_of(document_named(scope(), document).version)

    @tool(OUTLINE, response_format="content_and_artifact")
    def outline(document: str) -> tuple[str, list[StoredPassage]]:
        """List the headings of one of the user's documents. Give its file name or title."""
        return outline_of(passages_of(document)), []

    @tool(READ, response_format="content_and_artifact")
    def read(
        document: str, heading: str = "", page: int | None = None, skip: int = 0
    ) -> tuple[str, list[StoredPassage]]:
        """Read one section or page of a document. `skip` passes over that many passages."""
        start = max(0, skip)
        part = part_named(passages_of(document), heading, page)
        shown, end = part[start : start + _MOST_PASSAGES], start + _MOST_PASSAGES
        more = f"There is more: call again with skip={end}.\n\n" if end < len(part) else ""
        return more + listed(shown), shown

    return [outline, read]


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
        place = {"position": 0, "version": f"{QUERY_TABLE} {text}", "share": None}
        result = fitting[0].part.holding(markup.typed(text), **place, kind="tool", wide_row=None)
        return text, [result]

    return query_table
