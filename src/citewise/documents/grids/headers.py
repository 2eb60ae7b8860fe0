"""Tell a table's header from its data, and give each column one full name."""

import re
from collections.abc import Sequence
from itertools import pairwise

# In a row of cells: this one is merged with the one on its left.
MERGED = "\0"

_FIGURE = re.compile(
    r"[(（]?[-+−–±~<>≤≥]? ?[$€£¥￥]? ?-?\.?\d[\d,.'’ ]*(?:[eE][-+]?\d+)? ?[%‰*†€]*[)）]?"
    r"|\d{1,4}[-/]\d\d?[-/]\d{1,4}(?: [\d:]+)?"
)
_YEAR = re.compile(r"(?:19|20)\d\d")
_LABELLED = re.compile(r"[^\d\s]: |[^\d\s]：|:$")
_UNIT = re.compile(r"[(（\[].*[)）\]]")
_MOST_HEADER_ROWS = 4


def is_figure(cell: str) -> bool:
    return _FIGURE.fullmatch(cell) is not None


def is_amount(cell: str) -> bool:
    """A year may as well name a column."""
    return is_figure(cell) and not _YEAR.fullmatch(cell)


def filled(row: Sequence[str]) -> list[int]:
    return [index for index, cell in enumerate(row) if cell and cell != MERGED]


def header_height(rows: Sequence[Sequence[str]]) -> int:
    """How many of the first rows name the columns."""
    if len(rows) < 2 or _is_data(rows[0], rows[1:]) or _is_a_form(rows):
        return 0
    height = 1
    while (
        height < min(_MOST_HEADER_ROWS, len(rows) - 1)
        and not any(map(is_amount, rows[height]))
        and _goes_on(rows[:height], rows[height], _next_record(rows[height + 1 :]))
    ):
        height += 1
    return height


def column_names(rows: Sequence[Sequence[str]], centred: bool = False) -> tuple[list[str], str]:
    """Each column's name from all the header rows, and any label that stands over them all."""
    levels = [_unmerged(row) for row in rows]
    overall: list[str] = []
    for upper, lower in reversed(list(pairwise(levels))):
        under = [index for index in filled(lower) if index or upper[0] != lower[0]]
        labels = [index for index in under if upper[index]]
        repeats = len({lower[index] for index in under}) < len(under)
        if not labels or (centred and not repeats):
            continue
        if len({upper[index] for index in filled(upper) if index}) == 1 and len(under) > 2:
            overall.insert(0, next(filter(None, upper[1:])))
            upper[1:] = [""] * (len(upper) - 1)
        else:
            _spread(upper, under, labels, centred)
    columns = zip(*levels, strict=True)
    return [" ".join(dict.fromkeys(filter(None, names))) for names in columns], " ".join(overall)


def notes_above(rows: Sequence[Sequence[str]]) -> int:
    """How many rows of scattered words stand above a full header that has figures under it."""
    for index, (row, below) in enumerate(pairwise(rows[: _MOST_HEADER_ROWS + 2])):
        if _is_a_note(row, below, rows[index + 2 : index + 3]):
            return index + 1
        if any(map(is_figure, row)):
            break
        if len(filled(row)) == len(row):
            is_header = any(map(is_amount, below)) and index >= header_height(rows)
            return index if is_header else 0
    return 0


def _is_a_note(row: Sequence[str], below: Sequence[str], after: Sequence[Sequence[str]]) -> bool:
    """Such as "Unit: USD" or a date, right above a row that names every column."""
    if not after or len({*filter(None, below)}) < len(below) or any(map(is_figure, below)):
        return False
    has_gaps, has_figures = not all(row), any(map(is_amount, after[0]))
    if MERGED in (*row, *below) or any(map(_LABELLED.search, below)):
        return False
    if any(map(_LABELLED.search, row)):
        return has_gaps or has_figures
    return has_gaps and has_figures and filled(row) == [0, 1] and is_amount(row[1])


def _next_record(rows: Sequence[Sequence[str]]) -> Sequence[str]:
    """A long name may be typed over several rows, which have no label of their own."""
    return next((row for row in rows[: _MOST_HEADER_ROWS - 1] if row[0]), rows[0])


def _is_data(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    amounts = [cell for cell in row if is_amount(cell)]
    # Dates, or sizes under a blank corner, can name columns too.
    dates = all(re.search(r"\d[-/]\d", cell) for cell in amounts) and not is_amount(row[0])
    corner = not row[0] and all(other[0] for other in below[:3])
    return bool(amounts) and not (corner or (dates and len(amounts) > 1))


def _is_a_form(rows: Sequence[Sequence[str]]) -> bool:
    """Names on the left and values on the right, with nothing on top."""
    return all(row[0].endswith((":", "：")) for row in rows[:2])


def _goes_on(above: Sequence[Sequence[str]], row: Sequence[str], below: Sequence[str]) -> bool:
    last = above[-1]
    unnamed = any(index and not any(r[index] for r in above) for index in filled(row))
    # Under a column name that is not merged, a second header row only repeats it or gives a unit.
    alone = (i for i in filled(row) if i and MERGED not in last[i : i + 2] and last[i])
    subdivides = any(last[index] == MERGED for index in filled(row)) and all(
        row[index] == last[index] or _UNIT.fullmatch(row[index]) for index in alone
    )
    units = all(_UNIT.fullmatch(row[index]) for index in filled(row))
    no_label = row[0] in ("", last[0])
    over_figures = any(map(is_amount, below))
    over_words = any(
        i and below[i] and row[i] != last[i] and not is_figure(below[i]) for i in filled(row)
    )
    # Under a full header, a row with words of its own is a record that happens to have a gap.
    if (
        all(last)
        and len(set(last)) == len(last)
        and MERGED not in last
        and (over_words or not no_label)
    ):
        return units
    return units or subdivides or sum([unnamed, no_label, over_figures]) >= 2


def _unmerged(row: Sequence[str]) -> list[str]:
    cells: list[str] = []
    for cell in row:
        cells.append(cell if cell != MERGED else cells[-1] if cells else "")
    return cells


def _spread(upper: list[str], under: list[int], labels: list[int], centred: bool) -> None:
    """A label that was not merged sits at the start, the end or the middle of its columns."""
    for index in under:
        choices = labels
        if not centred and labels[0] == under[0]:
            choices = [label for label in labels if label <= index]
        elif not centred and labels[-1] == under[-1]:
            choices = [label for label in labels if label >= index]
        upper[index] = upper[min(choices, key=lambda label: abs(label - index))]
