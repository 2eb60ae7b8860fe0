from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewise.agent.tools.calculator import calculator
from citewise.core.errors import ToolError


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("0.1 + 0.2", "= 0.3"),
        ("（1,200 + 50）× 3", "= 3750"),
        ("-2^64", "= -18446744073709551616"),
        ("1 / 3", "≈ 0.333333333333333"),
        ("7 // 2 + 7 % 2", "= 4"),
    ],
)
def test_it_is_exact_or_says_that_it_is_not(expression, result):
    assert calculator.invoke(expression).endswith(result)


@pytest.mark.parametrize(
    "expression",
    [
        "9**9**9",
        "1e999999999",
        "abs(1)",
        "x",
        "'a' * 3",
        "True",
        "2 ** 0.5",
        "1 +",
        "1/0",
        "1+" * 200,
    ],
)
def test_anything_else_is_refused(expression):
    with pytest.raises(ToolError):
        calculator.invoke(expression)


@given(st.integers(-(10**20), 10**20), st.integers(0, 10**6), st.integers(1, 999))
def test_it_agrees_with_fractions(a, b, cents):
    result = calculator.invoke(f"{a} * {b} - {cents} / 100").split(" = ")[1]
    assert Fraction(result) == a * b - Fraction(cents, 100)
