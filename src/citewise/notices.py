"""A code and Chinese words for what citewise warns of.

The English sentence is the key, because it is what older indexes and conversations have stored.
In `notices.toml`, `{}` stands for a value, and `{0}` for the first where the order differs.
"""

import re
import tomllib
from functools import cache
from pathlib import Path

from pydantic import BaseModel, Field

_TABLE = Path(__file__).with_name("notices.toml").read_text(encoding="utf-8")


class Notice(BaseModel):
    code: str = Field(description="Stable, or empty for a text that citewise does not know.")
    en: str
    zh: str


def worded(text: str) -> Notice:
    """A value may be a notice itself, and so may each part of a text that has several."""
    for code, pattern, chinese in _templates():
        if match := pattern.fullmatch(text):
            values = [
                worded(value).zh if len(value) < len(text) else value for value in match.groups()
            ]
            return Notice(code=code, en=text, zh=chinese.format(*values))
    if "; " not in text:
        return Notice(code="", en=text, zh=text)
    parts = [worded(part) for part in text.split("; ")]
    return Notice(code=parts[0].code, en=text, zh="；".join(part.zh for part in parts))


@cache
def _templates() -> list[tuple[str, re.Pattern[str], str]]:
    return [(code, _pattern(en), zh) for code, (en, zh) in tomllib.loads(_TABLE).items()]


def _pattern(template: str) -> re.Pattern[str]:
    """The groups are atomic, so matching is linear. A clause's value has no semicolon."""
    first, *rest = map(re.escape, template.split("{}"))
    value = "(.{0,600}?)" if template.endswith(".") else "([^;]{0,600}?)"
    ends = [*rest[:-1], *(f"{last}\\Z" for last in rest[-1:])]
    return re.compile(first + "".join(f"(?>{value}{end})" for end in ends), re.S)
