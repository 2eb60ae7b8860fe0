"""Carry out requests, shaped as in Qdrant's REST API, on Edge shards: one per collection."""

import shutil
from pathlib import Path
from typing import Any

import qdrant_edge as edge

from citewise.store.edge.copying import NOTHING_DELETED, Copy, recover
from citewise.store.edge.damage import WORKSHOP, check_segments

Json = dict[str, Any]  # Importing the shared name would load pydantic, and double the start-up.

# Building a graph index would stall every query for minutes, and exact search is quick enough.
_NO_GRAPH_INDEX = edge.HnswIndexConfig(m=0, payload_m=0, ef_construct=100, full_scan_threshold=10)
# Deleted points count towards IDF until they are vacuumed, which matters most in small libraries.
_VACUUM_EARLY = edge.EdgeOptimizersConfig(deleted_threshold=0.1, vacuum_min_vector_number=1)
# Half the bytes to compare for each question, and the same neighbours.
_HALF = edge.VectorStorageDatatype.Float16


class Shards:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._open: dict[str, edge.EdgeShard] = {}
        self._copy: Copy | None = None
        recover(folder)

    def exists(self, name: str) -> bool:
        return (self._folder / name).is_dir()

    def names(self) -> list[str]:
        return [path.name for path in self._folder.iterdir() if path.is_dir() and not path.suffix]

    def add_dense(self, name: str, vector: str, size: int) -> None:
        operation = edge.UpdateOperation.create_dense_vector(vector, size, edge.Distance.Cosine)
        self._shard(name).update(operation)

    def drop_vector(self, name: str, vector: str) -> None:
        self._shard(name).update(edge.UpdateOperation.delete_vector_name(vector))

    def create(self, name: str, dense: dict[str, int], sparse: list[str]) -> None:
        config = edge.EdgeConfig(
            vectors={
                key: edge.EdgeVectorParams(size, edge.Distance.Cosine, datatype=_HALF)
                for key, size in dense.items()
            },
            sparse_vectors={
                key: edge.EdgeSparseVectorParams(modifier=edge.Modifier.Idf) for key in sparse
            },
            hnsw_config=_NO_GRAPH_INDEX,
            optimizers=_VACUUM_EARLY,
        )
        staging = self._folder / f"{name}.creating"
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        edge.EdgeShard.create(str(staging), config).close()
        (staging / NOTHING_DELETED).touch()
        staging.rename(self._folder / name)

    def drop(self, name: str) -> None:
        if shard := self._open.pop(name, None):
            shard.close()
        leaving = self._folder / f"{name}.deleting"
        shutil.rmtree(leaving, ignore_errors=True)
        shutil.rmtree((self._folder / name).rename(leaving))

    def index_keyword(self, name: str, field: str) -> None:
        operation = edge.UpdateOperation.create_field_index(field, edge.PayloadSchemaType.Keyword)
        self._shard(name).update(operation)

    def upsert(self, name: str, points: list[Json]) -> None:
        converted = [
            edge.Point(p["id"], {key: _vector(v) for key, v in p["vector"].items()}, p["payload"])
            for p in points
        ]
        self._shard(name).update(edge.UpdateOperation.upsert_points(converted))

    def update_vectors(self, name: str, points: list[Json]) -> None:
        converted = [edge.PointVectors(point["id"], point["vector"]) for point in points]
        self._shard(name).update(edge.UpdateOperation.update_vectors(converted))

    def overwrite_payloads(self, name: str, changes: list[Json]) -> None:
        for change in changes:
            operation = edge.UpdateOperation.overwrite_payload(change["points"], change["payload"])
            self._shard(name).update(operation)

    def delete(self, name: str, selector: Json) -> None:
        if "filter" in selector:
            operation = edge.UpdateOperation.delete_points_by_filter(_filter(selector["filter"]))
        else:
            operation = edge.UpdateOperation.delete_points(selector["points"])
        (self._folder / name / NOTHING_DELETED).unlink(missing_ok=True)
        self._shard(name).update(operation)

    def query(self, name: str, vector: Any, using: str, where: Json, limit: int) -> list[Json]:
        request = edge.QueryRequest(
            limit=limit,
            query=edge.Query.Nearest(_vector(vector), using=using),
            filter=_filter(where),
            with_payload=True,
        )
        hits = self._shard(name).query(request)
        return [_record(hit) | {"score": hit.score, "version": hit.version} for hit in hits]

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

    def optimize(self, name: str) -> None:
        shard = self._shard(name)
        shard.flush()  # After a kill, the sources on disk are what tells a rewrite from damage.
        shard.optimize()
        shard.flush()
        self._clear_workshop(name)

    def holds_deleted(self, name: str) -> bool:
        return self.exists(name) and not (self._folder / name / NOTHING_DELETED).exists()

    def erase_some(self, name: str, is_first_step: bool) -> tuple[int, int] | None:
        """The points copied so far and in all, or None once the deleted ones are off the disk."""
        try:
            if is_first_step or self._copy is None:
                self.stop_erasing()
                self._copy = Copy(self._shard(name), self._folder / name)
            if not self._copy.step():
                return self._copy.done, self._copy.total
            del self._open[name]
            self._copy.take_over()
        except BaseException:
            self.stop_erasing()
            raise
        self._copy = None
        self.optimize(name)
        return None

    def stop_erasing(self) -> None:
        self._copy = None  # The engine closes a shard that is dropped.
        recover(self._folder)

    def close(self) -> None:
        self.stop_erasing()
        for shard in self._open.values():
            shard.close()

    def _shard(self, name: str) -> edge.EdgeShard:
        if name not in self._open:
            check_segments(self._folder / name)
            self._open[name] = edge.EdgeShard.load(str(self._folder / name))
            self._clear_workshop(name)  # Not sooner: loading is what drops an unfinished rewrite.
        return self._open[name]

    def _clear_workshop(self, name: str) -> None:
        shutil.rmtree(self._folder / name / WORKSHOP, ignore_errors=True)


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
