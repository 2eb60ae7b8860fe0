"""The documents of a collection, one point each."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

from qdrant_client import models

from citewise.library.storage.collection import IN_ORDER, KIND, Collection, among, bare_point
from citewise.library.storage.records import Entry

_DOCUMENTS = models.Filter(must=[among(KIND, ["document"])])


class Catalogue:
    """Where no other process can write, it is read once and then kept in step with the writes."""

    def __init__(self, collection: Collection) -> None:
        self._collection, self._memory = collection, collection.connection.memory

    def entries(self) -> list[Entry]:
        with self._memory.lock:
            held = self._memory.catalogues.get(self._collection.name)
            if held is None:
                points = self._collection.scroll(_DOCUMENTS)
                held = {str(point.id): Entry.model_validate(point.payload) for point in points}
                if self._memory.is_sole_writer:
                    self._memory.catalogues[self._collection.name] = held
            return sorted(held.values(), key=lambda entry: (entry.source, entry.root))

    def some(self, count: int) -> list[Entry]:
        points = islice(self._collection.scroll(_DOCUMENTS, page_size=count), count)
        return [Entry.model_validate(point.payload) for point in points]

    def get(self, ids: Iterable[str]) -> dict[str, Entry]:
        with self._collection.client() as client:
            points = client.retrieve(self._collection.name, sorted(set(ids)))
        found = (p.payload for p in points if p.payload and p.payload.get(KIND) == "document")
        return {entry.id: entry for entry in map(Entry.model_validate, found)}

    def save(self, entries: Sequence[Entry]) -> None:
        with self._changing() as held:
            self._collection.upsert([bare_point(e.id, "document", e.model_dump()) for e in entries])
            held.update((entry.id, entry.model_copy()) for entry in entries)

    def delete(self, entries: Sequence[Entry]) -> None:
        selector = models.PointIdsList(points=[entry.id for entry in entries])
        with self._changing() as held, self._collection.client() as client:
            client.delete(self._collection.name, selector, wait=True, ordering=IN_ORDER)
            for entry in entries:
                held.pop(entry.id, None)

    @contextmanager
    def _changing(self) -> Iterator[dict[str, Entry]]:
        """After a write that failed, the catalogue is read again."""
        with self._memory.lock:
            held = self._memory.catalogues.pop(self._collection.name, None)
            yield {} if held is None else held
            if held is not None:
                self._memory.catalogues[self._collection.name] = held
