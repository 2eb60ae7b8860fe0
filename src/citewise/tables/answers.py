"""A query's result as an answer: the figure, then the work, and citations of its rows."""

from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby

from citewise.core.answer import Chart, Citation
from citewise.core.items import header_text, row_text
from citewise.core.passage import StoredPassage
from citewise.language.language import Language
from citewise.tables.engine import Result, run
from citewise.tables.query import TableQuery
from citewise.tables.table import Record, Table, Value
from citewise.tables.wording import described, rounded, say, shown, unit_of

MOST_SHOWN = 100
_MOST_ROW_NUMBERS = 1000


@dataclass(frozen=True)
class TableAnswer:
    body: str  # The figure, the groups or the rows.
    work: str
    citations: list[Citation]
    passages: list[StoredPassage]
    result: Result
    chance: float = 0.9  # That the query is what the question meant.


def answer_to(table: Table, query: TableQuery, language: Language) -> TableAnswer:
    result = run(table, query)
    work = described(table, query, result, language)
    rows = [table.rows[n] for n in result.rows]
    if query.operation == "list" and rows:
        rows = rows[:MOST_SHOWN]
        body, citations = _listed(table, query, rows), _cited_one_by_one(rows)
        is_cut = len(result.rows) > MOST_SHOWN
    else:
        figures = _figures(table, query, result)
        body, citations = (
            _reckoned(query, figures, language),
            _cited_together(rows or table.rows[:1], bool(rows)),
        )
        is_cut = len(figures) > MOST_SHOWN
        citations[0].chart = _chart(query, result)
        if not rows and query.operation not in ("count", "distinct"):
            body = say("none", language)
    if is_cut:
        work += say("shown", language, MOST_SHOWN)
    passages = {row.passage.id: row.passage for row in rows[:MOST_SHOWN] or table.rows[:1]}
    return TableAnswer(body, work, citations, list(passages.values()), result)


def _figures(table: Table, query: TableQuery, result: Result) -> list[tuple[str, str]]:
    is_count = query.operation in ("count", "distinct")
    column = table.column(query.column) if query.column and not is_count else None
    unit = unit_of(column, result.rows)

    def text(value: Value) -> str:
        in_tenths = isinstance(value, Decimal) and value.as_tuple().exponent == -1
        needs_cents = in_tenths and column is not None and column.kind == "money"
        return shown(rounded(value, 2) if query.operation == "mean" or needs_cents else value, unit)

    return [(label, text(value)) for label, value in result.figures]


def _reckoned(query: TableQuery, figures: list[tuple[str, str]], language: Language) -> str:
    named = [(label or say("blank", language), figure) for label, figure in figures[:MOST_SHOWN]]
    if not query.group_by or not named:
        return f"**{named[0][1]}**" if named else say("none", language)
    if len(named) == 1:
        return "**{}: {}**".format(*named[0])
    names = [query.group_by, say(query.operation, language, query.column)]
    return "\n".join([header_text(names), *map(row_text, named)])


def _listed(table: Table, query: TableQuery, rows: list[Record]) -> str:
    top = rows[0].passage.grid.top
    if len({row.passage.grid.top for row in rows}) > 1:
        top = top.rpartition("\n\n")[2]  # Without a caption that holds only for some.
    listing = top + "\n".join(row.line for row in rows)
    column = table.column(query.column) if query.column and query.order else None
    if column is None or len(rows) > 1:
        return listing
    at = next(index for index, each in enumerate(table.columns) if each is column)
    is_named = at > 0 and table.columns[0].kind == "text" and rows[0].cells[0]
    name = f"{rows[0].cells[0]}: " if is_named else ""
    return f"**{name}{rows[0].cells[at]}**\n\n{listing}"


def _cited_one_by_one(rows: list[Record]) -> list[Citation]:
    """Rows that follow each other in one passage share a citation."""
    runs: list[list[Record]] = []
    for row in rows:
        last = runs[-1][-1] if runs else None
        if (
            last
            and last.passage is row.passage
            and f"{last.line}\n{row.line}" in row.passage.grid.text
        ):
            runs[-1].append(row)
        else:
            runs.append([row])
    return [_citation(n, run[0], "\n".join(r.line for r in run)) for n, run in enumerate(runs, 1)]


def _cited_together(rows: list[Record], matched: bool) -> list[Citation]:
    """One for each sheet. It quotes the first row, and lists the numbers of them all."""
    citations: list[Citation] = []
    for _, group in groupby(rows, lambda row: (row.passage.version, row.passage.sheet)):
        own = list(group)
        citations.append(cited := _citation(len(citations) + 1, own[0], own[0].line))
        cited.rows = [row.number for row in own if row.number and matched][:_MOST_ROW_NUMBERS]
    return citations


def _citation(n: int, row: Record, quote: str) -> Citation:
    place = row.passage.location(quote)
    place["row"] = row.number
    return Citation(**place, n=n, quote=quote, header=row.passage.grid.top.strip())


def _chart(query: TableQuery, result: Result) -> Chart | None:
    points = [(k, float(v)) for k, v in result.figures[:MOST_SHOWN] if isinstance(v, Decimal)]
    if len(points) < 2:
        return None
    labels, values = map(list, zip(*points, strict=True))
    return Chart(
        kind="line" if query.period and not query.order else "bar", labels=labels, values=values
    )
