"""Find the numbers in a text, with their scale, unit and sign, and compare them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from citewise.checking.units import CALENDAR_MONTH, MONTHS, NUMBER_WORDS, SCALES, UNITS, Unit


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))


_NUMERALS = "零〇一二两三四五六七八九十百千"
_MONTH_NUMBERS = {name[:3]: n for n, name in enumerate(MONTHS.split(), start=1)}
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
_MONTH = re.compile(
    rf"\b(?:{_any_of(set(MONTHS.split()) - {'May'})})\b|(?<=[a-z\d] )May\b|\bMay(?= \d)"
    rf"|\b(?:{_any_of(_MONTH_NUMBERS)}|Sept)\b(?=\.? \d)"
)
_NUMERIC_DATE = re.compile(r"\b\d{4}[-/](\d\d?)[-/]\d\d?\b")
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
    found += (
        Quantity(m[0], m.span(), _MONTH_NUMBERS[m[0][:3]], CALENDAR_MONTH)
        for m in _MONTH.finditer(text)
    )
    months = {match.start(1) for match in _NUMERIC_DATE.finditer(text)}
    found = [
        Quantity(q.text, q.span, q.value, CALENDAR_MONTH) if q.span[0] in months else q
        for q in found
    ]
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
    digits, word, han = match["digits"], match["word"], match["han"]
    if word:
        digits = str(sum(NUMBER_WORDS[part] for part in word.lower().split("-")))
    elif han:
        import cn2an  # Slow to import, and seldom needed.

        try:
            digits = f"{cn2an.cn2an(han, 'smart'):.12g}"
        except ValueError:
            return None
    whole, _, decimals = digits.replace(",", "").partition(".")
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
