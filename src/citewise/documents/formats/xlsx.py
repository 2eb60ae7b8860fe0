"""Excel workbooks: cells as the sheet shows them, not as it stores them."""

import datetime
import io
import re
import warnings
import zipfile
from typing import Any

import openpyxl

from citewise.documents.archives import open_archive, unzipped_size
from citewise.documents.document import Document, Heading, Part
from citewise.documents.grids.headers import MERGED
from citewise.documents.grids.tables import GridRow, tables_in
from citewise.documents.isolation.heartbeat import beat

# Only the mode that holds every cell in memory knows which are merged.
_LARGEST_LOADED_WHOLE = 30_000_000
_ROWS_PER_BEAT = 10_000
_UNCALCULATED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^<]*(?:</f>|/>)(?:<v ?/>|<v></v>|</c>)')
_QUOTED = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')


def read(data: bytes) -> Document:
    archive = open_archive(data)
    streamed = unzipped_size(archive) > _LARGEST_LOADED_WHOLE
    with warnings.catch_warnings(action="ignore"):  # They are about styles and extensions.
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=streamed, data_only=True)
        parts: list[Part] = []
        for sheet in book.worksheets:
            parts += [Heading(sheet.title, 2), *tables_in(_grid(sheet, streamed), sheet.title)]
    notes = ["some formulas have no saved result; open it in a spreadsheet and save it"]
    return Document(parts, warnings=notes if _has_uncalculated(archive) else [])


def _grid(sheet: Any, streamed: bool) -> list[GridRow]:
    texts: dict[int, dict[int, str]] = {}
    if streamed:
        sheet.reset_dimensions()  # Some programs save the wrong ones.
    # iter_rows would walk to a stray format at the sheet's far corner.
    rows = sheet.iter_rows() if streamed else [sheet._cells.values()]
    for count, row in enumerate(rows):
        if count % _ROWS_PER_BEAT == 0:
            beat()
        for cell in row:
            if cell.value is not None:
                texts.setdefault(cell.row, {})[cell.column] = _shown(cell.value, cell.number_format)
    for merged in () if streamed else sheet.merged_cells.ranges:
        text = texts.get(merged.min_row, {}).get(merged.min_col, "")
        for number in filter(texts.__contains__, range(merged.min_row, merged.max_row + 1)):
            texts[number] |= dict.fromkeys(range(merged.min_col, merged.max_col + 1), MERGED)
            texts[number][merged.min_col] = text
    grid: list[GridRow] = []
    for number, found in sorted(texts.items()):
        if number - 1 not in texts:
            grid.append(GridRow([]))
        grid.append(GridRow([found.get(i + 1, "") for i in range(max(found))], number=number))
    return grid


def _shown(value: object, number_format: str) -> str:
    match value:
        case bool():
            return str(value).upper()
        case datetime.datetime():
            return value.isoformat(" ", "seconds").removesuffix(":00").removesuffix(" 00:00")
        case int() | float() if "%" in _QUOTED.sub("", number_format):
            return f"{value * 100:.10g}%"
        case int() if re.fullmatch("00+", number_format):
            return str(value).zfill(len(number_format))
        case float():
            return f"{value:.15g}"
    return str(value)


def _has_uncalculated(archive: zipfile.ZipFile) -> bool:
    sheets = (name for name in archive.namelist() if name.startswith("xl/worksheets/"))
    return any(_UNCALCULATED.search(archive.read(name)) for name in sheets)
