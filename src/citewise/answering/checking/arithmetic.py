"""Work a figure out again from others, so that no model is trusted with a sum."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

from citewise.answering.checking.drafts import Claim
from citewise.language.quantities import Quantity, quantities
from citewise.language.units import CALENDAR_MONTH, UNITS

_PERCENT = UNITS["%"]
_MOST_OPERANDS = 24


@dataclass(frozen=True)
class Working:
    operands: tuple[Quantity, ...]
    formula: str


def working_for(
    claimed: Quantity, figures: Sequence[Quantity], scales: Sequence[float] = ()
) -> Working | None:
    """A sum, difference, product, ratio, share or growth of `figures` that rounds to it."""
    usable = {(f.value, f.negative): f for f in figures if f.value and not f.incidental}
    operands = [f for f in usable.values() if f.unit != CALENDAR_MONTH][:_MOST_OPERANDS]
    for result, used, formula in _results(claimed, operands):
        if any(
            abs(abs(result) * s - claimed.value) <= claimed.step / 2 + 1e-9 for s in (1, *scales)
        ):
            return Working(used, f"{formula} = {result:.10g}")
    return None


def column_sums(row: Claim, earlier: Sequence[Claim]) -> dict[Quantity, Working]:
    """What a total would be in each column of the rows above this one."""
    above = [each.cells for each in earlier if row.cells and each.names is row.names]
    sums = {}
    for cells in zip(*above, strict=False):
        figures = tuple(found[0] for cell in cells if len(found := quantities(cell)) == 1)
        if len(figures) > 1 and len({figure.unit for figure in figures}) == 1:
            total = round(sum(map(_signed, figures)), 9)
            formula = " + ".join(f"{_signed(figure):.12g}" for figure in figures)
            own = replace(figures[0], text=f"{total:.12g}", value=abs(total), negative=total < 0)
            sums[own] = Working(figures, f"{formula} = {total:.12g}")
    return sums


def _results(
    claimed: Quantity, figures: list[Quantity]
) -> Iterator[tuple[float, tuple[Quantity, ...], str]]:
    for pair in permutations(figures, 2):
        a, b = map(_signed, pair)
        x, y = f"{a:.12g}", f"{b:.12g}"
        if any(figure.is_year for figure in pair):
            if claimed.unit in (UNITS["year"], None):
                yield a - b, pair, f"{x} - {y}"
        elif claimed.unit == _PERCENT and pair[0].unit != _PERCENT:
            yield 100 * (a - b) / abs(b), pair, f"100 * ({x} - {y}) / {y}"
            yield 100 * a / b, pair, f"100 * {x} / {y}"
        else:
            yield a - b, pair, f"{x} - {y}"
            yield a + b, pair, f"{x} + {y}"
            yield a / b, pair, f"{x} / {y}"
            if pair[1].unit == _PERCENT:
                yield a * b / 100, pair, f"{x} * {y}%"
            else:
                yield a * b, pair, f"{x} * {y}"
    for unit in {figure.unit for figure in figures}:
        alike = tuple(f for f in figures if f.unit == unit and not f.is_year)
        if len(alike) > 2:
            yield sum(map(_signed, alike)), alike, " + ".join(f"{_signed(f):.12g}" for f in alike)


def _signed(figure: Quantity) -> float:
    return -figure.value if figure.negative else figure.value
