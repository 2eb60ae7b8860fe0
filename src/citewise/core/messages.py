"""What citewise says in its own words, in both languages. The words are in messages.toml."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

_CATALOGUE = tomllib.loads(Path(__file__).with_name("messages.toml").read_text(encoding="utf-8"))


def phrase(name: str, language: str, *values: object) -> str:
    return _filled(_CATALOGUE["phrases"][name], language, values)


@dataclass(frozen=True)  # Without pydantic, the readers' processes start twice as fast.
class Notice:
    """A warning or an error, as a code and its values. One with no code is plain words."""

    code: str
    values: tuple["str | Notice", ...] = ()
    further: tuple["Notice", ...] = ()  # Clauses that follow it, such as the cure.

    def then(self, *clauses: "Notice") -> "Notice":
        return replace(self, further=(*self.further, *clauses))

    def has(self, *codes: str) -> bool:
        """Whether it or any of its parts has one of these codes."""
        parts = (each for each in (*self.values, *self.further) if isinstance(each, Notice))
        return self.code in codes or any(part.has(*codes) for part in parts)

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


def templates(language: str) -> dict[str, str]:
    """Of the notices, by code."""
    return {code: both[language == "zh"] for code, both in _CATALOGUE["notices"].items()}


def _filled(templates: list[str], language: str, values: Sequence[object]) -> str:
    english, chinese = templates
    return (chinese if language == "zh" else english).format(*values)
