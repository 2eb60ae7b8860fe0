"""Replace and remove documents so that a reader sees the old revision or the new one.

An entry lists a version among its `leftovers` before any passage of it is written, and until the
last is deleted. Whatever kills a writer, the next one knows what to clear away.
"""

import hashlib
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from citewise.core.errors import StoreError, UnreadableFileError
from citewise.core.passage import Entry, StoredPassage
from citewise.documents.isolation import IsolatedReader
from citewise.language.terms import Weights, weights_of
from citewise.store.collection import DOCUMENT, VERSION
from citewise.store.engine import Vector
from citewise.store.store import Store

PASSAGES_PER_WRITE = 1024
DOCUMENTS_PER_WRITE = 32

_BATCHES_UNDER_WAY = 2


@dataclass(frozen=True)
class Revision:
    entry: Entry  # It has to be complete only when the last passage has been taken.
    passages: Iterable[StoredPassage]
    donor: str | None  # A version that may have dense vectors for the same text.
    upload: bytes | None = None
    pictures: Mapping[int, bytes] = field(default_factory=dict)


@dataclass
class Batch:
    """One write. A long document's passages are spread over several, to bound the memory."""

    begun: list[Revision] = field(default_factory=list)
    passages: list[StoredPassage] = field(default_factory=list)
    ended: list[Entry] = field(default_factory=list)


def write(
    store: Store, batch: Batch, keywords: Sequence[Weights], dense: Mapping[str, Vector]
) -> None:
    """`keywords` are those of the batch's passages, in order. `dense` is by passage id."""
    if begun := [revision.entry for revision in batch.begun]:
        announced = zip(_as_stored(store, begun), begun, strict=True)
        store.catalogue.save([_leaving(old, new.version) for old, new in announced])
    for revision in batch.begun:
        store.pictures.add(revision.entry, revision.pictures)
        if revision.upload is not None:
            store.originals.keep(revision.entry, revision.upload)
    store.passages.add(batch.passages, keywords, dense)
    if batch.ended:
        _switch_to(store, batch.ended)


def _switch_to(store: Store, new: list[Entry]) -> None:
    # Read again, as another server may have switched or cleared the same documents meanwhile.
    if store.passages.count([e.version or "" for e in new]) != sum(e.passages for e in new):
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


def _embedded_text_digest(passage: StoredPassage) -> bytes:
    text = "\0".join([passage.label, passage.text, *passage.descriptions])
    return hashlib.sha256(text.encode(errors="replace")).digest()


class Writer:
    def __init__(self, store: Store) -> None:
        self._store, self._staged = store, Batch()
        self._weighing, self._storing = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._under_way: deque[Future[None]] = deque()
        self._helper = IsolatedReader()
        self._donated: dict[bytes, str] = {}  # The id of a stored passage, by its text's digest.

    def add(self, revision: Revision) -> None:
        self._staged.begun.append(revision)
        for passage in revision.passages:
            if len(self._staged.passages) >= PASSAGES_PER_WRITE:
                self._send()
            self._staged.passages.append(passage)
        self._staged.ended.append(revision.entry)
        if len(self._staged.ended) >= DOCUMENTS_PER_WRITE:
            self._send()

    def finish(self) -> None:
        self._send()
        while self._under_way:
            self._under_way.popleft().result()

    def close(self) -> None:
        self._storing.shutdown(cancel_futures=True)
        self._weighing.shutdown(cancel_futures=True)
        self._helper.close()

    def _send(self) -> None:
        # A first batch may be the only one, and is not worth starting a process for.
        weigh = self._in_another_process if self._under_way else weights_of
        while len(self._under_way) >= _BATCHES_UNDER_WAY:
            self._under_way.popleft().result()
        batch, self._staged = self._staged, Batch()
        if batch != Batch():
            keywords = self._weighing.submit(weigh, [p.searchable_text for p in batch.passages])
            self._under_way.append(self._storing.submit(self._write, batch, keywords))

    def _write(self, batch: Batch, keywords: Future[list[Weights]]) -> None:
        write(self._store, batch, keywords.result(), self._reusable_vectors(batch))

    def _reusable_vectors(self, batch: Batch) -> dict[str, Vector]:
        """Only this batch's are fetched, as all of a long document's would fill the memory."""
        passages = self._store.passages
        if donors := sorted({revision.donor for revision in batch.begun if revision.donor}):
            self._donated |= {_embedded_text_digest(p): p.id for p in passages.embedded(donors)}
        if not self._donated:
            return {}
        twins = {p.id: self._donated.get(_embedded_text_digest(p), "") for p in batch.passages}
        vectors = passages.dense_of(sorted(filter(None, set(twins.values()))))
        return {key: vectors[twin] for key, twin in twins.items() if twin in vectors}

    def _in_another_process(self, texts: list[str]) -> list[Weights]:
        try:
            return self._helper.weigh(texts)
        except UnreadableFileError:  # The process died, which is no file's fault.
            return weights_of(texts)
