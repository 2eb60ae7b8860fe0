"""Excel workbooks: cells as the sheet shows them, not as it stores them."""

import io
import re
import warnings
import zipfile
from bisect import bisect_left, bisect_right
from dataclasses import replace
from typing import Any

import openpyxl
from lxml import etree
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.worksheet._reader import WorkSheetParser

from citewise.core.child import beat
from citewise.core.errors import UnreadableFileError
from citewise.documents.archives import open_archive, with_members, xml_in
from citewise.documents.document import Document, Heading, Part
from citewise.documents.formats.office.number_formats import shown
from citewise.documents.grids.headers import MERGED
from citewise.documents.grids.tables import GridRow, check_size, tables_in

Cells = dict[int, dict[int, str]]  # By row and column.

_ROWS_PER_BEAT = 10_000
_STYLES = "xl/styles.xml"
_UNCALCULATED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^<]*(?:</f>|/>)(?:<v ?/>|<v></v>|</c>)')


def read(data: bytes) -> Document:
    archive = open_archive(data)
    parts: list[Part] = []
    notes, failure = [], None
    with warnings.catch_warnings(action="ignore"):  # They are about styles and extensions.
        for sheet in _workbook(data, archive).worksheets:
            try:
                tables = tables_in(_grid(*_cells(sheet)), sheet.title)
                is_hidden = sheet.sheet_state != "visible"
                parts += [
                    Heading(sheet.title, 2),
                    *(replace(t, is_hidden=is_hidden) for t in tables),
                ]
            except Exception as error:  # noqa: BLE001 - A bad sheet costs only itself.
                cause = error if isinstance(error, UnreadableFileError) else "it is damaged"
                notes.append(f"the sheet {sheet.title} was not read: {cause}")
                failure = error
    if failure and not parts:
        raise failure
    if _has_uncalculated(archive):
        notes.append("some formulas have no saved result; open it in a spreadsheet and save it")
    return Document(parts, warnings=notes)


def _workbook(data: bytes, archive: zipfile.ZipFile) -> Any:
    try:
        return openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    except (TypeError, ValueError, IndexError):  # Exporters write styles that openpyxl refuses.
        plain = with_members(archive, {_STYLES: _number_formats_only(archive.read(_STYLES))})
        return openpyxl.load_workbook(plain, read_only=True, data_only=True)


def _number_formats_only(styles: bytes) -> bytes:
    root = xml_in(styles)
    root[:] = [each for each in root if each.tag.endswith(("}numFmts", "}cellXfs"))]
    for style in root.iter("{*}xf"):
        number_format = style.get("numFmtId", "0")
        style.clear()
        style.set("numFmtId", number_format)
    return bytes(etree.tostring(root))


def _cells(sheet: Any) -> tuple[Cells, list[Any]]:
    """And the merged ranges. openpyxl's own ways make an object for every empty or merged cell."""
    book, texts = sheet.parent, Cells()
    with sheet._get_source() as source:
        parser = WorkSheetParser(
            source,
            sheet._shared_strings,
            True,
            book.epoch,
            book._date_formats,
            book._timedelta_formats,
        )
        for count, (_, row) in enumerate(parser.parse()):
            if count % _ROWS_PER_BEAT == 0:
                beat()
            for cell in (ReadOnlyCell(sheet, **each) for each in row if each["value"] is not None):
                texts.setdefault(cell.row, {})[cell.column] = shown(cell.value, cell.number_format)
    return texts, list(parser.merged_cells.mergeCell) if parser.merged_cells else []


def _grid(texts: Cells, merged: list[Any]) -> list[GridRow]:
    numbers, columns = sorted(texts), sorted({column for row in texts.values() for column in row})
    check_size(len(numbers) * len(columns), sum(map(len, texts.values())))
    for area in merged:
        text = texts.get(area.min_row, {}).get(area.min_col, "")
        across = columns[bisect_left(columns, area.min_col) : bisect_right(columns, area.max_col)]
        for number in numbers[
            bisect_left(numbers, area.min_row) : bisect_right(numbers, area.max_row)
        ]:
            texts[number] |= dict.fromkeys(across, MERGED) | {area.min_col: text}
    grid: list[GridRow] = []
    for number in numbers:
        if number - 1 not in texts:
            grid.append(GridRow([]))
        grid.append(GridRow([texts[number].get(column, "") for column in columns], number=number))
    return grid


def _has_uncalculated(archive: zipfile.ZipFile) -> bool:
    sheets = (name for name in archive.namelist() if name.startswith("xl/worksheets/"))
    return any(_UNCALCULATED.search(archive.read(name)) for name in sheets)
