"""Fill in the query form with no chat model. Every word must be accounted for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, cast

from citewise.tables.column import Column
from citewise.tables.linking import Link
from citewise.tables.measures import (
    check_kind_of_money,
    likeliest_measure,
    only,
    price_and_quantity,
)
from citewise.tables.periods import part_of_year_column, year_column
from citewise.tables.query import Operation, TableError, TableQuery
from citewise.tables.question import TableQuestion
from citewise.tables.special_queries import special_query
from citewise.tables.table import Table
from citewise.tables.vocabulary import words

_OF_THE_MOST = re.compile(r"(?:most|fewest|least)(?! exp)|最[多少]")


@dataclass(frozen=True)
class Plan:
    query: TableQuery
    links: float  # How many of its words name the table, a column or a value.
    is_sum_implied: bool = False  # It names a figure, and not what to do with it.
    names_what_it_counts: bool = False  # By a column's name, or a cell's.


def plan(turns: Sequence[str], table: Table, title: str) -> Plan:
    """`turns` is the question, after any that it follows up. Raises TableError if it is unsure."""
    last: Plan | None = None
    for text in turns:
        step = _Planner(TableQuestion(text, table, title), table).plan(last.query if last else None)
        if last:
            is_implied = step.is_sum_implied and last.is_sum_implied
            step = replace(step, links=last.links + step.links, is_sum_implied=is_implied)
        last = step
    return cast(Plan, last)


class _Planner:
    def __init__(self, asked: TableQuestion, table: Table) -> None:
        self._asked, self._table = asked, table
        self._question, self._cues, self._conditions = asked.marked, asked.cues, asked.conditions

    def plan(self, earlier: TableQuery | None) -> Plan:
        alternatives = self._asked.take_alternatives()
        query = TableQuery(where=self._conditions.found, any_of=alternatives)
        dropped = self._take_widened() if earlier else set()
        self._group(query)
        if not query.group_by:
            self._asked.check_groups()
        self._asked.check_words()
        is_another_figure = self._cues and self._cues.keys() <= {"sum", "mean", "median", "count"}
        if (
            earlier
            and is_another_figure
            and not (query.group_by or earlier.order or earlier.compare)
        ):
            query.group_by, query.then_by, query.period = (
                earlier.group_by,
                earlier.then_by,
                earlier.period,
            )
        if earlier and not self._cues.keys() - {"how much"}:
            regrouped = query.model_dump(
                include={"group_by", "then_by", "period"}, exclude_none=True
            )
            query = earlier.model_copy(
                update=regrouped | {"any_of": alternatives or earlier.any_of}
            )
            query.column = named.name if (named := self._named_measure()) else query.column
            query.limit = self._asked.limit or query.limit
        elif not special_query(self._asked, self._table, query, lambda: self._measure(earlier)):
            self._operation(query, earlier)
        if earlier:
            changed = dropped | {condition.column for condition in self._conditions.found}
            query.where = [
                c for c in earlier.where if c.column not in changed
            ] + self._conditions.found
        self._keep_years_apart(query)
        if query.operation == "list":
            asked_for = [
                k for k in self._conditions.mentions if not k.is_used and len(k.columns) == 1
            ]
            names = (link.columns[0].name for link in sorted(asked_for, key=lambda link: link.span))
            query.show = next((name for name in names if name != query.column), query.show)
            check_kind_of_money(self._question.text, *self._table.columns)
        is_implied = (
            query.operation == "sum"
            and not self._cues.keys() - {"how much", "count"}
            and not query.times
        )
        names_it = any(not link.is_used for link in self._asked.mentions(False))
        names_it |= "count" in self._cues and self._counts_a_value(r"(?:e?s)?")
        return Plan(query, self._asked.links, is_implied, names_it)

    def _keep_years_apart(self, query: TableQuery) -> None:
        """One year's first quarter is not another's."""
        yearly, parts = year_column(self._table), part_of_year_column(self._table)
        if not (yearly and parts) or len(set(yearly.values) - {None}) < 2:
            return
        tested = {condition.column for condition in query.where}
        if query.group_by == parts[0].name and not (query.then_by or query.compare):
            query.group_by, query.then_by = yearly.name, query.group_by
        elif (
            parts[0].name in tested
            and yearly.name not in {*tested, query.group_by}
            and not query.is_look_up
        ):
            raise TableError("which year", ", ".join(sorted({str(v) for v in yearly.values if v})))

    def _take_widened(self) -> set[str]:
        """The columns whose condition a follow-up drops, as "and for all categories?" does."""
        links = [
            k for k in self._asked.mentions(False) if self._question.take_before("all", k.span[0])
        ]
        self._conditions.mentions = [
            k for k in self._conditions.mentions if not any(k is o for o in links)
        ]
        dropped = {column.name for link in links for column in link.columns}
        for period in ("month", "quarter", "year", "day"):
            match = words(period).search(self._question.rest)
            if match and self._question.take_before("all", match.start()):
                self._question.cross_off(match.span())
                dropped |= {column.name for column in self._table.columns if column.kind == "date"}
        return dropped

    def _named_measure(self) -> Column | None:
        links = [link for link in self._asked.mentions(True) if not link.columns[0].is_identifier]
        free = [link for link in links if not link.is_used]
        if not free and (self._asked.hint or not links):
            return None
        common = [
            c
            for c in (free or links)[0].columns
            if all(any(c is o for o in k.columns) for k in free)
        ]
        return only(common or [c for link in free for c in link.columns], "")

    def _measure(self, earlier: TableQuery | None = None) -> str:
        if named := self._named_measure():
            return named.name
        if earlier and earlier.column and not self._asked.hint:
            return earlier.column
        likeliest = likeliest_measure(self._table, self._asked.hint)
        check_kind_of_money(self._question.text, likeliest)
        return likeliest.name

    def _group(self, query: TableQuery) -> None:
        question = self._question
        for link in sorted(self._conditions.mentions, key=lambda link: link.span):
            is_ranked_by = link.columns[0].is_numeric and self._cues.keys() & {
                "highest",
                "lowest",
                "rank",
            }
            is_second = query.group_by and not link.columns[0].is_numeric and not link.is_used
            follows = is_second and question.take_before("any", link.span[0])
            if follows or (question.take_before("group", link.span[0], "the") and not is_ranked_by):
                if query.then_by or (query.group_by and self._asked.period):
                    raise TableError("not understood", self._asked.as_written(link))
                name = only(link.columns, self._asked.as_written(link)).name
                query.group_by, query.then_by = (
                    (query.group_by, name) if query.group_by else (name, None)
                )
                self._conditions.mentions.remove(link)
        if self._asked.period:
            query.then_by = query.group_by
            dated = [
                c for link in self._asked.mentions(False) for c in link.columns if c.kind == "date"
            ]
            dated = dated or [column for column in self._table.columns if column.kind == "date"]
            query.group_by, query.period = only(dated, "").name, self._asked.period
        several = [c for c in query.where if c.test == "is" and len(c.values) > 1]
        if (
            several
            and not query.group_by
            and ("apart" in self._cues or words("group").search(question.rest))
        ):
            query.group_by = several[0].column

    def _operation(self, query: TableQuery, earlier: TableQuery | None) -> None:
        cues = self._cues
        subjects = [link for link in self._asked.mentions(False) if not link.is_used]
        if cues.keys() & {"latest", "earliest"}:
            dated = [c for link in subjects for c in link.columns if c.kind == "date"]
            query.column = only(
                dated or [c for c in self._table.columns if c.kind == "date"], ""
            ).name
            query.order, query.limit = (
                "highest" if "latest" in cues else "lowest",
                self._asked.limit or 1,
            )
            self._refuse_any(cues.keys() & {"sum", "mean", "median", "count", "highest", "lowest"})
        elif cues.keys() & {"highest", "lowest", "rank"}:
            self._ranking(query, subjects, earlier)
        elif "count" in cues and not cues.keys() & {"mean", "median"}:
            self._count(query, subjects, earlier)
        elif operation := self._aggregation(query):
            self._refuse_any(cues.keys() & {"count"} if not self._named_measure() else set())
            query.operation = operation
            factors = price_and_quantity(self._table) if self._asked.hint == "money" else None
            if factors and not self._named_measure():
                query.column, query.times = (column.name for column in factors)
            else:
                query.column = self._measure(earlier)
            stray = [link for link in subjects if not self._table.is_one_per_row(link.columns[0])]
            if stray:
                raise TableError("not understood", self._asked.as_written(stray[0]))
        elif query.group_by:
            query.operation = "count"
        elif not (query.where or query.any_of or earlier):
            raise TableError("not understood", self._question.written)

    def _aggregation(self, query: TableQuery) -> Operation | None:
        named = self._named_measure()
        if "median" in self._cues:
            return "median"
        if "mean" in self._cues:
            return "mean"
        if "sum" in self._cues:
            return "sum"
        wants_a_figure = "how much" in self._cues or (
            query.group_by and (named or self._asked.hint)
        )
        if named and named.is_a("level"):
            self._refuse_any({"how much"} if query.group_by else set())
            return None
        return "sum" if wants_a_figure or self._is_bare_amount(named) else None

    def _is_bare_amount(self, named: Column | None) -> bool:
        """As in "revenue in May"."""
        is_amount = named and (named.kind == "money" or named.is_a("money") or named.is_a("sum"))
        wants_rows = self._is_a_list() or words("listing").search(self._question.text)
        return bool(is_amount and self._conditions.found and not wants_rows)

    def _is_a_list(self) -> bool:
        return bool(self._conditions.found) and any(
            c.test[0] in "<>" for c in self._conditions.found
        )

    def _count(self, query: TableQuery, subjects: list[Link], earlier: TableQuery | None) -> None:
        measure = [link for link in self._asked.mentions(True) if not link.is_used]
        is_of_things = "件" in self._asked.said("count") or "台" in self._asked.said("count")
        has_quantity = any(c.is_a("quantity") for c in self._table.columns)
        if measure and self._numbers_what_is_counted(measure[0]):
            query.operation, query.column = "distinct", measure[0].columns[0].name
        elif measure or self._asked.hint == "quantity":
            query.operation, query.column = "sum", self._measure(earlier)
        elif is_of_things and has_quantity:
            query.operation, query.column = "sum", likeliest_measure(self._table, "quantity").name
        elif subjects and not self._table.is_one_per_row(subjects[0].columns[0]):
            link = subjects[0]
            # Each row, or each one's total? With one value named beside it, they are the same.
            is_narrowed = any(c.test == "is" for c in self._conditions.found)
            if len(subjects) > 1 or (self._is_a_list() and not is_narrowed):
                raise TableError("not understood", self._asked.as_written(link))
            column = only(link.columns, self._asked.as_written(link))
            query.operation, query.column = "distinct", column.name
        else:
            self._refuse_any(self._cues.keys() & {"distinct"} if not subjects else set())
            if subjects and not any(subjects[0].columns[0].values):
                raise TableError("not numbers", subjects[0].columns[0].name)
            if has_quantity and self._counts_a_value():
                raise TableError("rows or units", likeliest_measure(self._table, "quantity").name)
            query.operation = "count"

    def _numbers_what_is_counted(self, link: Link) -> bool:
        """As a column Invoice does for "how many invoices". One named Hours holds how many."""
        column = link.columns[0]
        is_singular = self._asked.as_written(link).lower() == f"{column.name.lower()}s"
        lengths = {len(str(value)) for value in column.values if value is not None}
        if column.is_identifier or (is_singular and len(lengths) == 1 and min(lengths) > 2):
            return True
        if is_singular and not column.is_a("quantity"):  # A column Place may number the places.
            raise TableError("rows or units", column.name)
        return False

    def _counts_a_value(self, ending: str = "e?s") -> bool:
        """As in "how many lamps": the rows for lamps, or the lamps in those rows?"""
        after = self._question.text[self._cues["count"][0][1] :].strip()
        values = (v.lower() for c in self._conditions.found if c.test == "is" for v in c.values)
        return any(re.match(rf"{re.escape(value)}{ending}\b", after) for value in values)

    def _ranking(self, query: TableQuery, subjects: list[Link], earlier: TableQuery | None) -> None:
        cues = self._cues
        self._refuse_any(
            cues.keys() & {"highest"}
            if "lowest" in cues and "top" not in self._asked.said("highest")
            else set()
        )
        order: Literal["highest", "lowest"] = "lowest" if "lowest" in cues else "highest"
        if query.group_by and not self._asked.period and "rank" not in cues:  # The largest of each.
            self._refuse_any({order} if subjects or self._asked.limit else set())
            query.operation = "maximum" if order == "highest" else "minimum"
            query.column = self._measure(earlier)
            return
        query.order, query.limit = order, self._asked.limit or (None if "rank" in cues else 1)
        repeated = [link for link in subjects if not self._table.is_one_per_row(link.columns[0])]
        if len(repeated) > 1:
            raise TableError("not understood", self._asked.as_written(repeated[1]))
        if repeated and "single" not in cues:
            query.group_by = only(repeated[0].columns, self._asked.as_written(repeated[0])).name
        elif not (subjects or query.group_by) and self._asks_who_had_the_most():
            raise TableError(
                "which column", ", ".join(c.name for c in self._table.columns if c.kind == "text")
            )
        named = self._named_measure()
        by_number = "count" in cues or (
            _OF_THE_MOST.search(self._asked.said(order)) and not self._asked.hint
        )
        if query.group_by and by_number and not named:
            query.operation = "count"
            return
        self._refuse_any(cues.keys() & {"count"} if not query.group_by else set())
        query.column = self._measure(earlier)
        measure = cast(Column, self._table.column(query.column))
        if query.group_by and cues.keys() & {"mean", "median"}:
            query.operation = "mean" if "mean" in cues else "median"
        elif query.group_by and ("sum" in cues or not measure.is_a("level")):
            query.operation = "sum"
        else:
            self._refuse_any(cues.keys() & {"mean", "median"})
            query.group_by = query.period = None

    def _asks_who_had_the_most(self) -> bool:
        """Without a column for "who", it could be the largest row or the largest total."""
        first = next((column for column in self._table.columns if column.kind == "text"), None)
        names_each_row = (
            first and self._table.is_one_per_row(first) and not first.is_a("identifier")
        )
        text = self._question.text
        return (
            bool(re.search(r"\bwho\b|\bwhere\b|谁", text))
            and not names_each_row
            and "single" not in self._cues
        )

    def _refuse_any(self, cues: set[str]) -> None:
        if cues:
            raise TableError("not understood", ", ".join(map(self._asked.said, sorted(cues))))
