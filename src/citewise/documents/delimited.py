"""CSV and TSV, with whichever separator and decimal mark the spreadsheet's locale chose."""

import csv
import io
import re
from collections import Counter

from citewise.documents.decoding import decode
from citewise.documents.document import Document
from citewise.documents.folders import MAX_FILE_BYTES
from citewise.documents.grids import GridRow, tables_in
from citewise.errors import UnreadableFileError

_SEPARATORS = "\t;,|"  # In a tie, the one that is least likely to be part of a value.
_DECLARED = re.compile(r'"?sep=(.)"?\n', re.I)
_SAMPLE_CHARACTERS = 50_000
_WHOLE = r"[-+(]?[$€£]? ?(?:\d+|\d{1,3}(?:[.\s]\d{3})+)"
_AFTER = r"\s?[%€)]?"
_COMMA_NUMBER = re.compile(rf"{_WHOLE}(?:,\d+)?{_AFTER}")
_SURELY_COMMA = re.compile(rf"(?:{_WHOLE},(?:\d\d?|\d{{4,}})|-?(?:0|\d+\.\d{{3}}),\d+){_AFTER}")
_SURELY_POINT = re.compile(r"[-+]?(?:[\d,]+\.(?:\d\d?|\d{4,})|0\.\d+)%?")


def read(data: bytes) -> Document:
    rows = rows_of(decode(data))
    return Document([*tables_in([GridRow(row, number=n) for n, row in enumerate(rows, start=1)])])


def rows_of(text: str, separator: str | None = None) -> list[list[str]]:
    csv.field_size_limit(MAX_FILE_BYTES)
    if declared := _DECLARED.match(text):
        text, separator = text[declared.end() :], declared[1]
    separator = separator or max(_SEPARATORS, key=lambda each: _regularity(text, each))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows = [[cell.strip() for cell in row] for row in reader]
    if rows and rows[-1] and rows[-1][-1].count("\n") > 1 and not text.rstrip().endswith('"'):
        raise UnreadableFileError(f"row {len(rows)} opens a quotation mark and never closes it")
    _use_decimal_points(rows)
    return rows


def _regularity(text: str, separator: str) -> int:
    """How many rows have the commonest number of columns."""
    rows = csv.reader(io.StringIO(text[:_SAMPLE_CHARACTERS]), delimiter=separator)
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _use_decimal_points(rows: list[list[str]]) -> None:
    """Only where the file shows that commas are its decimal mark: 1,234 alone could be either."""
    cells = [cell for row in rows for cell in row]
    if any(map(_SURELY_COMMA.fullmatch, cells)) and not any(map(_SURELY_POINT.fullmatch, cells)):
        for row in rows:
            row[:] = [_with_point(cell) if _COMMA_NUMBER.fullmatch(cell) else cell for cell in row]


def _with_point(number: str) -> str:
    return re.sub(r"(?<=\d)[.\s](?=\d)", "", number).replace(",", ".")
