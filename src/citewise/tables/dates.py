"""The days, months, quarters, years and ranges in a question."""

import calendar
import re
from dataclasses import dataclass
from datetime import date, timedelta

from citewise.tables.cells import MONTH_NUMBERS, date_in
from citewise.tables.marking import Marked
from citewise.tables.query import TableError
from citewise.text.sentences import Span

_HAN_MONTHS = "一 二 三 四 五 六 七 八 九 十 十一 十二".split()  # noqa: SIM905
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "上": 1, "下": 2}
_MONTH = "|".join(sorted(MONTH_NUMBERS, key=len, reverse=True))
_YEAR = r"(?:19|20)\d\d"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_POINT = re.compile(
    rf"(?<![\w$€£¥.](?<=[ -~€£¥]))(?:(?P<numeric>\d{{4}}[-/.]\d\d?[-/.]\d\d?"
    rf"|\d\d?[-/.]\d\d?[-/.]\d{{4}})"
    rf"|(?:(?P<year>{_YEAR})(?: ?年的?| |-)?)?(?:"
    rf"(?:(?P<day>{_DAY}) (?:of )?)?(?P<month>{_MONTH})(?![a-z])\.?(?: "
    rf"(?P<day_after>{_DAY})(?!\d))?"
    rf"|(?P<han_month>\d\d?|十[一二]?|[一二三四五六七八九]) ?月份?(?:(?P<han_day>\d\d?) ?[日号])?"
    rf"|q(?P<q>[1-4])|第?(?P<han_q>[1-4一二三四])季度|(?P<nth_q>first|second|third|fourth) quarter"
    rf"|h(?P<h>[12])|(?P<han_h>[上下])半年|(?P<nth_h>first|second) half(?: of the year)?"
    rf"|(?<=\d-)(?P<iso_month>[01]\d)"
    rf")(?:,? (?:of )?(?P<year_after>{_YEAR}))?"
    rf"|(?P<year_alone>{_YEAR})(?: ?年度?|(?![\d.,]?\d| ?[%元万])))(?![a-z\d](?<![年月日号度份].))"
)
_TO = re.compile(r" ?(?:to|and|through|until|till|[-–~到至]) ?")
_BEFORE = re.compile(
    r"(?P<word>before|after|since|until|from|between|by|截至|截止到?|自从?|从) ?(?:the )?$"
)
_AFTER = re.compile(r" ?(?P<word>[之以][前后来]|[前后起]|onwards?)")
_NOT_A_MONTH = re.compile(r"may (?:i|we|be|have)\b")


@dataclass
class Period:
    """Each end is a month and day in a year that may be left out."""

    span: Span
    year: int | None
    first: tuple[int, int]
    last: tuple[int, int]  # A day of 31 is the month's end.
    last_year: int | None = None
    bound: str = ""  # "before", "after", "since" or "until", if it is open at one end.

    @property
    def is_whole_year(self) -> bool:
        return (self.first, self.last, self.bound) == ((1, 1), (12, 31), "")

    def days(self, years: set[int]) -> tuple[date, date]:
        """`years` are those in which the column has a date in these months."""
        if self.year is None and len(years) > 1:
            raise TableError("which year", ", ".join(map(str, sorted(years))))
        year = self.year or min(years)
        last_year = self.last_year or year + (self.last < self.first)
        last_day = min(self.last[1], calendar.monthrange(last_year, self.last[0])[1])
        start, end = date(year, *self.first), date(last_year, self.last[0], last_day)
        day = timedelta(days=1)
        return {
            "before": (date.min, start - day),
            "after": (end + day, date.max),
            "since": (start, date.max),
            "until": (date.min, end),
        }.get(self.bound, (start, end))


def take_periods(question: Marked) -> list[Period]:
    periods: list[Period] = []
    for match in list(_POINT.finditer(question.rest)):
        if _NOT_A_MONTH.match(question.text, match.start()):
            continue
        period = _period(match)
        question.cross_off(period.span)
        last = periods[-1] if periods else None
        joint = last and _TO.fullmatch(question.text, last.span[1], period.span[0])
        opening = last and _BEFORE.search(question.text, 0, last.span[0])
        if last and joint and ("and" not in joint[0] or (opening and opening[1] == "between")):
            last.last, last.last_year = period.last, period.year
            last.year = last.year or (period.year and period.year - (last.last < last.first))
            last.span, last.bound = (
                (opening.start() if opening else last.span[0], match.end()),
                "range",
            )
            question.cross_off(last.span)
        else:
            periods.append(period)
    for period in periods:
        period.bound = "" if period.bound else _take_bound(question, period.span)
    return periods


def _take_bound(question: Marked, span: Span) -> str:
    found = _AFTER.match(question.rest, span[1]) or _BEFORE.search(question.rest, 0, span[0])
    word = found["word"] if found else ""
    bounds = {
        "before": ("before", "前"),
        "after": ("after", "后"),
        "since": ("since", "来", "起", "onward", "onwards"),
        "until": ("until", "by", "截至", "截止", "截止到"),
    }
    bound = next((name for name, endings in bounds.items() if word.endswith(endings)), "")
    if found and bound:
        question.cross_off(found.span())
    return bound


def _period(match: re.Match[str]) -> Period:
    if text := match["numeric"]:
        readings = {date_in(text, day_first) for day_first in (True, False)} - {None}
        if len(readings) != 1 or not (day := readings.pop()):
            raise TableError("which day", text)
        return Period(match.span(), day.year, (day.month, day.day), (day.month, day.day))
    year = _number(match["year"] or match["year_after"] or match["year_alone"])
    first, months = 1, 12
    if month := _number(match["month"] or match["han_month"] or match["iso_month"]):
        first, months = month, 1
    elif quarter := _number(match["q"] or match["han_q"] or match["nth_q"]):
        first, months = 3 * quarter - 2, 3
    elif half := _number(match["h"] or match["han_h"] or match["nth_h"]):
        first, months = 6 * half - 5, 6
    number = _number(match["day"] or match["day_after"] or match["han_day"])
    if first > 12 or (number or 0) > calendar.monthrange(year or 2000, first)[1]:
        raise TableError("which day", match[0])
    return Period(match.span(), year, (first, number or 1), (first + months - 1, number or 31))


def _number(word: str | None) -> int | None:
    if not word:
        return None
    if word in _HAN_MONTHS:
        return _HAN_MONTHS.index(word) + 1
    return MONTH_NUMBERS.get(word) or _ORDINALS.get(word) or int(word.rstrip("stndrh"))
