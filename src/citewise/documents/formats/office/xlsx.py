"""Excel workbooks: cells as the sheet shows them, not as it stores them."""

import io
import re
import warnings
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import openpyxl
from lxml import etree
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.worksheet._reader import WorkSheetParser

from citewise.core.child import beat
from citewise.core.errors import UnreadableFileError
from citewise.core.messages import Notice, notice
from citewise.documents.archives import open_archive, with_members, xml_in
from citewise.documents.document import Document, Heading, Part, Row, Table
from citewise.documents.formats.office.hidden_cells import (
    HiddenCells,
    hidden_sheet_warning,
    in_worksheet,
)
from citewise.documents.formats.office.number_formats import shown
from citewise.documents.formats.office.package import Related, comment, related_to, roots_of
from citewise.documents.formats.symbol_fonts import as_drawn, signs_of
from citewise.documents.grids.headers import MERGED, is_figure
from citewise.documents.grids.side_by_side import tables_in_sheet
from citewise.documents.grids.tables import GridRow, check_size

Cells = dict[int, dict[int, str]]  # By row and column.

_ROWS_PER_BEAT = 10_000
_STYLES = "xl/styles.xml"
_EASTERN_DATES = {*range(27, 37), *range(50, 59), *range(71, 82)}
_MARKED_RUN = re.compile(rb'<(?:\w+:)?(?:strike|vertAlign|rFont val="(?:Symbol|W[a-z]+dings))')
_UNCALCULATED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^<]*(?:</f>|/>)(?:<v ?/>|<v></v>|</c>)')


def read(data: bytes, also_hidden: Mapping[str, HiddenCells] | None = None) -> Document:
    """`also_hidden` is by sheet, for a workbook that was converted and has lost that setting."""
    archive = open_archive(data)
    parts: list[Part] = []
    notes, failure = list[Notice](), None
    with warnings.catch_warnings(action="ignore"):  # They are about styles and extensions.
        book = _workbook(data, archive)
        _add_eastern_dates(book)
        for sheet in book.worksheets:
            known = (also_hidden or {}).get(sheet.title)
            # Excel's own menus cannot show such a sheet.
            if sheet.sheet_state == "veryHidden" or (known and known.is_very_hidden):
                notes.append(notice("very_hidden_sheet", sheet.title))
                continue
            try:
                related = related_to(archive, sheet._worksheet_path)
                texts, merged, hidden = _cells(sheet, archive, related)
                hidden = known or hidden
                for (number, column), text in hidden.unstruck.items():
                    if column in texts.get(number, ()):
                        texts[number][column] = text
                filled = ((number, column) for number, row in texts.items() for column in row)
                notes += hidden.warnings(sheet.title, filled)
                tables = [
                    *tables_in_sheet(_grid(texts, merged, hidden), sheet.title),
                    *_remarks(archive, related, texts, hidden, sheet.title),
                ]
                is_hidden = sheet.sheet_state != "visible"
                notes += [hidden_sheet_warning(sheet.title)] if is_hidden and tables else []
                parts += [
                    Heading(sheet.title, 2),
                    *(replace(t, is_hidden=is_hidden) for t in tables),
                ]
            except Exception as error:  # noqa: BLE001 - A bad sheet costs only itself.
                cause = (
                    error.notice
                    if isinstance(error, UnreadableFileError)
                    else notice("part_damaged")
                )
                notes.append(notice("sheet_unread", sheet.title, cause))
                failure = error
    if failure and not parts:
        raise failure
    if _has_uncalculated(archive):
        notes.append(notice("formulas_unsaved").then(notice("open_and_calculate")))
    return Document(parts, warnings=notes)


def _workbook(data: bytes, archive: zipfile.ZipFile) -> Any:
    changed = _without_struck_runs(archive)
    try:
        file = with_members(archive, changed) if changed else io.BytesIO(data)
        return openpyxl.load_workbook(file, read_only=True, data_only=True)
    except (TypeError, ValueError, IndexError):  # Exporters write styles that openpyxl refuses.
        changed[_STYLES] = _plain_styles(archive.read(_STYLES))
        return openpyxl.load_workbook(
            with_members(archive, changed), read_only=True, data_only=True
        )


def _without_struck_runs(archive: zipfile.ZipFile) -> dict[str, bytes]:
    """The parts that change, once struck-out words are gone and raised digits are marked."""
    changed = {}
    for name in archive.namelist():
        if name.startswith(("xl/sharedStrings", "xl/worksheets/sheet")) and _MARKED_RUN.search(
            markup := archive.read(name)
        ):
            root = xml_in(markup)
            for text in root.iterfind(".//{*}r/{*}t"):
                run = text.getparent()
                settings = {
                    etree.QName(each).localname: each.get("val", "1")
                    for each in run.iterfind("{*}rPr/*")
                }
                words = as_drawn(text.text or "", settings.get("rFont"))
                if settings.get("vertAlign") == "superscript" and words.lstrip("-−").isdecimal():
                    words = f"^{words}"
                text.text = words if settings.get("strike", "0") in ("0", "false") else ""
            changed[name] = bytes(etree.tostring(root))
    return changed


def _plain_styles(styles: bytes) -> bytes:
    """With nothing but number formats and strike-through."""
    root = xml_in(styles)
    root[:] = [each for each in root if each.tag.endswith(("}numFmts", "}fonts", "}cellXfs"))]
    for font in root.iter("{*}font"):
        font[:] = font.findall("{*}strike")
    for style in root.iter("{*}xf"):
        kept = {name: style.get(name, "0") for name in ("numFmtId", "fontId")}
        style.clear()
        style.attrib.update(kept)
    return bytes(etree.tostring(root))


def _add_eastern_dates(book: Any) -> None:
    """A file names these formats by number alone, and openpyxl knows only the Western ones."""
    styles = enumerate(book._cell_styles)
    book._date_formats = {
        *book._date_formats,
        *(n for n, style in styles if style.numFmtId in _EASTERN_DATES),
    }


def _cells(
    sheet: Any, archive: zipfile.ZipFile, related: Related
) -> tuple[Cells, list[Any], HiddenCells]:
    """And the merged ranges. openpyxl's own ways make an object for every empty or merged cell."""
    book, texts = sheet.parent, Cells()
    fonts = dict(enumerate(book._fonts))
    by_style = {n: fonts.get(style.fontId) for n, style in enumerate(book._cell_styles)}
    struck = {n for n, font in by_style.items() if font and font.strike}
    signs = {n: font.name for n, font in by_style.items() if font and signs_of(font.name or "")}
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
            for each in (
                each for each in row if each["value"] is not None and each["style_id"] not in struck
            ):
                text = shown(each["value"], ReadOnlyCell(sheet, **each).number_format)
                if each["style_id"] in signs:
                    text = as_drawn(text, signs[each["style_id"]])
                texts.setdefault(each["row"], {})[each["column"]] = text
    for link in parser.hyperlinks.hyperlink:
        number, column = coordinate_to_tuple(link.ref.partition(":")[0])
        words, address = (
            texts.get(number, {}).get(column),
            related.get(link.id, ("", ""))[1].removeprefix("mailto:"),
        )
        if words and not is_figure(words) and address.split("://")[-1].rstrip("/") not in words:
            texts[number][column] = f"{words} ({address})"
    merged = list(parser.merged_cells.mergeCell) if parser.merged_cells else []
    return texts, merged, in_worksheet(parser, roots_of(archive, related, "table"))


def _remarks(
    archive: zipfile.ZipFile, related: Related, texts: Cells, hidden: HiddenCells, sheet: str
) -> list[Table]:
    """Comments, each with its row's label and its cell, and the words in text boxes."""
    notes = []
    for root in roots_of(archive, related, "comments"):
        authors = dict(enumerate(each.text or "" for each in root.iter("{*}author")))
        for each in root.iter("{*}comment"):
            number, column = coordinate_to_tuple(each.get("ref").partition(":")[0])
            if hidden.holds(number, column):
                continue
            cells = texts.get(number, {}).items()
            row = {at: text for at, text in cells if text != MERGED and at not in hidden.columns}
            about = ", ".join(
                dict.fromkeys(filter(None, [row.get(min(row, default=0)), row.get(column)]))
            )
            words, author = (
                "".join(t.text or "" for t in each.iter("{*}t")),
                authors.get(int(each.get("authorId", 0)), ""),
            )
            if author.startswith("tc="):  # A thread, after a notice for older versions of Excel.
                words, author = words.split("\n\n", 2)[-1].partition("\n")[2], ""
            notes.append(Row((), number=number, written=comment(words, author, about)))
    for root in roots_of(archive, related, "drawing"):
        lines = ("".join(t.text or "" for t in each.iter("{*}t")) for each in root.iter("{*}p"))
        notes += (Row((), written=" ".join(line.split())) for line in dict.fromkeys(lines))
    return [Table([note], sheet=sheet) for note in notes if note.written]


def _grid(texts: Cells, merged: list[Any], hidden: HiddenCells) -> list[GridRow]:
    used = {column for row in texts.values() for column in row}
    check_size(len(texts) * len(used), sum(map(len, texts.values())))
    # One empty column is kept of each gap, as it may part two tables.
    numbers, columns = sorted(texts), sorted(used | {column + 1 for column in used})[:-1]
    columns = [column for column in columns if column not in hidden.columns]
    for area in merged:
        text = texts.get(area.min_row, {}).get(area.min_col, "")
        across = columns[bisect_left(columns, area.min_col) : bisect_right(columns, area.max_col)]
        for number in numbers[
            bisect_left(numbers, area.min_row) : bisect_right(numbers, area.max_row)
        ]:
            texts[number] |= dict.fromkeys(across, MERGED) | dict.fromkeys(across[:1], text)
    grid: list[GridRow] = []
    for number in numbers:
        if number - 1 not in texts:
            grid.append(GridRow([]))
        if number not in hidden.rows:
            cells = [texts[number].get(column, "") for column in columns]
            grid.append(GridRow(cells, number=number))
    return grid


def _has_uncalculated(archive: zipfile.ZipFile) -> bool:
    sheets = (name for name in archive.namelist() if name.startswith("xl/worksheets/"))
    return any(_UNCALCULATED.search(archive.read(name)) for name in sheets)
