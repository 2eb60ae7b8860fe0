"""Tables are stored as their passages, and put together again when one is asked about."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePosixPath

from citewise.core.passage import StoredPassage
from citewise.search.scope import Scope
from citewise.tables.table import Record, Table

_REMEMBERED = 8
_MOST_OF_ONE_SHAPE = 200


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
    """Spreadsheets with the same columns, in the order of their names.

    A report's tables may be one thing counted twice, so they are never put together.
    """
    if not sheet.is_spreadsheet:
        return [sheet]
    query, found = " ".join(sheet.names), [sheet]
    seen: set[str] = set()
    # A long sheet fills a search by itself, so each one found is left out of the next.
    while fresh := {each.part.version for each in found} - seen:
        seen |= fresh
        own = [part for version in fresh for part in _first_parts(_Version(scope, version))]
        alike = sheets_among(scope, [*own, *scope.by_keywords(query, sorted(seen))])
        found += (s for s in alike if s.is_spreadsheet and s.names == sheet.names)
        found = list(dict.fromkeys(found))[:_MOST_OF_ONE_SHAPE]
    return sorted(found, key=lambda each: (each.part.source, each.part.position))


@dataclass(frozen=True)
class _Version:
    scope: Scope = field(compare=False)
    id: str


@lru_cache(maxsize=1024)
def _first_parts(version: _Version) -> list[StoredPassage]:
    """One passage of each table in a document, such as a workbook with a sheet for each month."""
    stored = filter(has_header, version.scope.passages_of(version.id))
    return [passage for passage in stored if not passage.share or not passage.share[0]]


@lru_cache(maxsize=_REMEMBERED)  # A version never changes, so nothing here goes stale.
def typed(sheets: tuple[Sheet, ...]) -> Table:
    """Exact copies, such as a CSV beside its workbook, are read once."""
    parts = {tuple(row.line for row in rows): rows for rows in map(Sheet.rows, sheets[::-1])}
    return Table.of(sheets[0].names, [part for part in parts.values() if part][::-1])


def _rows_of(part: StoredPassage, width: int) -> Iterator[Record]:
    grid = part.grid
    for row in grid.of_kind("row"):
        yield Record(grid.text_of(row), [*row.cells, *[""] * width][:width], part, row.number)


def _distinct(names: Sequence[str]) -> list[str]:
    return [
        name if name and name not in names[:index] else f"{name} #{index + 1}".strip()
        for index, name in enumerate(names)
    ]
