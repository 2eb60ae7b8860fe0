"""The one form that a question about a table takes, whether a planner or a model fills it in."""

from typing import Literal

from pydantic import BaseModel, Field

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
    values: list[str] = Field(
        min_length=1,
        max_length=100_000,
        description='Any one of them for "is"; two, inclusive, for "between". Dates as 2024-05-31.',
    )


class TableQuery(BaseModel):
    operation: Operation = Field(default="list", description='"distinct" counts different values.')
    column: str | None = Field(default=None, description="To work on, or to order a list by.")
    times: str | None = Field(default=None, description="A column to multiply each row's by.")
    minus: str | None = Field(default=None, description="A column to take from each row's.")
    where: list[Condition] = Field(default=[], max_length=20, description="All must hold.")
    any_of: list[Condition] = Field(default=[], max_length=20, description="One must hold too.")
    group_by: str | None = None
    then_by: str | None = Field(default=None, description="A second grouping.")
    period: Period | None = Field(default=None, description="When grouping by a date.")
    having: Condition | None = Field(default=None, description="A test of each group's figure.")
    compare: Literal["share", "difference", "growth"] | None = Field(
        default=None,
        description="The figure as a share of the whole; or the last group's against the first's.",
    )
    order: Literal["highest", "lowest"] | None = Field(default=None, description="Which is first.")
    limit: int | None = Field(default=None, ge=1, le=1000, description="Ties are kept too.")
    position: Position | None = Field(
        default=None,
        description="Of the matching rows in the table's order, or the row next to them.",
    )
    show: str | None = Field(default=None, description="In a list, the column that is asked for.")

    @property
    def is_look_up(self) -> bool:
        """It only shows the rows that match, and works nothing out."""
        return self.operation == "list" and not (self.order or self.position)
