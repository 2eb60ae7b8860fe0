"""The order in which a slide's shapes are read: those that stand close together stay together."""

from collections.abc import Callable
from typing import Any

Extent = Callable[[Any], tuple[int, int]]

_MOST_SHAPES = 200  # With more it is a drawing, and is read from the top.


def in_reading_order(shapes: list[Any]) -> list[Any]:
    """Cuts at the widest gap, across or down, so that a column's heading stays with its list."""
    rows, columns = (_widest_gap(shapes, extent) for extent in (_down, _across))
    cuts = [rows, columns if columns and _are_side_by_side(*columns[1:]) else None]
    cut = max(filter(None, cuts), key=lambda each: each[0], default=None)
    if cut is None or len(shapes) > _MOST_SHAPES:
        return sorted(shapes, key=lambda shape: (_down(shape)[0], _across(shape)[0]))
    return in_reading_order(cut[1]) + in_reading_order(cut[2])


def _widest_gap(shapes: list[Any], extent: Extent) -> tuple[int, list[Any], list[Any]] | None:
    """Its width, and the shapes on either side."""
    ordered = sorted(shapes, key=extent)
    widest, at, reached = -1, 0, None
    for index, (start, end) in enumerate(map(extent, ordered)):
        if reached is not None and start - reached > widest:
            widest, at = start - reached, index
        reached = end if reached is None else max(reached, end)
    return (widest, ordered[:at], ordered[at:]) if at else None


def _are_side_by_side(*sides: list[Any]) -> bool:
    """Each begins above the other's middle, unlike a text and a note in the corner below it."""
    tops = [min(_down(shape)[0] for shape in side) for side in sides]
    bottoms = [max(_down(shape)[1] for shape in side) for side in sides]
    return all(2 * max(tops) <= top + bottom for top, bottom in zip(tops, bottoms, strict=True))


def _down(shape: Any) -> tuple[int, int]:
    return shape.top or 0, (shape.top or 0) + (shape.height or 0)


def _across(shape: Any) -> tuple[int, int]:
    return shape.left or 0, (shape.left or 0) + (shape.width or 0)
