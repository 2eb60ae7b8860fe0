"""Replace and remove documents so that a reader sees the old revision or the new one.

An entry lists a version among its `leftovers` before any passage of it is written, and until the
last is deleted. Whatever kills a writer, the next one knows what to clear away.
"""

from collections import deque
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from citewise.core.errors import StoreError, UnreadableFileError
from citewise.core.passage import Entry, StoredPassage
from citewise.documents.isolation import IsolatedReader
from citewise.language.terms import Weights, weights_of
from citewise.store.collection import DOCUMENT, VERSION
from citewise.store.passages import Vector
from citewise.store.store import Store

PASSAGES_PER_WRITE = 1024
DOCUMENTS_PER_WRITE = 32

_BATCHES_UNDER_WAY = 2


@dataclass(frozen=True)
class Revision:
    entry: Entry
    passages: list[StoredPassage]
    donor: str | None  # A version that may have dense vectors for the same text.
    upload: bytes | None = None
    dense: Mapping[str, Vector] = field(default_factory=dict)  # By passage id.
    pictures: Mapping[int, bytes] = field(default_factory=dict)


def replace(store: Store, revisions: Sequence[Revision], keywords: Sequence[Weights]) -> None:
    """`keywords` are those of all the revisions' passages, in order."""
    new = [revision.entry for revision in revisions]
    versions = [entry.version or "" for entry in new]
    announced = zip(_as_stored(store, new), versions, strict=True)
    store.catalogue.save([_leaving(old, version) for old, version in announced])
    for revision in revisions:
        store.pictures.add(revision.entry, revision.pictures)
        if revision.upload is not None:
            store.originals.keep(revision.entry, revision.upload)
    passages = [passage for revision in revisions for passage in revision.passages]
    store.passages.add(passages, keywords, _reusable(store, revisions))
    # Read again, as another server may have switched or cleared the same documents meanwhile.
    if store.passages.count(versions) != len(passages):
        raise StoreError("Another ingest changed the same documents. Run this one again.")
    switched = [
        _leaving(entry, old.version, *old.leftovers)
        for entry, old in zip(new, _as_stored(store, new), strict=True)
    ]
    store.catalogue.save(switched)
    settle(store, switched)


def remove(store: Store, entries: Sequence[Entry]) -> None:
    hidden = [
        _leaving(Entry(root=e.root, source=e.source), e.version, *e.leftovers) for e in entries
    ]
    if hidden:
        store.catalogue.save(hidden)
        store.passages.delete(DOCUMENT, [entry.id for entry in hidden])
        for entry in hidden:
            store.originals.drop_all_but_current(entry)
        store.catalogue.delete(hidden)


def settle(store: Store, entries: Sequence[Entry]) -> None:
    ids = [entry.id for entry in entries if entry.leftovers]
    if unsettled := list(store.catalogue.get(ids).values()) if ids else []:
        store.passages.delete(VERSION, [version for e in unsettled for version in e.leftovers])
        for entry in unsettled:
            store.originals.drop_all_but_current(entry)
        # Only if still live: to write back a version that has been replaced would lose both.
        now = store.catalogue.get(ids)
        same = [entry for entry in unsettled if now.get(entry.id) == entry]
        store.catalogue.save([entry.model_copy(update={"leftovers": []}) for entry in same])


def _as_stored(store: Store, entries: Sequence[Entry]) -> list[Entry]:
    stored = store.catalogue.get(entry.id for entry in entries)
    return [stored.get(e.id) or Entry(root=e.root, source=e.source) for e in entries]


def _leaving(entry: Entry, *versions: str | None) -> Entry:
    leftovers = {version for version in (*entry.leftovers, *versions) if version}
    return entry.model_copy(update={"leftovers": sorted(leftovers - {entry.version})})


def _reusable(store: Store, revisions: Sequence[Revision]) -> dict[str, Vector]:
    donors = sorted({revision.donor for revision in revisions if revision.donor})
    known = {_embedded(p): v for p, v in store.passages.with_dense(donors)} if donors else {}
    passages = (passage for revision in revisions for passage in revision.passages)
    given = {key: vector for each in revisions for key, vector in each.dense.items()}
    return given | {p.id: known[_embedded(p)] for p in passages if _embedded(p) in known}


def _embedded(passage: StoredPassage) -> tuple[str, ...]:
    return passage.label, passage.text, *passage.descriptions


class Writer:
    def __init__(self, store: Store) -> None:
        self._store, self._staged = store, list[Revision]()
        self._weighing, self._storing = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._under_way: deque[Future[None]] = deque()
        self._helper = IsolatedReader()

    def add(self, revision: Revision) -> None:
        self._staged.append(revision)
        if self._staged_passages >= PASSAGES_PER_WRITE or len(self._staged) >= DOCUMENTS_PER_WRITE:
            self._send()

    def finish(self) -> None:
        self._send()
        while self._under_way:
            self._under_way.popleft().result()

    def close(self) -> None:
        self._storing.shutdown(cancel_futures=True)
        self._weighing.shutdown(cancel_futures=True)
        self._helper.close()

    @property
    def _staged_passages(self) -> int:
        return sum(len(revision.passages) for revision in self._staged)

    def _send(self) -> None:
        # A first batch may be the only one, and is not worth starting a process for.
        weigh = self._in_another_process if self._under_way else weights_of
        while len(self._under_way) >= _BATCHES_UNDER_WAY:
            self._under_way.popleft().result()
        batch, self._staged = self._staged, []
        if batch:
            texts = [passage.searchable_text for each in batch for passage in each.passages]
            keywords = self._weighing.submit(weigh, texts)
            self._under_way.append(
                self._storing.submit(lambda: replace(self._store, batch, keywords.result()))
            )

    def _in_another_process(self, texts: list[str]) -> list[Weights]:
        try:
            return self._helper.weigh(texts)
        except UnreadableFileError:  # The process died, which is no file's fault.
            return weights_of(texts)
