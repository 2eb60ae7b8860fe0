"""Small records, such as a person or a restriction. Each is a point with no vector.

They lie in Qdrant beside the documents, so every server that shares those shares these.
"""

import time
import uuid
from collections.abc import Iterable
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from citewise.core.answer import Json
from citewise.core.passage import point_id
from citewise.store.collection import DOCUMENT, Collection, bare_point
from citewise.store.engine import KIND, all_of, among

LONGEST_TRUST = 60  # Seconds. A writer may have been killed before it noted its change.


class Record(BaseModel):
    @property
    def key(self) -> str:
        raise NotImplementedError

    @property
    def parent(self) -> str:
        """Records can be listed by it."""
        return ""


Kept = TypeVar("Kept", bound=Record)


class Records(Generic[Kept]):
    def __init__(self, collection: Collection, kind: str, model: type[Kept]) -> None:
        self._collection, self._kind, self._model = collection, kind, model

    def get(self, key: str) -> Kept | None:
        return next(map(self._record, self._collection.payloads([point_id(self._kind, key)])), None)

    def all(self, parent: str = "") -> list[Kept]:
        narrowed = [among(DOCUMENT, [point_id("parent", parent)])] if parent else []
        points = self._collection.scroll(all_of(among(KIND, [self._kind]), *narrowed))
        return [self._record(point["payload"]) for point in points]

    def save(self, *records: Kept) -> None:
        self._collection.upsert(list(map(self._point, records)))

    def delete(self, records: Iterable[Kept]) -> None:
        if ids := [point_id(self._kind, record.key) for record in records]:
            self._collection.delete_points(ids)

    def _point(self, record: Kept) -> Json:
        payload: dict[str, Any] = {"record": record.model_dump(mode="json")}
        if record.parent:
            payload["metadata"] = {"document": point_id("parent", record.parent)}
        return bare_point(point_id(self._kind, record.key), self._kind, payload)

    def _record(self, payload: Json) -> Kept:
        return self._model.model_validate(payload["record"])


class CachedRecords(Records[Kept]):
    """For those that every question reads. Where others can write too, one point marks a change."""

    def all(self, parent: str = "") -> list[Kept]:
        memory, key = self._collection.connection.memory, (self._collection.name, self._kind)
        mark = None if memory.is_sole_writer else self._last_change()
        with memory.lock:
            known, read_at, records = memory.records.get(key, (False, 0, []))
            is_old = not memory.is_sole_writer and time.monotonic() > read_at + LONGEST_TRUST
            if known != mark or is_old:
                memory.records[key] = mark, time.monotonic(), (records := super().all())
            return records

    def save(self, *records: Kept) -> None:
        """The mark goes in the same request as the records."""
        memory = self._collection.connection.memory
        mark = bare_point(point_id("change", self._kind), "change", {"id": uuid.uuid4().hex})
        with self._collection.connection.copying, memory.lock:
            memory.records.pop((self._collection.name, self._kind), None)
            self._collection.upsert([*map(self._point, records), mark])

    def delete(self, records: Iterable[Kept]) -> None:
        if leaving := list(records):
            with self._collection.connection.copying:
                try:
                    super().delete(leaving)
                finally:
                    self.save()

    def _last_change(self) -> object:
        return self._collection.payloads([point_id("change", self._kind)])
