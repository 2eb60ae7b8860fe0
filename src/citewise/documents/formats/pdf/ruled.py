"""Tables drawn with lines. The parser misses many, such as those that go on from the last page."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from citewise.documents.grids.aligned_columns import Rows, aligned_rows
from citewise.documents.grids.headers import MERGED, is_figure
from citewise.documents.grids.words import Box, Word, around, lines_of, text_of

_SNAP = 3.0  # Points within which two lines are one.
_MOST_LINES = 600  # More than this is a drawing.
_LEAST_ROWS_WITH_TEXT = 0.7
_MOST_WORDS_CROSSED = 0.05
_FEW_RULES = 4

Cell = tuple[int, int]


def ruled_tables(segments: list[Box], words: list[Word]) -> Iterator[tuple[Box, Rows]]:
    across = _joined_up(s for s in segments if s.height < 1)
    down = [_flipped(s) for s in _joined_up(_flipped(s) for s in segments if s.right - s.left < 1)]
    if len(across) + len(down) > _MOST_LINES:
        return
    for horizontal, vertical in _frames(across, down):
        frame = around([*horizontal, *vertical])
        inside = [word for word in words if frame.holds(word)]
        if inside and (rows := _rows(frame, horizontal, vertical, inside)):
            yield frame, rows


def _flipped(box: Box) -> Box:
    return Box(box.top, box.left, box.bottom, box.right)


def _snapped(positions: Iterable[float]) -> list[float]:
    kept: list[float] = []
    for position in sorted(positions):
        if not kept or position - kept[-1] > _SNAP:
            kept.append(position)
    return kept


def _joined_up(horizontal: Iterable[Box]) -> list[Box]:
    segments = sorted(horizontal, key=lambda segment: segment.left)
    levels = _snapped(segment.y for segment in segments)
    lines: dict[float, list[Box]] = defaultdict(list)
    for segment in segments:
        y = levels[bisect(levels, segment.y) - 1]
        if lines[y] and segment.left <= lines[y][-1].right + _SNAP:
            last = lines[y].pop()
            lines[y].append(Box(last.left, y, max(last.right, segment.right), y))
        else:
            lines[y].append(Box(segment.left, y, segment.right, y))
    return [
        line for level in lines.values() for line in level if line.right - line.left > 2 * _SNAP
    ]


def _meet(horizontal: Box, vertical: Box) -> bool:
    return (
        horizontal.left - _SNAP <= vertical.x <= horizontal.right + _SNAP
        and vertical.top - _SNAP <= horizontal.y <= vertical.bottom + _SNAP
    )


def _frames(across: list[Box], down: list[Box]) -> list[tuple[set[Box], set[Box]]]:
    """Groups of lines that touch."""
    frames: list[tuple[set[Box], set[Box]]] = []
    for line in down:
        horizontal, vertical = {other for other in across if _meet(other, line)}, {line}
        for frame in [frame for frame in frames if frame[0] & horizontal]:
            frames.remove(frame)
            horizontal, vertical = horizontal | frame[0], vertical | frame[1]
        frames.append((horizontal, vertical))
    return [frame for frame in frames if len(frame[0]) > 1]


def _rows(frame: Box, horizontal: set[Box], vertical: set[Box], words: list[Word]) -> Rows | None:
    xs = _snapped([frame.left, frame.right, *(line.x for line in vertical)])
    ys = _snapped([frame.top, frame.bottom, *(line.y for line in horizontal)])
    crossed = sum(
        any(w.left + _SNAP < v.x < w.right - _SNAP and v.top < w.y < v.bottom for v in vertical)
        for w in words
    )
    if len(xs) < 3 or len(ys) < 2 or crossed > _MOST_WORDS_CROSSED * len(words):
        return None
    owners = _owners(xs, ys, horizontal, vertical)
    contents: dict[Cell, list[Word]] = defaultdict(list)
    for word in words:
        cell = min(bisect(ys, word.y), len(ys) - 1) - 1, min(bisect(xs, word.x), len(xs) - 1) - 1
        contents[owners[cell]].append(word)
    if sum(map(_is_several_figures, contents.values())) > len(contents) / 5:
        return aligned_rows(words)  # The lines part only groups of rows or columns.
    if by_line := _rows_by_line(words, xs, ys):
        return by_line
    rows = [
        [
            MERGED if x and owners[y, x - 1] == owners[y, x] else text_of(contents[owners[y, x]])
            for x in range(len(xs) - 1)
        ]
        for y in range(len(ys) - 1)
    ]
    written = [row for row in rows if set(row) - {"", MERGED}]
    columns = {x for (_, x), found in contents.items() if found}
    return (
        written if len(written) >= _LEAST_ROWS_WITH_TEXT * len(rows) and len(columns) > 1 else None
    )


def _rows_by_line(words: list[Word], xs: list[float], ys: list[float]) -> Rows:
    """For lines between the columns and under the header only, where no cell wraps."""
    rows: Rows = []
    for line in lines_of(words) if len(ys) <= _FEW_RULES else ():
        cells = ([word for word in line if a < word.x <= b] for a, b in pairwise(xs))
        rows.append(list(map(text_of, cells)))
    is_full = len(rows) > len(ys) and all(map(all, rows))
    return rows if is_full and any(map(is_figure, rows[-1])) else []


def _owners(
    xs: list[float], ys: list[float], horizontal: set[Box], vertical: set[Box]
) -> dict[Cell, Cell]:
    """For each square of the grid, the first square of the merged cell that covers it."""
    owners: dict[Cell, Cell] = {}
    for row, (top, bottom) in enumerate(pairwise(ys)):
        walls = [line.x for line in vertical if line.top < (top + bottom) / 2 < line.bottom]
        roofs = [line for line in horizontal if abs(line.y - top) <= _SNAP]
        for column, (left, right) in enumerate(pairwise(xs)):
            owner = row, column
            if column and not any(abs(x - left) <= _SNAP for x in walls):
                owner = owners[row, column - 1]
            elif row and not any(roof.left < (left + right) / 2 < roof.right for roof in roofs):
                owner = owners[row - 1, column]
            owners[row, column] = owner
    return owners


def _is_several_figures(words: list[Word]) -> bool:
    return len(words) > 1 and all(is_figure(word.text) for word in words)
