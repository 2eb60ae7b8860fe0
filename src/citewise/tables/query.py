"""The one form that a question about a table takes, whether a planner or a model fills it in."""

from typing import Literal

from pydantic import BaseModel, Field

Operation = Literal["list", "count", "distinct", "sum", "mean", "minimum", "maximum"]
Test = Literal["is", "is not", "<", "<=", ">", ">=", "between", "not between"]
Period = Literal["day", "month", "quarter", "year"]


class TableError(Exception):
    """Why a query cannot be answered: its name in messages.toml, and the values for that."""

    def __init__(self, problem: str, *details: str) -> None:
        super().__init__(problem, *details)
        self.problem, self.details = problem, details


class Condition(BaseModel, coerce_numbers_to_str=True):
    column: str
    test: Test = "is"
    values: list[str] = Field(
        min_length=1,
        max_length=100,
        description='Any one of them for "is"; two, inclusive, for "between". Dates as 2024-05-31.',
    )


class TableQuery(BaseModel):
    operation: Operation = Field(default="list", description='"distinct" counts different values.')
    column: str | None = Field(default=None, description="To work on, or to order a list by.")
    where: list[Condition] = Field(default=[], max_length=20, description="All must hold.")
    group_by: str | None = None
    period: Period | None = Field(default=None, description="When grouping by a date.")
    order: Literal["highest", "lowest"] | None = Field(default=None, description="Which is first.")
    limit: int | None = Field(default=None, ge=1, le=1000, description="Ties are kept too.")
