"""A query, its result and its problems in plain words, in both languages."""

import calendar
from datetime import date
from decimal import ROUND_HALF_UP, Decimal

from citewise.core.messages import phrase
from citewise.language.dates import MONTHS
from citewise.language.language import Language
from citewise.tables.column import NO_UNIT, Column, Value
from citewise.tables.engine import Result
from citewise.tables.query import Condition, TableError, TableQuery
from citewise.tables.table import Table

_MOST_VALUES = 6


def say(key: str, language: Language, *values: object) -> str:
    return phrase(f"table: {key}", language, *values)


def declined(error: TableError, source: str, names: list[str], language: Language) -> str:
    cause = say(error.problem, language, *error.details).replace(" ()", "").replace("（）", "")
    return say("declined", language, source, cause, ", ".join(names))


def described(table: Table, query: TableQuery, result: Result, language: Language) -> str:
    """As in: Sum of Amount where Category is Travel: 7 of 250 rows."""
    order = say(query.order, language) if query.order else ""
    is_ranked = query.operation == "list" and order
    text = (
        say("ranked", language, query.column, order) if is_ranked else figure_name(query, language)
    )
    if query.group_by and query.operation != "list":
        first = say(query.period, language) if query.period else query.group_by
        text += say("by", language, say("and", language).join(filter(None, [first, query.then_by])))
        text += say("first", language, order) if order else ""
    tests = [_condition(table, each, language) for each in query.where]
    if query.any_of:
        tests.append(say("or", language).join(_condition(table, c, language) for c in query.any_of))
    if tests:
        text += say("where", language, say("and", language).join(tests))
    if query.having:
        having = query.having.model_copy(update={"column": figure_name(query, language)})
        text += say("having", language, _condition(table, having, language))
    if query.compare in ("difference", "growth"):
        ends = (", ".join(result.figures[at][0]) for at in (0, -1))
        text += say(query.compare, language, *ends)
    left_out = table.left_out_of(query.operation)
    text += say("covers", language, result.matched, len(table.rows) - len(left_out))
    text += say("totals", language, len(left_out)) if left_out else ""
    if charges := sorted(table.charges.intersection(result.rows)):
        text += say(
            "charges", language, "; ".join(table.rows[n].name for n in charges[:_MOST_VALUES])
        )
    for key, counts in (("empty", result.empty), ("unreadable", result.unreadable)):
        text += "".join(say(key, language, name, count) for name, count in counts.items())
    return text


def figure_name(query: TableQuery, language: Language) -> str:
    measure = " × ".join(filter(None, [query.column, query.times]))
    name = (
        say(query.operation, language, " − ".join(filter(None, [measure, query.minus])))
        if not query.position
        else say(f"{query.position} row", language)
    )
    return say("share", language, name) if query.compare == "share" else name


def shown(value: Value, unit: str = "") -> str:
    if not isinstance(value, Decimal):
        return str(value or "-")
    return f"{value:,f}{'' if unit in ('%', '') else ' '}{unit}"


def rounded(value: Value, places: int) -> Value:
    """A mean, to the cells' own decimals or two. A small one keeps three significant digits."""
    if not isinstance(value, Decimal):
        return value
    step = Decimal(1).scaleb(-max(2, places, 2 - value.adjusted()))
    return value.quantize(step, ROUND_HALF_UP)


def unit_of(column: Column | None, rows: list[int]) -> str:
    if column is None or not column.is_numeric:
        return ""
    return (
        next((column.units[n] for n in rows if column.units[n] not in ("", NO_UNIT)), "")
        if column.units
        else column.unit
    )


def _condition(table: Table, condition: Condition, language: Language) -> str:
    name, test, values = condition.column, condition.test, condition.values
    column = table.column(name)
    if test == "between" and len(set(values)) == 1:
        test, values = "is", values[:1]
    if (
        test == "between"
        and column
        and column.kind == "date"
        and (month := _month(values, language))
    ):
        return say("in", language, name, month)
    if test.startswith("is"):
        shown_values = values if len(values) <= _MOST_VALUES else [*values[:_MOST_VALUES], "…"]
        return say(test, language, name, say("or", language).join(shown_values))
    return (
        say(test, language, name, *values)
        if test.endswith("between")
        else f"{name} {test} {values[0]}"
    )


def _month(ends: list[str], language: Language) -> str:
    try:
        start, end = map(date.fromisoformat, ends)
    except ValueError:
        return ""
    if (start.day, end) != (1, start.replace(day=calendar.monthrange(start.year, start.month)[1])):
        return ""
    english = f"{MONTHS.split()[start.month - 1]} {start.year}"
    return f"{start.year}年{start.month}月" if language == "zh" else english
