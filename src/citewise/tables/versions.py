"""Whether sheets with the same columns are parts of one table, or versions of it.

January's and February's sales add up. A budget and its actuals do not, and neither do a table
and its copy.
"""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from citewise.language.dates import MONTHS, date_in
from citewise.tables.table import Record, Table

_TOO_MANY_FOR_CHANCE = 50
_LEAST_OVERLAP = 0.2  # Of their records.
_COPY = re.compile(r"copy(?: of)?|副本|\(\d+\)|[ _-]")
_VERSION = re.compile(
    r"\b(?:budget(?:ed)?|actuals?|forecast|plan(?:ned)?|targets?|estimated?|draft|final|old|revised"
    r"|original|backup|copy|before|after|scenario|summary|totals?|all|combined"
    r"|v(?:er(?:sion)?)? ?\d+)\b|预算|实际|预测|计划|目标|草稿|终稿|旧版|修订|备份|副本|汇总|合计"
)
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS.lower().split())
_PERIOD = re.compile(
    rf"\b(?:{_MONTH}|[qhw] ?\d+|(?:week|day) ?\d+|(?:19|20)\d\d\d*)(?:[ .-]\d\d?){{0,2}}\b"
    r"|[\d一二三四五六七八九十]+(?:年|月|季度|周|日)"
)


def is_a_copy(source: str, other_source: str, rows: Sequence[Record]) -> bool:
    """For two sheets with equal rows. Two months may have, but not if they are dated or many."""
    paths = PurePosixPath(source.casefold()), PurePosixPath(other_source.casefold())
    short, long = sorted((path.stem for path in paths), key=len)
    is_named_alike = paths[0] != paths[1] and paths[0].parent == paths[1].parent
    is_named_alike &= not _COPY.sub("", long.replace(short, "", 1))
    has_dates = any(date_in(cell, day_first=True) for row in rows[:1] for cell in row.cells)
    return is_named_alike or has_dates or len(rows) >= _TOO_MANY_FOR_CHANCE


def whole_export_of(source: str) -> str:
    """Notion exports a database twice: as it is filtered, and whole under this name."""
    return f"{source.removesuffix('.csv')}_all.csv"


def are_versions(titles: Sequence[str], parts: Sequence[Table]) -> bool:
    """By their names, or as they hold the same records."""
    if len({frozenset(_VERSION.findall(title.lower())) for title in titles}) > 1:
        return True
    columns = parts[0].columns
    # Every sheet may count from 1, so only an id with letters in it tells a record.
    key = next((at for at, c in enumerate(columns) if c.is_a("identifier")), None)
    key = key if key is not None and not columns[key].is_numeric else None
    if key is None and not any(column.kind == "date" for column in columns):
        return False  # Nothing tells a record from its like in another month.
    homes = Counter(
        record
        for part in parts
        for record in {row.line if key is None else row.cells[key] for row in _records(part)}
    )
    return sum(count > 1 for count in homes.values()) > _LEAST_OVERLAP * len(homes)


def may_be_versions(titles: Sequence[str], parts: Sequence[Table]) -> bool:
    """They give figures for the same things, and no period in their names tells them apart."""
    periods = [tuple(_PERIOD.findall(title.lower())) for title in titles]
    if len(set(periods)) == len(periods):
        return False
    naming = [at for at, column in enumerate(parts[0].columns) if not column.is_measure]
    homes: Counter[tuple[object, ...]] = Counter()
    for period, part in zip(periods, parts, strict=True):
        things = [(period, *(row.cells[at] for at in naming)) for row in _records(part)]
        if len(set(things)) < len(things):
            return False  # It lists events, and not one figure for each thing.
        homes.update(things)
    return 2 * sum(count for count in homes.values() if count > 1) >= homes.total() > 0


def _records(table: Table) -> list[Record]:
    return [row for n, row in enumerate(table.rows) if n not in table.totals]
