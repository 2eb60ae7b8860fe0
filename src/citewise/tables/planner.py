"""Fill in the query form with no chat model. Every word must be accounted for."""

import re
from dataclasses import dataclass
from typing import Literal, cast

from citewise.tables.conditions import AMOUNT, Conditions, amount_of, take_comparisons
from citewise.tables.dates import take_periods
from citewise.tables.linking import (
    Link,
    take_names_of_the_table,
    take_parts_of_names,
    take_whole_names,
)
from citewise.tables.marking import Marked, tokens
from citewise.tables.measures import dimension_in, is_a, likeliest_measure, only
from citewise.tables.query import Operation, Period, TableError, TableQuery
from citewise.tables.table import Column, Table
from citewise.tables.vocabulary import words
from citewise.text.sentences import Span
from citewise.text.terms import content_words

# In the order that they are crossed off: "most recent" before "most".
_CUES = (
    *("latest", "earliest", "count", "lowest", "highest", "rank", "mean", "sum", "how much"),
    *("distinct", "single", "apart"),
)
_PERIODS: tuple[Period, ...] = ("month", "quarter", "year", "day")
_OF_THE_MOST = re.compile(r"(?:most|fewest|least)(?! exp)|最[多少]")
_SEVERAL = re.compile(rf" ?({AMOUNT})[个名位家笔条种]?")


@dataclass(frozen=True)
class Plan:
    query: TableQuery
    links: float  # How many of its words name the table, a column or a value.
    is_sum_implied: bool = False  # It names a figure, and not what to do with it.


def asks_for_reckoning(question: str) -> bool:
    cues = (name for name in _CUES if name not in ("distinct", "single", "apart", "how much"))
    is_named = any(words(name).search(question.lower()) for name in (*cues, "unsupported"))
    return is_named or bool(take_comparisons(Marked(question)))


def plan(question: str, table: Table, title: str, earlier: TableQuery | None = None) -> Plan:
    """Raises TableError for what it cannot account for. `earlier` is the query to change."""
    return _Planner(question, table, title).plan(earlier)


class _Planner:
    def __init__(self, text: str, table: Table, title: str) -> None:
        self._table, self._question = table, (question := Marked(text))
        links = take_whole_names(question, table)
        comparisons, periods = take_comparisons(question), take_periods(question)
        whole = len(links)
        links += take_parts_of_names(question, table, capitalised=True)
        self._cues = {name: spans for name in _CUES if (spans := question.take(name))}
        self._limit = self._take_limit()
        self._period = self._take_period()
        self._hint = self._hint_at_a_measure()
        named = take_names_of_the_table(question, table, title)
        links += take_parts_of_names(question, table)
        self._links = named + len(links) + whole / 2
        self._conditions = Conditions(question, table, [k for k in links if not k.values])
        self._conditions.add_values([link for link in links if link.values])
        self._conditions.add_comparisons(comparisons)
        self._conditions.add_periods(periods, title)
        self._conditions.add_equalities()
        self._links += len(periods) + bool(words("rows").search(question.text))

    def plan(self, earlier: TableQuery | None) -> Plan:
        query = TableQuery(where=self._conditions.found)
        self._group(query)
        self._check_words()
        if earlier and not self._cues.keys() - {"how much"}:
            query = earlier.model_copy(
                update=query.model_dump(include={"group_by", "period"}, exclude_none=True)
            )
            query.column = named.name if (named := self._named_measure()) else query.column
            query.limit = self._limit or query.limit
        else:
            self._operation(query, earlier)
        if earlier:
            changed = {condition.column for condition in self._conditions.found}
            query.where = [
                c for c in earlier.where if c.column not in changed
            ] + self._conditions.found
        return Plan(query, self._links, query.operation == "sum" and "sum" not in self._cues)

    def _take_limit(self) -> int | None:
        """As in "top 3", "the three largest" and 最大的三笔."""
        question = self._question
        ranking = [
            s
            for name in ("highest", "lowest", "latest", "earliest")
            for s in self._cues.get(name, [])
        ]
        for match in _SEVERAL.finditer(question.rest) if ranking else ():
            near = [span for span in ranking if question.are_close(match.span(1), span, 3)]
            if any(span[0] < match.start() or not self._numbers_a_thing(match) for span in near):
                question.cross_off(match.span())
                return max(1, min(1000, int(amount_of(match[1])[0])))
        return None

    def _numbers_a_thing(self, number: re.Match[str]) -> bool:
        """As in "heat 2 best time" and 赛道二冠军, which ask for one row of one table."""
        before = words("filler").sub(" the ", self._question.text[: number.start()])
        last = tokens(before)[-1:]
        return number.end(1) == number.end() and bool(content_words("".join(last)))

    def _take_period(self) -> Period | None:
        """As in "by month" and "which quarter"."""
        question = self._question
        for period in _PERIODS if any(c.kind == "date" for c in self._table.columns) else ():
            for match in words(period).finditer(question.rest):
                is_own = match[0].endswith("ly") or match[0][0] in "每按哪"
                if is_own or any(
                    question.take_before(k, match.start()) for k in ("group", "which")
                ):
                    question.cross_off(match.span())
                    return period
        return None

    def _hint_at_a_measure(self) -> str:
        text = self._question.text
        if dimension := dimension_in(f"{self._said('highest')} {self._said('lowest')}"):
            return dimension
        if words("price").search(text):
            return "price"
        if words("quantity").search(self._question.rest):
            return "quantity"
        return "money" if words("money").search(text) else ""

    def _mentions(self, numeric: bool) -> list[Link]:
        links = sorted(self._conditions.mentions, key=lambda link: link.span)
        return [link for link in links if any(c.is_numeric == numeric for c in link.columns)]

    def _named_measure(self) -> Column | None:
        links = [link for link in self._mentions(True) if not is_a("identifier", link.columns[0])]
        free = [link for link in links if not link.is_used]
        if not free and (self._hint or not links):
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
        if earlier and earlier.column and not self._hint:
            return earlier.column
        return likeliest_measure(self._table, self._hint).name

    def _group(self, query: TableQuery) -> None:
        question = self._question
        for link in sorted(self._conditions.mentions, key=lambda link: link.span):
            is_ranked_by = link.columns[0].is_numeric and self._cues.keys() & {
                "highest",
                "lowest",
                "rank",
            }
            if question.take_before("group", link.span[0], "the") and not is_ranked_by:
                if query.group_by or self._period:
                    raise TableError("not understood", question.written[slice(*link.span)])
                query.group_by = only(link.columns, question.written[slice(*link.span)]).name
                self._conditions.mentions.remove(link)
        if self._period:
            dated = [c for link in self._mentions(False) for c in link.columns if c.kind == "date"]
            dated = dated or [column for column in self._table.columns if column.kind == "date"]
            query.group_by, query.period = only(dated, "").name, self._period
        several = [c for c in query.where if c.test == "is" and len(c.values) > 1]
        if (
            several
            and not query.group_by
            and ("apart" in self._cues or words("group").search(question.rest))
        ):
            query.group_by = several[0].column

    def _check_words(self) -> None:
        question = self._question
        if match := words("unsupported").search(question.rest):
            raise TableError("unsupported", match[0])
        take_names_of_the_table(
            question, self._table, " ".join(c.unit for c in self._table.columns)
        )
        is_of_people = bool(question.take("people")) or "人" in self._said("count")
        names = (c for c in self._table.columns if is_a("person's name", c))
        if is_of_people and "count" in self._cues and not any(names):
            raise TableError("not people")
        for link in self._mentions(False):
            link.is_used |= question.take_before("any", link.span[0])
        if question.take("or") and not any(
            len(c.values) > 1 and c.test.startswith("is") for c in self._conditions.found
        ):
            raise TableError("not understood", "or")
        for name in ("which", "any", "money", "quantity", "price", "identifier", "group", "filler"):
            question.take(name)
        left = content_words(
            "".join(
                w if r != "\0" else " "
                for w, r in zip(question.written, question.rest, strict=True)
            )
        )
        if left:
            raise TableError("not understood", ", ".join(left))

    def _operation(self, query: TableQuery, earlier: TableQuery | None) -> None:
        cues = self._cues
        subjects = [link for link in self._mentions(False) if not link.is_used]
        if cues.keys() & {"latest", "earliest"}:
            dated = [c for link in subjects for c in link.columns if c.kind == "date"]
            query.column = only(
                dated or [c for c in self._table.columns if c.kind == "date"], ""
            ).name
            query.order, query.limit = "highest" if "latest" in cues else "lowest", self._limit or 1
            self._refuse_any(cues.keys() & {"sum", "mean", "count", "highest", "lowest"})
        elif cues.keys() & {"highest", "lowest", "rank"}:
            self._ranking(query, subjects, earlier)
        elif "count" in cues and "mean" not in cues:
            self._count(query, subjects, earlier)
        elif operation := self._reckoning(query):
            self._refuse_any(cues.keys() & {"count"} if not self._named_measure() else set())
            query.operation, query.column = operation, self._measure(earlier)
            stray = [link for link in subjects if not self._is_one_per_row(link.columns[0])]
            if stray:
                raise TableError("not understood", self._question.written[slice(*stray[0].span)])
        elif query.group_by:
            query.operation = "count"
        elif not query.where and not earlier:
            raise TableError("not understood", self._question.written)

    def _reckoning(self, query: TableQuery) -> Operation | None:
        named = self._named_measure()
        if "mean" in self._cues:
            return "mean"
        if "sum" in self._cues:
            return "sum"
        wants_a_figure = "how much" in self._cues or (query.group_by and (named or self._hint))
        if named and is_a("level", named):
            self._refuse_any({"how much"} if query.group_by else set())
            return None
        return "sum" if wants_a_figure or self._is_bare_amount(named) else None

    def _is_bare_amount(self, named: Column | None) -> bool:
        """As in "revenue in May"."""
        is_amount = named and (named.kind == "money" or is_a("money", named) or is_a("sum", named))
        wants_rows = self._is_a_list() or words("listing").search(self._question.text)
        return bool(is_amount and self._conditions.found and not wants_rows)

    def _is_a_list(self) -> bool:
        return bool(self._conditions.found) and any(
            c.test[0] in "<>" for c in self._conditions.found
        )

    def _count(self, query: TableQuery, subjects: list[Link], earlier: TableQuery | None) -> None:
        measure = [link for link in self._mentions(True) if not link.is_used]
        is_of_things = "件" in self._said("count") or "台" in self._said("count")
        has_quantity = any(is_a("quantity", c) for c in self._table.columns)
        if (measure and not is_a("identifier", measure[0].columns[0])) or self._hint == "quantity":
            query.operation, query.column = "sum", self._measure(earlier)
        elif is_of_things and has_quantity:
            query.operation, query.column = "sum", likeliest_measure(self._table, "quantity").name
        elif subjects and not self._is_one_per_row(subjects[0].columns[0]):
            link = subjects[0]
            if len(subjects) > 1 or self._is_a_list():  # Each row, or each one's total?
                raise TableError("not understood", self._question.written[slice(*link.span)])
            column = only(link.columns, self._question.written[slice(*link.span)])
            query.operation, query.column = "distinct", column.name
        else:
            self._refuse_any(self._cues.keys() & {"distinct"} if not subjects else set())
            if has_quantity and self._counts_a_value():
                raise TableError("rows or units", likeliest_measure(self._table, "quantity").name)
            query.operation = "count"

    def _counts_a_value(self) -> bool:
        """As in "how many lamps": the rows for lamps, or the lamps in those rows?"""
        after = self._question.text[self._cues["count"][0][1] :].strip()
        values = (v.lower() for c in self._conditions.found if c.test == "is" for v in c.values)
        return any(re.match(rf"{re.escape(value)}e?s\b", after) for value in values)

    def _ranking(self, query: TableQuery, subjects: list[Link], earlier: TableQuery | None) -> None:
        cues = self._cues
        self._refuse_any(
            cues.keys() & {"highest"}
            if "lowest" in cues and "top" not in self._said("highest")
            else set()
        )
        order: Literal["highest", "lowest"] = "lowest" if "lowest" in cues else "highest"
        if query.group_by and not self._period and "rank" not in cues:  # The largest of each.
            self._refuse_any({order} if subjects or self._limit else set())
            query.operation = "maximum" if order == "highest" else "minimum"
            query.column = self._measure(earlier)
            return
        query.order, query.limit = order, self._limit or (None if "rank" in cues else 1)
        repeated = [link for link in subjects if not self._is_one_per_row(link.columns[0])]
        if len(repeated) > 1:
            raise TableError("not understood", self._question.written[slice(*repeated[1].span)])
        if repeated and "single" not in cues:
            query.group_by = only(
                repeated[0].columns, self._question.written[slice(*repeated[0].span)]
            ).name
        elif not (subjects or query.group_by) and self._asks_who_had_the_most():
            raise TableError(
                "which column", ", ".join(c.name for c in self._table.columns if c.kind == "text")
            )
        named = self._named_measure()
        by_number = "count" in cues or (_OF_THE_MOST.search(self._said(order)) and not self._hint)
        if query.group_by and by_number and not named:
            query.operation = "count"
            return
        self._refuse_any(cues.keys() & {"count"} if not query.group_by else set())
        query.column = self._measure(earlier)
        measure = cast(Column, self._table.column(query.column))
        if query.group_by and "mean" in cues:
            query.operation = "mean"
        elif query.group_by and ("sum" in cues or not is_a("level", measure)):
            query.operation = "sum"
        else:
            self._refuse_any(cues.keys() & {"mean"})
            query.group_by = query.period = None

    def _asks_who_had_the_most(self) -> bool:
        """Without a column for "who", it could be the largest row or the largest total."""
        first = next((column for column in self._table.columns if column.kind == "text"), None)
        names_each_row = first and self._is_one_per_row(first) and not is_a("identifier", first)
        text = self._question.text
        return (
            bool(re.search(r"\bwho\b|\bwhere\b|谁", text))
            and not names_each_row
            and "single" not in self._cues
        )

    def _is_one_per_row(self, column: Column) -> bool:
        values = [
            v for n, v in enumerate(column.values) if v is not None and n not in self._table.totals
        ]
        return len(set(values)) == len(values)

    def _said(self, cue: str) -> str:
        spans: list[Span] = self._cues.get(cue, [])
        return " ".join(self._question.text[slice(*span)] for span in spans)

    def _refuse_any(self, cues: set[str]) -> None:
        if cues:
            raise TableError("not understood", ", ".join(map(self._said, sorted(cues))))
