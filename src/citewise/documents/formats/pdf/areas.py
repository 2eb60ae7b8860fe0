"""Where on its page a paragraph or a row is drawn. It is stored, so that it can be marked."""

from collections import Counter
from typing import NamedTuple

from citewise.core.items import Area
from citewise.documents.grids.aligned_columns import Rows
from citewise.documents.grids.words import Box, Word, around, letters_in, lines_of

_MOST_UNACCOUNTED = 0.2  # Of a line's letters, if it belongs to a row.


class Paper(NamedTuple):
    """A page as it was parsed, which for sideways text is after it was turned upright."""

    number: int
    width: float
    height: float
    turned: int = 0

    def area_of(self, box: Box) -> Area:
        left, top = box.left / self.width, box.top / self.height
        width, height = (box.right - box.left) / self.width, box.height / self.height
        for _ in range(self.turned // 90):
            left, top, width, height = 1 - top - height, left, height, width
        return self.number, round(left, 4), round(top, 4), round(width, 4), round(height, 4)

    def areas_of(self, words: list[Word]) -> tuple[Area, ...]:
        return (self.area_of(around(words)),) if words else ()


def words_by_row(rows: Rows, words: list[Word]) -> list[list[Word]]:
    """Each line goes to the first row, from the current one on, that still lacks its letters."""
    lacking = [letters_in(" ".join(row)) for row in rows]
    found: list[list[Word]] = [[] for _ in rows]
    current = 0
    for line in lines_of(words):
        letters: Counter[str] = letters_in(" ".join(word.text for word in line))
        allowed = _MOST_UNACCOUNTED * letters.total()
        near = range(current, min(len(rows), current + 3))
        fitting = (index for index in near if (letters - lacking[index]).total() <= allowed)
        if (index := next(fitting, None)) is not None:
            current, lacking[index] = index, lacking[index] - letters
            found[index] += line
    return found


def lies_in(inner: Area, outer: Area) -> bool:
    page, left, top, width, height = outer
    x, y = inner[1] + inner[3] / 2, inner[2] + inner[4] / 2
    return page == inner[0] and left <= x <= left + width and top <= y <= top + height
