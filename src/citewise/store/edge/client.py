"""The few `QdrantClient` methods that citewise and langchain-qdrant call."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from qdrant_client import models
from qdrant_client.http.models import QueryResponse

from citewise.core.child import PYTHON_MODULE, Child
from citewise.core.errors import StoreError, index_failure


class _FairLock:
    """First come, first served. With a plain lock, a writer's loop can keep a question out."""

    def __init__(self) -> None:
        self._changed, self._queue = threading.Condition(), deque[object]()

    @contextmanager
    def held(self) -> Iterator[None]:
        ticket = object()
        try:
            with self._changed:
                self._queue.append(ticket)
                self._changed.wait_for(lambda: self._queue[0] is ticket)
            yield
        finally:
            with self._changed:
                self._queue.remove(ticket)
                self._changed.notify_all()


class EngineProcess:
    def __init__(self, folder: Path, is_brief: bool = False) -> None:
        self._folder, self._lock = folder, _FairLock()
        self._child = Child(
            [*PYTHON_MODULE, "citewise.store.edge.worker", str(folder), str(int(is_brief))]
        )

    def call(self, method: str, *arguments: object) -> Any:
        with self._lock.held():
            try:
                return self._child.call(method, *arguments)
            except ChildProcessError:
                raise index_failure(self._folder, "its process stopped") from None

    def close(self) -> None:
        with self._lock.held():
            self._child.close()


class EdgeClient:
    """Cosine vectors, IDF-weighted sparse vectors and keyword filters, as the store uses them.

    A write is on the disk when its call returns, so `wait` has nothing to wait for.
    """

    def __init__(self, folder: Path, is_brief: bool = False) -> None:
        self._engine = EngineProcess(folder, is_brief)

    def collection_exists(self, collection_name: str) -> bool:
        return bool(self._engine.call("exists", collection_name))

    def get_collections(self) -> models.CollectionsResponse:
        found = [models.CollectionDescription(name=name) for name in self._engine.call("names")]
        return models.CollectionsResponse(collections=found)

    def create_vector_name(
        self, collection_name: str, vector_name: str, config: models.DenseVectorNameConfig
    ) -> None:
        self._engine.call("add_dense", collection_name, vector_name, config.dense.size)

    def delete_vector_name(self, collection_name: str, vector_name: str) -> None:
        self._engine.call("drop_vector", collection_name, vector_name)

    def create_collection(
        self,
        collection_name: str,
        vectors_config: dict[str, models.VectorParams],
        sparse_vectors_config: dict[str, models.SparseVectorParams],
        **on_a_cluster: object,
    ) -> None:
        sizes = {name: params.size for name, params in vectors_config.items()}
        self._engine.call("create", collection_name, sizes, list(sparse_vectors_config))

    def delete_collection(self, collection_name: str) -> None:
        self._engine.call("drop", collection_name)

    def create_payload_index(
        self, collection_name: str, field_name: str, field_schema: object
    ) -> None:
        self._engine.call("index_keyword", collection_name, field_name)

    def upsert(
        self, collection_name: str, points: list[models.PointStruct], **on_a_cluster: object
    ) -> None:
        plain = [{"id": p.id, "vector": _vectors(p.vector), "payload": p.payload} for p in points]
        self._engine.call("upsert", collection_name, plain)

    def update_vectors(
        self, collection_name: str, points: list[models.PointVectors], **on_a_cluster: object
    ) -> None:
        self._engine.call("update_vectors", collection_name, [vars(point) for point in points])

    def batch_update_points(
        self, collection_name: str, changes: list[models.OverwritePayloadOperation], wait: bool
    ) -> None:
        payloads = [vars(each.overwrite_payload) for each in changes]
        self._engine.call("overwrite_payloads", collection_name, payloads)

    def delete(
        self,
        collection_name: str,
        points_selector: models.FilterSelector | models.PointIdsList,
        **on_a_cluster: object,
    ) -> None:
        while self._engine.call("delete_some", collection_name, _json(points_selector)):
            pass

    def query_points(
        self,
        collection_name: str,
        query: list[float] | models.SparseVector,
        using: str,
        query_filter: models.Filter | None,
        limit: int,
        **langchain_defaults: object,
    ) -> QueryResponse:
        vector = query if isinstance(query, list) else _json(query)
        hits = self._engine.call(
            "query", collection_name, vector, using, _json(query_filter), limit
        )
        return QueryResponse(points=[models.ScoredPoint(**hit) for hit in hits])

    def retrieve(self, collection_name: str, ids: list[str]) -> list[models.Record]:
        return [models.Record(**p) for p in self._engine.call("retrieve", collection_name, ids)]

    def scroll(
        self,
        collection_name: str,
        scroll_filter: models.Filter,
        limit: int,
        offset: str | None,
        with_vectors: list[str] | bool,
    ) -> tuple[list[models.Record], str | None]:
        where = _json(scroll_filter)
        page = self._engine.call("scroll", collection_name, where, limit, offset, with_vectors)
        return [models.Record(**point) for point in page["points"]], page["next"]

    def count(
        self, collection_name: str, count_filter: models.Filter | None = None
    ) -> models.CountResult:
        count = self._engine.call("count", collection_name, _json(count_filter))
        return models.CountResult(count=count)

    def facet(
        self, collection_name: str, key: str, facet_filter: models.Filter, limit: int
    ) -> models.FacetResponse:
        hits = self._engine.call("facet", collection_name, key, _json(facet_filter), limit)
        return models.FacetResponse(hits=hits)

    def holds_deleted(self, collection_name: str) -> bool:
        """This and the next are the embedded engine's own."""
        return bool(self._engine.call("holds_deleted", collection_name))

    def erase_deleted(self, collection_name: str, on_step: Callable[[int, int], None]) -> None:
        """Questions are answered between its steps. Nothing may be written meanwhile."""
        is_first_step = True
        try:
            while progress := self._engine.call("erase_some", collection_name, is_first_step):
                is_first_step = False
                on_step(*progress)
        except BaseException:
            with suppress(StoreError):  # An engine that died starts again, and deletes its copy.
                self._engine.call("stop_erasing")
            raise

    def close(self) -> None:
        self._engine.close()


def _vectors(named: Any) -> dict[str, Any]:
    return {name: v if isinstance(v, list) else vars(v) for name, v in named.items()}


def _json(model: BaseModel | None) -> dict[str, Any]:
    return model.model_dump(mode="json", exclude_none=True) if model else {}
