"""Turn what a question says about rows into conditions."""

import re
from dataclasses import dataclass, replace
from datetime import date

from citewise.core.items import Span
from citewise.language.dates import Period, dates_in
from citewise.language.quantities import AMOUNT, Number, amount_in
from citewise.language.relative_dates import relative_periods
from citewise.language.units import SCALES, currency_code
from citewise.tables.column import Column
from citewise.tables.linking import Link, is_yes_or_no
from citewise.tables.marking import Marked, tokens
from citewise.tables.measures import dimension_in, likeliest_measure, only
from citewise.tables.periods import part_of_year_column, year_column
from citewise.tables.query import Condition, TableError, Test
from citewise.tables.table import Table
from citewise.tables.vocabulary import words

_COUNTER = "(?:[个件台本次天人岁]|分(?!钟))?"
_BETWEEN = re.compile(
    rf"(?:between|from) (?P<low>{AMOUNT}) (?:and|to) (?P<high>{AMOUNT})"
    rf"|(?P<han_low>{AMOUNT})[到至~](?P<han_high>{AMOUNT}){_COUNTER}(?![年月日号])"
)
_BETWEEN_NEGATION_AND_VALUE = r"yet|been|be|the|a|in|from|by|on|at|for|and|or|[已被在的和或、]"
_TRAILING_NEGATION = re.compile(r"[\0的]*(?:[以之]外|除外|不算)")


@dataclass
class Comparison:
    span: Span
    test: Test
    amounts: list[str]


def amount_of(text: str) -> Number:
    if amount := amount_in(text):
        return amount
    raise TableError("not understood", text)


def take_periods(question: Marked, only_ranges: bool = False) -> list[Period]:
    relative = [] if only_ranges else relative_periods(question.rest, date.today())
    for period in relative:
        question.cross_off(period.span)
    periods = [each for each in dates_in(question.rest) if each.is_range or not only_ranges]
    for period in periods:
        if period.is_unclear:
            raise TableError("which day", question.text[slice(*period.span)])
        question.cross_off(period.span)
        question.cross_off(period.bound_span)
    if len(relative) == 1 and relative[0].is_whole_year and periods and not periods[0].year:
        return [replace(period, year=relative[0].year) for period in periods]  # As in 去年5月.
    return [*relative, *periods]


def take_comparisons(question: Marked) -> list[Comparison]:
    found = []
    for match in list(_BETWEEN.finditer(question.rest)):
        ends = [match["low"] or match["han_low"], match["high"] or match["han_high"]]
        if not all(re.fullmatch(r" ?(?:19|20)\d\d", end) for end in ends):
            question.cross_off(match.span())
            found.append(Comparison(match.span(), "between", ends))
    tests: tuple[Test, ...] = (">=", "<=", ">", "<")
    for test in tests:
        pattern = re.compile(rf"(?:{words(test).pattern}) ?(?P<amount>{AMOUNT}){_COUNTER}")
        found += (
            Comparison(match.span(), test, [match["amount"]])
            for match in question.take_all(pattern)
        )
    for name, test in zip(("or more", "or less"), tests, strict=False):
        pattern = re.compile(rf"(?P<amount>{AMOUNT}){_COUNTER} ?(?:{words(name).pattern})")
        found += (
            Comparison(match.span(), test, [match["amount"]])
            for match in question.take_all(pattern)
        )
    return found


class Conditions:
    """Each method uses up the mentions of columns that it accounts for."""

    def __init__(self, question: Marked, table: Table, mentions: list[Link]) -> None:
        self._question, self._table, self.mentions = question, table, mentions
        self.found: list[Condition] = []
        self.places: dict[int, int] = {}  # Where each is in the question, by its id.

    def add_values(self, links: list[Link]) -> None:
        denied: Link | None = None
        for link in sorted(links, key=lambda link: link.span):
            beside = self._take_mention(link.span, link.columns)
            column = beside or only(link.columns, self._question.written[slice(*link.span)])
            in_same_list = (
                denied
                and denied.columns == link.columns
                and self._question.are_close(denied.span, link.span)
            )
            is_denied = self._take_negation(link.span) or bool(in_same_list)
            denied = link if is_denied else None
            if link.is_denial and not is_denied:
                raise TableError("not understood", self._question.written[slice(*link.span)])
            test: Test = "is not" if is_denied and not link.is_denial else "is"
            same = next((c for c in self.found if (c.column, c.test) == (column.name, test)), None)
            values = [link.values[column.name], *link.also.get(column.name, [])]
            if same:
                same.values += values
            else:
                self._add(column, test, *values)
                self.places[id(self.found[-1])] = link.span[0]

    def add_comparisons(self, comparisons: list[Comparison]) -> None:
        numeric = [column for column in self._table.columns if column.is_numeric]
        for each in comparisons:
            amounts, currencies = zip(*map(amount_of, each.amounts), strict=True)
            column = self._take_mention(each.span, numeric, 6) or self._compared(
                each.span, any(currencies)
            )
            if currency_code(column.unit) and set(currencies) - {"", column.unit}:
                raise TableError("units", column.name, ", ".join({column.unit, *currencies} - {""}))
            scale = next(
                (size for name, size in SCALES.items() if column.unit[:1] == name != "k"), 1
            )
            has_own_unit = any(currencies) or any(name in "".join(each.amounts) for name in "万亿")
            values = (f"{amount / (scale if has_own_unit else 1):f}" for amount in amounts)
            if self._take_negation(each.span):
                each.test = _OPPOSITES[each.test]
            self._add(column, each.test, *values)
            self.places[id(self.found[-1])] = each.span[0]

    def add_equalities(self) -> None:
        """A number right after its column's name, as in "a rating of 5"; and yes-or-no columns."""
        for link in list(self.mentions):
            column, rest = link.columns[0], self._question.rest
            after = re.compile(rf" ?(?:of|is|was|=|为|是|等于)? ?({AMOUNT})").match(
                rest, link.span[1]
            )
            if column.is_numeric and after and after[1].strip() not in ("一", "one"):
                self._question.cross_off(after.span())
                self._add(column, "is", f"{amount_of(after[1])[0]:f}")
                self.mentions.remove(link)
            elif is_yes_or_no(column) and not self._question.take_before("group", link.span[0]):
                yes = next(
                    (v for v in column.values if v and words("yes").fullmatch(str(v))), "yes"
                )
                self._add(column, "is not" if self._take_negation(link.span) else "is", str(yes))
                self.mentions.remove(link)

    def add_periods(self, periods: list[Period], title: str, are_ends: bool) -> None:
        dated = [column for column in self._table.columns if column.kind == "date"]
        yearly = year_column(self._table)
        for period in periods:
            written = self._question.written[slice(*period.span)]
            if dated:
                self._add_days(self._dated_by(dated, written), period, are_ends)
            elif yearly and replace(period, bound="").is_whole_year and period.year:
                self._add_years(yearly, *(day.year for day in period.days(period.year)))
            elif not self._add_months(period, title) and not _is_in(written, title):
                raise TableError("not understood", written)

    def _add_months(self, period: Period, title: str) -> bool:
        """If the table has a column of quarters or months that make the period up exactly."""
        found, yearly = part_of_year_column(self._table), year_column(self._table)
        is_whole = (period.first[1], period.last[1], period.bound) == (1, 31, "")
        is_of_its_year = yearly or not period.year or _is_in(str(period.year), title)
        if not (found and is_whole and is_of_its_year) or period.last_year not in (
            None,
            period.year,
        ):
            return False
        (column, months), wanted = found, set(range(period.first[0], period.last[0] + 1))
        inside = sorted((v for v in months if wanted >= {*months[v]}), key=lambda v: months[v][0])
        if {month for value in inside for month in months[value]} != wanted:
            return False
        cells = [
            self._table.rows[column.values.index(v)].cells[self._table.index_of(column)]
            for v in inside
        ]
        self._add(column, "is", *cells)
        if yearly and period.year:
            self._add_years(yearly, period.year, period.year)
        return True

    def _dated_by(self, dated: list[Column], written: str) -> Column:
        """The one that the question names."""
        links = [k for k in self.mentions if any(c.kind == "date" for c in k.columns)]
        fitting = [c for c in dated if links and all(any(c is o for o in k.columns) for k in links)]
        named = fitting or [c for c in dated if any(c is o for k in links for o in k.columns)]
        for link in links:
            link.is_used |= not words("group").search(self._question.rest[: link.span[0]][-5:])
        return only(named or dated, written)

    def _add_years(self, column: Column, first: int, last: int) -> None:
        earlier = next((c for c in self.found if (c.column, c.test) == (column.name, "is")), None)
        if first == last and earlier:
            earlier.values.append(str(first))
        elif first == last:
            self._add(column, "is", str(first))
        elif first == date.min.year or last == date.max.year:
            self._add(
                column, *(("<=", str(last)) if first == date.min.year else (">=", str(first)))
            )
        else:
            self._add(column, "between", str(first), str(last))

    def _add_days(self, column: Column, period: Period, is_an_end: bool) -> None:
        days = {value for value in column.values if isinstance(value, date)}
        months = range(period.first[0], period.last[0] + 1)
        years = {day.year for day in days if day.month in months} or {day.year for day in days}
        if period.year is None and len(years) > 1:
            raise TableError("which year", ", ".join(map(str, sorted(years))))
        start, end = period.days(min(years, default=date.min.year))
        earlier = next((c for c in self.found if c.column == column.name), None)
        if earlier and is_an_end and len(earlier.values) == 2:  # Two periods that are compared.
            ends = sorted([*earlier.values, str(start), str(end)])
            earlier.values = [ends[0], ends[-1]]
        elif earlier and not period.bound:  # As in "May and June".
            if (start - date.fromisoformat(earlier.values[-1])).days != 1:
                raise TableError("not understood", self._question.written[slice(*period.span)])
            earlier.values[-1] = str(end)
        elif period.bound:
            self._add(column, *(("<=", str(end)) if start == date.min else (">=", str(start))))
        else:
            test: Test = "not between" if self._take_negation(period.span) else "between"
            self._add(column, test, str(start), str(end))

    def _compared(self, span: Span, is_money: bool) -> Column:
        if dimension := dimension_in(self._question.text[slice(*span)]):
            return likeliest_measure(self._table, dimension)
        is_money |= words("money").search(self._question.text) is not None
        named = [link.columns[0] for link in self.mentions if link.columns[0].is_numeric]
        money = [column for column in named if column.kind == "money" or not is_money]
        return (
            only(money, "")
            if money
            else likeliest_measure(self._table, "money" if is_money else "")
        )

    def _add(self, column: Column, test: Test, *values: str) -> None:
        self.found.append(Condition(column=column.name, test=test, values=list(values)))

    def _take_mention(self, span: Span, among: list[Column], reach: int = 4) -> Column | None:
        for link in sorted(self.mentions, key=lambda link: abs(link.span[1] - span[0])):
            fitting = [column for column in link.columns if any(column is c for c in among)]
            is_asked_for = words("group").search(self._question.rest[: link.span[0]][-5:])
            if (
                len(fitting) == 1
                and self._question.are_close(link.span, span, reach)
                and not is_asked_for
            ):
                link.is_used = True
                return fitting[0]
        return None

    def _take_negation(self, span: Span) -> bool:
        question = self._question
        if trailing := _TRAILING_NEGATION.match(question.rest, span[1]):
            question.cross_off(trailing.span())
        before = question.take_before("not", span[0], _BETWEEN_NEGATION_AND_VALUE)
        return before or trailing is not None


def _is_in(words: str, title: str) -> bool:
    return set(tokens(words)) <= {*tokens(title), "年"}


_OPPOSITES: dict[Test, Test] = {
    ">": "<=",
    "<": ">=",
    ">=": "<",
    "<=": ">",
    "between": "not between",
}
