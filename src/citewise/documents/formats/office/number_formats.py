"""A cell's value with the currency, unit or percent sign that its format gives it."""

import datetime
import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

_PIECE = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].'
    r"|(?P<digits>General|[#0?][#0?,]*(?:\.[#0?]*,*)?|\.[#0?]+)|(?P<plain>.)"
)
_SECTION = re.compile(r'(?:"[^"]*"|\\.|[^;])+')


class _Form(NamedTuple):
    before: str
    digits: str
    after: str
    is_percent: bool = False  # A percent sign in quotes or after a backslash is only a character.


def shown(value: object, number_format: str) -> str:
    """Decimals are added as the format has them, but never rounded away: sums need them all."""
    match value:
        case bool():
            return str(value).upper()
        case datetime.datetime():
            return value.isoformat(" ", "seconds").removesuffix(":00").removesuffix(" 00:00")
        case datetime.timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' if value.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case int() | float():
            exact = Decimal(value if isinstance(value, int) else f"{value:.15g}")
            return _number(exact, _form_of(number_format, value < 0))
    return str(value)


def _number(value: Decimal, form: _Form) -> str:
    pattern = form.digits.rstrip(",")
    scale = (2 if form.is_percent else 0) - 3 * (len(form.digits) - len(pattern))
    size = abs(value).scaleb(scale).normalize()
    whole, _, fraction = pattern.partition(".")
    places = max(fraction.count("0"), -int(size.as_tuple().exponent))
    width = len(whole) if not whole.strip("0") and not fraction else 0
    digits = (
        f"{size:0{width}{',' * (',' in whole)}.{places}f}"
        if width
        else f"{size:{',' * (',' in whole)}.{places}f}"
    )
    return f"{'-' * (value < 0)}{form.before}{digits}{form.after}".strip()


@lru_cache(maxsize=1024)
def _form_of(number_format: str, is_negative: bool) -> _Form:
    """A negative number keeps its sign, and takes any words of its own section, such as "Cr"."""
    first, second, *_ = (*_SECTION.findall(number_format), "", "")
    own = _section_form(second)
    return (
        own
        if is_negative and any(map(str.isalpha, own.after)) and ")" not in own.after
        else _section_form(first)
    )


def _section_form(section: str) -> _Form:
    """One that splits the digits, as for a phone, is not used."""
    texts, digits = [""], []
    for piece in _PIECE.finditer(section):
        if piece["digits"]:
            digits.append(piece["digits"])
            texts.append("")
        else:
            texts[-1] += (
                piece["quoted"] or piece["escaped"] or piece["currency"] or piece["plain"] or ""
            )
    is_percent = any(piece["plain"] == "%" for piece in _PIECE.finditer(section))
    if len(digits) != 1:
        return _Form("", "", "%" if is_percent else "", is_percent)
    return _Form(texts[0].lstrip(), digits[0], texts[1], is_percent)
