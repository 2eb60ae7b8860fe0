"""The documents of a collection, one point each."""

from collections.abc import Iterable, Sequence

from qdrant_client import models

from citewise.library.storage.collection import IN_ORDER, KIND, Collection, among, bare_point
from citewise.library.storage.records import Entry


class Catalogue:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection

    def entries(self) -> list[Entry]:
        points = self._collection.scroll(models.Filter(must=[among(KIND, ["document"])]))
        entries = (Entry.model_validate(point.payload) for point in points)
        return sorted(entries, key=lambda entry: (entry.source, entry.root))

    def get(self, ids: Iterable[str]) -> dict[str, Entry]:
        with self._collection.client() as client:
            points = client.retrieve(self._collection.name, sorted(set(ids)))
        found = (p.payload for p in points if p.payload and p.payload.get(KIND) == "document")
        return {entry.id: entry for entry in map(Entry.model_validate, found)}

    def save(self, entries: Sequence[Entry]) -> None:
        self._collection.upsert([bare_point(e.id, "document", e.model_dump()) for e in entries])

    def delete(self, entries: Sequence[Entry]) -> None:
        selector = models.PointIdsList(points=[entry.id for entry in entries])
        with self._collection.client() as client:
            client.delete(self._collection.name, selector, wait=True, ordering=IN_ORDER)
