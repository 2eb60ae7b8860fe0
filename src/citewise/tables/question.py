"""What the words of a question stand for in one table: columns, values, periods and cues."""

import re

from citewise.core.items import Span
from citewise.language.quantities import AMOUNT
from citewise.language.terms import content_words
from citewise.tables.column import Column
from citewise.tables.conditions import (
    Conditions,
    amount_of,
    take_comparisons,
    take_periods,
)
from citewise.tables.linking import (
    Link,
    take_names_of_the_table,
    take_parts_of_names,
    take_whole_names,
)
from citewise.tables.marking import Marked, tokens
from citewise.tables.measures import dimension_in
from citewise.tables.periods import part_of_year_column
from citewise.tables.query import Condition, Period, TableError, UnknownWordsError
from citewise.tables.table import Table
from citewise.tables.vocabulary import words

# In the order that they are crossed off: "most recent" before "most".
_CUES = (
    *("difference", "growth", "share", "first", "latest", "earliest", "last", "count", "lowest"),
    *("highest", "rank", "median", "mean", "sum", "how much", "times"),
    *("distinct", "single", "apart"),
)
_PERIODS: tuple[Period, ...] = ("month", "quarter", "year", "day")
_SEVERAL = re.compile(rf" ?({AMOUNT})[个名位家笔条种]?")


def needs_aggregation(question: str) -> bool:
    cues = (
        name for name in _CUES if name not in ("distinct", "single", "apart", "how much", "times")
    )
    is_named = any(words(name).search(question.lower()) for name in (*cues, "unsupported"))
    return is_named or bool(take_comparisons(Marked(question)))


def _is_a_figure(column: Column) -> bool:
    return column.is_numeric and not column.is_of_years


class TableQuestion:
    """Each word is crossed off as it is understood."""

    def __init__(self, text: str, table: Table, title: str) -> None:
        self._table, self.marked = table, (question := Marked(text))
        # In "from January to March", neither is a value by itself, unless they are compared.
        may_span = part_of_year_column(table) and not words("growth").search(question.text)
        ranges = take_periods(question, only_ranges=True) if may_span else []
        links = take_whole_names(question, table)
        comparisons, periods = take_comparisons(question), ranges + take_periods(question)
        whole = len(links)
        links += take_parts_of_names(question, table, capitalised=True)
        self.cues = {name: spans for name in _CUES if (spans := question.take(name))}
        if any(link.values for link in links):  # Only a row that is named has neighbours.
            self.cues |= {
                name: spans for name in ("after", "before") if (spans := question.take(name))
            }
        self.periods = periods
        self.limit = self._take_limit()
        self.period = self._take_period()
        self.hint = self._hint_at_a_measure()
        named = take_names_of_the_table(question, table, title)
        links += take_parts_of_names(question, table)
        self.links = named + len(links) + whole / 2
        self._linked = [link.span for link in links] + [period.span for period in periods]
        self.conditions = Conditions(question, table, [k for k in links if not k.values])
        self.conditions.add_values([link for link in links if link.values])
        self.conditions.add_comparisons(comparisons)
        self.conditions.add_periods(
            periods, title, bool(self.cues.keys() & {"difference", "growth"})
        )
        self.conditions.add_equalities()
        self.links += len(periods) + bool(words("rows").search(question.text))

    def mentions(self, numeric: bool) -> list[Link]:
        links = sorted(self.conditions.mentions, key=lambda link: link.span)
        return [link for link in links if any(_is_a_figure(c) == numeric for c in link.columns)]

    def said(self, cue: str) -> str:
        spans: list[Span] = self.cues.get(cue, [])
        return " ".join(self.marked.text[slice(*span)] for span in spans)

    def as_written(self, link: Link) -> str:
        return self.marked.written[slice(*link.span)]

    def take_alternatives(self) -> list[Condition]:
        """The conditions on either side of an "or", unless both are values of one column."""
        found, places = self.conditions.found, self.conditions.places
        ors = self.marked.take("or")
        if not ors or any(len(c.values) > 1 and c.test.startswith("is") for c in found):
            return []
        before = [c for c in found if places.get(id(c), len(self.marked.text)) < ors[0][0]]
        after = [c for c in found if places.get(id(c), 0) > ors[0][0]]
        if len(ors) > 1 or len(before) != 1 or len(after) != 1:
            raise TableError("not understood", "or")
        self.conditions.found = [c for c in found if c is not before[0] and c is not after[0]]
        return [*before, *after]

    def check_words(self) -> None:
        question = self.marked
        if match := words("unsupported").search(question.rest):
            raise TableError("unsupported", match[0])
        take_names_of_the_table(
            question, self._table, " ".join(c.unit for c in self._table.columns)
        )
        is_of_people = bool(question.take("people")) or "人" in self.said("count")
        names = (c for c in self._table.columns if c.is_a("person's name"))
        if is_of_people and "count" in self.cues and not any(names):
            raise TableError("not people")
        for link in self.mentions(False):
            link.is_used |= question.take_before("any", link.span[0])
        for name in ("which", "any", "money", "quantity", "price", "identifier", "group", "filler"):
            question.take(name)
        left = content_words(
            "".join(
                w if r != "\0" else " "
                for w, r in zip(question.written, question.rest, strict=True)
            )
        )
        if left:
            raise UnknownWordsError(left)

    def check_groups(self) -> None:
        """A "by employee" that was not used must not pass for a word about every row."""
        question = self.marked
        for match in words("each").finditer(question.rest):
            following = question.written[match.end() :].strip(" ?？.。")
            is_linked = any(0 <= start - match.end() <= len(" the ") for start, _ in self._linked)
            if following and not is_linked and not words("rows").match(following.lower()):
                raise TableError("no column", following.split()[0])

    def _take_limit(self) -> int | None:
        """As in "top 3", "the three largest" and 最大的三笔."""
        question = self.marked
        ranking = [
            s
            for name in ("highest", "lowest", "latest", "earliest", "first", "last")
            for s in self.cues.get(name, [])
        ]
        for match in _SEVERAL.finditer(question.rest) if ranking else ():
            near = [span for span in ranking if question.are_close(match.span(1), span, 3)]
            if any(span[0] < match.start() or not self._numbers_a_thing(match) for span in near):
                question.cross_off(match.span())
                return max(1, min(1000, int(amount_of(match[1])[0])))
        return None

    def _numbers_a_thing(self, number: re.Match[str]) -> bool:
        """As in "heat 2 best time" and 赛道二冠军, which ask for one row of one table."""
        before = words("filler").sub(" the ", self.marked.text[: number.start()])
        last = tokens(before)[-1:]
        return number.end(1) == number.end() and bool(content_words("".join(last)))

    def _take_period(self) -> Period | None:
        """As in "by month" and "which quarter"."""
        question = self.marked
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
        text = self.marked.text
        if dimension := dimension_in(f"{self.said('highest')} {self.said('lowest')}"):
            return dimension
        if words("price").search(text):
            return "price"
        if words("quantity").search(self.marked.rest):
            return "quantity"
        return "money" if words("money").search(text) else ""
