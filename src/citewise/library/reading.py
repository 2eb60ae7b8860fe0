"""Read a document as a person does: its outline, and then one section or page."""

import re
from itertools import accumulate, groupby
from pathlib import PurePosixPath

from citewise.core.answer import Reading
from citewise.core.errors import UsageError
from citewise.core.messages import phrase
from citewise.core.passage import Entry, StoredPassage
from citewise.language.language import language_of
from citewise.language.sizes import display_width
from citewise.language.terms import content_words, unmatched_words
from citewise.search.scope import Scope
from citewise.search.sections import joined
from citewise.store.store import Store

_NUMBER = re.compile(r"^(?:[\d.]+\s+|第?[一二三四五六七八九十\d]+[、章节]\s*)")
_MOST, _DOCUMENTS_TRIED = 4, 12
_NARROWEST, _WIDEST = 6, 60

_NAMES_SHOWN = 30
_MOST_CHARACTERS, _LONGEST_OUTLINE = 24_000, 8000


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


def answerable(scope: Scope, topic: str, threshold: float) -> str | None:
    """A question about the topic, if a search finds a section that is sure enough to answer it."""
    is_a_question = topic.endswith(("?", "？"))
    question = topic if is_a_question else phrase("about_topic", language_of(topic), topic)
    is_sure = any(map(str.isalnum, topic)) and any(
        chance >= threshold for _, chance in scope.ranked(question, 1)
    )
    return question if is_sure else None


def _unnumbered(heading: str) -> str:
    return _NUMBER.sub("", heading)


def read(scope: Scope, source: str, heading: str, page: int | None, skip: int) -> Reading:
    passages = scope.passages_of(document_named(scope, source).version)
    if not (part := part_named(passages, heading, page)[max(0, skip) :]):
        raise UsageError("There is nothing more to read.")
    fitting = sum(size <= _MOST_CHARACTERS for size in accumulate(len(p.text) for p in part)) or 1
    texts = [
        (f"## {' > '.join(above)}\n\n" if above else "") + joined([*run])[0].text
        for above, run in groupby(part[:fitting], lambda passage: passage.headings)
    ]
    return Reading(
        **part[0].location(part[0].text),
        text="\n\n".join(texts),
        outline=outline_of(passages)[:_LONGEST_OUTLINE],
        next_skip=max(0, skip) + fitting if fitting < len(part) else None,
    )


def document_named(scope: Scope, name: str) -> Entry:
    """By its path, or by words of its path and title."""
    documents = scope.documents()
    found = [d for d in documents if name in (d.source, d.id, f"{d.root}/{d.source}")]
    found = found or [d for d in documents if d.url and name.partition("#")[0] == d.url]
    found = found or [d for d in documents if name == PurePosixPath(d.source).name]
    found = found or [d for d in documents if name in d.aliases]
    found = found or [d for d in documents if not unmatched_words(name, f"{d.source} {d.title}")]
    if len(found) != 1:
        shown = (found or documents)[:_NAMES_SHOWN]
        is_clear = len({entry.source for entry in shown}) == len(shown)
        names = ", ".join(e.source if is_clear else f"{e.root}/{e.source}" for e in shown)
        raise UsageError(f"“{name}” does not name one document. Choose from: {names}.")
    return found[0]


def outline_of(passages: list[StoredPassage]) -> str:
    """A Markdown list of headings, each with its first page."""
    pages: dict[tuple[str, ...], int | None] = {}
    for passage in passages:
        for depth in range(len(passage.headings)):
            pages.setdefault(tuple(passage.headings[: depth + 1]), passage.page)
    lines = (
        f"{'  ' * (len(path) - 1)}- {path[-1]}{f' (page {page})' if page else ''}"
        for path, page in pages.items()
    )
    return "\n".join(lines) or "It has no headings."


def part_named(
    passages: list[StoredPassage], heading: str, page: int | None
) -> list[StoredPassage]:
    """With its subsections. The shortest heading that has all the words is the one meant."""
    found = [passage for passage in passages if page is None or passage.page == page]
    exact = [passage for passage in found if f" > {heading} > " in f" > {passage.heading} > "]
    if heading and exact:
        found = exact
    elif heading:
        wanted = heading.rpartition(" > ")[2]
        names = dict.fromkeys(name for passage in found for name in passage.headings)
        likely = [
            n
            for n in names
            if n == wanted or (content_words(wanted) and not unmatched_words(wanted, n))
        ]
        meant = min(likely, key=len, default=None)
        found = [passage for passage in found if meant in passage.headings]
    if not found:
        names = dict.fromkeys(name for passage in passages for name in passage.headings)
        known = f" Its headings are: {'; '.join([*names][:_NAMES_SHOWN])}." if names else ""
        raise UsageError(f"The document has no such section or page.{known}")
    return found
