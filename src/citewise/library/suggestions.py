"""Headings that a newcomer to a library could ask about."""

import re

from citewise.library.storage.store import Store
from citewise.text.sentences import display_width

_NUMBER = re.compile(r"^(?:[\d.]+\s+|第?[一二三四五六七八九十\d]+[、章节]\s*)")
_MOST, _DOCUMENTS_TRIED = 4, 12
_NARROWEST, _WIDEST = 6, 60


def topics(store: Store) -> list[str]:
    """From the middle of a few documents, where front matter and references are not."""
    entries = [entry for entry in store.catalogue.some(_DOCUMENTS_TRIED) if entry.version]
    places = [(e.version or "", e.passages * fifth // 5) for fifth in (2, 1, 3) for e in entries]
    found = {(p.version, p.position): p for p in store.passages.at(places)}
    headings = (
        h for at in places if at in found and not found[at].sheet for h in found[at].headings[-1:]
    )
    fitting = (h for h in map(_unnumbered, headings) if _NARROWEST <= display_width(h) <= _WIDEST)
    return list(dict.fromkeys(fitting))[:_MOST]


def _unnumbered(heading: str) -> str:
    return _NUMBER.sub("", heading)
