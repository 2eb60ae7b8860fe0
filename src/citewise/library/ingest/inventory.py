"""Each document's state, for people."""

from pathlib import PurePosixPath

from citewise.library.ingest.sync import is_outdated
from citewise.library.report import DocumentInfo
from citewise.library.storage.records import Entry
from citewise.library.storage.store import Store


def inventory(store: Store) -> list[DocumentInfo]:
    return page_of_inventory(store)[0]


def page_of_inventory(
    store: Store, name: str = "", offset: int = 0, limit: int | None = None
) -> tuple[list[DocumentInfo], int]:
    """Some of the documents whose paths hold `name`, and how many such there are."""
    if not store.collection.exists():
        return [], 0
    waiting, name = store.passages.without_dense_by_version(), name.casefold()
    entries = store.catalogue.entries()
    matching = [e for e in entries if (e.version or e.error) and name in e.source.casefold()]
    shown = matching[offset:][:limit]
    return [described(e, waiting.get(e.version or "", 0)) for e in shown], len(matching)


def described(entry: Entry, without_vectors: int) -> DocumentInfo:
    return DocumentInfo(
        **entry.model_dump(exclude={"title"}),
        id=entry.id,
        title=entry.title or PurePosixPath(entry.source).stem,
        state="failed" if entry.error else "keywords" if without_vectors else "ready",
        without_vectors=without_vectors,
        outdated=bool(entry.error or entry.leftovers) or is_outdated(entry),
    )
