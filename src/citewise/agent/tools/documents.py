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
from citewise.search.exact import exact_hits
from citewise.search.look_alikes import is_out_of_sight
from citewise.search.scope import Scope
from citewise.tables.answers import answer_to
from citewise.tables.column import NO_UNIT
from citewise.tables.loading import Sheet, of_the_same_shape, sheets_of, typed
from citewise.tables.query import TableError, TableQuery
from citewise.tables.table import Table
from citewise.tables.wording import say

OUTLINE, READ, EXACT = "document_outline", "read_document", "search_exact"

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

    @tool(EXACT, response_format="content_and_artifact")
    def find_exact(text: str, skip: int = 0) -> tuple[str, list[StoredPassage]]:
        """Find every passage that holds a text letter for letter, such as an error code."""
        page, total = exact_hits(scope(), text, _MOST_PASSAGES, max(0, skip))
        shown, end = [passage for passage, _ in page], max(0, skip) + _MOST_PASSAGES
        more = f" For more, call again with skip={end}." if end < total else ""
        return f"{total} passages hold it.{more}\n\n{listed(shown)}", shown

    return [outline, read, find_exact]


class _Request(TableQuery):
    document: str = Field(description="The file's name.")
    sheet: str = Field(default="", description="Words of its sheet or heading, if it has several.")
    every_file: bool = Field(
        default=False, description="With all the sheets that have these columns."
    )
    look_up_in: str = Field(
        default="", description="Another file or sheet, whose columns are added by a shared key."
    )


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


def table_tool(scope: Callable[[], Scope]) -> BaseTool:
    @tool(QUERY_TABLE, args_schema=_Request, response_format="content_and_artifact")
    def query_table(
        document: str,
        sheet: str = "",
        look_up_in: str = "",
        every_file: bool = False,
        **form: object,
    ) -> tuple[str, list[StoredPassage]]:
        """Filter, group, count, sum, average, compare or rank all the rows of a table."""
        query, seen = TableQuery.model_validate(form), scope()
        sheets = sheets_of(seen, document_named(seen, document).version or "")
        named = {query.column, query.group_by, *(each.column for each in query.where)} - {None}
        used = set() if look_up_in else named
        sheets = [each for each in sheets if not is_out_of_sight(each.part, sheet)]
        fitting = [s for s in sheets if sheet.lower() in s.title.lower() and used <= set(s.names)]
        try:
            if not fitting or (len(fitting) > 1 and not every_file and not look_up_in):
                raise UsageError("Name one table and its own columns")
            alike = [fitting[0]] if sheet else of_the_same_shape(seen, fitting[0])
            table = typed(
                tuple(s for s in alike if s == fitting[0] or (every_file and not s.part.is_hidden))
            )
            answer = answer_to(_with_look_up(seen, table, sheets, look_up_in), query, "en")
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
