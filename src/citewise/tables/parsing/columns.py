"""Give each column of a table its type, and each cell its value."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import filterfalse, pairwise

from citewise.language.dates import date_in
from citewise.language.quantities import Number, decimal_marks, number_in
from citewise.tables.column import Column, folded, is_empty
from citewise.tables.parsing.units import apply_unit_columns, column_of_numbers
from citewise.tables.query import TableError

_SHARE_OF_ONE_KIND = 0.6
_SAMPLE = 300
_ROWS_FOLLOWED, _FEWEST_STEPS = 30, 3
# With a leading zero, as a telephone number, or with more digits than a spreadsheet keeps.
_CODE = re.compile(r"0\d+|\+\d[\d ]{8,}|\d{16,}")
_HOW_MANY = re.compile(r"(?:number|no\.?|#) of\b", re.I)
_SHORTEST_RUN = 6  # Up to a smaller number, real amounts rise by ones often enough.
_FEWEST_DIGITS, _WIDEST_GAPS = 3, 3  # Of serial numbers, which leave few numbers out.
_MEASURES = ("money", "sum", "quantity", "level", "weight", "length")


def typed_columns(
    names: Sequence[str], rows: Sequence[Sequence[str]], is_semicolon_separated: bool
) -> list[Column]:
    cells = [[row[index] for row in rows] for index in range(len(names))]
    marks = [decimal_marks(filterfalse(is_empty, set(column))) for column in cells]
    known = set[str]().union(*marks)
    usual = "," if known == {","} else "."
    columns = [
        _column(name, texts, own or {usual})
        for name, texts, own in zip(names, cells, marks, strict=True)
    ]
    for at, (column, texts) in enumerate(zip(columns, cells, strict=True)):
        column.is_identifier = _names_rows(column, texts, is_first=at == 0)
        if column.is_numeric and not marks[at] and known != {","}:
            is_open = is_semicolon_separated and known != {"."}
            column.doubt = _doubt_about_thousands(column, texts, is_open)
    apply_unit_columns(columns, cells)
    measures = [column for column in columns if column.is_measure]
    for column in (each for each in measures if _is_running_total(each, measures)):
        column.sum_doubt = TableError("running total", column.name)
    return columns


def _is_running_total(column: Column, measures: list[Column]) -> bool:
    """As a balance is: from row to row it changes by one of the row's other figures."""
    pairs = enumerate(pairwise(column.values[:_ROWS_FOLLOWED]))
    steps = {
        n: abs(b - a) for n, (a, b) in pairs if isinstance(a, Decimal) and isinstance(b, Decimal)
    }
    steps = {n: step for n, step in steps.items() if step}
    if len(set(steps.values())) < _FEWEST_STEPS:
        return False
    others = [each.values for each in measures if each is not column]
    return any(  # The newest row may be the first or the last.
        all(any(each[n + shift] in (step, -step) for each in others) for n, step in steps.items())
        for shift in (0, 1)
    )


def _column(name: str, cells: list[str], marks: set[str]) -> Column:
    distinct = [cell for cell in dict.fromkeys(cells) if not is_empty(cell)]
    sample = distinct[:: max(1, len(distinct) // _SAMPLE)]
    needed = max(1, _SHARE_OF_ONE_KIND * len(sample))
    if sum(bool(date_in(cell, True) or date_in(cell, False)) for cell in sample) >= needed:
        return _dates(name, cells, distinct)
    readable = sum(any(number_in(cell, mark) for mark in marks) for cell in sample)
    if readable >= needed and not any(map(_CODE.fullmatch, distinct)):
        read: dict[str, Number] = {c: n for c in distinct if (n := number_in(c, max(marks)))}
        if column := column_of_numbers(name, cells, read):
            column.doubt = TableError("decimals", name) if len(marks) > 1 else None
            return column
    keys = {cell: folded(cell) for cell in set(cells) if not is_empty(cell, "text")}
    return Column(name, "text", [keys.get(cell) for cell in cells])


def _dates(name: str, cells: list[str], distinct: list[str]) -> Column:
    one, other = ({cell: date_in(cell, order) for cell in distinct} for order in (True, False))
    only_one = any(one[cell] and not other[cell] for cell in distinct)
    only_other = any(other[cell] and not one[cell] for cell in distinct)
    # Points between the parts are European, where the day comes first.
    is_open = one != other and only_one == only_other and (only_one or "." not in distinct[0])
    read = other if only_other and not only_one else one
    doubt = TableError("dates", name) if is_open else None
    return Column(name, "date", [read.get(cell) for cell in cells], doubt=doubt)


def _doubt_about_thousands(column: Column, cells: list[str], is_open: bool) -> TableError | None:
    """For a column in which no cell settles the decimal mark, as 1.200 does not.

    `is_open` if the file's language is unknown. Otherwise only 1.200 beside 950 is in doubt, as
    a column with three decimals would have 950.000.
    """
    read = {cell for cell, value in zip(cells, column.values, strict=True) if value is not None}
    marked = sorted(cell for cell in read if "." in cell or (is_open and "," in cell))
    is_padded = any(re.search(r"\.\d\d0", cell) for cell in marked)
    if marked and (is_open or (is_padded and len(marked) < len(read))):
        return TableError("thousands", marked[0], column.name)
    return None


def _names_rows(column: Column, cells: list[str], is_first: bool) -> bool:
    """By its name; or as ranks, ward numbers and invoice numbers do, by how they count up."""
    if column.kind != "number" or column.unit or column.units or _HOW_MANY.search(column.name):
        return False
    written = [cell for cell, value in zip(cells, column.values, strict=True) if value is not None]
    if not all(map(str.isdecimal, written)):
        return False
    numbers = [value for value in column.values if isinstance(value, Decimal)]
    is_unique = len(set(numbers)) == len(numbers)
    if column.is_a("identifier"):
        return is_unique or folded(column.name) != "number"
    is_plural = column.name.lower().endswith("s") and not column.name.lower().endswith("ss")
    if is_plural or column.is_a(*_MEASURES):
        return False
    if all(b - a in (0, 1) for a, b in pairwise([Decimal(0), *numbers])):
        return max(numbers) >= _SHORTEST_RUN
    span, distinct = max(numbers) - min(numbers), len(set(numbers))
    is_serial = distinct > 2 and span < _WIDEST_GAPS * distinct and span < min(numbers)
    is_long = min(map(len, written)) >= _FEWEST_DIGITS
    is_in_order = is_unique or numbers == sorted(numbers)
    return is_long and is_in_order and (is_serial or (is_first and _is_one_length(written)))


def _is_one_length(cells: list[str]) -> bool:
    return len(set(map(len, cells))) == 1
