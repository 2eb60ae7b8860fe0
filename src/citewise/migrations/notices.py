"""Releases up to 0.3 stored warnings as English sentences. Find the code of each."""

import re
from functools import cache

from citewise.core.answer import Json
from citewise.core.messages import Notice, notice, templates


def entry_as_today(payload: Json) -> Json:
    def upgraded(stored: object) -> object:
        return recognised(stored) if isinstance(stored, str) else stored

    warnings = list(map(upgraded, payload.get("warnings", [])))
    return payload | {"warnings": warnings, "error": upgraded(payload.get("error"))}


def recognised(english: str) -> Notice:
    for code, pattern in _patterns():
        if match := pattern.fullmatch(english):
            parts = (
                recognised(p) if len(p) < len(english) else notice("", p) for p in match.groups()
            )
            return notice(
                code, *(part if part.code or part.further else part.text() for part in parts)
            )
    if "; " not in english:
        return notice("", english)
    first, *further = map(recognised, english.split("; "))
    return first.then(*further)


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [(code, _pattern(english)) for code, english in templates("en").items()]


def _pattern(template: str) -> re.Pattern[str]:
    """The groups are atomic, so matching is linear. A clause's value has no semicolon."""
    first, *rest = map(re.escape, template.split("{}"))
    value = "(.{0,600}?)" if template.endswith(".") else "([^;]{0,600}?)"
    ends = [*rest[:-1], *(f"{last}\\Z" for last in rest[-1:])]
    return re.compile(first + "".join(f"(?>{value}{end})" for end in ends), re.S)
