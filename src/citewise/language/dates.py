"""Days, months, quarters, halves, years and ranges: in a question, a passage or a cell."""

import calendar
import re
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache

from citewise.core.items import Span
from citewise.language.language import plain_cell
from citewise.language.units import numeral_value

MONTHS = "January February March April May June July August September October November December"

_MONTH_NUMBERS = {
    spelling: number
    for number, name in enumerate(MONTHS.lower().split(), start=1)
    for spelling in (name, name[:3], name[:4] if number == 9 else name)
}
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "上": 1, "下": 2}
_MONTH = "|".join(sorted(_MONTH_NUMBERS, key=len, reverse=True))
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_RECENT_YEAR = r"(?:19|20)\d\d"


def _dates_with(year: str) -> re.Pattern[str]:
    return re.compile(
        rf"(?<![\w$€£¥.](?<=[ -~€£¥]))(?:(?P<numeric>\d{{4}}[-/.]\d\d?[-/.]\d\d?"
        rf"|\d\d?[-/.]\d\d?[-/.]\d{{4}})"
        rf"|(?:(?P<year>{year})(?: ?年的?| |-)?)?(?:"
        rf"(?:(?P<day>{_DAY}) (?:of )?)?(?P<month>{_MONTH})(?![a-z])\.?(?: "
        rf"(?P<day_after>{_DAY})(?!\d))?"
        rf"|(?:(?P<from_month>1[01]|[1-9]) ?[-–—~至] ?)?"
        rf"(?P<han_month>\d\d?|十[一二]?|[一二三四五六七八九]) ?月份?"
        r"(?:(?P<han_day>\d\d?) ?[日号])?"
        rf"|q(?P<q>[1-4])|第?(?P<han_q>[1-4一二三四]) ?季度?"
        rf"|(?P<nth_q>first|second|third|fourth)[- ]quarter"
        rf"|h(?P<h>[12])|(?P<han_h>[上下])半年|(?P<nth_h>first|second)[- ]half(?: of the year)?"
        rf"|(?<=\d-)(?P<iso_month>[01]\d)"
        rf")(?:,? (?:of )?(?P<year_after>{year}))?"
        rf"|(?P<year_alone>{year})(?: ?年度?|(?![\d.,]?\d| ?[%元万])))"
        rf"(?![a-z\d](?<![年月日号度份].))"
    )


# Amid other words, 1500 is more likely an amount than a year.
_IN_TEXT, _ALONE = _dates_with(_RECENT_YEAR), _dates_with(r"\d{4}")
_ANY_YEAR = re.compile(rf"(?<![\d.,]){_RECENT_YEAR}(?![\d%]|[.,]\d)")  # Also in FY2021.
_TO = re.compile(r" ?(?:to|and|through|until|till|[-–—~到至]) ?")
_BEFORE = re.compile(
    r"(?P<word>before|after|since|until|from|between|by|截至|截止到?|自从?|从) ?(?:the )?$"
)
_AFTER = re.compile(r" ?(?P<word>[之以][前后来]|[前后起]|onwards?)")
_BOUNDS = {
    "before": ("before", "前"),
    "after": ("after", "后"),
    "since": ("since", "来", "起", "onward", "onwards"),
    "until": ("until", "by", "截至", "截止", "截止到"),
}
_NOT_A_MONTH = re.compile(r"may (?:i|we|be|have)\b")
_WEEKDAY_OR_TIME = re.compile(r"^[a-z]+day,? |[ t]\d\d?:\d\d.{0,15}$")
_SHORT_YEAR = re.compile(r"(?:\d\d?\D+\d\d?\D+|\d\d?\D*[a-z]{3}\D+|[a-z]\D+\d\d?\D+)(\d\d)")
_LONGEST_LEAD = 12


@dataclass
class Period:
    """Each end is a month and day in a year that may be left out."""

    span: Span
    year: int | None = None
    first: tuple[int, int] = (1, 1)
    last: tuple[int, int] = (12, 31)  # A day of 31 is the month's end.
    last_year: int | None = None
    is_range: bool = False
    bound: str = ""  # "before", "after", "since" or "until", if it is open at one end.
    bound_span: Span = (0, 0)
    is_unclear: bool = False  # There is no such day, or it could be day first or month first.

    @property
    def is_whole_year(self) -> bool:
        return (self.first, self.last, self.bound) == ((1, 1), (12, 31), "")

    def days(self, usual_year: int) -> tuple[date, date]:
        year = self.year or usual_year
        last_year = self.last_year or year + (self.last < self.first)
        last_day = min(self.last[1], calendar.monthrange(last_year, self.last[0])[1])
        start, end = date(year, *self.first), date(last_year, self.last[0], last_day)
        day = timedelta(days=1)
        match self.bound:
            case "before":
                return date.min, start - day
            case "after":
                return end + day, date.max
            case "since":
                return start, date.max
            case "until":
                return date.min, end
        return start, end


def dates_in(text: str) -> list[Period]:
    """`text` is in lower case."""
    periods: list[Period] = []
    for match in _IN_TEXT.finditer(text):
        if not _NOT_A_MONTH.match(text, match.start()):
            period = _period(match, (True, False))
            if not (periods and _extended(periods[-1], period, text)):
                periods.append(period)
    for period in (each for each in periods if not each.is_range):
        found = _AFTER.match(text, period.span[1]) or _word_before(period, text)
        for bound, endings in _BOUNDS.items():
            if found and found["word"].endswith(endings):
                period.bound, period.bound_span = bound, found.span()
    return periods


def date_in(cell: str, day_first: bool) -> date | None:
    """The day that a whole cell names, or the first of its month."""
    text = _WEEKDAY_OR_TIME.sub("", plain_cell(cell).lower())
    if short := _SHORT_YEAR.fullmatch(text):
        text = f"{text[:-2]}{20 if int(short[1]) < 69 else 19}{short[1]}"
    text = text.replace("-", " ") if text.islower() else text.replace(" ", "")
    match = _ALONE.fullmatch(text) or _ALONE.fullmatch(f"{text}日")
    period = _period(match, (day_first,)) if match else None
    if period and period.year and period.first[0] == period.last[0] and not period.is_unclear:
        return date(period.year, *period.first)
    return None


def periods_in(text: str) -> dict[str, set[int]]:
    """The years, halves and quarters, by kind: Y, H or Q. A kind that is not named is left out."""
    found = {"Y": set(map(int, _ANY_YEAR.findall(text)))}
    for kind, number in parts_of_year(text):
        found.setdefault(kind, set()).add(number)
    return {kind: values for kind, values in found.items() if values}


@lru_cache(maxsize=512)
def parts_of_year(text: str) -> dict[tuple[str, int], str]:
    """Each half or quarter, in any spelling, with the words that name it."""
    text, found = text.lower().replace("_", " "), {}
    for period in dates_in(text):
        (first, first_day), (last, last_day) = period.first, period.last
        for kind, months in (("Q", 3), ("H", 6)):
            if (first_day, last_day, last - first + 1, last % months) == (1, 31, months, 0):
                found[kind, last // months] = _ANY_YEAR.sub("", text[slice(*period.span)])
    return found


def months_meant(label: str) -> range | None:
    """Those of a label that has no year, such as Mar, Q2 or 三月."""
    text = label.lower().strip(" .")
    if number := _MONTH_NUMBERS.get(text):
        return range(number, number + 1)
    periods = [each for each in dates_in(text) if each.span == (0, len(text)) and not each.year]
    is_whole = periods and (periods[0].first[1], periods[0].last[1]) == (1, 31)
    return range(periods[0].first[0], periods[0].last[0] + 1) if is_whole else None


def months_in(text: str) -> tuple[list[tuple[Span, int]], set[int]]:
    """Each month that is named in English; and where the month of each 2024-03-09 begins."""
    named, numbered = [], set()
    for match in _ALONE.finditer("".join(character.lower()[0] for character in text)):
        word, span = match["month"], match.span("month")
        has_number = match["day"] or match["day_after"] or match["year_after"]
        # Alone, "May" may open a question, and "Jan" may be a person.
        is_sure = has_number or (word == "may" and span[0] > 1) or len(word or "") > 3
        if word and is_sure and text[span[0]].isupper():
            named.append((span, _MONTH_NUMBERS[word]))
        elif (match["numeric"] or "")[:4].isdecimal():
            numbered.add(match.start() + 5)
    return named, numbered


def _extended(last: Period, period: Period, text: str) -> bool:
    """Make a range of the two, if the words between them say so."""
    joint, opening = _TO.fullmatch(text, last.span[1], period.span[0]), _word_before(last, text)
    if not joint or ("and" in joint[0] and not (opening and opening["word"] == "between")):
        return False
    last.last, last.last_year, last.is_range = period.last, period.year, True
    last.year = last.year or (period.year and period.year - (last.last < last.first))
    last.span = opening.start() if opening else last.span[0], period.span[1]
    last.is_unclear |= period.is_unclear
    return True


def _word_before(period: Period, text: str) -> re.Match[str] | None:
    return _BEFORE.search(text, max(0, period.span[0] - _LONGEST_LEAD), period.span[0])


def _period(match: re.Match[str], day_orders: tuple[bool, ...]) -> Period:
    if match["numeric"]:
        a, b, c = map(int, re.split("[-/.]", match["numeric"]))
        ways = [(c, b, a) if day_first else (c, a, b) for day_first in day_orders]
        days = {way for way in ([(a, b, c)] if match[0][:4].isdecimal() else ways) if _exists(*way)}
        if len(days) != 1:
            return Period(match.span(), is_unclear=True)
        in_year, in_month, on_day = days.pop()
        return Period(match.span(), in_year, (in_month, on_day), (in_month, on_day))
    year = _number(match, "year", "year_after", "year_alone")
    first, last = 1, 12
    if (month := _number(match, "month", "han_month", "iso_month")) is not None:
        first, last = _number(match, "from_month") or month, month
    elif quarter := _number(match, "q", "han_q", "nth_q"):
        first, last = 3 * quarter - 2, 3 * quarter
    elif half := _number(match, "h", "han_h", "nth_h"):
        first, last = 6 * half - 5, 6 * half
    day = _number(match, "day", "day_after", "han_day")
    if not _exists(year or 2000, last, day or 1):
        return Period(match.span(), is_unclear=True)
    return Period(match.span(), year, (first, day or 1), (last, day or 31))


def _exists(year: int, month: int, day: int) -> bool:
    return year > 0 and 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]


def _number(match: re.Match[str], *groups: str) -> int | None:
    if not (word := next(filter(None, map(match.group, groups)), "")):
        return None
    named = _MONTH_NUMBERS.get(word) or _ORDINALS.get(word)
    return named or int(numeral_value(word.rstrip("stndrh")) or 0)
