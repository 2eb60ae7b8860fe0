"""Find the tables in a grid of cells, with their titles, and the notes between them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from citewise.core.errors import UnreadableFileError
from citewise.core.items import Area
from citewise.core.messages import notice
from citewise.documents.document import Row, Table
from citewise.documents.grids.headers import (
    MERGED,
    column_names,
    filled,
    header_height,
    is_amount,
    notes_above,
)

_NO_VALUE = re.compile(
    r"\W*|n\W?a\W?|tb[acd]|none|nil|null|free|unknown|无|暂无|不适用|待定|免费", re.I
)
_LONGEST_TITLE = 160
_MOST_TITLES = 4
_SAMPLE = 20
_CELLS_ALWAYS_READ = 500_000
_MOST_CELLS_PER_WRITTEN = 50


@dataclass(frozen=True)
class GridRow:
    cells: list[str]
    page: int | None = None
    number: int | None = None
    areas: tuple[Area, ...] = ()

    @property
    def is_a_line(self) -> bool:
        return len(filled(self.cells)) == 1

    def as_note(self) -> Row:
        return Row(
            (),
            self.page,
            self.number,
            " ".join(self.cells[i] for i in filled(self.cells)),
            self.areas,
        )


@dataclass
class _Section:
    above: list[GridRow]
    rows: list[GridRow] = field(default_factory=list)


def tables_in(
    grid: Sequence[GridRow], sheet: str | None = None, *, headed: bool = True
) -> list[Table]:
    """Tables may be stacked. The sheet's first title also heads later tables that lack one."""
    tables: list[Table] = []
    top: list[str] = []
    for index, section in enumerate(_sections(_squared(grid))):
        notes = [line.as_note() for line in section.above]
        titles = _titles(notes) if section.rows else []
        top = top if index else titles
        if notes := notes[: len(notes) - len(titles)]:
            tables.append(Table(notes, sheet=sheet))
        if section.rows:
            inherited = top[: max(0, len(top) - len(titles))]
            tables.append(_table(section.rows, [*inherited, *titles], sheet, headed))
    return tables


def check_size(cells: int, written: int) -> None:
    """A few scattered or spanning cells can mark out a grid that would take minutes to walk."""
    if cells > max(_CELLS_ALWAYS_READ, _MOST_CELLS_PER_WRITTEN * written):
        raise UnreadableFileError(
            notice("file_sparse_table", f"{cells:,}", f"{written:,}").then(
                notice("remove_stray_cells")
            )
        )


def _squared(grid: Sequence[GridRow]) -> list[GridRow]:
    """Rows of one length, each cell on one line, without the columns that are empty throughout."""
    rows = [[" ".join(cell.split()) for cell in row.cells] for row in grid]
    used = sorted({index for row in rows for index in filled(row)})
    check_size(len(rows) * len(used), sum(len(filled(row)) for row in rows))
    return [
        replace(row, cells=[cells[index] if index < len(cells) else "" for index in used])
        for row, cells in zip(grid, rows, strict=True)
    ]


def _sections(grid: list[GridRow]) -> Iterator[_Section]:
    section = _Section([])
    lines: list[GridRow] = []
    gap = False
    for index, row in enumerate(grid):
        if not filled(row.cells):
            gap = True
        elif row.is_a_line and not _heads_columns(row, grid[index + 1 : index + 2]):
            lines.append(row)
        else:
            if not section.rows:
                section.above = lines
            elif not lines and _repeats_the_header(row, section.rows):
                continue
            elif _starts_a_table(row, section.rows, gap, bool(lines)):
                yield section
                section = _Section(lines)
            else:
                section.rows += lines
            section.rows.append(row)
            lines, gap = [], False
    if section.rows:
        yield section
    if lines:
        yield _Section(lines)


def _repeats_the_header(row: GridRow, above: list[GridRow]) -> bool:
    return row.cells == above[0].cells and not any(map(is_amount, row.cells))


def _heads_columns(row: GridRow, following: list[GridRow]) -> bool:
    """A lone label over the right-hand columns is the top of a header, not a title."""
    if row.cells[0] or any(map(is_amount, row.cells)) or not following:
        return False
    below = following[0].cells
    return len(filled(below)) > 1 and (len(below) == 2 or not any(map(is_amount, below)))


def _starts_a_table(row: GridRow, above: list[GridRow], gap: bool, titled: bool) -> bool:
    if any(map(is_amount, row.cells)) or not (gap or titled):
        return False
    if row.cells == above[0].cells:
        return True
    body = [earlier.cells for earlier in above[-_SAMPLE:]]
    numeric = {i for cells in body for i, cell in enumerate(cells) if is_amount(cell)}
    if numeric:
        named = [i for i in filled(row.cells) if not _NO_VALUE.fullmatch(row.cells[i])]
        return (len(named) > 1 and len(numeric.intersection(named)) >= min(2, len(numeric))) or (
            not numeric.isdisjoint(named) and row.cells[0] == above[0].cells[0]
        )
    return gap and titled and len(above) > 1


def _titles(notes: list[Row]) -> list[str]:
    titles: list[str] = []
    for note in reversed(notes[-_MOST_TITLES:]):
        if len(note.text) > _LONGEST_TITLE:
            break
        titles.insert(0, note.text)
    return titles


def _table(rows: list[GridRow], titles: list[str], sheet: str | None, headed: bool) -> Table:
    rows = _squared(rows)
    if count := notes_above([row.cells for row in rows[:_SAMPLE]]) if headed else 0:
        titles, rows = [*titles, *(row.as_note().text for row in rows[:count])], rows[count:]
    height = header_height([row.cells for row in rows[:_SAMPLE]]) if headed else 0
    names, overall = column_names([row.cells for row in rows[:height]])
    body = [
        Row(["" if c == MERGED else c for c in row.cells], row.page, row.number, areas=row.areas)
        for row in rows[height:]
    ]
    caption = " · ".join(filter(None, [*titles, overall]))
    return Table(body, names if height else (), caption, sheet)
