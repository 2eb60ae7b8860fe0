"""What the parser puts in the wrong place: a note from the margin, and a table."""

import statistics

from citewise.documents.grids.words import Word, around, gap, lines_of

_FEWEST_LINES = 3
_APART = 1.0  # In line heights.


def margin_note_in(paragraph: list[Word]) -> list[Word]:
    """Words in another size that stand apart, beyond the edge that the other lines keep to."""
    lines = lines_of(paragraph)
    if len(lines) < _FEWEST_LINES:
        return []
    size = statistics.mode(round(word.size) for word in paragraph)
    column = around([word for word in paragraph if round(word.size) == size])
    inside = [word for word in paragraph if column.left <= word.x <= column.right]
    outside = [word for word in paragraph if not column.left <= word.x <= column.right]
    # A raised mark or a formula at the end of a line touches the text.
    touches = any(
        abs(word.y - other.y) < other.height and max(gap(word, other), gap(other, word)) < _APART
        for word in outside
        for other in inside
    )
    return [] if touches else outside


def with_tables_in_place(pieces: list[list[Word]], are_tables: list[bool]) -> list[int]:
    """The pieces' order. A table with nothing beside it goes between what is above and below it."""
    boxes = [around(words) if words else None for words in pieces]
    order = list(range(len(pieces)))
    for index, table in enumerate(boxes):
        if not table or not are_tables[index]:
            continue
        others = [(n, box) for n, box in enumerate(boxes) if box and n != index]
        if any(box.top < table.bottom and table.top < box.bottom for _, box in others):
            continue
        above = [n for n, box in others if box.bottom <= table.top]
        below = [n for n, box in others if box.top >= table.bottom]
        at = first = order.index(index)
        while first and order[first - 1] not in above:
            first -= 1
        if set(order[first:at]).isdisjoint(below):
            first = at
        order.insert(first, order.pop(at))
        while first + 1 < len(order) and order[first + 1] not in below:
            order[first : first + 2] = order[first + 1], index
            first += 1
    return order
