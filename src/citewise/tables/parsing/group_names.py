"""A group's name may be written once, in the first column, above the group's other rows."""

import re
from collections.abc import Sequence

from citewise.language.quantities import number_in
from citewise.tables.parsing.totals import is_labelled_total

Rows = Sequence[Sequence[str]]

_SHARE_UNNAMED = 0.3  # With fewer, the empty cells are simply missing.
# Such a column says something about its own row only.
_REMARKS = re.compile(
    r"\b(?:flag|note|remark|comment|status|priority|alert|tag|mark)s?\b|备注|标[记注]|状态", re.I
)


def group_column(rows: Rows) -> int:
    """The first, or the second if the first only numbers the rows."""
    numbers = [row[0] for row in rows if row[0] and not is_labelled_total(row[0])]
    is_serial = numbers == [str(n) for n in range(1, len(numbers) + 1)]
    return int(bool(numbers) and is_serial and len(rows[0]) > 1)


def group_names(name: str, rows: Rows, at: int) -> list[str]:
    """The names in that column, if the rows under each seem to leave it out."""
    records = [row for row in rows if not is_labelled_total(row[at])]
    names = [row[at] for row in records if row[at]]
    unnamed = sum(not row[at] and _has_words(row) for row in records)
    is_grouped = unnamed >= _SHARE_UNNAMED * len(records) and len(set(names)) == len(names)
    if not (records and records[0][at] and is_grouped) or _REMARKS.search(name):
        return []
    return [] if any(number_in(each, ".") for each in names) else names


def carried_down(rows: Rows, at: int) -> list[list[str]]:
    """With each name repeated for the rows of its group."""
    filled, name = [], ""
    for row in rows:
        name = row[at] or name
        is_in_the_group = _has_words(row[at + 1 :]) and not is_labelled_total(name)
        filled.append([*row[:at], name if is_in_the_group else row[at], *row[at + 1 :]])
    return filled


def _has_words(cells: Sequence[str]) -> bool:
    return any(map(str.isalpha, "".join(cells)))
