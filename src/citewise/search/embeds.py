"""Obsidian shows a note in place of ![[its name]], so its words count as standing there too."""

import re
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath

from citewise.core.passage import Entry, StoredPassage
from citewise.search.hybrid import Hit

_EMBED = re.compile(r"!\[\[([^\[\]|#\n]+)(?:#([^\[\]|\n]*))?(?:\|[^\[\]\n]*)?\]\]")
_MOST_PASSAGES = 3  # Of one embedded note. The rest are found by their own words.
_LEADING = 8


def with_embedded_notes(
    hits: list[Hit],
    documents: Callable[[], list[Entry]],
    passages_of: Callable[[str | None], list[StoredPassage]],
) -> list[Hit]:
    """They stay the embedded note's own passages, and `documents` are all that may be shown."""
    found: dict[str, Hit] = {}
    for rank, hit in enumerate(hits):
        host = hit.passage
        embeds = _EMBED.findall(host.text) if rank < _LEADING and "![[" in host.text else []
        shown = [
            passage
            for name, section in embeds
            for entry in _named(name, host, documents())
            for passage in _part(passages_of(entry.version), section)
        ]
        for passage in shown:
            under = passage.model_copy(update={"aliases": [*passage.aliases, host.named_label]})
            found[passage.id] = found.get(passage.id, hit).model_copy(update={"passage": under})
        if not embeds or _EMBED.sub("", host.text).strip():
            found.setdefault(host.id, hit)
    return list(found.values())


def _named(name: str, host: StoredPassage, documents: list[Entry]) -> Iterator[Entry]:
    """Of several notes with that name, the one nearest to the host."""
    ending = f"/{name.strip().removesuffix('.md')}.md".casefold()
    notes = [
        d for d in documents if f"/{d.source}".casefold().endswith(ending) or name in d.aliases
    ]
    folder = PurePosixPath(host.source).parent
    yield from sorted(
        notes, key=lambda d: (PurePosixPath(d.source).parent != folder, len(d.source))
    )[:1]


def _part(passages: list[StoredPassage], section: str) -> list[StoredPassage]:
    """`section` is a heading, or a block's ^id."""
    is_a_block = section.startswith("^")
    own = (p for p in passages if not section or section in (p.text if is_a_block else p.headings))
    return list(own)[:_MOST_PASSAGES]
