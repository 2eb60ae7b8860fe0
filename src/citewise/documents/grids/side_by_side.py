"""Tables that stand side by side in a sheet, with an empty column between them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from citewise.documents.document import Table
from citewise.documents.grids.headers import filled, is_amount, is_figure
from citewise.documents.grids.tables import GridRow, tables_in

_SAMPLE = 200


def tables_in_sheet(grid: Sequence[GridRow], sheet: str | None = None) -> list[Table]:
    used = {index for row in grid for index in filled(row.cells)}
    runs = [
        list(run)
        for is_used, run in groupby(range(max(used, default=-1) + 1), used.__contains__)
        if is_used
    ]
    groups = runs[:1]
    for run in runs[1:]:
        if _stands_alone(_part(grid, run), _part(grid, groups[-1])):
            groups.append(run)
        else:
            groups[-1] = [*range(groups[-1][0], run[-1] + 1)]
    if len(groups) < 2:
        return tables_in(grid, sheet)
    return [table for columns in groups for table in tables_in(_part(grid, columns), sheet)]


def _part(grid: Sequence[GridRow], columns: list[int]) -> list[GridRow]:
    return [replace(row, cells=row.cells[columns[0] : columns[-1] + 1]) for row in grid]


def _stands_alone(right: list[GridRow], left: list[GridRow]) -> bool:
    """More figures for the same rows only have a spacer before them. A table has its own labels."""
    ours, theirs = ([row for row in side if len(filled(row.cells)) > 1] for side in (right, left))
    if len(ours) < 2 or len(theirs) < 2:
        return False
    labels = [row.cells[0] for row in ours[1:_SAMPLE]]
    repeats_the_first_name = ours[0].cells[0] == theirs[0].cells[0] != ""
    if not repeats_the_first_name and 2 * sum(map(is_figure, labels)) > len(labels):
        return False
    ends_elsewhere = (ours[0].number, ours[-1].number) != (theirs[0].number, theirs[-1].number)
    have_figures = all(any(map(is_amount, side[-1].cells[1:])) for side in (ours, theirs))
    return ends_elsewhere or have_figures or bool({*ours[0].cells} & {*theirs[0].cells} - {""})
