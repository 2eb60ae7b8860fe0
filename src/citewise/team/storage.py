"""The collection for what belongs to a whole server, and not to one set of documents."""

import threading
from collections.abc import Sequence
from itertools import islice

from citewise.core.answer import Json
from citewise.store.collection import Collection
from citewise.store.engine import KIND, all_of, among
from citewise.store.records import Kept, Records

NAME = "citewise@team"  # No collection of documents can have it, so no route can name it.


class TeamCollection(Collection):
    """It is made when it is first written to."""

    _writing = threading.RLock()  # An erasure may copy it, and would miss a write meanwhile.

    def exists(self) -> bool:
        memory = self.connection.memory
        if memory.has_a_team is None or not (memory.has_a_team or memory.is_sole_writer):
            with memory.lock:
                # Listed, as a Qdrant key for one collection may not ask about another.
                memory.has_a_team = NAME in self.connection.collection_names()
        return bool(memory.has_a_team)

    def create(self) -> None:
        with self.connection.memory.lock:
            self._create({})
            self.connection.memory.has_a_team = True

    def upsert(self, points: Sequence[Json]) -> None:
        with self._writing:
            if points and not self.exists():
                self.create()
            super().upsert(points)

    def delete_points(self, ids: Sequence[str]) -> None:
        with self._writing:
            super().delete_points(ids)

    def erase(self) -> None:
        with self._writing:
            if self.exists() and self.holds_deleted_text():
                self.erase_deleted_text(lambda done, total: None)


class TeamRecords(Records[Kept]):
    def get(self, key: str) -> Kept | None:
        return super().get(key) if self._collection.exists() else None

    def all(self, parent: str = "") -> list[Kept]:
        return super().all(parent) if self._collection.exists() else []

    def any(self) -> bool:
        found = self._collection.scroll(all_of(among(KIND, [self._kind])), False, 1)
        return self._collection.exists() and bool([*islice(found, 1)])
