"""One Qdrant collection: making it, checking that it is ours, and plain reads and writes."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, cast

from pydantic import BaseModel
from qdrant_client import models

from citewise.core.errors import IndexMismatchError, StoreError
from citewise.core.passage import point_id
from citewise.migrations.passages import upgrade_collection
from citewise.models.embedder import Embedder
from citewise.store.connection import Connection
from citewise.store.edge.client import EdgeClient
from citewise.store.embedders import Embedders

FORMAT_VERSION = 4
READABLE_FORMATS = range(1, FORMAT_VERSION + 1)
STAMP_ID = point_id("stamp")

_START_AFRESH = "set CITEWISE_COLLECTION to a new name and ingest again"

KEYWORDS = "keywords"
KIND, DOCUMENT, VERSION = "kind", "metadata.document", "metadata.version"

# Through one leader, so that replicas agree on which of two writers came last.
IN_ORDER = models.WriteOrdering.MEDIUM

_PAGE_SIZE = 256
_LOWEST_SERVER, _ADDS_VECTOR_NAMES, _SCOPES_IDF = (1, 13), (1, 18), (1, 19)


class Stamp(BaseModel):
    format: int = FORMAT_VERSION
    embedder: str
    fingerprint: str

    @classmethod
    def of(cls, embedder: Embedder) -> "Stamp":
        return cls(embedder=embedder.name, fingerprint=embedder.fingerprint)

    @property
    def vector(self) -> str:
        """Each embedder's vectors have a name of their own, so two are never mixed."""
        return f"dense-{self.fingerprint[:12]}"


def read_stamp(collection: str, payload: dict[str, Any] | None) -> Stamp:
    if payload is None:
        raise IndexMismatchError(
            f"The collection '{collection}' was not made by citewise. Instead, {_START_AFRESH}."
        )
    if payload.get("format") not in READABLE_FORMATS:
        raise IndexMismatchError(
            f"The collection '{collection}' is in format {payload.get('format')}, and this "
            f"citewise reads up to format {FORMAT_VERSION}. Upgrade citewise, or {_START_AFRESH}."
        )
    return Stamp.model_validate(payload)


def check_embedder(collection: str, stamp: Stamp, embedder: Embedder) -> None:
    if stamp.fingerprint != embedder.fingerprint:
        change = "its weights or prefixes have changed"
        if stamp.embedder != embedder.name:
            change = f"the embedder is now {embedder.name}"
        raise IndexMismatchError(
            f"The collection '{collection}' was embedded with {stamp.embedder}, but {change}. "
            "Run `citewise rebuild`, or put CITEWISE_EMBEDDER and its prefixes back as they were."
        )


class Collection:
    def __init__(self, name: str, connection: Connection, embedders: Embedders) -> None:
        self.name, self.client, self.embedder = name, connection.client, embedders.configured
        self.connection, self._embedders = connection, embedders
        self._settings = connection.settings

    @property
    def dense(self) -> str:
        return Stamp.of(self.embedder).vector

    @property
    def is_embedded(self) -> bool:
        return not self._settings.qdrant_url

    @property
    def keyword_search(self) -> models.SearchParams | None:
        """A server's IDF counts deleted points until it vacuums, unless it is given a corpus."""
        if self.connection.server_version() < _SCOPES_IDF:
            return None
        passages = models.Filter(must=[among(KIND, ["passage"])])
        return models.SearchParams(idf=models.IdfCorpusParams(corpus=passages))

    def stamp(self) -> Stamp | None:
        """None until the first ingest. A collection that we would misread is refused."""
        with self.client() as client:
            if not client.collection_exists(self.name):
                return None
            points = client.retrieve(self.name, [STAMP_ID])
            if not points and not next(self.scroll(models.Filter(), page_size=1), None):
                return None  # Its creation was cut short, or an administrator made it for us.
            # A first ingest may have stamped it between the two looks.
            points = points or client.retrieve(self.name, [STAMP_ID])
        self.connection.require(_LOWEST_SERVER, "citewise")
        stamp = read_stamp(self.name, points[0].payload if points else None)
        if stamp.format < FORMAT_VERSION:
            with self.connection.memory.lock, self.client() as client:
                upgrade_collection(client, self.name, stamp.format)
                stamp.format = FORMAT_VERSION
                self._write_stamp(stamp)
        self.embed_as(stamp)
        return stamp

    def embed_as(self, stamp: Stamp) -> None:
        self.embedder = self._embedders.that_made(stamp.embedder, stamp.fingerprint)

    def exists(self) -> bool:
        """Raises IndexMismatchError if it does, but was made with another embedder."""
        if stamp := self.stamp():
            check_embedder(self.name, stamp, self.embedder)
        return stamp is not None

    def create(self) -> None:
        dense = models.VectorParams(size=self.embedder.dimensions, distance=models.Distance.COSINE)
        sparse = models.SparseVectorParams(modifier=models.Modifier.IDF)
        self._create({self.dense: dense}, {KEYWORDS: sparse})
        if not self.is_embedded:
            self._add_missing_vectors()
        self._index_payloads()
        self._write_stamp(Stamp.of(self.embedder))

    def _create(
        self, dense: dict[str, models.VectorParams], sparse: dict[str, models.SparseVectorParams]
    ) -> None:
        replicas = self._settings.replicas
        self.connection.require(_LOWEST_SERVER, "citewise")
        try:
            with self.client() as client:
                if not client.collection_exists(self.name):
                    client.create_collection(
                        self.name,
                        vectors_config=dense,
                        sparse_vectors_config=sparse,
                        shard_number=self._settings.shards,
                        replication_factor=replicas,
                        write_consistency_factor=replicas // 2 + 1,
                    )
        except StoreError:  # Unless another server was first.
            with self.client() as client:
                if not client.collection_exists(self.name):
                    raise

    def _index_payloads(self) -> None:
        """Before any point, so that a server builds its HNSW graph with them in mind."""
        with self.client() as client, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Payload indexes have no effect")
            for field in (KIND, DOCUMENT, VERSION):
                client.create_payload_index(self.name, field, models.PayloadSchemaType.KEYWORD)

    def delete(self) -> None:
        with self.client() as client:
            client.delete_collection(self.name)
        self.connection.memory.forget()

    def change_embedder(self) -> None:
        """The stamp switches in one write. Keywords work throughout, and no file is needed."""
        old, self.embedder = self.stamp(), self._embedders.configured
        if old is None or old.vector == self.dense:
            return
        self.connection.require(_ADDS_VECTOR_NAMES, "A change of embedder")
        with self.client() as client:
            client.create_vector_name(self.name, self.dense, self._dense_shape())
            self._write_stamp(Stamp.of(self.embedder))
            client.delete_vector_name(self.name, old.vector)

    def holds_deleted_text(self) -> bool:
        """Always false for a Qdrant server, whose disk is its own affair."""
        with self.client() as client:
            return isinstance(client, EdgeClient) and client.holds_deleted(self.name)

    def erase_deleted_text(self, on_step: Callable[[int, int], None]) -> None:
        with self.connection.copying, self.client() as client:
            engine = cast(EdgeClient, client)
            self.connection.is_copying = True
            try:
                engine.erase_deleted(self.name, on_step)
            finally:
                self.connection.is_copying = False

    def upsert(self, points: Sequence[models.PointStruct]) -> None:
        with self.client() as client:
            for start in range(0, len(points), _PAGE_SIZE):
                client.upsert(
                    self.name, points[start : start + _PAGE_SIZE], wait=True, ordering=IN_ORDER
                )

    def delete_points(self, ids: Sequence[str]) -> None:
        with self.client() as client:
            selector = models.PointIdsList(points=[*ids])
            client.delete(self.name, selector, wait=True, ordering=IN_ORDER)

    def scroll(
        self, where: models.Filter, with_dense: bool = False, page_size: int | None = None
    ) -> Iterator[models.Record]:
        offset = None
        while True:
            with self.client() as client:
                page, offset = client.scroll(
                    self.name,
                    scroll_filter=where,
                    limit=page_size or _PAGE_SIZE,
                    offset=offset,
                    with_vectors=[self.dense] if with_dense else False,
                )
            yield from page
            if offset is None:
                return

    def count(self, where: models.Filter) -> int:
        try:
            with self.client() as client:
                return client.count(self.name, where).count
        except StoreError as error:  # Strict mode can forbid exact counts.
            if "exact" not in str(error).lower():
                raise
            return sum(1 for _ in self.scroll(where))

    def _add_missing_vectors(self) -> None:
        """To an empty collection that someone else made."""
        by_idf = models.SparseVectorConfig(modifier=models.Modifier.IDF)
        ours: dict[str, models.VectorNameConfig] = {
            self.dense: self._dense_shape(),
            KEYWORDS: models.SparseVectorNameConfig(sparse=by_idf),
        }
        with self.client() as client:
            made = client.get_collection(self.name).config.params
            dense = made.vectors if isinstance(made.vectors, dict) else {}
            for name in ours.keys() - {*dense, *(made.sparse_vectors or {})}:
                self.connection.require(_ADDS_VECTOR_NAMES, "A collection that was made by hand")
                client.create_vector_name(self.name, name, ours[name])

    def _dense_shape(self) -> models.DenseVectorNameConfig:
        size, distance = self.embedder.dimensions, models.Distance.COSINE
        return models.DenseVectorNameConfig(
            dense=models.DenseVectorConfig(size=size, distance=distance)
        )

    def _write_stamp(self, stamp: Stamp) -> None:
        self.upsert([bare_point(STAMP_ID, "stamp", stamp.model_dump())])


def among(key: str, values: Sequence[str]) -> models.FieldCondition:
    return models.FieldCondition(key=key, match=models.MatchAny(any=list(values)))


def bare_point(point_id: str, kind: str, payload: dict[str, Any]) -> models.PointStruct:
    """It has no vector, so no search can return it."""
    return models.PointStruct(id=point_id, vector={}, payload={KIND: kind, **payload})
