"""A column of a table: each cell's value, and what may be done with them."""

import re
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Literal

from citewise.language.terms import normalise
from citewise.tables.query import TableError
from citewise.tables.vocabulary import words

Kind = Literal["number", "money", "percentage", "date", "text"]
Value = Decimal | date | str | None

NO_UNIT = "?"  # Of a bare number among numbers that have a unit.

_BLANK = r"[-‐–—−.?/_…·\s]*|#?n[./]a\.?|nan|null|#[a-z/0]+[!?]"
_NO_TEXT = re.compile(_BLANK, re.I)
# Among words these are values: NA may be a region, and None an answer.
_NO_FIGURE = re.compile(rf"{_BLANK}|\W*|n\W?a\W?|tb[acd]|none|nil|无|暂无|不适用|待定", re.I)


@dataclass
class Column:
    name: str
    kind: Kind
    values: list[Value]  # None where a cell is empty or cannot be read as this kind.
    unit: str = ""
    units: list[str] = field(default_factory=list)  # Each cell's, if they differ.
    is_identifier: bool = False  # Its numbers name rows, so they are counted and never added.
    doubt: TableError | None = None  # Why it could be read in two ways.
    sum_doubt: TableError | None = None  # Why its sum cannot be trusted.

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("number", "money", "percentage")

    @property
    def is_measure(self) -> bool:
        return self.is_numeric and not self.is_identifier and not self.is_of_years

    @cached_property
    def is_of_years(self) -> bool:
        """Years name rows, and are no figures to add up."""
        is_named = any(word in self.name.lower() for word in ("year", "season", "年"))
        known = (value for value in self.values if isinstance(value, Decimal))
        return is_named and self.kind == "number" and all(1000 <= value <= 2200 for value in known)

    @cached_property
    def holds_versions(self) -> bool:
        """As a column with Budget and Actual does."""
        names = set(filter(None, self.values)) if self.kind == "text" else set()
        return len(names) > 1 and all(words("version").fullmatch(str(each)) for each in names)

    def is_a(self, *kinds: str) -> bool:
        """By its name, with each of `kinds` one of the vocabulary's."""
        name = self.name.lower().replace("_", " ")
        return any(words(kind).search(name) for kind in kinds)


def folded(text: str) -> str:
    """Cells that differ only in case, width, spacing or a closing stop hold the same value."""
    return " ".join(normalise(text).casefold().split()).rstrip(".。 ")


def is_empty(cell: str, kind: Kind = "number") -> bool:
    return (_NO_TEXT if kind == "text" else _NO_FIGURE).fullmatch(cell) is not None
