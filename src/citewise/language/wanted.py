"""The kind of fact that a question asks for, and whether a text has one."""

import unicodedata
from typing import Literal

from citewise.language.cues import cue
from citewise.language.dates import dates_in
from citewise.language.quantities import quantities
from citewise.language.terms import content_words
from citewise.language.units import UNITS

Wanted = Literal["price", "duration", "telephone", "time of day", "amount"]

_KINDS: tuple[Wanted, ...] = ("price", "duration", "telephone", "time of day", "amount")
_TIME = ("time", "months", "calendar month")
_MONEY = ("dollars", "euros", "pounds", "yuan", "francs")
_SHORTEST_TELEPHONE = 3  # Digits, as an extension has.


def wanted_by(question: str) -> Wanted | None:
    return next((kind for kind in _KINDS if cue(kind).search(question)), None)


def has_wanted(question: str, text: str) -> bool:
    """A figure of that kind, in the unit that the question names, besides the question's own."""
    kind, text = wanted_by(question), unicodedata.normalize("NFKC", text)
    given = {each.value for each in quantities(unicodedata.normalize("NFKC", question))}
    figures = [each for each in quantities(text) if each.value not in given]
    units = {each.unit[0] for each in figures if each.unit}
    bare = [each for each in figures if not each.unit and not each.incidental]
    if bare and text.count("|") > 1:  # A table has its units in its title or its columns' names.
        return True
    if kind == "price":
        is_said = cue("price").search(text) and bare
        return not units.isdisjoint(_MONEY) or bool(is_said or cue("free").search(text))
    if kind == "time of day":
        return bool(cue("clock").search(text))
    if kind == "duration":
        return not units.isdisjoint(_TIME) or bool(
            dates_in(text.lower()) or cue("period").search(text)
        )
    if kind == "telephone":
        return any(len(each.text) >= _SHORTEST_TELEPHONE for each in bare)
    if dimension := _dimension_asked(question):
        return dimension in units or (dimension in _TIME and not units.isdisjoint(_TIME))
    return kind is None or bool(units or bare)


def _dimension_asked(question: str) -> str:
    """As in "how many weeks" and 多少厘米."""
    found = cue("amount").search(question)
    after = question[found.end() :].lower() if found else ""
    names = ["".join(content_words(after)[:1]).removesuffix("s")]
    names += [] if after.isascii() else [after[:2], after[:1]]
    unit = next(filter(None, map(UNITS.get, names)), None)
    return unit[0] if unit else ""
