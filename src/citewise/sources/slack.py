"""A Slack export names people by id, and has their names in a file of its own."""

import json
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from citewise.core.errors import UnreadableFileError
from citewise.sources.contents import load, state_of

_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")
_ID = re.compile(rb"\b[UW][A-Z0-9]{6,12}\b")


def file_of_names(day: Path) -> Path | None:
    return day.parent.parent / "users.json" if _DAY.fullmatch(day.name) else None


def people_in(data: bytes, names: Path | None) -> list[str]:
    """Each as its id, a space and the name."""
    known = _names(names, state_of(names)) if names else {}
    ids = sorted({each.decode() for each in _ID.findall(data)}) if known else []
    return [f"{key} {known[key]}" for key in ids if key in known]


@lru_cache(maxsize=8)
def _names(file: Path, state: tuple[int, ...]) -> dict[str, str]:
    with suppress(UnreadableFileError, ValueError, LookupError, TypeError, AttributeError):
        people = json.loads(load(file))
        return {each["id"]: str(each.get("real_name") or each["name"])[:80] for each in people}
    return {}
