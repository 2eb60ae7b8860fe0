"""The form that the planner fills in for a question about a table."""

from typing import Literal

from pydantic import BaseModel

Operation = Literal["list", "count", "distinct", "sum", "mean", "median", "minimum", "maximum"]
Test = Literal["is", "is not", "<", "<=", ">", ">=", "between", "not between"]
Position = Literal["first", "last", "before", "after"]
Period = Literal["day", "month", "quarter", "year"]


class TableError(Exception):
    """Why a query cannot be answered: its name in messages.toml, and the values for that."""

    def __init__(self, problem: str, *details: str) -> None:
        super().__init__(problem, *details)
        self.problem, self.details = problem, details

    def afresh(self) -> "TableError":
        """For one that is kept with a table. Raised itself, it would collect every traceback."""
        return TableError(self.problem, *self.details)


class UnknownWordsError(TableError):
    def __init__(self, words: list[str]) -> None:
        super().__init__("not understood", ", ".join(words))
        self.words = words


class Condition(BaseModel, coerce_numbers_to_str=True):
    column: str
    test: Test = "is"
    values: list[str]  # Any one of them for "is"; two, inclusive, for "between".


class TableQuery(BaseModel):
    operation: Operation = "list"
    column: str | None = None  # To work on, or to order a list by.
    times: str | None = None  # A column to multiply each row's by.
    minus: str | None = None  # A column to take from each row's.
    where: list[Condition] = []  # All must hold.
    any_of: list[Condition] = []  # One must hold too.
    group_by: str | None = None
    then_by: str | None = None
    period: Period | None = None  # When grouping by a date.
    having: Condition | None = None  # A test of each group's figure.
    # The figure as a share of the whole; or the last group's against the first's.
    compare: Literal["share", "difference", "growth"] | None = None
    order: Literal["highest", "lowest"] | None = None  # Which is first.
    limit: int | None = None  # Ties are kept too.
    position: Position | None = None  # Of the matching rows in the table's order, or next to them.
    show: str | None = None  # In a list, the column that is asked for.

    @property
    def is_look_up(self) -> bool:
        """It only shows the rows that match, and works nothing out."""
        return self.operation == "list" and not (self.order or self.position)
