"""Find the rows that sum up other rows, by their labels and their arithmetic together.

A label alone is not enough: a rating may be "Average", and a vendor "Total Oil". Arithmetic alone
is not enough either, as 10, 20 and 30 may be three sales.
"""

import re
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from itertools import product
from typing import Literal, NamedTuple

from citewise.tables.column import Column, folded

Label = Literal[
    "total", "named total", "maybe", "statistic", "quarter", "half", "year", "part", "charge",
    "payment", "",
]  # fmt: skip
Figures = list[Decimal | None]

_TOTAL = (
    r"(?:grand |sub-? ?)?totals?|sum|(?:amount|balance|total) (?:due|payable)|[合小总] ?计|汇总"
    r"|(?:balance )?(?:carried|brought) (?:forward|over|down)|过次页|承前页"
)
_LABELS: dict[Label, str] = {
    "total": rf"(?:{_TOTAL})(?: ?[(（].*)?",
    "named total": r".+ (?:sub-?)?totals?|.+(?:[合小总]计|汇总)|(?:sub-?total|grand total) .+",
    "maybe": r"totals? .+|(?:all|overall|net|gross)\b.*|.*\bprofit\b.*|全[部国年].*|总.+|.*利润",
    "statistic": r"average|avg|mean|median|maximum|minimum|平均[值分数]?|最[高低大小][值分]?",
    "quarter": r"(?:\d{4} ?)?(?:q[1-4]|quarter [1-4])(?: \d{4})?|(?:\d{4}年)?第?[一二三四1-4]季度",
    "half": r"(?:\d{4} ?)?h[12](?: \d{4})?|(?:\d{4}年)?[上下]半年",
    "year": r"(?:fy ?|year )?(?:19|20)\d\d年?|fy ?\d\d|(?:full )?year|ytd|annual",
    "part": r"(?:of which|thereof|其中).*",
    "charge": r".*\b(?:vat|gst|tax|shipping|delivery|freight|discount)\b.*|.*(?:税|运费|折扣).*",
    "payment": r".*\b(?:deposit|paid|payments?|prepaid|credit)\b.*|.*(?:已付|预付|[定订]金).*",
}
_PATTERNS = {label: re.compile(pattern) for label, pattern in _LABELS.items()}
_SURE: tuple[Label, ...] = ("total", "named total")
_PERIODS: tuple[Label, ...] = ("quarter", "half", "year")

_DIGITS = re.compile(r"\d+")
_LONGEST_LABEL = 60
_MOST_ROUNDING = Decimal("0.015")  # Of the total. More is a row that is missing.
_STARTS_TRIED = 12
_UNLIKELY_BY_CHANCE = 3  # Significant digits.


@dataclass
class Totals:
    rows: set[int] = field(default_factory=set)
    charges: set[int] = field(default_factory=set)  # Such as VAT under a subtotal.
    mismatches: dict[int, int] = field(default_factory=dict)  # By column: a total that is off.
    unclear: int | None = None  # A row that could be a total or a record.
    part: int | None = None  # An "of which" row. The rows under it may be parts too.


class _Match(NamedTuple):
    columns: frozenset[int] = frozenset()  # Among the measures: those in which it adds up.
    size: int = 0  # How many rows it adds up.


def is_labelled_total(cell: str) -> bool:
    return _label_of(cell) in _SURE


def find_totals(rows: Sequence[Sequence[str]], columns: list[Column]) -> Totals:
    return _Finder(rows, columns).totals()


@lru_cache(maxsize=4096)
def _label_of(cell: str) -> Label:
    text = folded(cell).strip(" *:：-") if len(cell) <= _LONGEST_LABEL else ""
    return next((label for label, pattern in _PATTERNS.items() if pattern.fullmatch(text)), "")


class _RunningSums:
    """Of the records so far, and where in them a group may have begun."""

    def __init__(self, steps: list[Decimal]) -> None:
        self._steps, self._sums = steps, [[Decimal(0)] * len(steps)]
        self._starts, self._group, self._group_start = [0], "", 0

    def add(self, figures: Figures, group: str) -> None:
        if group and group != self._group:
            self._group, self._group_start = group, len(self._sums) - 1
        self._sums.append([a + (b or 0) for a, b in zip(self._sums[-1], figures, strict=True)])

    def end_group(self) -> None:
        self._starts.append(len(self._sums) - 1)

    def match(self, figures: Figures, is_labelled: bool) -> _Match:
        """With a label to back it, a total may be rounded, and may cover any few rows."""
        end, starts = len(self._sums) - 1, {0, self._group_start, *self._starts[-_STARTS_TRIED:]}
        starts |= set(range(max(0, end - _STARTS_TRIED), end)) if is_labelled else set()
        found = (self._from(start, figures, is_labelled) for start in starts if start < end)
        return max(found, key=lambda each: (len(each.columns), each.size), default=_Match())

    def _from(self, start: int, figures: Figures, may_be_rounded: bool) -> _Match:
        count, columns = len(self._sums) - 1 - start, set()
        for at, figure in enumerate(figures):
            if figure is not None:
                rounding = (count * self._steps[at] + _step_of(figure)) / 2
                slack = min(rounding, abs(figure) * _MOST_ROUNDING) if may_be_rounded else 0
                if abs(self._sums[-1][at] - self._sums[start][at] - figure) <= slack:
                    columns.add(at)
        return _Match(frozenset(columns), count)


def _step_of(figure: Decimal) -> Decimal:
    """Its last written place."""
    return Decimal(1).scaleb(min(0, int(figure.as_tuple().exponent)))


class _Finder:
    def __init__(self, rows: Sequence[Sequence[str]], columns: list[Column]) -> None:
        self._rows, self._columns = rows, columns
        self._measures = [at for at, column in enumerate(columns) if column.is_measure]
        self._naming = [at for at, column in enumerate(columns) if not column.is_measure]
        self._figures: list[Figures] = [
            [
                v if isinstance(v := columns[at].values[n], Decimal) else None
                for at in self._measures
            ]
            for n in range(len(rows))
        ]
        # Prices and rates are averaged in a total row, if they are there at all.
        self._summed = {
            k for k, at in enumerate(self._measures) if not columns[at].is_a("level")
        } or set(range(len(self._measures)))
        self._steps = [
            min(map(_step_of, filter(None, column)), default=Decimal(1))
            for column in zip(*self._figures, strict=True)
        ]
        self._labels = self._read_labels()
        self._matches: dict[int, _Match] = {}

    def totals(self) -> Totals:
        found, order = Totals(), range(len(self._rows))
        parts = {n for n in order if self._labels[n][0] == "part"}
        found.rows = {n for n in order if self._is_a_statistic(n)} | parts
        # A total may stand under its rows or over them.
        for direction in (order, order[::-1]):
            self._match_in_order(direction, found.rows)
            found.rows |= self._matches.keys()
        labelled = {n for n in order if self._labels[n][0] in _SURE}
        for n, k in product(labelled - found.rows, self._summed):
            found.rows |= {n} if self._is_the_sum_of_its_unit(n, k, labelled) else set()
        found.unclear = self._lone_coincidence()
        for n in (n for n in order if self._labels[n][0] and n not in found.rows):
            self._settle_by_label(n, found)
        if not self._matches and found.rows <= {len(order) - 1} and len(self._naming) == 1:
            self._by_arithmetic_alone(found)
        if self._is_a_stray_name(found.rows):
            found.unclear = min(found.rows)
        footer = self._footer(found.rows)
        payments = {n for n in footer if self._labels[n][0] == "payment"}
        # What is due after a payment is no sum of the items.
        for n in sorted(found.rows - parts, reverse=True):
            if self._labels[n][0] != "statistic" and n < min(payments, default=len(order)):
                found.mismatches |= dict.fromkeys(self._columns_that_are_off(n, found.rows), n)
        found.part = None if self._matches else min(parts, default=None)
        found.rows |= payments | self._group_headings(found.rows)
        found.charges = footer - payments
        return found

    def _read_labels(self) -> list[tuple[Label, str]]:
        """For each row, the most telling label among its words, and the cell that has it."""
        found: list[tuple[Label, str]] = [("", "")] * len(self._rows)
        rank = {label: at for at, label in enumerate([*_LABELS, ""])}
        for at in sorted({0, *self._naming}):
            counts = Counter(row[at] for row in self._rows)
            label_of = {cell: _label_of(cell) for cell in counts}
            for period in _PERIODS:  # A quarter is a total only where most rows are not quarters.
                cells = [cell for cell in counts if label_of[cell] == period]
                is_usual = 2 * sum(counts[cell] for cell in cells) >= len(self._rows) - counts[""]
                if is_usual or self._columns[at].is_identifier:
                    label_of |= dict.fromkeys(cells, "")
            for n, row in enumerate(self._rows):
                if rank[label := label_of[row[at]]] < rank[found[n][0]]:
                    found[n] = label, row[at]
        return found

    def _match_in_order(self, order: range, known: set[int]) -> None:
        sums = _RunningSums(self._steps)
        usual_gaps = frozenset(self._naming)  # The cells that any record of the group lacks.
        is_new_group = True
        for n in order:
            label, gaps = self._labels[n][0], self._gaps(n)
            is_sparse = bool(gaps - usual_gaps)
            is_labelled = label not in ("", "statistic", "part", "charge", "payment")
            if n not in known and (is_labelled or is_sparse or len(gaps) == len(self._naming) > 0):
                match = sums.match(self._figures[n], is_labelled)
                if self._is_convincing(n, match, is_sparse):
                    self._matches[n] = match
            if n in known or n in self._matches or label in _SURE:
                sums.end_group()
                is_new_group = True
            else:
                sums.add(self._figures[n], self._rows[n][self._naming[0]] if self._naming else "")
                usual_gaps, is_new_group = gaps if is_new_group else gaps | usual_gaps, False

    def _is_convincing(self, n: int, match: _Match, is_sparse: bool) -> bool:
        label, figures = self._labels[n][0], self._figures[n]
        given = {k for k in self._summed if figures[k]}
        if label in _SURE:
            return bool(match.columns & given)
        if 2 * len(match.columns & given) <= len(given):
            return False
        return match.size > 1 or is_sparse

    def _lone_coincidence(self) -> int | None:
        """An unlabelled row that repeats the one above, where no other total looks like it."""
        looks = Counter(map(self._gaps, self._matches))
        single = (n for n, match in self._matches.items() if match.size == 1)
        return next(
            (n for n in single if not self._labels[n][0] and looks[self._gaps(n)] == 1), None
        )

    def _is_a_statistic(self, n: int) -> bool:
        """Only where the label is all that the row has, and it stands at the table's end."""
        label, cell = self._labels[n]
        others = (self._rows[n][at] for at in self._naming if self._rows[n][at] != cell)
        if label != "statistic" or any(others):
            return False
        closing = (*_SURE, "statistic")
        if any(each not in closing for each, _ in self._labels[n + 1 : n + _STARTS_TRIED]):
            return False
        records = [k for k in range(n) if self._labels[k][0] not in closing]
        if records and all(self._gaps(n) - self._gaps(k) for k in records):
            return True
        return len(records) > 1 and any(
            _is_statistic_of(
                cell, figure, [f for k in records if (f := self._figures[k][at]) is not None]
            )
            for at, figure in enumerate(self._figures[n])
            if figure
        )

    def _settle_by_label(self, n: int, found: Totals) -> None:
        """For a row that has such a label, and does not add up."""
        label, cell = self._labels[n]
        filled = [at for at in self._naming if self._rows[n][at]]
        is_bare = len(filled) <= 1 or len(filled) < len(self._naming)
        if label == "maybe" and is_bare and folded(cell).startswith("total"):
            # "Total assets" is a total. "Total Oil" is a name, unless the table has other totals.
            is_a_name = cell.istitle() and len(filled) == len(self._naming) and not self._matches
            found.rows |= set() if is_a_name else {n}
        elif (label in _SURE and is_bare) or (label in _PERIODS and self._has_matched(label)):
            found.rows.add(n)
        elif label == "total" or (label == "maybe" and is_bare and self._matches):
            found.unclear = n if found.unclear is None else found.unclear

    def _is_a_stray_name(self, totals: set[int]) -> bool:
        """The only total is named as a product may be, and after nothing else in the table."""
        if len(totals) != 1 or self._labels[n := min(totals)][0] != "named total":
            return False
        name = folded(self._labels[n][1])
        others = (folded(row[at]) for row in self._rows for at in self._naming if row[at])
        is_of_a_group = any(other != name and other in name for other in others)
        covers_all = self._matches.get(n, _Match()).size == len(self._rows) - 1
        return not (is_of_a_group or covers_all or n == len(self._rows) - 1)

    def _group_headings(self, totals: set[int]) -> set[int]:
        """Rows with only a name, such as Travel above "Total for Travel"."""
        labels = [folded(self._labels[n][1]) for n in totals]
        named = {label.removeprefix("total ").removeprefix("for ") for label in labels} - {""}
        bare = (n for n, row in enumerate(self._rows) if sum(map(bool, row)) == 1)
        return {n for n in bare if folded("".join(self._rows[n])) in named}

    def _has_matched(self, label: Label) -> bool:
        return any(self._labels[n][0] == label for n in self._matches)

    def _by_arithmetic_alone(self, found: Totals) -> None:
        """With no label to go by: one row that sums all the others, or a sum for every group."""
        order = range(len(self._rows) - len(found.rows))  # Without a grand total at the end.
        for direction, in_groups in product((order, order[::-1]), (False, True)):
            matches = self._unlabelled_sums(direction, in_groups)
            covered = sum(match.size for match in matches.values())
            if covered > 2 and direction[-1] in matches and covered >= len(order) - len(matches):
                figures = (figure for n in matches for figure in self._figures[n] if figure)
                if (
                    sum(len(f.normalize().as_tuple().digits) for f in figures)
                    >= _UNLIKELY_BY_CHANCE
                ):
                    self._matches = matches
                    self._match_in_order(range(len(self._rows)), set(matches))
                    found.rows |= matches.keys()
                else:
                    found.unclear = direction[-1]
                return

    def _unlabelled_sums(self, order: range, in_groups: bool) -> dict[int, _Match]:
        sums, matches = _RunningSums(self._steps), dict[int, _Match]()
        for n in order:
            is_tried = any(self._figures[n]) and (in_groups or n == order[-1])
            is_tried = is_tried and not self._continues_a_series(n, n - order.step)
            match = sums.match(self._figures[n], is_labelled=False) if is_tried else _Match()
            if match.size > 1 and match.columns >= self._summed:
                matches[n] = match
                sums.end_group()
            else:
                sums.add(self._figures[n], "")
        return matches

    def _continues_a_series(self, n: int, before: int) -> bool:
        """As Q4 does after Q3."""
        if not 0 <= before < len(self._rows):
            return False
        ours, theirs = (self._rows[k][self._naming[0]] for k in (n, before))
        return bool(ours) and _DIGITS.sub("0", ours) == _DIGITS.sub("0", theirs)

    def _columns_that_are_off(self, n: int, totals: set[int]) -> list[int]:
        matched = self._matches.get(n, _Match()).columns
        off = (k for k in self._summed - matched if self._figures[n][k])
        return [self._measures[k] for k in off if not self._is_the_sum_of_its_unit(n, k, totals)]

    def _is_the_sum_of_its_unit(self, n: int, k: int, totals: set[int]) -> bool:
        """As where a sheet ends in a total for each currency."""
        units = self._columns[self._measures[k]].units
        if n < len(units) - _STARTS_TRIED:
            return False
        alike = [r for r, unit in enumerate(units) if unit == units[n] and r not in totals]
        return bool(alike) and sum(self._figures[r][k] or 0 for r in alike) == self._figures[n][k]

    def _footer(self, totals: set[int]) -> set[int]:
        """The charges and payments under a total that end the table, or lead to its last total."""
        found: set[int] = set()
        for n, (label, _) in enumerate(self._labels):
            follows = n - 1 in totals or n - 1 in found
            if label in ("charge", "payment") and n not in totals and follows:
                found.add(n)
        end = max(set(range(len(self._rows))) - totals - found, default=0)
        return {n for n in found if n > end}

    def _gaps(self, n: int) -> frozenset[int]:
        return frozenset(at for at in self._naming if not self._rows[n][at])


def _is_statistic_of(label: str, figure: Decimal, values: list[Decimal]) -> bool:
    if not values:
        return False
    if folded(label).startswith(("max", "min", "最")):
        return figure in (min(values), max(values))
    middle = statistics.median(values) if folded(label) == "median" else statistics.mean(values)
    return abs(figure - middle) <= _step_of(figure) / 2
