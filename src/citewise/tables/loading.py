"""Tables are stored as their passages, and put together again when one is asked about."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePosixPath

from citewise.core.passage import StoredPassage, shape_of
from citewise.search.scope import Scope
from citewise.tables.query import TableError
from citewise.tables.table import Record, Table
from citewise.tables.versions import are_versions, is_a_copy, may_be_versions, whole_export_of

_REMEMBERED = 8
_MOST_NAMED = 8


class Sheet:
    """One table of one document, not yet typed. Two are equal if they are the same stored one."""

    def __init__(self, scope: Scope, part: StoredPassage) -> None:
        self._scope, self.part = scope, part
        grid = part.grid
        self.names = _distinct(grid.column_names)
        self.caption = "".join(map(grid.text_of, grid.of_kind("caption")))
        alone = None if part.share else part.wide_row or part.position
        size = part.share[-1] if part.share else 0
        self._key = part.version, part.section, part.heading, grid.top, alone, size, scope.denied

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
            stored = filter(
                has_header, self._scope.passages_of(self.part.version, with_hidden=True)
            )
            ours = (each for each in stored if Sheet(self._scope, each) == self)
            # Format 3 stored all the cells of a very wide row with each of its pieces.
            parts = list({(each.share or [0])[0]: each for each in ours}.values())
        return [row for part in parts for row in _rows_of(part, len(self.names))]

    def lacks_hidden_rows(self) -> bool:
        entry = self._scope.entry(self.part.document) if self.part.sheet else None
        warned = ((each.code, each.values[:1]) for each in (entry.warnings if entry else ()))
        return ("hidden_rows", (self.part.sheet or "",)) in warned

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sheet) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


def has_header(passage: StoredPassage) -> bool:
    return passage.kind == "document" and bool(passage.grid.column_names)


def sheets_among(scope: Scope, passages: Sequence[StoredPassage]) -> list[Sheet]:
    parts = (part for passage in passages for part in _with_its_header(scope, passage))
    return list(dict.fromkeys(Sheet(scope, part) for part in parts))


def _with_its_header(scope: Scope, passage: StoredPassage) -> list[StoredPassage]:
    """Itself; or for a later piece of a wide row, the first part of its table."""
    if has_header(passage) or not passage.wide_row:
        return [passage] if has_header(passage) else []
    firsts = _first_parts(_Version(scope, passage.version, scope.denied))
    return [p for p in firsts if p.shares_section_with(passage) and p.position < passage.position][
        -1:
    ]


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
    return sheets_among(scope, _first_parts(_Version(scope, version, scope.denied)))


@dataclass(frozen=True)
class _Version:
    scope: Scope = field(compare=False)
    id: str
    denied: frozenset[str]


@lru_cache(maxsize=20_000)
def _first_parts(version: _Version) -> list[StoredPassage]:
    """One passage of each table in a document, such as a workbook with a sheet for each month."""
    stored = filter(has_header, version.scope.passages_of(version.id, with_hidden=True))
    return [passage for passage in stored if not passage.share or not passage.share[0]]


@lru_cache(maxsize=_REMEMBERED)  # A version never changes, so nothing here goes stale.
def typed(sheets: tuple[Sheet, ...]) -> Table:
    """A copy, such as a CSV beside its workbook, is read once, and the answer says so."""
    rows = _without_copies(sheets)
    parts = [Table.of(s.names, own, s.part.is_semicolon_separated) for s, own in rows.items()]
    table = Table.stacked(parts or [Table.of(sheets[0].names, [])])
    if len(parts) > 1:
        names, titles = [sheet.name for sheet in rows], [sheet.title for sheet in rows]
        listed = ", ".join(names) if len(names) <= _MOST_NAMED else f"{names[0]} … {names[-1]}"
        table.notes.append(("several", str(len(parts)), listed))
        if are_versions(titles, parts):
            table.doubt = TableError("versions", listed)
        elif may_be_versions(titles, parts):
            table.doubt_unless_all = TableError("maybe versions", listed)
    if copies := [sheet.name for sheet in sheets if sheet not in rows]:
        table.notes.append(("copies", ", ".join(copies)))
    table.notes += (("hidden rows", sheet.name) for sheet in rows if sheet.lacks_hidden_rows())
    return table


def _without_copies(sheets: tuple[Sheet, ...]) -> dict[Sheet, list[Record]]:
    kept: dict[Sheet, list[Record]] = {}
    first_with: dict[tuple[str, ...], Sheet] = {}
    sources = {sheet.part.source for sheet in sheets}
    for sheet in (each for each in sheets if whole_export_of(each.part.source) not in sources):
        rows = sheet.rows()
        first = first_with.setdefault(tuple(row.line for row in rows), sheet)
        if first is sheet or not is_a_copy(sheet.part.source, first.part.source, rows):
            kept[sheet] = rows
    return kept


def _rows_of(part: StoredPassage, width: int) -> Iterator[Record]:
    grid = part.grid
    for row in grid.of_kind("row"):
        yield Record(
            grid.text_of(row), [*row.cells, *[""] * (width - len(row.cells))], part, row.number
        )


def _distinct(names: Sequence[str]) -> list[str]:
    return [
        name if name and name not in names[:index] else f"{name} #{index + 1}".strip()
        for index, name in enumerate(names)
    ]
