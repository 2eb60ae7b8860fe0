"""A figure from a table has to come from the column that the claim names."""

from citewise.checking.quantities import Quantity, same_amount
from citewise.checking.statement import Statement, read
from citewise.checking.windows import Window
from citewise.text.tables import cells


def in_wrong_column(claim: Statement, window: Window, scales: list[float]) -> Quantity | None:
    for line in window.lines:
        if line.header is None:
            continue
        headings = [read(cell).terms for cell in cells(window.passage[slice(*line.header)])]
        row = [read(cell) for cell in cells(line.statement.text)]
        figures = [i for i, cell in enumerate(row[: len(headings)]) if i and cell.quantities]
        shared = frozenset.intersection(*(headings[i] for i in figures)) if figures else frozenset()
        named = {i: _share_named(headings[i] - shared, claim) for i in figures}
        best = max(named.values(), default=0)
        for claimed in claim.quantities:
            holding = [
                i
                for i in figures
                if any(same_amount(claimed, q, scales) for q in row[i].quantities)
            ]
            if holding and all(named[i] < best for i in holding):
                return claimed
    return None


def _share_named(heading: frozenset[str], claim: Statement) -> float:
    return len(heading & claim.terms) / len(heading) if heading else 0
