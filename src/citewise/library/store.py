"""Reads and writes of one collection, the same on every engine."""

import threading
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from langchain_qdrant import QdrantVectorStore, RetrievalMode
from qdrant_client import QdrantClient, models

from citewise.library.connection import explained, open_client
from citewise.library.dense import dense_vectors
from citewise.library.keywords import Bm25
from citewise.library.records import Entry, StoredPassage
from citewise.library.stamp import STAMP_ID, Stamp, check_stamp
from citewise.models.embedder import Embedder
from citewise.settings import Settings

Ranking = list[tuple[StoredPassage, float]]

DENSE = "dense"
KEYWORDS = "keywords"

_KIND, _DOCUMENT, _VERSION = "kind", "metadata.document", "metadata.version"
_PAGE_SIZE = 256


class Store:
    def __init__(
        self, settings: Settings, embedder: Embedder, client: QdrantClient | None = None
    ) -> None:
        self._settings, self._embedder, self._given_client = settings, embedder, client
        self._name = settings.collection
        self._bm25 = Bm25()
        self._lock = threading.RLock()
        self._own_client: QdrantClient | None = None

    def claim(self) -> None:
        """Fail now if the engine cannot be had; an embedded one is owned from here on."""
        with self._client() as client:
            client.collection_exists(self._name)

    def exists(self) -> bool:
        """False until the first ingest. A collection that we would misread is refused."""
        with self._client() as client:
            if not client.collection_exists(self._name):
                return False
            stamps = client.retrieve(self._name, [STAMP_ID])
            if not stamps and not client.count(self._name).count:
                return False  # Its creation was cut short.
        check_stamp(self._name, stamps[0].payload if stamps else None, self._embedder)
        return True

    def create(self) -> None:
        stamp = Stamp(embedder=self._embedder.name, fingerprint=self._embedder.fingerprint)
        dimensions = len(self._embedder.embed_query("citewise"))
        with self._client() as client, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Payload indexes have no effect")
            if not client.collection_exists(self._name):
                dense = models.VectorParams(size=dimensions, distance=models.Distance.COSINE)
                sparse = models.SparseVectorParams(modifier=models.Modifier.IDF)
                client.create_collection(
                    self._name,
                    vectors_config={DENSE: dense},
                    sparse_vectors_config={KEYWORDS: sparse},
                )
            for field in (_KIND, _DOCUMENT, _VERSION):
                client.create_payload_index(self._name, field, models.PayloadSchemaType.KEYWORD)
        self._upsert([_bare_point(STAMP_ID, "stamp", stamp.model_dump())])

    def catalogue(self) -> list[Entry]:
        return [Entry.model_validate(payload) for payload in self._scroll(_is(_KIND, "document"))]

    def passages_of(self, entry: Entry) -> list[StoredPassage]:
        payloads = self._scroll(_is(_VERSION, entry.version or ""))
        passages = (StoredPassage(**p["metadata"], text=p["page_content"]) for p in payloads)
        return sorted(passages, key=lambda passage: passage.position)

    def live_versions(self, documents: Iterable[str]) -> set[str | None]:
        with self._client() as client:
            points = client.retrieve(self._name, sorted(set(documents)))
        return {Entry.model_validate(point.payload).version for point in points}

    def save_entry(self, entry: Entry) -> None:
        self._upsert([_bare_point(entry.id, "document", entry.model_dump())])

    def delete_entry(self, entry: Entry) -> None:
        with self._client() as client:
            client.delete(self._name, models.PointIdsList(points=[entry.id]), wait=True)

    def add_passages(self, passages: Sequence[StoredPassage]) -> None:
        dense = dense_vectors(self._embedder, passages)
        sparse = self._bm25.embed_documents([passage.searchable_text for passage in passages])
        self._upsert(
            [
                models.PointStruct(
                    id=passage.id,
                    vector={DENSE: vector, KEYWORDS: models.SparseVector(**terms.model_dump())},
                    payload={
                        _KIND: "passage",
                        "page_content": passage.text,
                        "metadata": passage.metadata,
                    },
                )
                for passage, vector, terms in zip(passages, dense, sparse, strict=True)
            ]
        )

    def delete_other_versions(self, entry: Entry) -> None:
        kept: list[models.Condition] = [_is(_VERSION, entry.version)] if entry.version else []
        where = models.Filter(must=[_is(_DOCUMENT, entry.id)], must_not=kept or None)
        with self._client() as client:
            client.delete(self._name, models.FilterSelector(filter=where), wait=True)

    def count_passages(self) -> int:
        with self._client() as client:
            return client.count(self._name, models.Filter(must=[_is(_KIND, "passage")])).count

    def nearest(
        self,
        query: str,
        mode: RetrievalMode,
        limit: int,
        except_versions: set[str],
        document: str | None = None,
    ) -> Ranking:
        other = models.FieldCondition(
            key=_VERSION, match=models.MatchAny(any=sorted(except_versions))
        )
        where = models.Filter(
            must=[_is(_DOCUMENT, document)] if document else None,
            must_not=[other] if except_versions else None,
        )
        with self._client() as client:
            hits = QdrantVectorStore(
                client,
                self._name,
                embedding=self._embedder,
                sparse_embedding=self._bm25,
                retrieval_mode=mode,
                vector_name=DENSE,
                sparse_vector_name=KEYWORDS,
                validate_collection_config=False,  # The stamp is a stricter check.
            ).similarity_search_with_score(query, limit, where)
        found = [(StoredPassage.from_document(document), score) for document, score in hits]
        # Engines order ties differently.
        return sorted(found, key=lambda hit: (-round(hit[1], 5), hit[0].source, hit[0].position))

    def optimize(self) -> None:
        with self._client() as client:
            client.update_collection(self._name, optimizers_config=models.OptimizersConfigDiff())

    def close(self) -> None:
        with self._lock:
            client, self._own_client = self._own_client, None
        if client is not None:
            client.close()

    @contextmanager
    def _client(self) -> Iterator[QdrantClient]:
        with self._lock:
            client = self._given_client or self._own_client
            if client is None:
                client = self._own_client = open_client(self._settings)
        with explained(self._settings):
            yield client

    def _scroll(self, condition: models.FieldCondition) -> list[dict[str, Any]]:
        payloads: list[dict[str, Any]] = []
        where, offset = models.Filter(must=[condition]), None
        with self._client() as client:
            while True:
                page, offset = client.scroll(
                    self._name, scroll_filter=where, limit=_PAGE_SIZE, offset=offset
                )
                payloads += (point.payload or {} for point in page)
                if offset is None:
                    return payloads

    def _upsert(self, points: list[models.PointStruct]) -> None:
        with self._client() as client:
            client.upsert(self._name, points, wait=True)


def _is(key: str, value: str) -> models.FieldCondition:
    return models.FieldCondition(key=key, match=models.MatchValue(value=value))


def _bare_point(point_id: str, kind: str, payload: dict[str, Any]) -> models.PointStruct:
    """It has no vector, so no search can return it."""
    return models.PointStruct(id=point_id, vector={}, payload={_KIND: kind, **payload})
