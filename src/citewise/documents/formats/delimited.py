"""CSV and TSV, with whichever separator the spreadsheet's locale chose."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from typing import Any

from citewise.core.errors import UnreadableFileError
from citewise.documents.decoding import decode
from citewise.documents.document import Document
from citewise.documents.grids.side_by_side import tables_in_sheet
from citewise.documents.grids.tables import GridRow
from citewise.documents.readers import MAX_FILE_BYTES

_SEPARATORS = "\t;,|"  # In a tie, the one that is least likely to be part of a value.
_DECLARED = re.compile(r'"?sep=(.)"?\n', re.I)
_SPACE_AFTER_QUOTE = re.compile(r'(?<=\S)" +(?=[\t;,|\n]|$)')
_SAMPLE_CHARACTERS = 50_000


def read(data: bytes) -> Document:
    rows = rows_of(decode(data))
    return Document(
        [*tables_in_sheet([GridRow(row, number=n) for n, row in enumerate(rows, start=1)])]
    )


def rows_of(text: str, separator: str | None = None) -> list[list[str]]:
    csv.field_size_limit(MAX_FILE_BYTES)
    if declared := _DECLARED.match(text):
        text, separator = text[declared.end() :], declared[1]
    separator = separator or max(_SEPARATORS, key=lambda each: _regularity(text, each))
    try:
        rows = _parsed(text, separator, csv.QUOTE_MINIMAL)
    except csv.Error:
        if separator != "\t":
            raise UnreadableFileError(
                f"row {_first_bad_row(text, separator)} has a stray quotation mark; "
                "open the file in a spreadsheet and save it again"
            ) from None
        rows = _parsed(text, separator, csv.QUOTE_NONE)  # Many programs never quote in TSV.
    return rows


def _parsed(text: str, separator: str, quoting: Any) -> list[list[str]]:
    """Strictly, or a stray quotation mark would swallow the rows after it."""
    lines = io.StringIO(_SPACE_AFTER_QUOTE.sub('"', text))
    reader = csv.reader(
        lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
    )
    return [[cell.strip() for cell in row] for row in reader]


def _first_bad_row(text: str, separator: str) -> int:
    good = 0
    with suppress(csv.Error):
        for _ in csv.reader(
            io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True
        ):
            good += 1
    return good + 1


def _regularity(text: str, separator: str) -> int:
    """How many rows have the commonest number of columns."""
    rows = csv.reader(io.StringIO(text[:_SAMPLE_CHARACTERS]), delimiter=separator)
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
