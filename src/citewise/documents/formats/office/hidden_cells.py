"""The rows and columns that a sheet's author has hidden.

Rows that a filter leaves out, and groups that are collapsed, are only folded away. They are read.
"""

import io
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from openpyxl.utils.cell import get_column_letter, range_boundaries

from citewise.core.messages import Notice, notice

_MOST_NAMED = 12


@dataclass(frozen=True)
class HiddenCells:
    """Counted from 1."""

    rows: frozenset[int] = frozenset()
    columns: frozenset[int] = frozenset()
    # For an .xls, by row and column: what is left of a cell without its struck-out text.
    unstruck: Mapping[tuple[int, int], str] = field(default_factory=dict)
    is_very_hidden: bool = False  # For an .xls too: the whole sheet is.

    def holds(self, row: int, column: int) -> bool:
        return row in self.rows or column in self.columns

    def warnings(self, sheet: str, filled: Iterable[tuple[int, int]]) -> list[Notice]:
        """`filled` has the row and column of each cell that is not empty."""
        lost = [place for place in filled if self.holds(*place)] if self != HiddenCells() else []
        columns = sorted({column for _, column in lost} & self.columns)
        rows = sorted({row for row, _ in lost} & self.rows)
        found = []
        if columns:
            names = _listed(list(map(get_column_letter, columns)))
            found.append(notice("hidden_columns", sheet, names))
        if rows:
            found.append(notice("hidden_rows", sheet, _listed(list(map(str, rows)))))
        return found


def hidden_sheet_warning(sheet: str) -> Notice:
    return notice("hidden_sheet", sheet)


def in_worksheet(parser: Any, tables: Iterable[Any]) -> HiddenCells:
    """`parser` is openpyxl's, after it has read the sheet. `tables` are their XML roots."""
    filters = [each.get("ref") for table in tables for each in table.iter("{*}autoFilter")]
    filters.append(getattr(getattr(parser, "auto_filter", None), "ref", None))
    bounds = (range_boundaries(ref) for ref in filters if ref)
    filtered = [range(top or 1, (bottom or 2**20) + 1) for _, top, _, bottom in bounds]
    # An advanced filter names no range.
    is_all_filtered = getattr(getattr(parser, "sheet_properties", None), "filterMode", False)
    rows = (int(n) for n, row in parser.row_dimensions.items() if _is_hidden(row, "ht"))
    columns = (each for each in parser.column_dimensions.values() if _is_hidden(each, "width"))
    return HiddenCells(
        frozenset(n for n in rows if not (is_all_filtered or any(n in r for r in filtered))),
        frozenset(
            n for c in columns for n in range(int(c["min"]), int(c.get("max", c["min"])) + 1)
        ),
    )


def in_old_workbook(data: bytes) -> dict[str, HiddenCells]:
    """By sheet."""
    import xlrd

    book = xlrd.open_workbook(file_contents=data, formatting_info=True, logfile=io.StringIO())
    filtered = {name.scope for name in book.name_obj_list if name.name == "_FilterDatabase"}

    def hidden(lines: dict[int, Any]) -> frozenset[int]:
        return frozenset(
            n + 1 for n, each in lines.items() if each.hidden and not each.outline_level
        )

    return {
        sheet.name: HiddenCells(
            hidden({} if sheet.number in filtered else sheet.rowinfo_map),
            hidden(sheet.colinfo_map),
            dict(_without_struck_text(book, sheet)),
            is_very_hidden=sheet.visibility == 2,
        )
        for sheet in book.sheets()
    }


def _without_struck_text(book: Any, sheet: Any) -> Iterator[tuple[tuple[int, int], str]]:
    struck = {number for number, font in enumerate(book.font_list) if font.struck_out}
    for row in range(sheet.nrows if struck else 0):
        for column, cell in enumerate(sheet.row(row)):
            font = book.xf_list[cell.xf_index].font_index
            runs = dict([(0, font), *sheet.rich_text_runlist_map.get((row, column), ())])
            if struck.intersection(runs.values()):
                spans = (span for span in pairwise([*runs, None]) if runs[span[0]] not in struck)
                yield (row + 1, column + 1), "".join(str(cell.value)[a:b] for a, b in spans)


def _is_hidden(line: dict[str, str], size: str) -> bool:
    is_unseen = line.get("hidden") in ("1", "true") or float(line.get(size) or 1) == 0
    return is_unseen and line.get("outlineLevel", "0") == "0"


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + (" …" if len(names) > _MOST_NAMED else "")
