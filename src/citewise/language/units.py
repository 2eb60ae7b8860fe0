"""Units, currencies, scales and number words, in both languages."""

import unicodedata
from contextlib import suppress
from decimal import Decimal
from functools import cache

# Each unit's dimension and its size in that dimension; units of one dimension convert exactly.
_UNITS = {
    ("time", 0.001): "ms millisecond 毫秒",
    ("time", 1): "s sec second 秒钟 秒",
    ("time", 60): "min minute 分钟",
    ("time", 3600): "h hr hour 个小时 小时",
    ("time", 86_400): "day 天 日",
    ("time", 604_800): "week 个星期 星期 周",
    ("months", 1): "month 个月",
    ("months", 12): "year yr 年 岁",
    ("share", 1): "% percent",
    ("points", 1): "个百分点",
    ("length", 0.001): "mm millimetre millimeter 毫米",
    ("length", 0.01): "cm centimetre centimeter 厘米",
    ("length", 1): "m metre meter 米",
    ("length", 1000): "km kilometre kilometer 公里 千米",
    ("length", 0.0254): "inch inches 英寸",
    ("length", 0.3048): "ft foot feet 英尺",
    ("length", 1609.344): "mi mile 英里",
    ("mass", 0.001): "mg milligram 毫克",
    ("mass", 1): "g gram 克",
    ("mass", 1000): "kg kilogram 公斤 千克",
    ("mass", 1e6): "ton tonne 吨",
    ("volume", 0.001): "ml millilitre milliliter 毫升",
    ("volume", 1): "litre liter 升",
    ("data", 1e3): "kb kilobyte",
    ("data", 1e6): "mb megabyte",
    ("data", 1e9): "gb gigabyte",
    ("data", 1e12): "tb terabyte",
    ("celsius", 1): "°c 摄氏度",
    ("fahrenheit", 1): "°f 华氏度",
    ("volts", 1): "v volt 伏",
    ("dollars", 1): "$ usd dollar 美元",
    ("euros", 1): "€ eur euro 欧元",
    ("pounds", 1): "£ gbp pound lb 英镑",
    ("yuan", 1): "¥ cny rmb yuan 元",
    ("francs", 1): "chf franc 瑞士法郎",
}

Unit = tuple[str, float]

UNITS: dict[str, Unit] = {name: unit for unit, names in _UNITS.items() for name in names.split()}
CALENDAR_MONTH: Unit = ("calendar month", 1)
UNITS["月"] = CALENDAR_MONTH

SCALES = {
    "hundred": 10**2,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "bn": 10**9,
    "trillion": 10**12,
    "万亿": 10**12,
    "千万": 10**7,
    "百万": 10**6,
    "亿": 10**8,
    "万": 10**4,
}
# After a number in a cell. With a currency, a small m and a capital B are scales too.
CELL_SCALES = {"k": 10**3, "K": 10**3, "M": 10**6, "mn": 10**6} | SCALES
MONEY_SCALES = {"m": 10**6, "MM": 10**6, "B": 10**9, "b": 10**9} | CELL_SCALES

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), start=2)
}

CURRENCIES = {
    name: code
    for code, names in {
        "USD": "$ us$ usd dollar dollars 美元",
        "EUR": "€ eur euro euros 欧元",
        "GBP": "£ gbp pound pounds 英镑",
        "CNY": "¥ cny rmb yuan 元 块 人民币",
        "CHF": "chf franc francs",
        "JPY": "jpy yen 円 日元",
        "HKD": "hk$ hkd 港元",
        "CAD": "c$ cad",
        "AUD": "a$ aud",
        "INR": "₹ inr",
    }.items()
    for name in names.split()
}


def numeral_value(numeral: str) -> Decimal | None:
    """Of digits, English words such as "twenty-five", or Chinese numerals."""
    words = numeral.lower().split("-")
    if all(word in NUMBER_WORDS for word in words):
        return Decimal(sum(NUMBER_WORDS[word] for word in words))
    with suppress(ArithmeticError):
        return Decimal(numeral.replace(",", ""))
    import cn2an  # Slow to import, and seldom needed.

    with suppress(ValueError, ArithmeticError):
        return Decimal(f"{cn2an.cn2an(numeral, 'smart'):.12g}")
    return None


def currency_code(text: str) -> str:
    """For a name above, any code of ISO 4217 in capitals, or a sign; otherwise empty."""
    if code := CURRENCIES.get(text.lower()):
        return code
    is_a_code = len(text) == 3 and text.isascii() and text.isupper()
    is_a_sign = bool(text) and unicodedata.category(text[-1]) == "Sc"
    return _iso_currencies().get(text, text if is_a_sign else "") if is_a_code or is_a_sign else ""


@cache
def _iso_currencies() -> dict[str, str]:
    """By code and by sign. Those that no country has used since the euro came are left out."""
    from babel import core, numbers  # Slow to import, and seldom needed.

    by_country = core.get_global("territory_currencies").values()
    used = {
        code
        for found in by_country
        for code, _, end, is_tender in found
        if is_tender and (not end or end[0] > 1998)
    }
    return {numbers.get_currency_symbol(code, "en"): code for code in used} | {c: c for c in used}
