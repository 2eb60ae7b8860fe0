"""Find the lists, listings and tables in a block of prose, once, as its file is read."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from citewise.core.items import GRID_LINES, Content, Item

LIST_ITEM = re.compile(
    r"[ \t>]*(?:[-*+•·▪◦] |\d{1,3}[.)] |\d{1,3}、|[(（][\d一二三四五六七八九十]{1,3}[)）]"
    r"|\(?[a-z]\) |\([ivx]{2,4}\) )"
)

_BAR = re.compile(r"(?<!\\)\|")
_RULE = re.compile(r"\|[\s|:]*-[\s|:-]*")
_LISTING = re.compile(r"^([ \t]*)(`{3,}(?=[^`\n]*$))(?s:.*?)(?:\n[ \t]*\2`*[ \t]*$|\Z)", re.M)


def typed(text: str) -> Content:
    listings = _listings(text)
    code = {i.start + at for i in listings for at, _, _ in _lines(text[i.start : i.end])}
    marks = {item.start: item for item in line_items(text) if item.start not in code}
    current, after_blank = None, False
    for start, indent, line in _lines(text):
        if start in marks:
            current = start if marks[start].kind == "list item" else None
        elif line and current is not None and (start in code or indent or not after_blank):
            marks[current] = replace(marks[current], end=start + len(line))
        elif line:
            current = None
        after_blank = not line
    return Content(text, tuple(sorted([*listings, *marks.values()], key=lambda item: item.start)))


def line_items(text: str) -> list[Item]:
    """Each line that opens a list item or belongs to a table, also within a listing."""
    items: list[Item] = []
    above: Item | None = None
    for start, indent, line in _lines(text):
        end, item = start + len(line), None
        opens_a_table = above and above.kind == "row" and not _follows_a_row(items)
        if above and opens_a_table and _RULE.fullmatch(line):
            items[-1] = replace(above, kind="header")
            item = Item("rule", start, end)
        elif line.startswith("|"):
            item = Item("row", start, end, cells_in(line))
        elif marker := LIST_ITEM.match(text, start):
            item = Item("list item", start, end, marker=marker[0], indent=indent)
        items += [item] if item else []
        above = item
    return items


def cells_in(line: str) -> tuple[str, ...]:
    cells = _BAR.split(line.strip().removeprefix("|").removesuffix("|"))
    return tuple(bare(cell).replace("\\|", "|") for cell in cells)


def bare(cell: str) -> str:
    """Without emphasis or a footnote's star, which are no part of its value."""
    return cell.strip(" `*")


def _follows_a_row(items: list[Item]) -> bool:
    """Whether the last item is in the middle of a table, where a row of dashes is only a row."""
    return len(items) > 1 and items[-2].kind in GRID_LINES and items[-2].end + 1 == items[-1].start


def _listings(text: str) -> list[Item]:
    """A listing ends at a fence as long as its first, so it may hold shorter ones."""
    return [
        Item("listing", each.end(1), each.end(), marker=each[2], indent=len(each[1]))
        for each in _LISTING.finditer(text)
    ]


def _lines(text: str) -> Iterator[tuple[int, int, str]]:
    """Where each line's first character is, its indent, and the line without white space."""
    lines = text.split("\n")
    for at, line in zip(accumulate((len(x) + 1 for x in lines), initial=0), lines, strict=False):
        indent = len(line) - len(line.lstrip())
        yield at + indent, indent, line.strip()
