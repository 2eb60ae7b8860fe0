"""Each document's state, for people."""

from pathlib import PurePosixPath

from citewise.library.ingest.sync import is_outdated
from citewise.library.report import DocumentInfo
from citewise.library.storage.records import Entry
from citewise.library.storage.store import Store


def inventory(store: Store) -> list[DocumentInfo]:
    if not store.collection.exists():
        return []
    waiting = store.passages.without_dense_by_version()
    return [
        described(entry, waiting.get(entry.version or "", 0))
        for entry in store.catalogue.entries()
        if entry.version or entry.error
    ]


def described(entry: Entry, without_vectors: int) -> DocumentInfo:
    return DocumentInfo(
        **entry.model_dump(exclude={"title"}),
        id=entry.id,
        title=entry.title or PurePosixPath(entry.source).stem,
        state="failed" if entry.error else "keywords" if without_vectors else "ready",
        without_vectors=without_vectors,
        outdated=bool(entry.error or entry.leftovers) or is_outdated(entry),
    )
