"""Exact decimal arithmetic inside SQLite, which has only integers and binary floats."""

import sqlite3
import statistics
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal, localcontext
from functools import partial
from typing import Any

from sqlglot import exp

Stored = int | float | str | bytes | None

_EXACT = Context(prec=80)  # Enough that no sum of cells is ever rounded.
_QUOTIENT = Context(prec=15)  # A float can tell all such values apart.
_OPERATORS = {exp.Add: "plus", exp.Sub: "minus", exp.Mul: "times", exp.Div: "over"}
_LARGEST_INTEGER = 2**63 - 1


def with_exact_operators(query: exp.Expr) -> exp.Expr:
    """A copy in which + - * and / call our functions, as SQLite's operators cannot be replaced."""
    query = query.copy()
    whole = {id(node) for node in query.find_all(exp.Div) if _divides_a_date(node)}
    for node in reversed(list(query.find_all(*_OPERATORS, bfs=False))):
        name = "whole" if id(node) in whole else _OPERATORS[type(node)]
        node.replace(exp.Anonymous(this=f"exact_{name}", expressions=[node.this, node.expression]))
    for median in list(query.find_all(exp.Median)):  # sqlglot would write it as SQLite cannot.
        median.replace(exp.Anonymous(this="median", expressions=[median.this]))
    return query


def _divides_a_date(node: exp.Div) -> bool:
    """A quarter is written as (month + 2) / 3, which counts on SQLite dropping the remainder."""
    is_of_a_date = node.this.find(exp.TimeToStr) and not node.this.find(exp.AggFunc)
    return bool(is_of_a_date) and node.expression.is_int


class Decimals:
    """SQLite compares and sorts floats, and this remembers the decimal behind each."""

    def __init__(self) -> None:
        self._behind: dict[float, Decimal] = {}
        self.problem = ""  # SQLite does not pass on what a function raises.

    def stored(self, value: Decimal | str | None) -> Stored:
        if not isinstance(value, Decimal):
            return value
        if int(value.as_tuple().exponent) >= 0 and abs(value) <= _LARGEST_INTEGER:
            return int(value)
        self._behind[float(value)] = value
        return float(value)

    def exact(self, value: int | float) -> Decimal:
        known = self._behind.get(value) if isinstance(value, float) else None
        return Decimal(repr(value)) if known is None else known

    def install(self, connection: sqlite3.Connection) -> None:
        functions: dict[str, Callable[..., Decimal | None]] = {
            "exact_plus": _EXACT.add,
            "exact_minus": _EXACT.subtract,
            "exact_times": _EXACT.multiply,
            "exact_over": lambda a, b: _QUOTIENT.divide(a, b) if b else None,
            "exact_whole": lambda a, b: _EXACT.divide_int(a, b) if b else None,
            "round": _rounded,
            "abs": Decimal.copy_abs,
        }
        for name, function in functions.items():
            for count in (1, 2):
                connection.create_function(name, count, partial(self._call, function))
        aggregates: dict[str, Callable[[list[Decimal]], Any]] = {
            "sum": sum,
            "total": sum,
            "avg": lambda values: _QUOTIENT.divide(sum(values), len(values)),
            "median": statistics.median,
        }
        for name, aggregate in aggregates.items():
            connection.create_window_function(name, 1, partial(_Aggregate, self, aggregate))

    def operand(self, value: int | float | str | bytes) -> Decimal:
        """SQLite would read "12 apples" as 12, and any other words as 0."""
        if isinstance(value, int | float):
            return self.exact(value)
        if (
            isinstance(value, str)
            and value.strip().removeprefix("-").replace(".", "", 1).isdecimal()
        ):
            return Decimal(value)
        self.problem = f"{str(value)[:40]!r} is not a number. CAST it, or leave its row out"
        raise ValueError(self.problem)

    def _call(self, function: Callable[..., Decimal | None], *values: Stored) -> Stored:
        operands = [self.operand(value) for value in values if value is not None]
        return self.stored(function(*operands)) if len(operands) == len(values) else None


class _Aggregate:
    def __init__(self, decimals: Decimals, function: Callable[[list[Decimal]], Any]) -> None:
        self._decimals, self._function = decimals, function
        self._values: list[Decimal] = []

    def step(self, value: Stored) -> None:
        if value is not None:
            self._values.append(self._decimals.operand(value))
            if self._function is sum:  # A running total must not add all its rows again.
                self._values = [_EXACT.add(*self._values)] if self._values[1:] else self._values

    def inverse(self, value: Stored) -> None:
        if value is not None and self._function is sum:
            self._values = [_EXACT.subtract(self._values[0], self._decimals.operand(value))]
        elif value is not None:
            self._values.remove(self._decimals.operand(value))

    def value(self) -> Any:
        with localcontext(_EXACT):
            return self._decimals.stored(self._function(self._values)) if self._values else None

    finalize = value


def _rounded(value: Decimal, places: Decimal = Decimal(0)) -> Decimal:
    return value.quantize(Decimal(1).scaleb(-int(places)), ROUND_HALF_UP, _EXACT)
