"""Queries that compare, combine two columns, test a group's total, or go by a row's position."""

import re
from collections.abc import Callable
from typing import cast

from citewise.core.rules import is_on
from citewise.language.dates import dates_in
from citewise.language.wanted import wanted_by
from citewise.tables.measures import only
from citewise.tables.query import Operation, Period, Position, TableError, TableQuery
from citewise.tables.question import TableQuestion
from citewise.tables.table import Table

_POSITIONS = ("after", "before", "first", "last")
_TO = re.compile(r" (?:to|and) |[到至]")
_RANKINGS = {"highest", "lowest", "rank", "latest", "earliest"}


def special_query(
    asked: TableQuestion, table: Table, query: TableQuery, measure: Callable[[], str]
) -> bool:
    """Fills in `query` and returns True, if the question asks for one of these."""
    cues = asked.cues.keys()
    if cues & set(_POSITIONS):
        if not is_on("row_by_position"):
            raise TableError("not understood", "")
        _by_position(asked, table, query)
    elif cues & {"difference", "growth", "share", "times"} and cues & _RANKINGS:
        raise TableError("not understood", asked.said(min(cues & _RANKINGS)))
    elif "times" in cues or ("difference" in cues and len(_figures_named(asked)) == 2):
        _of_two_columns(asked, query)
    elif cues & {"difference", "growth"}:
        _between_two_groups(asked, table, query, measure)
    elif "share" in cues:
        is_of_a_figure = asked.hint or _figures_named(asked)
        query.operation, query.column = ("sum", measure()) if is_of_a_figure else ("count", None)
        query.compare = "share"
        _check_the_whole(query)
    else:
        return _of_a_groups_figure(asked, table, query)
    return True


def _figures_named(asked: TableQuestion) -> list[str]:
    free = (link for link in asked.mentions(True) if not link.is_used)
    return [only(link.columns, asked.as_written(link)).name for link in free]


def _aggregation(asked: TableQuestion) -> Operation:
    return "mean" if "mean" in asked.cues else "median" if "median" in asked.cues else "sum"


def _check_the_whole(query: TableQuery) -> None:
    """With two conditions, either may mark out the whole that the other is a share of."""
    if not query.group_by and len(query.where) + bool(query.any_of) != 1:
        raise TableError("which whole")


def _by_position(asked: TableQuestion, table: Table, query: TableQuery) -> None:
    cues = asked.cues.keys()
    position = next(name for name in _POSITIONS if name in cues)
    if others := cues - {position, "how much", "single"} or query.group_by:
        said = others if isinstance(others, str) else asked.said(min(others))
        raise TableError("not understood", said)
    if position == "last" and wanted_by(asked.marked.text) == "duration":  # There it is a verb.
        raise TableError("not understood", asked.said(position))
    dated = [column for column in table.columns if column.kind == "date" and not column.doubt]
    if position in ("first", "last") and len(dated) == 1 and None not in dated[0].values:
        query.column, query.limit = dated[0].name, asked.limit or 1
        query.order = "lowest" if position == "first" else "highest"
    else:
        query.position, query.limit = cast(Position, position), asked.limit
    for link in asked.conditions.mentions:  # The column of the row that is named is asked for too.
        link.is_used &= position in ("first", "last")


def _of_two_columns(asked: TableQuestion, query: TableQuery) -> None:
    names = _figures_named(asked)
    if len(names) != 2:
        raise TableError("not understood", asked.said("times"))
    query.operation, query.column = _aggregation(asked), names[0]
    if "times" in asked.cues:
        query.times = names[1]
    else:
        query.minus = names[1]


def _between_two_groups(
    asked: TableQuestion, table: Table, query: TableQuery, measure: Callable[[], str]
) -> None:
    pairs = [c for c in query.where if c.test in ("is", "between") and len(set(c.values)) == 2]
    column = table.column(pairs[0].column) if len(pairs) == 1 and not query.group_by else None
    if column is None or (pairs[0].test == "between" and column.kind == "text"):
        raise TableError("not two", str(len(pairs)))
    query.group_by, query.compare = (
        column.name,
        "growth" if "growth" in asked.cues else "difference",
    )
    if column.kind == "date":
        query.period = _period_of(asked)
    elif pairs[0].test == "between":  # From one year to another, in a column of years.
        pairs[0].test = "is"
    is_of_rows = "many" in asked.said("difference") or "count" in asked.cues
    if is_of_rows and not (_figures_named(asked) or asked.hint):
        query.operation = "count"
    else:
        query.operation, query.column = _aggregation(asked), measure()


def _period_of(asked: TableQuestion) -> Period:
    """That of the first period named. A range, as in "from Q1 to Q3", has it at both ends."""
    said = asked.marked.text[slice(*asked.periods[0].span)]
    ends = [each for part in _TO.split(said) for each in dates_in(part)] or asked.periods
    start, end = ends[0].days(ends[0].year or 2001)
    lengths: dict[Period, int] = {"day": 1, "month": 31, "quarter": 92, "year": 366}
    fitting = (name for name, days in lengths.items() if days - 3 <= (end - start).days + 1 <= days)
    if not (period := next(fitting, None)):
        raise TableError("not understood", said)
    return period


def _of_a_groups_figure(asked: TableQuestion, table: Table, query: TableQuery) -> bool:
    """As in "which customers spent over 500 in total"."""
    subjects = [
        k for k in asked.mentions(False) if not k.is_used and not table.is_one_per_row(k.columns[0])
    ]
    limits = [
        c
        for c in query.where
        if (column := table.column(c.column)) and column.is_numeric and c.test != "is"
    ]
    cues = asked.cues.keys()
    if (
        len(subjects) != 1
        or len(limits) != 1
        or query.group_by
        or not cues & {"sum", "mean", "median"}
    ):
        return False
    if cues & {*_RANKINGS, "count"}:
        return False
    query.group_by = only(subjects[0].columns, asked.as_written(subjects[0])).name
    query.operation, query.column, query.having = _aggregation(asked), limits[0].column, limits[0]
    query.where.remove(limits[0])
    return True
