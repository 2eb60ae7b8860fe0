"""Find the numbers in a text, with their scale, unit and sign, and compare them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

from citewise.language.dates import months_in
from citewise.language.language import plain_cell
from citewise.language.units import (
    CALENDAR_MONTH,
    CURRENCIES,
    MONEY_SCALES,
    NUMBER_WORDS,
    SCALES,
    UNITS,
    Unit,
    currency_code,
    numeral_value,
)

_NUMERALS = "零〇一二两三四五六七八九十百千"
_HEDGE = re.compile(
    r"(?:about|around|roughly|approximately|nearly|almost|over|than|some|~|约|近|超过|大概)\W*$",
    re.I,
)
_STATED_SCALE = re.compile(
    r"(?:\bin|\(|USD|EUR|CHF|RMB|[$€£¥]) ?(thousand|million|billion)s?\b"
    r"|[:(]\s*(?:人民币)?([百千]?万|亿|千)元",
    re.I,
)
_YEARS = range(1000, 2200)


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))


_QUANTITY = re.compile(
    rf"(?P<percent>百分之)?(?P<minus>(?<![A-Za-z0-9)%-])[-−](?=[\d$€£¥])|负)?"
    rf"(?:(?P<currency>[$€£¥]|\b(?:USD|EUR|CHF|RMB|CNY|GBP)) ?)?"
    rf"(?:(?<![A-Za-z_\d])(?<![A-Z]-)(?<!\d\.)(?P<digits>\d+(?:,\d{{3}})*(?:\.\d+)?)(?!\.?\d)"
    rf"(?:st|nd|rd|th)?"
    rf"|(?<![a-z])(?P<word>(?i:(?:{_any_of(NUMBER_WORDS)})(?:-(?:{_any_of(NUMBER_WORDS)}))?))\b"
    rf"|(?P<han>[一二两三四五六七八九十](?:[{_NUMERALS}万亿]*(?!千[米克])[{_NUMERALS}])?"
    rf"(?:点[零一二三四五六七八九]+)?))"
    rf"(?:[ -]?(?P<scale>(?i:{_any_of(SCALES)})))?"
    rf"(?:[多余]?(?: ?- ?| )?(?:(?:working|business|calendar) |个工作)?"
    rf"(?P<unit>(?i:{_any_of(UNITS)}))s?(?![a-zA-Z]))?"
)


@dataclass(frozen=True)
class Quantity:
    text: str
    span: tuple[int, int]
    value: float
    unit: Unit | None = None
    step: float = (
        1  # The last digit that was written: anything nearer than half of it rounds to it.
    )
    negative: bool = False
    incidental: bool = False  # "one", 一 and the like are more often grammar than a count.

    @property
    def is_year(self) -> bool:
        return self.text[:4].isdigit() and self.value in _YEARS and self.unit in (None, UNITS["年"])


def quantities(text: str) -> list[Quantity]:
    """`text` is NFKC-normalised."""
    found = [quantity for match in _QUANTITY.finditer(text) if (quantity := _read(match))]
    named, numbered = months_in(text)
    found = [
        Quantity(q.text, q.span, q.value, CALENDAR_MONTH) if q.span[0] in numbered else q
        for q in found
    ]
    found += (Quantity(text[slice(*span)], span, month, CALENDAR_MONTH) for span, month in named)
    return sorted(found, key=lambda quantity: quantity.span)


def stated_scales(text: str) -> list[float]:
    """What a table's caption multiplies its figures by, as in "in millions" or 单位：万元."""
    names = ((latin or han).lower() for latin, han in _STATED_SCALE.findall(text))
    return [SCALES.get(name, 1e3) for name in names]


def same_amount(claimed: Quantity, source: Quantity, scales: Iterable[float] = ()) -> bool:
    size = 1.0
    if claimed.unit and source.unit:
        if claimed.unit[0] != source.unit[0]:
            return False
        size = source.unit[1] / claimed.unit[1]
    elif CALENDAR_MONTH in (claimed.unit, source.unit) or (claimed.unit and source.incidental):
        return False
    # Units convert exactly or nearly so: 18 months is not "2 years".
    slack = claimed.step / 2 if size == 1 else min(claimed.step / 2, claimed.value * 0.02)
    return any(abs(source.value * size * s - claimed.value) <= slack + 1e-9 for s in (1, *scales))


def same_number(claimed: Quantity, source: Quantity, scales: Iterable[float] = ()) -> bool:
    """The same amount, or the same digits. Whether a unit or a sign is right is for a judge."""
    bare = replace(claimed, unit=None), replace(source, unit=None)
    return same_amount(claimed, source, scales) or same_amount(*bare, scales)


def _read(match: re.Match[str]) -> Quantity | None:
    word, han = match["word"], match["han"]
    if (value := numeral_value(match["digits"] or word or han)) is None:
        return None
    whole, _, decimals = f"{value:f}".partition(".")
    if len(whole) > 30:
        return None
    step = 10.0 ** -len(decimals)
    if not decimals and _HEDGE.search(match.string[max(0, match.start() - 16) : match.start()]):
        step = 10.0 ** (len(whole) - max(1, len(whole.rstrip("0"))))
    scale = SCALES[match["scale"].lower()] if match["scale"] else 1
    unit = UNITS.get((match["unit"] or match["currency"] or "").lower())
    bare = not (unit or match["scale"] or match["percent"])
    return Quantity(
        text=match[0],
        span=match.span(),
        value=float(f"{whole}.{decimals or 0}") * scale,
        unit=UNITS["%"] if match["percent"] else unit,
        step=step * scale,
        negative=bool(match["minus"]),
        incidental=bare and ((word or "").lower() == "one" or han == "一" or _inside_a_word(match)),
    )


def _inside_a_word(match: re.Match[str]) -> bool:
    """A lone numeral counts something only before a measure word: 三个, but not 四川 or 十分."""
    following = match.string[match.end() : match.end() + 1]
    return len(match["han"] or "") == 1 and following not in tuple(
        "个次种名位人项家条件倍届座台本张份类"
    )


_NO_CENTS = re.compile(r"(?<=\d)[.,][-–—]{1,2}$")  # As in 120.–
_NUMBER = re.compile(
    r"(?P<open>\()?(?P<sign>[-+]?) ?(?P<before>[A-Z]{0,2}[$¢-¥₠-₿฿]|[A-Z]{3}|kr\.?)? ?(?P<inner>-?)"
    r"(?P<digits>\d[\d,.' ]{0,30}(?<![,.' ])|\.\d{1,20})(?P<exponent>[eE][-+]?\d\d?)?"
    r" ?(?P<scale>[万亿])?(?P<after>[%$¢-¥₠-₿฿]|°?[^\W\d_]{1,8})?\)?(?P<trailing>-)?"
)
_GROUPED = {
    ".": re.compile(r"(?:\d+|\d{1,3}(?:[,' ]\d{2,3})*[,' ]\d{3})?(?:\.\d+)?"),
    ",": re.compile(r"(?:\d+|\d{1,3}(?:[.' ]\d{3})+)(?:,\d+)?"),
}


class Number(NamedTuple):
    value: Decimal
    unit: str  # A currency's code, "%", or the letters after it.


def number_in(cell: str, decimal_mark: str) -> Number | None:
    match = _NUMBER.fullmatch(_NO_CENTS.sub("", plain_cell(cell)))
    if not match or not _GROUPED[decimal_mark].fullmatch(match["digits"]):
        return None
    whole, _, fraction = match["digits"].partition(decimal_mark)
    digits = f"0{''.join(filter(str.isdecimal, whole))}.{fraction}{match['exponent'] or ''}"
    value = Decimal(digits) * SCALES.get(match["scale"], 1)
    is_negative = match["open"] or "-" in (match["sign"], match["inner"], match["trailing"])
    before, after = match["before"] or "", match["after"] or ""
    if before.isalpha() and before.isupper() and not currency_code(before):
        return None  # A code, such as INV 1001.
    if before and after in MONEY_SCALES:
        value, after = (value * MONEY_SCALES[after]).normalize() + 0, ""
    unit = after if currency_code(after) or not before else before
    return Number(-value if is_negative else value, currency_code(unit) or unit)


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """Those that some cell can only be read with. 1,234 alone could be either."""
    marks: set[str] = set()
    for cell in cells:
        if "," in cell or "." in cell:
            possible = [mark for mark in ".," if number_in(cell, mark)]
            is_fraction = len(possible) == 2 and cell.lstrip("-").startswith(("0,", "0."))
            if len(possible) == 1 or is_fraction:
                marks.update(possible if len(possible) == 1 else cell.lstrip("-")[1])
    return marks


_CURRENCY = _any_of(CURRENCIES)
_SHORT_SCALES = SCALES | {"k": 10**3}  # In prose, the k would be taken from "5 km".
_NUMERAL = (
    rf"-?\d[\d,]{{0,20}}(?:\.\d{{1,12}})?|(?:{_any_of(NUMBER_WORDS)})\b"
    rf"|[一二两三四五六七八九十百千]{{1,8}}"
)
# An amount that a question compares with, for use inside other patterns.
AMOUNT = (
    rf"(?:{_CURRENCY})? ?(?:{_NUMERAL})(?: ?(?:{_any_of(_SHORT_SCALES)})(?![a-z]))?"
    rf"(?: ?(?:{_CURRENCY}|%|percent)(?![a-z]))?"
)
_AMOUNT_IN_PARTS = re.compile(
    rf"(?P<before>{_CURRENCY})? ?(?P<digits>{_NUMERAL}) ?(?P<scale>{_any_of(_SHORT_SCALES)})? "
    rf"?(?P<after>{_CURRENCY})?"
)


def amount_in(text: str) -> Number | None:
    """`text` is a match of AMOUNT. The unit is its currency, if it has one."""
    parts = _AMOUNT_IN_PARTS.match(text.strip())
    if not parts or (value := numeral_value(parts["digits"])) is None:
        return None
    currency = CURRENCIES.get(parts["before"] or parts["after"], "")
    return Number(value * _SHORT_SCALES.get(parts["scale"], 1), currency)
