"""The value in a cell: a number with its unit, or a date."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from citewise.checking.units import MONTHS

CURRENCIES = {
    name: code
    for code, names in {
        "USD": "$ us$ usd dollar dollars 美元",
        "EUR": "€ eur euro euros 欧元",
        "GBP": "£ gbp pound pounds 英镑",
        "CNY": "¥ cny rmb yuan 元 块 人民币",
        "CHF": "chf franc francs",
        "JPY": "jpy yen 円 日元",
        "HKD": "hk$ hkd 港元",
        "CAD": "c$ cad",
        "AUD": "a$ aud",
        "INR": "₹ inr",
    }.items()
    for name in names.split()
}
SCALES = {"k": 10**3, "thousand": 10**3, "million": 10**6, "万": 10**4, "亿": 10**8}
MONTH_NUMBERS = {
    spelling: number
    for number, name in enumerate(MONTHS.lower().split(), start=1)
    for spelling in (name, name[:3], name[:4] if number == 9 else name)
}

_NUMBER = re.compile(
    r"(?P<open>\()?(?P<sign>[-+]?) ?(?P<before>[A-Z]{0,2}[$€£¥₹]|[A-Z]{3}(?= ))? ?(?P<inner>-?)"
    r"(?P<digits>\d[\d,.' ]{0,30}(?<![,.' ])|\.\d{1,20})(?P<exponent>[eE][-+]?\d\d?)?"
    r" ?(?P<scale>[万亿])?(?P<after>[%$€£¥]|°?[^\W\d_]{1,8})?\)?(?P<trailing>-)?"
)
_GROUPED = {
    ".": re.compile(r"(?:\d+|\d{1,3}(?:[,' ]\d{2,3})*[,' ]\d{3})?(?:\.\d+)?"),
    ",": re.compile(r"(?:\d+|\d{1,3}(?:[.' ]\d{3})+)(?:,\d+)?"),
}
_TIME = r"(?:[ T]\d\d?:\d\d.{0,15})?"
_YEAR_FIRST = re.compile(
    rf"(\d{{4}}) ?[-/.年] ?(\d\d?) ?(?:[-/.月] ?(\d\d?) ?[日号]?|月){_TIME}|(\d{{4}})-(\d\d)"
)
_YEAR_LAST = re.compile(rf"(\d\d?)[-/.](\d\d?)[-/.](\d{{4}}|\d\d){_TIME}")
_WITH_NAME = re.compile(
    rf"(?:[a-z]+day,? )?(?:(\d\d?)(?:st|nd|rd|th)?[- ])?([a-z]{{3,9}})\.?[- ]"
    rf"(?:(\d\d?)(?:st|nd|rd|th)?,? )?(\d{{4}}|\d\d){_TIME}"
)
_NO_VALUE = re.compile(r"\W*|n\W?a\W?|tb[acd]|none|nil|null|无|暂无|不适用|待定", re.I)


class Number(NamedTuple):
    value: Decimal
    unit: str  # A currency's code, "%", or the letters after it.


def is_empty(cell: str) -> bool:
    return _NO_VALUE.fullmatch(cell) is not None


def number_in(cell: str, decimal_mark: str) -> Number | None:
    match = _NUMBER.fullmatch(_plain(cell))
    if not match or not _GROUPED[decimal_mark].fullmatch(match["digits"]):
        return None
    whole, _, fraction = match["digits"].partition(decimal_mark)
    digits = f"0{''.join(filter(str.isdecimal, whole))}.{fraction}{match['exponent'] or ''}"
    value = Decimal(digits) * SCALES.get(match["scale"], 1)
    is_negative = match["open"] or "-" in (match["sign"], match["inner"], match["trailing"])
    unit = match["before"] or match["after"] or ""
    return Number(-value if is_negative else value, CURRENCIES.get(unit.lower(), unit))


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """Those that some cell can only be read with. 1,234 alone could be either."""
    marks: set[str] = set()
    for cell in cells:
        if "," in cell or "." in cell:
            possible = [mark for mark in ".," if number_in(cell, mark)]
            is_fraction = len(possible) == 2 and cell.lstrip("-").startswith(("0,", "0."))
            marks.update(possible if len(possible) == 1 else cell.lstrip("-")[1] * is_fraction)
    return marks


def date_in(cell: str, day_first: bool) -> date | None:
    text = _plain(cell).lower()
    with suppress(ValueError, KeyError):
        if match := _YEAR_FIRST.fullmatch(text):
            year, month, *day = map(int, filter(None, match.groups()))
            return date(year, month, *day or [1])
        if match := _YEAR_LAST.fullmatch(text):
            first, second, year = map(int, match.groups())
            return date(_in_full(year), *((second, first) if day_first else (first, second)))
        if (match := _WITH_NAME.fullmatch(text)) and (match[1] or match[3] or len(match[4]) == 4):
            number = int(match[1] or match[3] or 1)
            return date(_in_full(int(match[4])), MONTH_NUMBERS[match[2]], number)
    return None


def _in_full(year: int) -> int:
    return year if year > 99 else year + (2000 if year < 69 else 1900)


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).replace("−", "-").replace("’", "'").strip(" '")
