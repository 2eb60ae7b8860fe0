"""The unit of each figure: from its cell, its column's name, or a column of units beside it."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal

from citewise.language.quantities import Number
from citewise.language.units import CELL_SCALES, UNITS, currency_code
from citewise.tables.column import NO_UNIT, Column, Kind, folded

_UNIT_IN_NAME = re.compile(r"[(（\[]([^()（）\[\]]{1,12})[)）\]]\s*$|[ _,]([A-Z]{3}|[$€£¥])$")
_CURRENCY_COLUMN = re.compile(r"\b(?:currency|ccy|curr?)\b|币种|币别|货币")
_UNIT_COLUMN = re.compile(r"\b(?:units?|uom|measure)\b|单位")
_PACKAGING = re.compile(r"l|oz|ea(?:ch)?|pcs?|pieces?|box(?:es)?|packs?|dozen|[个件箱包台瓶袋斤]")
_MAY_BE_A_QUANTITY = re.compile(r"\b(?:amount|value)\b")
_SHARED_SIGNS = {"$": "USD", "¥": "CNY"}  # Many currencies write these.


def column_of_numbers(name: str, cells: list[str], read: Mapping[str, Number]) -> Column | None:
    """None if they are codes, such as the classes 3A and 3B."""
    stated = _stated_in(name)
    read = _with_scales_applied(read, stated)
    written = {number.unit for number in read.values()} - {""}
    is_lettered = all(len(unit) == 1 and unit.isascii() and unit.isalpha() for unit in written)
    if len(written) > 1 and is_lettered:
        return None
    spellings: dict[object, str] = {}
    own = {
        cell: spellings.setdefault(_meaning(unit), unit)
        for cell, number in read.items()
        if (unit := _own_unit(cell, number, stated))
    }
    for_bare = spellings.get(_meaning(stated), stated)
    if own and not _is_a_unit(stated):
        for_bare = _implied_unit([own.get(cell, "") for cell in cells if cell in read])
    # Nought is the same in every unit.
    unit_of = {cell: own.get(cell) or (for_bare if read[cell].value else "") for cell in read}
    found = set(unit_of.values()) - {""} or {stated}
    values = [read[cell].value if cell in read else None for cell in cells]
    column = Column(name, _kind_of(found), [*values], min(found) if len(found) == 1 else "")
    column.units = [unit_of.get(cell, "") for cell in cells] if len(found) > 1 else []
    return column


def apply_unit_columns(columns: list[Column], cells: list[list[str]]) -> None:
    figures = [column for column in columns if column.is_measure and column.kind != "percentage"]
    for column, texts in zip(columns, cells, strict=True):
        values = {text for text, value in zip(texts, column.values, strict=True) if value}
        if column.kind != "text" or not values:
            continue
        if _names_currencies(column, values):
            code_of = {text: currency_code(text) or text.upper() for text in values}
            for each in _in_money(figures, is_one_currency=len(set(code_of.values())) == 1):
                _give_units(each, [code_of.get(text, NO_UNIT) for text in texts], "money")
        elif _names_units(column, values):
            spellings: dict[object, str] = {}
            unit_of = {text: spellings.setdefault(_meaning(text), text) for text in sorted(values)}
            for each in _in_units(figures):
                _give_units(each, [unit_of.get(text, NO_UNIT) for text in texts], "number")


def _stated_in(name: str) -> str:
    if not (found := _UNIT_IN_NAME.search(name)):
        return ""
    return currency_code(found[1] or found[2]) or (found[1] or "").strip()


def _is_a_unit(text: str) -> bool:
    """Unlike "net" or "2020", which a column's name may have in brackets too."""
    parts = [text, *re.findall(r"\w+|[$€£¥]", text)]
    return text.endswith("元") or any(currency_code(p) or _meaning(p) != p.lower() for p in parts)


def _meaning(unit: str) -> object:
    """The same for kg, KG and kilograms."""
    name = unit.lower().rstrip(".")
    return UNITS.get(name) or UNITS.get(name.removesuffix("s")) or name


def _own_unit(cell: str, number: Number, stated: str) -> str:
    is_shared_sign = any(cell.lstrip("(-").startswith(sign) for sign in _SHARED_SIGNS)
    if is_shared_sign and number.unit in _SHARED_SIGNS.values() and currency_code(stated):
        return stated if stated not in ("EUR", "GBP") else number.unit
    has_scale = any(scale in cell and scale in stated for scale in "万亿")
    return number.unit or ("1" if has_scale else "")


def _with_scales_applied(read: Mapping[str, Number], stated: str) -> Mapping[str, Number]:
    """As in 1.2M beside 800000. Where every cell has the same letter, it may be any unit."""
    units = {number.unit for number in read.values()}
    if (
        len(units) < 2
        or not units <= {"", *CELL_SCALES}
        or (_is_a_unit(stated) and not currency_code(stated))
    ):
        return read
    least = min(CELL_SCALES[unit] for unit in units if unit) // 1000
    if any(not number.unit and 0 < abs(number.value) < least for number in read.values()):
        return read  # Beside 1.2M, a bare 0.8 may well lack its letter.
    return {
        cell: Number(_whole(number.value * CELL_SCALES.get(number.unit, 1)), "")
        for cell, number in read.items()
    }


def _whole(value: Decimal) -> Decimal:
    return Decimal(int(value)) if value == int(value) else value


def _implied_unit(units: Sequence[str]) -> str:
    """For the bare cells. Accounts write the currency on their first line only."""
    written = set(units) - {""}
    if len(written) > 1 or "%" in written:
        return NO_UNIT
    is_usual = 2 * units.count("") < len(units) or bool(currency_code(units[0]))
    return min(written) if is_usual else NO_UNIT


def _kind_of(units: set[str]) -> Kind:
    if any(currency_code(unit) or unit.endswith("元") for unit in units):
        return "money"
    return "percentage" if units == {"%"} else "number"


def _names_currencies(column: Column, values: set[str]) -> bool:
    known = sum(bool(currency_code(value)) for value in values)
    is_named = _CURRENCY_COLUMN.search(column.name.lower().replace("_", " "))
    return (
        bool(is_named)
        or (known > 1 and 2 * known > len(values))
        or (known == len(values) and bool(_UNIT_COLUMN.search(column.name.lower())))
    )


def _names_units(column: Column, values: set[str]) -> bool:
    """A column named Unit may also hold departments or flats, and S and M may be sizes."""
    known = [v for v in values if _meaning(v) != v.lower() or _PACKAGING.fullmatch(v.lower())]
    if _UNIT_COLUMN.search(column.name.lower().replace("_", " ")):
        return bool(known)
    return len(known) == len(values) > 1 and any(len(value) > 1 for value in known)


def _in_money(figures: list[Column], is_one_currency: bool) -> list[Column]:
    """Where currencies differ, any figure that could be money is taken to be."""
    named = [c for c in figures if c.kind == "money" or c.is_a("money", "price", "sum")]
    others = [c for c in figures if not c.is_a("quantity", "level", "weight", "length")]
    chosen = named if is_one_currency else [*named, *others]
    return [c for c in figures if any(c is each for each in chosen) and not _stated_in(c.name)]


def _in_units(figures: list[Column]) -> list[Column]:
    """What a row costs is the same whatever it is measured in."""
    bare = [column for column in figures if not column.unit and not column.units]
    counted = [column for column in bare if not column.is_a("money", "price", "sum", "level")]
    return counted or [c for c in bare if _MAY_BE_A_QUANTITY.search(folded(c.name))]


def _give_units(column: Column, units: list[str], kind: Kind) -> None:
    own = column.units or [column.unit] * len(units)
    pairs = zip(own, units, column.values, strict=True)
    # A bare $ or ¥ yields to the row's currency.
    given = [
        "" if not value else ours if ours not in ("", NO_UNIT, *_SHARED_SIGNS.values()) else unit
        for ours, unit, value in pairs
    ]
    found = set(given) - {""}
    if found - {NO_UNIT}:
        column.kind, column.unit = kind, min(found) if len(found) == 1 else ""
        column.units = given if len(found) > 1 else []
