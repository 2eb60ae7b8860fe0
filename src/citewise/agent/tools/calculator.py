"""Exact arithmetic on fractions. The expression is parsed, never evaluated as code."""

import ast
import operator
import re
import unicodedata
from collections.abc import Callable
from decimal import Context
from fractions import Fraction

from langchain_core.tools import tool

from citewise.core.errors import ToolError

_LONGEST_EXPRESSION = 300
_MOST_BITS = 2000
_SIGNIFICANT_DIGITS = 15
_SIGNS = str.maketrans({"×": "*", "÷": "/", "−": "-", "^": "**"})
_OPERATORS: dict[type[ast.operator], Callable[[Fraction, Fraction], Fraction | int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
}
_ALLOWED = "use only numbers, brackets and + - * / // % **, with whole powers"


@tool
def calculator(expression: str) -> str:
    """Work out arithmetic exactly, such as (650 + 120) * 3. Allows + - * / // % ** and brackets."""
    if len(expression) > _LONGEST_EXPRESSION:
        raise ToolError(f"the expression is over {_LONGEST_EXPRESSION} characters")
    source = unicodedata.normalize("NFKC", expression).translate(_SIGNS).strip()
    source = re.sub(r"(?<=\d),(?=\d{3}\b)", "", source)
    try:
        value = _value(ast.parse(source, mode="eval").body, source)
    except ZeroDivisionError:
        raise ToolError("it divides by zero") from None
    except (SyntaxError, ValueError):
        raise ToolError(_ALLOWED) from None
    digits = max(_SIGNIFICANT_DIGITS, len(str(value.numerator)) + 2)
    shown = Context(prec=digits).divide(value.numerator, value.denominator)
    return f"{source} {'=' if Fraction(shown) == value else '≈'} {shown:f}"


def _value(node: ast.expr, source: str) -> Fraction:
    match node:
        case ast.Constant(value=int() | float()):
            written = ast.get_source_segment(source, node) or ""
            if re.search(r"[eE][-+]?[\d_]{3}", written):
                raise _too_large()
            result = Fraction(written)  # From the text, since 0.1 as a float is not a tenth.
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            result = _value(operand, source) * (-1 if isinstance(sign, ast.USub) else 1)
        case ast.BinOp(left=left, op=ast.Pow(), right=right):
            result = _power(_value(left, source), _value(right, source))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            result = Fraction(_OPERATORS[type(op)](_value(left, source), _value(right, source)))
        case _:
            raise ToolError(_ALLOWED)
    if _bits(result) > _MOST_BITS:
        raise _too_large()
    return result


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    if exponent.denominator != 1:
        raise ToolError(_ALLOWED)
    if _bits(base) * abs(exponent) > 2 * _MOST_BITS:
        raise _too_large()
    return base**exponent.numerator


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _too_large() -> ToolError:
    return ToolError("a number in it has too many digits")
