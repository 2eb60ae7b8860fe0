"""Read a document as a person does: its outline, and then one section or page."""

from pathlib import PurePosixPath

from citewise.errors import UsageError
from citewise.library.scope import Scope
from citewise.library.storage.records import Entry, StoredPassage
from citewise.text.terms import content_words, unmatched_words

_NAMES_SHOWN = 30


def document_named(scope: Scope, name: str) -> Entry:
    """By its path, or by words of its path and title."""
    documents = scope.documents()
    found = [d for d in documents if name in (d.source, PurePosixPath(d.source).name)]
    found = found or [d for d in documents if not unmatched_words(name, f"{d.source} {d.title}")]
    if len(found) != 1:
        names = ", ".join(entry.source for entry in (found or documents)[:_NAMES_SHOWN])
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
    if heading:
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
        raise UsageError("The document has no such section or page. See its outline.")
    return found
