"""Tables are stored as their passages, and put together again when one is asked about."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePosixPath

from citewise.core.passage import StoredPassage, shape_of
from citewise.language.dates import date_in
from citewise.search.scope import Scope
from citewise.tables.table import Record, Table

_REMEMBERED = 8
_MOST_NAMED = 8
_TOO_MANY_FOR_CHANCE = 50
_COPY = re.compile(r"copy(?: of)?|副本|\(\d+\)|[ _-]")


class Sheet:
    """One table of one document, not yet typed. Two are equal if they are the same stored one."""

    def __init__(self, scope: Scope, part: StoredPassage) -> None:
        self._scope, self.part = scope, part
        grid = part.grid
        self.names = _distinct(grid.column_names)
        self.caption = "".join(map(grid.text_of, grid.of_kind("caption")))
        alone = None if part.share else part.wide_row or part.position
        size = part.share[-1] if part.share else 0
        self._key = part.version, part.section, part.heading, grid.top, alone, size

    @property
    def is_spreadsheet(self) -> bool:
        return bool(self.part.rows)

    @property
    def name(self) -> str:
        return " · ".join(filter(None, [self.part.source, self.part.sheet]))

    @property
    def title(self) -> str:
        """All the words that name it."""
        path = str(PurePosixPath(self.part.source).with_suffix("")).replace("/", " ")
        return " ".join([path.replace("_", " "), *self.part.headings[-1:], self.caption])

    def rows(self) -> list[Record]:
        parts = [self.part]
        if self.part.share:
            stored = filter(has_header, self._scope.passages_of(self.part.version))
            ours = (each for each in stored if Sheet(self._scope, each) == self)
            # A very wide row is stored in several pieces, each with all of its cells.
            parts = list({(each.share or [0])[0]: each for each in ours}.values())
        return [row for part in parts for row in _rows_of(part, len(self.names))]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sheet) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


def has_header(passage: StoredPassage) -> bool:
    return passage.kind == "document" and bool(passage.grid.column_names)


def sheets_among(scope: Scope, passages: Sequence[StoredPassage]) -> list[Sheet]:
    return list(dict.fromkeys(Sheet(scope, each) for each in passages if has_header(each)))


def of_the_same_shape(scope: Scope, sheet: Sheet) -> list[Sheet]:
    """Every spreadsheet with the same columns, in the order of their names.

    A report's tables may be one thing counted twice, so they are never put together.
    """
    if not sheet.is_spreadsheet:
        return [sheet]
    shape = shape_of(sheet.part.grid.column_names)
    entries = (e for e in scope.documents() if e.may_have_shape(shape) and e.version)
    alike = (s for entry in entries for s in sheets_of(scope, entry.version or ""))
    found = [each for each in alike if each.is_spreadsheet and each.names == sheet.names]
    return sorted(found or [sheet], key=lambda each: (each.part.source, each.part.position))


def sheets_of(scope: Scope, version: str) -> list[Sheet]:
    return sheets_among(scope, _first_parts(_Version(scope, version)))


@dataclass(frozen=True)
class _Version:
    scope: Scope = field(compare=False)
    id: str


@lru_cache(maxsize=20_000)
def _first_parts(version: _Version) -> list[StoredPassage]:
    """One passage of each table in a document, such as a workbook with a sheet for each month."""
    stored = filter(has_header, version.scope.passages_of(version.id))
    return [passage for passage in stored if not passage.share or not passage.share[0]]


@lru_cache(maxsize=_REMEMBERED)  # A version never changes, so nothing here goes stale.
def typed(sheets: tuple[Sheet, ...]) -> Table:
    """A copy, such as a CSV beside its workbook, is read once, and the answer says so."""
    parts: list[list[Record]] = []
    seen: dict[tuple[str, ...], Sheet] = {}
    copies = []
    for sheet in sheets:
        rows = sheet.rows()
        first = seen.setdefault(tuple(row.line for row in rows), sheet)
        if first is not sheet and _is_a_copy(sheet, first, rows):
            copies.append(sheet.name)
        elif rows:
            parts.append(rows)
    table = Table.of(sheets[0].names, parts or [[]])
    if len(parts) > 1:
        names = [sheet.name for sheet in sheets if sheet.name not in copies]
        listed = ", ".join(names) if len(names) <= _MOST_NAMED else f"{names[0]} … {names[-1]}"
        table.notes.append(("several", str(len(parts)), listed))
    if copies:
        table.notes.append(("copies", ", ".join(copies)))
    return table


def _is_a_copy(sheet: Sheet, first: Sheet, rows: list[Record]) -> bool:
    """Two months may well have equal rows, but not if the rows have dates or are many."""
    one, other = sorted(
        (PurePosixPath(s.part.source).stem.casefold() for s in (sheet, first)), key=len
    )
    is_named_alike = sheet.part.version != first.part.version and not _COPY.sub(
        "", other.replace(one, "", 1)
    )
    is_named_alike &= (
        PurePosixPath(sheet.part.source).parent == PurePosixPath(first.part.source).parent
    )
    has_dates = any(date_in(cell, day_first=True) for row in rows[:1] for cell in row.cells)
    return is_named_alike or has_dates or len(rows) >= _TOO_MANY_FOR_CHANCE


def _rows_of(part: StoredPassage, width: int) -> Iterator[Record]:
    grid = part.grid
    for row in grid.of_kind("row"):
        yield Record(grid.text_of(row), [*row.cells, *[""] * width][:width], part, row.number)


def _distinct(names: Sequence[str]) -> list[str]:
    return [
        name if name and name not in names[:index] else f"{name} #{index + 1}".strip()
        for index, name in enumerate(names)
    ]
