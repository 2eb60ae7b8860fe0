"""A query, its result and its problems in plain words, in both languages."""

import calendar
from datetime import date
from decimal import ROUND_HALF_UP, Decimal

from citewise.checking.units import MONTHS
from citewise.tables.engine import Result
from citewise.tables.query import Condition, TableError, TableQuery
from citewise.tables.table import Column, Table, Value
from citewise.text.language import Language

PROBLEMS = {
    "not understood": (
        "I could not match “{}” to its columns or values",
        "“{}”对应不上表中的列或取值",
    ),
    "two meanings": ("“{}” could mean {}", "“{}”可能指：{}"),
    "which column": ("name the column to use ({})", "请指明用哪一列（{}）"),
    "which year": ("it has dates in {}, so name the year", "表中有 {} 年的日期，请指明年份"),
    "which day": ("write the date “{}” as 2024-03-31", "请把日期“{}”写成 2024-03-31 的形式"),
    "which table": ("several tables fit ({}), so name one", "有几张表都符合（{}），请指明一张"),
    "rows or units": (
        "ask for the number of rows, or for the total of {}",
        "请说明是要行数，还是要{}的合计",
    ),
    "not people": (
        "it does not name a person in each row, so ask how many rows",
        "表中的每一行不一定是一个人，请改问“有多少条”",
    ),
    "unsupported": ("“{}” is not one of the operations that I can do", "暂不支持“{}”这种计算"),
    "no column": ("it has no column “{}”", "表中没有“{}”这一列"),
    "no value": ("“{}” is not a value of {}", "“{}”不是{}列的取值"),
    "not numbers": ("the column {} does not hold numbers", "{}列不是数字"),
    "units": (
        "the column {} mixes {}; keep each in its own rows or column",
        "{}列混有 {}，请分开统计",
    ),
    "dates": (
        "the dates in {} could be day first or month first; save them as 2024-03-31",
        "{}列的日期分不清是日在前还是月在前，请改存为 2024-03-31 的形式",
    ),
    "decimals": (
        "the column {} has both a point and a comma as its decimal mark",
        "{}列的小数点有的用点，有的用逗号",
    ),
    "too large": ("it is too large to work through", "表太大，无法计算"),
}
_WORDS = {
    "declined": (
        "I can't work that out from {}: {}. Its columns are: {}.",
        "无法根据 {} 算出结果：{}。该表的列有：{}。",
    ),
    "list": ("Rows", "列出各行"),
    "ranked": ("Rows with the {1} {0}", "按{0}取{1}的行"),
    "count": ("Count of rows", "行数"),
    "distinct": ("Number of different values of {}", "{}的不同取值个数"),
    "sum": ("Sum of {}", "{}的合计"),
    "mean": ("Mean of {}", "{}的平均值"),
    "minimum": ("Lowest {}", "{}的最小值"),
    "maximum": ("Highest {}", "{}的最大值"),
    "highest": ("highest", "最高"),
    "lowest": ("lowest", "最低"),
    "by": (" by {}", "，按{}分组"),
    "first": (", {} first", "，{}的在前"),
    "where": (" where {}", "，条件是{}"),
    "and": (" and ", "，且"),
    "or": (" or ", "或"),
    "is": ("{} is {}", "{}为{}"),
    "is not": ("{} is not {}", "{}不是{}"),
    "in": ("{} is in {}", "{}在{}"),
    "between": ("{} is from {} to {}", "{}从 {} 到 {}"),
    "not between": ("{} is not from {} to {}", "{}不在 {} 到 {} 之间"),
    "covers": (": {:,} of {:,} rows.", "：共 {1:,} 行，其中 {0:,} 行符合。"),
    "totals": (" Total rows left out: {:,}.", "未计入合计行 {:,} 行。"),
    "empty": (" Empty cells in {}: {:,}.", "{}列有 {:,} 个空单元格。"),
    "unreadable": (
        " Unreadable cells in {}, left out: {:,}.",
        "{}列有 {:,} 个单元格无法识别，未计入。",
    ),
    "shown": (" The first {} are shown.", "以上是前 {} 个。"),
    "none": ("No row matches.", "没有符合条件的行。"),
    "blank": ("(empty)", "（空）"),
    "month": ("month", "月"),
    "quarter": ("quarter", "季度"),
    "year": ("year", "年"),
    "day": ("day", "日"),
}


def say(key: str, language: Language, *values: object) -> str:
    return (_WORDS.get(key) or PROBLEMS[key])[language == "zh"].format(*values)


def declined(error: TableError, source: str, names: list[str], language: Language) -> str:
    cause = say(error.problem, language, *error.details).replace(" ()", "").replace("（）", "")
    return say("declined", language, source, cause, ", ".join(names))


def described(table: Table, query: TableQuery, result: Result, language: Language) -> str:
    """As in: Sum of Amount where Category is Travel: 7 of 250 rows."""
    order = say(query.order, language) if query.order else ""
    is_ranked = query.operation == "list" and order
    text = say("ranked" if is_ranked else query.operation, language, query.column, order)
    if query.group_by and query.operation != "list":
        text += say("by", language, say(query.period, language) if query.period else query.group_by)
        text += say("first", language, order) if order else ""
    if query.where:
        tests = (_condition(table, each, language) for each in query.where)
        text += say("where", language, say("and", language).join(tests))
    text += say("covers", language, result.matched, len(table.rows) - len(table.totals))
    text += say("totals", language, len(table.totals)) if table.totals else ""
    for key, counts in (("empty", result.empty), ("unreadable", result.unreadable)):
        text += "".join(say(key, language, name, count) for name, count in counts.items())
    return text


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
        next((column.units[n] for n in rows if column.units[n]), "")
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
        return say(test, language, name, say("or", language).join(values))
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
