"""Write rows as CSV, Excel or Markdown. Text stays text, even if it looks like a formula."""

import csv
import io
import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from itertools import zip_longest
from pathlib import PurePath
from typing import Any, Literal, cast, get_args

from citewise.core.errors import UsageError
from citewise.language.sizes import display_width

Format = Literal["csv", "xlsx", "md"]
Cell = str | Decimal | date
Rows = Sequence[Sequence[Cell]]  # The first is the header.

_FORMULA_OPENINGS = ("=", "+", "-", "@", "\t", "\r")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MARKUP = re.compile(r"[\\`*_\[\]<>&$~|]")
_LONGEST_CELL, _MOST_ROWS = 32_767, 1_048_576  # Excel's limits.
_FIRST_DAY = date(1900, 3, 1)  # Excel counts earlier days wrongly, or not at all.
_NARROWEST, _WIDEST, _ROWS_MEASURED = 8, 60, 200


def format_of(name: str) -> Format:
    suffix = PurePath(name).suffix.lower().lstrip(".")
    if suffix not in get_args(Format):
        raise UsageError(
            f"Cannot tell what to write to {name}. End its name in .csv, .xlsx or .md."
        )
    return cast(Format, suffix)


def as_file(rows: Rows, kind: Format) -> bytes:
    return {"csv": _csv, "xlsx": _workbook, "md": _markdown}[kind](rows)


def as_plain_markdown(words: str) -> str:
    """On one line, with nothing in it that Markdown would act on."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(words.split()))


def _csv(rows: Rows) -> bytes:
    def written(cell: Cell) -> str:
        if isinstance(cell, date):
            return cell.isoformat()
        if isinstance(cell, Decimal):
            return f"{cell:f}"
        return f"'{cell}" if cell.lstrip(" ").startswith(_FORMULA_OPENINGS) else cell

    text = io.StringIO()
    csv.writer(text).writerows(map(written, row) for row in rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")  # Excel needs the mark.


def _workbook(rows: Rows) -> bytes:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    too_long = any(isinstance(c, str) and len(c) > _LONGEST_CELL for row in rows for c in row)
    if too_long or len(rows) > _MOST_ROWS:
        raise UsageError("That is more than an Excel sheet holds. Save it as CSV.")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "B2"
    for at, column in enumerate(zip_longest(*rows[:_ROWS_MEASURED], fillvalue=""), start=1):
        widest = max(display_width(str(cell)[:_WIDEST]) for cell in column) + 2
        sheet.column_dimensions[get_column_letter(at)].width = max(_NARROWEST, min(_WIDEST, widest))
    wrapped, bold = Alignment(wrap_text=True, vertical="top"), Font(bold=True)
    for number, row in enumerate(rows):
        values: list[Any] = list(map(_for_excel, row))
        cells = [WriteOnlyCell(sheet, value) for value in values]
        for cell, value in zip(cells, values, strict=True):
            cell.alignment = wrapped
            if isinstance(value, str):
                cell.data_type = "s"
            if not number:
                cell.font = bold
        sheet.append(cells)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def _for_excel(cell: Cell) -> Cell:
    if isinstance(cell, date) and cell < _FIRST_DAY:
        return cell.isoformat()
    return _NOT_IN_XML.sub("\ufffd", cell) if isinstance(cell, str) else cell


def _markdown(rows: Rows) -> bytes:
    lines = [f"| {' | '.join(as_plain_markdown(str(cell)) for cell in row)} |" for row in rows]
    lines.insert(1, f"|{'---|' * len(rows[0])}")
    return "\n".join([*lines, ""]).encode("utf-8", errors="replace")
