"""Periods that are counted from today, such as "last month" and 最近30天."""

import re
from datetime import date, timedelta

from citewise.language.dates import Period

_RELATIVE = re.compile(
    r"\b(?:(?:the )?(?:last|past) (?P<count>\d{1,3}) (?P<units>day|week|month)s"
    r"|(?<!the )(?P<which>last|this|next) (?P<unit>week|month|quarter|year)"
    r"|(?P<day>today|yesterday))\b"
    r"|(?:最?近|过去)(?P<han_count>\d{1,3})个?(?P<han_units>[天周月])"
    r"|(?P<han_which>[上本这下去今明昨])个?(?P<han_unit>周|星期|月|季度|年|天)"
)
_OFFSETS = {"last": -1, "next": 1, "yesterday": -1, "上": -1, "去": -1, "昨": -1, "下": 1, "明": 1}
_UNITS = {"天": "day", "周": "week", "星期": "week", "月": "month", "季度": "quarter", "年": "year"}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}


def relative_periods(text: str, today: date) -> list[Period]:
    """`text` is in lower case. A week begins on Monday."""
    periods = []
    for match in _RELATIVE.finditer(text):
        written = (
            match["units"] or match["unit"] or match["han_units"] or match["han_unit"] or "day"
        )
        unit = _UNITS.get(written, written)
        if count := int(match["count"] or match["han_count"] or 0):
            start, end = _counted_back(today, unit, count) + timedelta(days=1), today
        else:
            offset = _OFFSETS.get(match["which"] or match["day"] or match["han_which"], 0)
            start, end = (
                _start(today, unit, offset),
                _start(today, unit, offset + 1) - timedelta(days=1),
            )
        periods.append(
            Period(
                match.span(), start.year, (start.month, start.day), (end.month, end.day), end.year
            )
        )
    return periods


def _start(today: date, unit: str, offset: int) -> date:
    if unit == "day":
        return today + timedelta(days=offset)
    if unit == "week":
        return today + timedelta(days=7 * offset - today.weekday())
    size = _MONTHS_IN[unit]
    year, month = divmod(12 * today.year + (today.month - 1) // size * size + offset * size, 12)
    return date(year, month + 1, 1)


def _counted_back(today: date, unit: str, count: int) -> date:
    if unit != "month":
        return today - timedelta(days=count * 7 if unit == "week" else count)
    last_day = _start(today, unit, 1 - count) - timedelta(days=1)
    return last_day.replace(day=min(today.day, last_day.day))
