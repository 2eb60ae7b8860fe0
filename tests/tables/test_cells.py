from datetime import date
from decimal import Decimal

import pytest

from citewise.language.dates import date_in
from citewise.language.quantities import decimal_marks, number_in


@pytest.mark.parametrize(
    ("cell", "mark", "value", "unit"),
    [
        ("1,234.50", ".", "1234.5", ""),
        ("1.234,50 €", ",", "1234.5", "EUR"),
        ("1\u202f234,5", ",", "1234.5", ""),
        ("($300)", ".", "-300", "USD"),
        ("\u221212%", ".", "-12", "%"),
        ("'42", ".", "42", ""),
        ("1.2万元", ".", "12000", "CNY"),
        ("5 kg", ".", "5", "kg"),
    ],
)
def test_numbers(cell, mark, value, unit):
    assert number_in(cell, mark) == (Decimal(value), unit)


@pytest.mark.parametrize("cell", ["12-15", "about 3", "1,2,3", "=1+1", "AB-12"])
def test_what_is_no_number(cell):
    assert number_in(cell, ".") is None


def test_only_a_cell_that_can_be_read_one_way_settles_the_decimal_mark():
    marks = [decimal_marks([cell]) for cell in ("1,234", "84,50", "0,125", "1,234.5")]
    assert marks == [set(), {","}, {","}, {"."}]


@pytest.mark.parametrize(
    "cell",
    [
        "2031-03-09",
        "2031/3/9 14:00",
        "2031年3月9日",
        "09.03.2031",
        "9 March 2031",
        "Mar 9, 2031",
        "09-Mar-31",
    ],
)
def test_dates(cell):
    assert date_in(cell, day_first=True) == date(2031, 3, 9)
