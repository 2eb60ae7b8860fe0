"""A query's result as an answer: the figure, then the work, and citations of its rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby

from citewise.core.answer import Chart, Citation
from citewise.core.items import header_text, row_text
from citewise.core.passage import StoredPassage
from citewise.documents import markup
from citewise.language.language import Language
from citewise.tables.column import Value
from citewise.tables.engine import Result, run
from citewise.tables.query import TableQuery
from citewise.tables.table import Note, Record, Table
from citewise.tables.wording import described, figure_name, rounded, say, shown, unit_of

MOST_SHOWN = MOST_CITED = 100
_MOST_ROW_NUMBERS = 1000


@dataclass(frozen=True)
class TableAnswer:
    body: str  # The figure, the groups or the rows.
    work: str
    citations: list[Citation]
    passages: list[StoredPassage]
    table: Table
    query: TableQuery
    result: Result
    is_plain_look_up: bool  # One row, which needs no explaining.
    is_odd: bool = False  # The result suggests that the question was misread.

    def as_source(self) -> StoredPassage:
        """For a chat model to read and cite."""
        body = self.body.replace("**", "")
        text = f"{self.work}\n\n{body}" if "\n" in body else f"{self.work} The result is {body}."
        place = {"position": 0, "version": f"query {text}", "share": None, "wide_row": None}
        return self.passages[0].holding(markup.typed(text), **place, kind="tool")


def answer_to(
    table: Table, query: TableQuery, language: Language, notes: Sequence[Note] = ()
) -> TableAnswer:
    result = run(table, query)
    work = described(table, query, result, language)
    work += "".join(
        say(name, language, *values) for name, *values in (*table.notes, *result.notes, *notes)
    )
    rows = [table.rows[n] for n in result.rows]
    if query.operation == "list" and rows:
        rows = rows[:MOST_SHOWN]
        body, citations = _listed(table, query, rows), _cited_one_by_one(rows)
        is_cut = len(result.rows) > MOST_SHOWN
    else:
        figures = _figures(table, query, result)
        body, citations = (
            _change(table, query, result) + _aggregated(query, figures, language),
            cited_together(rows or table.rows[:1], bool(rows)),
        )
        is_cut = len(figures) > MOST_SHOWN
        column = table.column(query.column or "")
        is_one_unit = len({unit_of(column, rows) for rows in result.members} - {""}) < 2
        citations[0].chart = _chart(query, result) if is_one_unit else None
        if not rows and query.operation not in ("count", "distinct"):
            body = say("none", language)
    citations = citations[:MOST_CITED]
    for row in table.looked_up:
        citations.append(_citation(len(citations) + 1, row, row.line))
    if is_cut:
        work += say("shown", language, MOST_SHOWN)
    passages = {row.passage.id: row.passage for row in rows[:MOST_SHOWN] or table.rows[:1]}
    is_plain = query.operation == "list" and not (
        query.order or query.position or notes or table.notes
    )
    found = body, work, citations, list(passages.values()), table, query, result
    return TableAnswer(*found, is_plain and result.matched == 1)


def _figures(table: Table, query: TableQuery, result: Result) -> list[tuple[tuple[str, ...], str]]:
    pairs = zip(result.figures, result.members, strict=True)
    return [(names, _figure(table, query, rows, value)) for (names, value), rows in pairs]


def _figure(table: Table, query: TableQuery, rows: list[int], value: Value) -> str:
    if query.compare == "share":
        return shown(rounded(value, 2), "%")
    is_count = query.operation in ("count", "distinct")
    columns = [table.column(name) for name in (query.column, query.times) if name and not is_count]
    column = next((c for c in columns if c and c.kind == "money"), next(iter(columns), None))
    unit = "" if query.times and column and column.kind != "money" else unit_of(column, rows)
    in_tenths = isinstance(value, Decimal) and value.as_tuple().exponent == -1
    needs_cents = in_tenths and column is not None and column.kind == "money"
    return shown(rounded(value, 2) if query.operation == "mean" or needs_cents else value, unit)


def _change(table: Table, query: TableQuery, result: Result) -> str:
    """It has a sign only between periods. The table under it says which thing is more."""
    if result.compared is None:
        return ""
    if query.compare == "growth":
        return (
            f"**{'+' if result.compared > 0 else ''}{shown(rounded(result.compared, 2), '%')}**\n\n"
        )
    change = result.compared if query.period else abs(result.compared)
    return f"**{_figure(table, query, result.rows, change)}**\n\n"


def _aggregated(
    query: TableQuery, figures: list[tuple[tuple[str, ...], str]], language: Language
) -> str:
    blank = say("blank", language)
    named = [[*(name or blank for name in names), figure] for names, figure in figures[:MOST_SHOWN]]
    if not query.group_by or not named:
        return f"**{named[0][-1]}**" if named else say("none", language)
    if len(named) == 1:
        return f"**{', '.join(named[0][:-1])}: {named[0][-1]}**"
    return "\n".join([header_text(column_names(query, language)), *map(row_text, named)])


def column_names(query: TableQuery, language: Language) -> list[str]:
    return [*filter(None, [query.group_by, query.then_by]), figure_name(query, language)]


def _listed(table: Table, query: TableQuery, rows: list[Record]) -> str:
    top = rows[0].passage.grid.top
    if len({row.passage.grid.top for row in rows}) > 1:
        top = top.rpartition("\n\n")[2]  # Without a caption that holds only for some.
    listing = top + "\n".join(row.line for row in rows)
    if table.looked_up:  # No one sheet has these rows as they stand here.
        names = [column.name for column in table.columns]
        listing = "\n".join([header_text(names), *(row_text(row.cells) for row in rows)])
    lead = [
        table.column(name) for name in (query.show, query.column if query.order else None) if name
    ]
    if query.order and not query.show and table.columns[0].kind == "text":
        is_a_name = (
            table.is_one_per_row(table.columns[0])
            or sum(c.kind == "text" for c in table.columns) == 1
        )
        lead = [table.columns[0], *lead] if is_a_name else lead
    cells = dict.fromkeys(rows[0].cells[table.index_of(column)] for column in lead if column)
    said = ": ".join(filter(None, cells))
    return f"**{said}**\n\n{listing}" if said and len(rows) == 1 else listing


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


def cited_together(rows: list[Record], matched: bool) -> list[Citation]:
    """One for each sheet. It quotes the first row, and lists the numbers of them all."""
    citations: list[Citation] = []
    for _, group in groupby(rows, lambda row: (row.passage.version, row.passage.sheet)):
        own = list(group)
        citations.append(cited := _citation(len(citations) + 1, own[0], own[0].line))
        numbers = [row.number for row in own if row.number and matched]
        cited.rows, cited.row_count = numbers[:_MOST_ROW_NUMBERS], len(numbers)
    return citations


def _citation(n: int, row: Record, quote: str) -> Citation:
    place = row.passage.location(quote)
    place["row"] = row.number
    return Citation(**place, n=n, quote=quote, header=row.passage.grid.top.strip())


def _chart(query: TableQuery, result: Result) -> Chart | None:
    points = [
        (", ".join(k), float(v)) for k, v in result.figures[:MOST_SHOWN] if isinstance(v, Decimal)
    ]
    if len(points) < 2:
        return None
    labels, values = map(list, zip(*points, strict=True))
    return Chart(
        kind="line" if query.period and not query.order else "bar", labels=labels, values=values
    )
