"""Tables, which readers write as lines of cells between bars."""

import re
from collections.abc import Sequence
from itertools import groupby

TICK_BOX = re.compile("[□☐☑☒■√✓✔]")

_BAR = re.compile(r"(?<!\\)\|")
_RULE = re.compile(r"[\s|:-]+")


def is_table_row(line: str) -> bool:
    return line.lstrip().startswith("|")


def is_header_rule(line: str) -> bool:
    return is_table_row(line) and "-" in line and _RULE.fullmatch(line) is not None


def row_text(row: Sequence[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |"


def header_text(names: Sequence[str]) -> str:
    return f"{row_text(names)}\n|{'-|' * len(names)}"


def top_of_table(passage: str) -> str:
    """The caption and header that a passage's rows stand under; empty if it is no table."""
    lines = passage.split("\n")
    first = next((index for index, line in enumerate(lines) if is_table_row(line)), None)
    # A table's passage is its caption, a blank line and rows to the end.
    if first not in (0, 2) or not is_table_row(lines[-1]):
        return ""
    headed = first + 2 < len(lines) and is_header_rule(lines[first + 1])
    return "".join(f"{line}\n" for line in lines[: first + 2 * headed])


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
