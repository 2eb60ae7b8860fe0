"""The store's requests, sent to a Qdrant server."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property

from qdrant_client import QdrantClient, models
from qdrant_client.http.exceptions import ResponseHandlingException, UnexpectedResponse

from citewise.core.answer import Json
from citewise.core.errors import StoreError
from citewise.core.settings import Settings
from citewise.store.engine import KIND, Engine, Vector, all_of, among
from citewise.store.server_client import explained

_LOWEST, _ADDS_VECTOR_NAMES, _SCOPES_IDF = (1, 13), (1, 18), (1, 19)
# Through one leader, so that replicas agree on which of two writers came last.
_IN_ORDER = models.WriteOrdering.MEDIUM
_COSINE, _IDF = models.Distance.COSINE, models.Modifier.IDF


class ServerEngine(Engine):
    def __init__(self, client: QdrantClient, settings: Settings) -> None:
        self.client, self._settings = client, settings

    @contextmanager
    def _asking(self) -> Iterator[QdrantClient]:
        with explained(self._settings):
            yield self.client

    @cached_property
    def _version(self) -> tuple[int, ...]:
        """Empty behind a proxy that does not pass the question on."""
        unanswered = suppress(UnexpectedResponse, ResponseHandlingException, ValueError)
        with self._asking() as client, unanswered:
            if self._settings.qdrant_url:
                return tuple(map(int, re.findall(r"\d+", client.info().version)[:2]))
        return ()

    def _require(self, lowest: tuple[int, int], purpose: str) -> None:
        if self._version and self._version < lowest:
            needed, found = (".".join(map(str, each)) for each in (lowest, self._version))
            raise StoreError(f"{purpose} needs Qdrant {needed} or later, not {found}. Upgrade it.")

    def exists(self, name: str) -> bool:
        with self._asking() as client:
            exists = client.collection_exists(name)
        self._require(_LOWEST, "citewise")
        return exists

    def names(self) -> list[str]:
        with self._asking() as client:
            return [each.name for each in client.get_collections().collections]

    def create(self, name: str, dense: dict[str, int], sparse: list[str]) -> None:
        if self.exists(name):
            return self._add_missing_vectors(name, dense, sparse) if dense else None
        replicas = self._settings.replicas
        try:
            with self._asking() as client:
                client.create_collection(
                    name,
                    {
                        key: models.VectorParams(size=n, distance=_COSINE)
                        for key, n in dense.items()
                    },
                    {key: models.SparseVectorParams(modifier=_IDF) for key in sparse},
                    shard_number=self._settings.shards,
                    replication_factor=replicas,
                    write_consistency_factor=replicas // 2 + 1,
                )
        except StoreError:  # Unless another server was first.
            if not self.exists(name):
                raise
        return None

    def _add_missing_vectors(self, name: str, dense: dict[str, int], sparse: list[str]) -> None:
        """To an empty collection that someone else made."""
        by_idf = models.SparseVectorNameConfig(sparse=models.SparseVectorConfig(modifier=_IDF))
        ours: dict[str, models.VectorNameConfig] = dict.fromkeys(sparse, by_idf)
        ours |= {key: _dense_shape(size) for key, size in dense.items()}
        with self._asking() as client:
            made = client.get_collection(name).config.params
            named = made.vectors if isinstance(made.vectors, dict) else {}
            for key in ours.keys() - {*named, *(made.sparse_vectors or {})}:
                self._require(_ADDS_VECTOR_NAMES, "A collection that was made by hand")
                client.create_vector_name(name, key, ours[key])

    def drop(self, name: str) -> None:
        with self._asking() as client:
            client.delete_collection(name)

    def add_dense(self, name: str, vector: str, size: int) -> None:
        self._require(_ADDS_VECTOR_NAMES, "A change of embedder")
        with self._asking() as client:
            client.create_vector_name(name, vector, _dense_shape(size))

    def drop_vector(self, name: str, vector: str) -> None:
        with self._asking() as client:
            client.delete_vector_name(name, vector)

    def index_keyword(self, name: str, field: str) -> None:
        with self._asking() as client, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Payload indexes have no effect")
            client.create_payload_index(name, field, models.PayloadSchemaType.KEYWORD)

    def upsert(self, name: str, points: Sequence[Json]) -> None:
        typed = [models.PointStruct(**point) for point in points]
        with self._asking() as client:
            client.upsert(name, typed, wait=True, ordering=_IN_ORDER)

    def update_vectors(self, name: str, points: Sequence[Json]) -> None:
        typed = [models.PointVectors(**point) for point in points]
        with self._asking() as client:
            client.update_vectors(name, typed, wait=True, ordering=_IN_ORDER)

    def overwrite_payloads(self, name: str, changes: Sequence[Json]) -> None:
        typed: list[models.UpdateOperation] = [
            models.OverwritePayloadOperation(overwrite_payload=models.SetPayload(**change))
            for change in changes
        ]
        with self._asking() as client:
            client.batch_update_points(name, typed, wait=True)

    def delete(self, name: str, selector: Json) -> None:
        kind = models.FilterSelector if "filter" in selector else models.PointIdsList
        with self._asking() as client:
            client.delete(name, kind(**selector), wait=True, ordering=_IN_ORDER)

    def query(
        self, name: str, vector: Vector | Json, using: str, where: Json, limit: int
    ) -> list[Json]:
        params = None
        if isinstance(vector, dict) and self._version >= _SCOPES_IDF:
            # A server's IDF counts deleted points until it vacuums, unless it is given a corpus.
            passages = models.Filter(**all_of(among(KIND, ["passage"])))
            params = models.SearchParams(idf=models.IdfCorpusParams(corpus=passages))
        with self._asking() as client:
            found = client.query_points(
                name,
                models.SparseVector(**vector) if isinstance(vector, dict) else vector,
                using,
                query_filter=models.Filter(**where),
                search_params=params,
                limit=limit,
            )
        return list(map(vars, found.points))

    def retrieve(self, name: str, ids: Sequence[str]) -> list[Json]:
        with self._asking() as client:
            return list(map(vars, client.retrieve(name, ids)))

    def scroll(
        self, name: str, where: Json, limit: int, offset: str | None, vectors: list[str] | bool
    ) -> Json:
        with self._asking() as client:
            points, following = client.scroll(
                name, models.Filter(**where), limit, offset=offset, with_vectors=vectors
            )
        return {"points": list(map(vars, points)), "next": following}

    def count(self, name: str, where: Json) -> int:
        with self._asking() as client:
            return client.count(name, models.Filter(**where)).count

    def facet(self, name: str, key: str, where: Json, limit: int) -> list[Json]:
        with self._asking() as client:
            return list(map(vars, client.facet(name, key, models.Filter(**where), limit).hits))

    def close(self) -> None:
        self.client.close()


def _dense_shape(size: int) -> models.DenseVectorNameConfig:
    return models.DenseVectorNameConfig(dense=models.DenseVectorConfig(size=size, distance=_COSINE))
