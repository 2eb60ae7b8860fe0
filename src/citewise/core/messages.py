"""What citewise says in its own words, in both languages. The words are in messages.toml."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from pydantic import BaseModel

_CATALOGUE = tomllib.loads(Path(__file__).with_name("messages.toml").read_text(encoding="utf-8"))


def phrase(name: str, language: str, *values: object) -> str:
    return _filled(_CATALOGUE["phrases"][name], language, values)


class Notice(BaseModel, frozen=True):
    """A warning. One with no code is its values alone: words that the catalogue lacks."""

    code: str
    values: tuple["str | Notice", ...] = ()
    further: tuple["Notice", ...] = ()  # Clauses that follow it, such as the cure.

    def __str__(self) -> str:
        return self.text()

    def text(self, language: str = "en") -> str:
        values = [each if isinstance(each, str) else each.text(language) for each in self.values]
        own = (
            _filled(_CATALOGUE["notices"][self.code], language, values) if self.code else values[0]
        )
        clauses = [own, *(clause.text(language) for clause in self.further)]
        return phrase("separator", language).join(clauses)


def notice(code: str, *values: object) -> Notice:
    return Notice(code=code, values=tuple(v if isinstance(v, Notice) else str(v) for v in values))


def recognised(english: str) -> Notice:
    """For what exists only as an English sentence: an error, or a reason stored with a file."""
    for code, pattern in _patterns():
        if match := pattern.fullmatch(english):
            parts = match.groups()
            return notice(code, *(recognised(p) if len(p) < len(english) else p for p in parts))
    if "; " not in english:
        return notice("", english)
    first, *further = map(recognised, english.split("; "))
    return first.model_copy(update={"further": tuple(further)})


def _filled(templates: list[str], language: str, values: Sequence[object]) -> str:
    english, chinese = templates
    return (chinese if language == "zh" else english).format(*values)


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [(code, _pattern(english)) for code, (english, _) in _CATALOGUE["notices"].items()]


def _pattern(template: str) -> re.Pattern[str]:
    """The groups are atomic, so matching is linear. A clause's value has no semicolon."""
    first, *rest = map(re.escape, template.split("{}"))
    value = "(.{0,600}?)" if template.endswith(".") else "([^;]{0,600}?)"
    ends = [*rest[:-1], *(f"{last}\\Z" for last in rest[-1:])]
    return re.compile(first + "".join(f"(?>{value}{end})" for end in ends), re.S)
