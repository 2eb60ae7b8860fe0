"""Check a query, run it, and give its result as a source with a citation."""

from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal

import sqlglot
from sqlglot import exp

from citewise.core.answer import Chart, Citation, Sources, WorkedOut
from citewise.core.errors import UsageError
from citewise.core.items import fenced, header_text, row_text
from citewise.core.passage import StoredPassage
from citewise.documents import markup
from citewise.language.language import Language
from citewise.search.scope import Scope
from citewise.tables.answers import MOST_SHOWN, cited_together
from citewise.tables.query import TableError
from citewise.tables.sql.catalogue import cause_of, summary_of, table_named
from citewise.tables.sql.database import Database
from citewise.tables.sql.schema import Cell, SqlTable
from citewise.tables.sql.soundness import Lineage
from citewise.tables.table import Record
from citewise.tables.wording import say

_ONLY_SELECT = "Only one SELECT is allowed. Nothing can be written, attached or set."
_REPEATED = (
    "The join repeats rows of {}, so {} would be counted more than once. "
    "Group each table before joining, or select the column in a subquery if that is meant."
)
_UNITS_APART = " Give each column its own sum. To convert one, use the calculator."
_MOST_TABLES = 20
_LONGEST_CELL = 300
_DECIMALS_SHOWN = 6


@dataclass(frozen=True)
class SqlResult:
    sql: str
    names: list[str]
    rows: list[list[Cell]]
    behind: dict[SqlTable, list[int]]  # The rows of each table that it rests on.
    unreadable: dict[str, int]  # By column: cells that it had to take for empty.

    def as_source(self, language: Language) -> StoredPassage:
        shown = [row_text(list(map(_shown, row))) for row in self.rows[:MOST_SHOWN]]
        result = "\n".join([header_text(self.names), *shown]) if shown else say("none", language)
        notes = [
            say("rows used", language, table.name, len(rows), len(table.rows))
            + table.notes(language)
            for table, rows in self.behind.items()
        ]
        notes += (say("unreadable", language, *each) for each in self.unreadable.items())
        if len(self.rows) > MOST_SHOWN:
            notes.append(say("first of", language, MOST_SHOWN, len(self.rows)))
        text = "\n\n".join([fenced(self.sql), result, " ".join(map(str.strip, notes))])
        place = {"position": 0, "version": f"query {text}", "share": None, "wide_row": None}
        return self._records()[0].passage.holding(markup.typed(text), **place, kind="tool")

    def as_citation(self, language: Language, sources: Sources) -> Citation:
        """At the first sheet that it rests on, with the query and its result for a quotation."""
        [first, *_] = cited_together(self._records(), any(self.behind.values()))
        own = {"kind": "tool", "quote": self.as_source(language).text, "header": "", "figures": []}
        worked_out = WorkedOut(sql=self.sql, sources=sources)
        return first.model_copy(update=own | {"worked_out": worked_out, "chart": self._chart()})

    def _records(self) -> list[Record]:
        found = [each.table.rows[n] for each, rows in self.behind.items() for n in rows]
        return found or next(iter(self.behind)).table.rows[:1]

    def _chart(self) -> Chart | None:
        """Of a result that is labels, and then one figure."""
        rows = self.rows[:MOST_SHOWN]
        values = [float(row[-1]) for row in rows if isinstance(row[-1], Decimal)]
        labels = [", ".join(map(_shown, row[:-1])) for row in rows]
        has_one_figure = len(self.names) == 2 or all(
            not isinstance(cell, Decimal) for row in rows for cell in row[:-1]
        )
        if not (len(set(labels)) == len(values) == len(rows) > 1 and has_one_figure):
            return None
        is_a_series = labels == sorted(labels) and all(each[:4].isdecimal() for each in labels)
        return Chart(kind="line" if is_a_series else "bar", labels=labels, values=values)


def run_sql(scope: Scope, sql: str) -> SqlResult:
    """Raises UsageError, with what a model needs to mend the query."""
    query = _parsed(sql)
    own = {each.alias.lower() for each in query.find_all(exp.CTE)}
    names = {each.name for each in query.find_all(exp.Table) if each.name.lower() not in own}
    if not 0 < len(names - {""}) <= _MOST_TABLES:
        raise UsageError(f"Query 1 to {_MOST_TABLES} of the library's tables, each by its name.")
    tables = [table_named(scope, name) for name in sorted(names - {""}, key=sql.find)]
    try:
        lineage = Lineage(query, tables)
        lineage.check()
        with closing(Database(tables)) as database:
            header, rows = database.run(query)
            behind = database.rows_behind(query)
            for reference, column in lineage.summed_alone():
                if database.repeats_rows_of(reference, query):
                    raise UsageError(_REPEATED.format(reference.name, column))
    except (TableError, UsageError) as error:
        cause = f"{cause_of(error)}." if isinstance(error, TableError) else str(error)
        cause += _UNITS_APART if isinstance(error, TableError) and error.problem == "units" else ""
        summaries = (line for table in tables for line in summary_of(table))
        raise UsageError("\n".join([cause, *summaries])) from None
    selected = query.selects if len(query.selects) == len(header) and not query.is_star else []
    for at, node in enumerate(selected):
        name = node.alias_or_name if isinstance(node, exp.Alias | exp.Column) else node.sql()
        units = set() if node.find(exp.Div, exp.Mul) else lineage.units(node)
        header[at] = name + "".join(f" ({u})" for u in units if len(units) == 1 and u not in name)
    unreadable = {each.name: each.unreadable for each in lineage.columns_read() if each.unreadable}
    return SqlResult(sql.strip(), header, rows, behind, unreadable)


def _parsed(sql: str) -> exp.Query:
    if not sql.lstrip("( \t\r\n").lower().startswith(("select", "with", "--", "/*")):
        raise UsageError(_ONLY_SELECT)
    try:
        statements = [each for each in sqlglot.parse(sql, read="sqlite") if each]
    except sqlglot.ParseError as error:
        places = (f" near “{each['highlight']}”: {each['description']}" for each in error.errors)
        raise UsageError(f"The SQL cannot be read{next(places, '')}.") from None
    except (sqlglot.TokenError, RecursionError):
        raise UsageError(
            "The SQL cannot be read. Check its quotation marks and brackets."
        ) from None
    if len(statements) != 1 or not isinstance(query := statements[0], exp.Query):
        raise UsageError(_ONLY_SELECT)
    for table in query.find_all(exp.Table):  # Without its quotation marks, sales.csv is two names.
        if table.db:
            table.set("this", exp.to_identifier(f"{table.db}.{table.name}", quoted=True))
            table.set("db", None)
    return query


def _shown(cell: Cell) -> str:
    if not isinstance(cell, Decimal):
        text = " ".join((cell or "").split())
        return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"
    places = _DECIMALS_SHOWN - min(0, cell.adjusted()) if cell.is_finite() else 0
    is_long = cell.is_finite() and -int(cell.as_tuple().exponent) > places
    return f"{cell:.{places}f}" if is_long else f"{cell:f}"
