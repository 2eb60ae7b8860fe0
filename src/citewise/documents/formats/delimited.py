"""CSV and TSV, with whichever separator the spreadsheet's locale chose."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import Any

from citewise.core.errors import UnreadableFileError
from citewise.core.messages import notice
from citewise.documents.decoding import decode
from citewise.documents.document import Document, Row, Table
from citewise.documents.grids.side_by_side import tables_in_sheet
from citewise.documents.grids.tables import GridRow
from citewise.documents.readers import MAX_FILE_BYTES

_SEPARATORS = "\t;,|"  # In a tie, the one that is least likely to be part of a value.
_DECLARED = re.compile(r'"?sep=(.)"?\n', re.I)
_SPACE_AFTER_QUOTE = re.compile(r'(?<=\S)" +(?=[\t;,|\n]|$)')
_SAMPLE_CHARACTERS = 50_000


def read(data: bytes) -> Document:
    text, separator = _with_separator(decode(data))
    rows = rows_of(text, separator)
    # Left in, one extra cell would make a column of its own, and could be taken for a header's.
    widths = dict(_overlong_rows(rows))
    tables = _tables_within(rows, widths)
    if widths.keys() - {row.number for table in tables for row in table.rows if row.cells}:
        # One was no record but, say, the header of a wider table.
        widths, tables = {}, _tables_within(rows, {})

    def whole(row: Row) -> Row:
        extra = rows[row.number - 1][widths[row.number] :] if row.number in widths else []
        cells = [" ".join(cell.split()) for cell in extra]
        return replace(row, cells=[*row.cells, *cells]) if row.cells and cells else row

    return Document(
        [
            replace(table, rows=[*map(whole, table.rows)], is_semicolon_separated=separator == ";")
            for table in tables
        ]
    )


def _tables_within(rows: list[list[str]], widths: dict[int, int]) -> list[Table]:
    numbered = enumerate(rows, start=1)
    return tables_in_sheet([GridRow(row[: widths.get(n)], number=n) for n, row in numbered])


def _overlong_rows(rows: list[list[str]]) -> Iterator[tuple[int, int]]:
    """The number of each row that has more cells than its table, and the table's width."""
    groups = groupby(enumerate(rows, start=1), lambda pair: sum(map(bool, pair[1])) > 1)
    for block in (list(group) for is_tabular, group in groups if is_tabular):
        usual, width = Counter(len(row) for _, row in block).most_common(1)[0][0], 0
        for number, row in block:
            if width >= usual and any(row[width:]):
                yield number, width
            else:
                width = max(width, len(row))


def _with_separator(text: str, given: str | None = None) -> tuple[str, str]:
    csv.field_size_limit(MAX_FILE_BYTES)
    if declared := _DECLARED.match(text):
        return text[declared.end() :], declared[1]
    return text, given or max(_SEPARATORS, key=lambda each: _regularity(text, each))


def rows_of(text: str, separator: str | None = None) -> list[list[str]]:
    text, separator = _with_separator(text, separator)
    try:
        rows = _parsed(text, separator, csv.QUOTE_MINIMAL)
    except csv.Error:
        if separator != "\t":
            raise UnreadableFileError(
                notice("file_stray_quote", _first_bad_row(text, separator)).then(
                    notice("save_in_spreadsheet")
                )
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
