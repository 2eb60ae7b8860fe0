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


def group_names(name: str, rows: Rows) -> list[str]:
    """The names in the first column, if the rows under each seem to leave it out."""
    names = [row[0] for row in rows if row[0] and not is_labelled_total(row[0])]
    unnamed = sum(not row[0] and _has_words(row) for row in rows)
    is_grouped = unnamed >= _SHARE_UNNAMED * len(rows) and len(set(names)) == len(names)
    if not (rows and rows[0][0] and is_grouped) or _REMARKS.search(name):
        return []
    return [] if any(number_in(each, ".") for each in names) else names


def carried_down(rows: Rows) -> list[str]:
    """The first column, with each name repeated for the rows of its group."""
    column, name = [], ""
    for row in rows:
        name = row[0] or name
        column.append(name if _has_words(row[1:]) and not is_labelled_total(name) else row[0])
    return column


def _has_words(cells: Sequence[str]) -> bool:
    return any(map(str.isalpha, "".join(cells)))
