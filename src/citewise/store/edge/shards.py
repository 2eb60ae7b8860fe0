"""Carry out requests, shaped as in Qdrant's REST API, on Edge shards: one per collection.

A shard has no write-ahead log and is never optimised, as both would leave copies of its text
behind. Every write is flushed instead, and removed text is overwritten where it lies.
"""

import json
import shutil
from collections.abc import Generator
from pathlib import Path
from typing import Any

import qdrant_edge as edge

from citewise.store.edge import copying
from citewise.store.edge.damage import WORKSHOP, check_segments, slots_in
from citewise.store.edge.wiping import blocks_in_use, wipe_freed_blocks

Json = dict[str, Any]  # Importing the shared name would load pydantic, and double the start-up.

# A shard has this file until something is deleted from it, so a kill cannot cancel an erasure.
_NOTHING_DELETED = "nothing-deleted"
# A shard has this file while every block that it has freed was wiped.
# An earlier release's shard lacks it, and so does one whose write was cut short.
_WIPED = "wiped"
_POINTS_PER_DELETION = 128  # A question that arrives during a step waits for it.
_DEAD_SLOTS_IGNORED = 20_000
# Half the bytes to compare for each question, and the same neighbours.
_HALF = edge.VectorStorageDatatype.Float16


class Shards:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._open: dict[str, edge.EdgeShard] = {}
        self._erasure: Generator[tuple[int, int]] | None = None
        copying.recover(folder)

    def exists(self, name: str) -> bool:
        return (self._folder / name).is_dir()

    def names(self) -> list[str]:
        return [path.name for path in self._folder.iterdir() if path.is_dir() and not path.suffix]

    def add_dense(self, name: str, vector: str, size: int) -> None:
        operation = edge.UpdateOperation.create_dense_vector(vector, size, edge.Distance.Cosine)
        self._write(name, operation)

    def drop_vector(self, name: str, vector: str) -> None:
        self._write(name, edge.UpdateOperation.delete_vector_name(vector))

    def create(self, name: str, dense: dict[str, int], sparse: list[str]) -> None:
        if self.exists(name):
            return
        config = edge.EdgeConfig(
            vectors={
                key: edge.EdgeVectorParams(size, edge.Distance.Cosine, datatype=_HALF)
                for key, size in dense.items()
            },
            sparse_vectors={
                key: edge.EdgeSparseVectorParams(modifier=edge.Modifier.Idf) for key in sparse
            },
            wal_enabled=False,
        )
        staging = self._folder / f"{name}.creating"
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        edge.EdgeShard.create(str(staging), config).close()
        (staging / _NOTHING_DELETED).touch()
        (staging / _WIPED).touch()
        staging.rename(self._folder / name)

    def drop(self, name: str) -> None:
        if shard := self._open.pop(name, None):
            shard.close()
        leaving = self._folder / f"{name}.deleting"
        shutil.rmtree(leaving, ignore_errors=True)
        shutil.rmtree((self._folder / name).rename(leaving))

    def index_keyword(self, name: str, field: str) -> None:
        operation = edge.UpdateOperation.create_field_index(field, edge.PayloadSchemaType.Keyword)
        self._write(name, operation)

    def upsert(self, name: str, points: list[Json]) -> None:
        converted = [
            edge.Point(p["id"], {key: _vector(v) for key, v in p["vector"].items()}, p["payload"])
            for p in points
        ]
        self._write(name, edge.UpdateOperation.upsert_points(converted))

    def update_vectors(self, name: str, points: list[Json]) -> None:
        converted = [edge.PointVectors(point["id"], point["vector"]) for point in points]
        self._write(name, edge.UpdateOperation.update_vectors(converted))

    def overwrite_payloads(self, name: str, changes: list[Json]) -> None:
        overwrite = edge.UpdateOperation.overwrite_payload
        self._write(name, *(overwrite(each["points"], each["payload"]) for each in changes))

    def delete_some(self, name: str, selector: Json) -> bool:
        """Returns whether there may be more to delete."""
        where = selector.get("filter") or {"must": [{"has_id": selector["points"]}]}
        request = edge.ScrollRequest(None, _POINTS_PER_DELETION, _filter(where), False)
        points, following = self._shard(name).scroll(request)
        # Even if no point is found: a write that was cut short may have left text without one.
        (self._folder / name / _NOTHING_DELETED).unlink(missing_ok=True)
        if ids := [point.id for point in points]:
            # The engine leaves a deleted point's vectors as they are, so they are blanked first.
            blank = self._blank_vectors(name)
            self._write(
                name,
                edge.UpdateOperation.update_vectors([edge.PointVectors(i, blank) for i in ids]),
                edge.UpdateOperation.delete_points(ids),
            )
        return following is not None

    def query(self, name: str, vector: Any, using: str, where: Json, limit: int) -> list[Json]:
        request = edge.QueryRequest(
            limit=limit,
            query=edge.Query.Nearest(_vector(vector), using=using),
            filter=_filter(where),
            with_payload=True,
        )
        hits = self._shard(name).query(request)
        return [_record(hit) | {"score": hit.score} for hit in hits]

    def retrieve(self, name: str, ids: list[Any]) -> list[Json]:
        return [_record(point) for point in self._shard(name).retrieve(ids, True, False)]

    def scroll(self, name: str, where: Json, limit: int, offset: str | None, vectors: Any) -> Json:
        request = edge.ScrollRequest(offset, limit, _filter(where), True, with_vector=vectors)
        points, following = self._shard(name).scroll(request)
        records = [
            _record(point) | {"vector": point.vector if vectors else None} for point in points
        ]
        return {"points": records, "next": _id(following)}

    def facet(self, name: str, key: str, where: Json, limit: int) -> list[Json]:
        found = self._shard(name).facet(edge.FacetRequest(key, limit, filter=_filter(where)))
        return [{"value": hit.value, "count": hit.count} for hit in found.hits]

    def count(self, name: str, where: Json) -> int:
        return self._shard(name).count(edge.CountRequest(filter=_filter(where)))

    def holds_deleted(self, name: str) -> bool:
        """Text that only a copy can erase; or dead slots, once they outnumber the live ones."""
        folder = self._folder / name
        if not self.exists(name) or (folder / _NOTHING_DELETED).exists():
            return False
        if not (folder / _WIPED).exists():
            return True
        is_bloated = slots_in(folder) > 2 * self.count(name, {}) + _DEAD_SLOTS_IGNORED
        return is_bloated and copying.has_room_for_a_copy(folder)

    def erase_some(self, name: str, is_first_step: bool) -> tuple[int, int] | None:
        """The work done and the work in all, or None once the deleted points are off the disk."""
        try:
            if is_first_step or self._erasure is None:
                self.stop_erasing()
                self._erasure = self._erase(name)
            if (progress := next(self._erasure, None)) is None:
                self._erasure = None
            return progress
        except BaseException:
            self.stop_erasing()
            raise

    def stop_erasing(self) -> None:
        if erasure := self._erasure:
            self._erasure = None
            erasure.close()
        copying.recover(self._folder)

    def close(self) -> None:
        self.stop_erasing()
        for shard in self._open.values():
            shard.close()

    def _erase(self, name: str) -> Generator[tuple[int, int]]:
        folder = self._folder / name
        yield from copying.copy_live_points(self._shard(name), folder)
        self._open.pop(name).close()
        copying.replace_with_copy(folder)
        (folder / _WIPED).touch()
        (folder / _NOTHING_DELETED).touch()

    def _write(self, name: str, *operations: edge.UpdateOperation) -> None:
        shard, folder = self._shard(name), self._folder / name
        was_wiped, before = (folder / _WIPED).exists(), blocks_in_use(folder)
        (folder / _WIPED).unlink(missing_ok=True)
        try:
            for operation in operations:
                shard.update(operation)
        finally:
            unflushed = blocks_in_use(folder)
            shard.flush()
            if was_wiped:
                wipe_freed_blocks(folder, before, unflushed)
                (folder / _WIPED).touch()

    def _blank_vectors(self, name: str) -> Json:
        config = json.loads((self._folder / name / copying.CONFIG).read_bytes())
        dense = {key: [0.0] * each["size"] for key, each in config["vectors"].items()}
        return dense | {key: edge.SparseVector([], []) for key in config.get("sparse_vectors", ())}

    def _shard(self, name: str) -> edge.EdgeShard:
        if name not in self._open:
            check_segments(self._folder / name)
            self._open[name] = edge.EdgeShard.load(str(self._folder / name))
            # Not sooner: loading is what drops an unfinished rewrite.
            shutil.rmtree(self._folder / name / WORKSHOP, ignore_errors=True)
        return self._open[name]


def _vector(value: Any) -> Any:
    return edge.SparseVector(**value) if isinstance(value, dict) else value


def _filter(where: Json) -> edge.Filter:
    clauses: Json = {clause: [_condition(c) for c in found] for clause, found in where.items()}
    return edge.Filter(**clauses)


def _condition(condition: Json) -> object:
    match condition:
        case {"has_vector": vector}:
            return edge.HasVectorCondition(vector)
        case {"has_id": ids}:
            return edge.HasIdCondition(set(ids))
        case {"key": key, "match": {"any": values}}:
            return edge.FieldCondition(key, match=edge.MatchAny(values))
    raise ValueError(f"the embedded engine cannot filter by {condition}")


def _record(point: edge.Record | edge.ScoredPoint) -> Json:
    return {"id": _id(point.id), "payload": point.payload}


def _id(value: object) -> int | str | None:
    return value if value is None or isinstance(value, int) else str(value)
