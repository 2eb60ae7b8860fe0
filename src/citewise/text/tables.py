"""Tables, which readers write as lines of cells between bars."""

import re
from itertools import groupby

_BAR = re.compile(r"(?<!\\)\|")
_RULE = re.compile(r"[\s|:-]+")


def is_table_row(line: str) -> bool:
    return line.lstrip().startswith("|")


def is_header_rule(line: str) -> bool:
    return is_table_row(line) and "-" in line and _RULE.fullmatch(line) is not None


def tables_as_prose(text: str) -> str:
    """Name each cell by its column. Rerankers learned from prose, and misjudge a grid."""
    lines: list[str] = []
    for in_table, group in groupby(text.split("\n"), key=is_table_row):
        rows = list(group)
        if in_table and len(rows) > 2 and is_header_rule(rows[1]):
            rows = [_row_as_prose(cells(rows[0]), cells(row)) for row in rows[2:]]
        lines += rows
    return "\n".join(lines)


def cells(row: str) -> list[str]:
    return [
        cell.strip(" `*") for cell in _BAR.split(row.strip().removeprefix("|").removesuffix("|"))
    ]


def _row_as_prose(header: list[str], row: list[str]) -> str:
    names = header + [""] * len(row)
    pairs = zip(names, row, strict=False)
    return ", ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell) + "."
