"""The passages of a collection: keyword vectors at once, dense vectors when they are ready."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from typing import NamedTuple, cast

import numpy as np
from langchain_core.embeddings import Embeddings
from langchain_qdrant import QdrantVectorStore, RetrievalMode, SparseEmbeddings, SparseVector
from qdrant_client import models

from citewise.core.passage import StoredPassage, point_id
from citewise.documents.chunking import windows
from citewise.language.terms import Weights, term_counts, weights_of
from citewise.models.embedder import Embedder
from citewise.store.collection import DOCUMENT, IN_ORDER, KEYWORDS, KIND, VERSION, Collection, among

Vector = list[float]
Ranking = list[tuple[StoredPassage, float]]

_PASSAGES = among(KIND, ["passage"])
_MOST_DOCUMENTS = 100_000
_IDS_PER_REQUEST = 256
_LONG_FILTER = 1000  # Ids. Each thousand adds about 3 ms to a search.
_MARGIN, _DEEPEST = 1.3, 8
_QUERY_PREFIX = 30  # Tokens, at most.


class Bm25(SparseEmbeddings):
    def embed_documents(self, texts: list[str]) -> list[SparseVector]:
        return [SparseVector(indices=i, values=values) for i, values in weights_of(texts)]

    def embed_query(self, text: str) -> SparseVector:
        indices = sorted(term_counts(text))
        return SparseVector(indices=indices, values=[1.0] * len(indices))


class _LangChainEmbeddings(Embeddings):
    """QdrantVectorStore takes only this class."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    def embed_documents(self, texts: list[str]) -> list[Vector]:
        return self._embedder.embed_documents(texts)

    def embed_query(self, text: str) -> Vector:
        """A question too long for the embedder is read in parts and averaged, not cut short."""
        embedder = self._embedder
        parts = windows(text, embedder.count_tokens, embedder.max_passage_tokens - _QUERY_PREFIX)
        vector: Vector = np.mean([embedder.embed_query(part) for part in parts], axis=0).tolist()
        return vector


class Hidden(NamedTuple):
    """The documents that a caller may not read, and the shorter way to tell Qdrant so."""

    ids: frozenset[str] = frozenset()
    must: Sequence[models.Condition] = ()
    must_not: Sequence[models.Condition] = ()
    depth: float = 0  # If that is long: how much deeper to search, and drop them here instead.

    @classmethod
    def among(cls, ids: frozenset[str], everything: AbstractSet[str]) -> "Hidden":
        if not ids:
            return cls()
        others = everything - ids
        is_long = min(len(ids), len(others)) > _LONG_FILTER
        depth = min(_DEEPEST, _MARGIN * len(everything) / len(others)) if is_long else 0
        if len(others) < len(ids):
            return cls(ids, must=[among(DOCUMENT, [*others] or [""])], depth=depth)
        return cls(ids, must_not=[among(DOCUMENT, [*ids])], depth=depth)


class Passages:
    def __init__(self, collection: Collection, hidden: Callable[[], Hidden]) -> None:
        self._collection, self._bm25, self._hidden = collection, Bm25(), hidden

    def keywords_of(self, passages: Sequence[StoredPassage]) -> list[Weights]:
        return weights_of([passage.searchable_text for passage in passages])

    def add(
        self,
        passages: Sequence[StoredPassage],
        sparse: Sequence[Weights],
        dense: Mapping[str, Vector],
    ) -> None:
        """`dense` has the vectors that are known already, by passage id."""
        name, points = self._collection.dense, []
        for passage, (indices, values) in zip(passages, sparse, strict=True):
            key = passage.id
            vectors: dict[str, models.Vector] = {name: dense[key]} if key in dense else {}
            vectors[KEYWORDS] = models.SparseVector(indices=indices, values=values)
            payload = {KIND: "passage", "page_content": passage.text, "metadata": passage.metadata}
            # Validating every number again would take a quarter of the first pass.
            points.append(
                models.PointStruct.model_construct(id=key, vector=vectors, payload=payload)
            )
        self._collection.upsert(points)

    def set_dense(self, vectors: Mapping[str, Vector]) -> None:
        name = self._collection.dense
        points = [models.PointVectors(id=key, vector={name: v}) for key, v in vectors.items()]
        with self._collection.connection.copying, self._collection.client() as client:
            client.update_vectors(self._collection.name, points, wait=True, ordering=IN_ORDER)

    def delete(self, key: str, values: Sequence[str]) -> None:
        selector = models.FilterSelector(filter=models.Filter(must=[among(key, values)]))
        with self._collection.client() as client:
            client.delete(self._collection.name, selector, wait=True, ordering=IN_ORDER)

    def of_version(self, version: str) -> list[StoredPassage]:
        points = self._collection.scroll(models.Filter(must=[_PASSAGES, among(VERSION, [version])]))
        return sorted(self._readable(points), key=lambda passage: passage.position)

    def at(self, places: Iterable[tuple[str, int]]) -> list[StoredPassage]:
        """By version and position. Those that do not exist are left out."""
        ids = sorted({point_id("passage", *place) for place in places})
        with self._collection.client() as client:
            points = client.retrieve(self._collection.name, ids) if ids else []
        return self._readable(points)

    def embedded(self, versions: Sequence[str]) -> Iterator[StoredPassage]:
        has_vector = models.HasVectorCondition(has_vector=self._collection.dense)
        where = models.Filter(must=[among(VERSION, versions), has_vector])
        return map(self._passage, self._collection.scroll(where))

    def dense_of(self, ids: Sequence[str]) -> dict[str, Vector]:
        """By passage id. Those that have none are left out."""
        name, found = self._collection.dense, {}
        for start in range(0, len(ids), _IDS_PER_REQUEST):
            some = models.HasIdCondition(has_id=list(ids[start : start + _IDS_PER_REQUEST]))
            where = models.Filter(must=[some, models.HasVectorCondition(has_vector=name)])
            for point in self._collection.scroll(where, with_dense=True):
                found[str(point.id)] = cast(dict[str, Vector], point.vector)[name]
        return found

    def without_dense(self, page_size: int, ids: Sequence[str] = ()) -> Iterator[StoredPassage]:
        return map(self._passage, self._collection.scroll(self._waiting(ids), False, page_size))

    def count(self, versions: Sequence[str] = ()) -> int:
        narrowed = [among(VERSION, versions)] if versions else []
        return self._collection.count(models.Filter(must=[_PASSAGES, *narrowed]))

    def count_without_dense(self) -> int:
        return self._collection.count(self._waiting())

    def without_dense_by_version(self) -> dict[str, int]:
        with self._collection.client() as client:
            found = client.facet(
                self._collection.name, VERSION, self._waiting(), limit=_MOST_DOCUMENTS
            )
        return {str(hit.value): hit.count for hit in found.hits}

    def nearest(
        self,
        query: str,
        mode: RetrievalMode,
        limit: int,
        except_versions: Sequence[str] = (),
        documents: Sequence[str] | None = None,
    ) -> Ranking:
        """The best among the passages that the caller may read."""
        hidden = self._hidden()
        if documents is not None:
            hidden = Hidden(must=[among(DOCUMENT, [*(set(documents) - hidden.ids)] or [""])])
        if deeper := int(limit * hidden.depth):
            found = self._nearest(query, mode, deeper, except_versions, Hidden())
            allowed = [hit for hit in found if hit[0].document not in hidden.ids]
            if len(allowed) >= limit or len(found) < deeper:  # The filter would give the same.
                return allowed[:limit]
        return self._nearest(query, mode, limit, except_versions, hidden)

    def _nearest(
        self,
        query: str,
        mode: RetrievalMode,
        limit: int,
        except_versions: Sequence[str],
        hidden: Hidden,
    ) -> Ranking:
        outdated = [among(VERSION, except_versions)] if except_versions else []
        where = models.Filter(
            must=[*hidden.must] or None, must_not=[*hidden.must_not, *outdated] or None
        )
        collection = self._collection
        params = collection.keyword_search if mode is RetrievalMode.SPARSE else None
        with collection.client() as client:
            hits = QdrantVectorStore(
                client,
                collection.name,
                embedding=_LangChainEmbeddings(collection.embedder),
                sparse_embedding=self._bm25,
                retrieval_mode=mode,
                vector_name=collection.dense,
                sparse_vector_name=KEYWORDS,
                validate_collection_config=False,  # The stamp is a stricter check.
            ).similarity_search_with_score(query, limit, where, params)
        for document, _ in hits:
            document.metadata["collection"] = collection.name
        found = [(StoredPassage.from_document(document), score) for document, score in hits]
        # Engines order ties differently.
        return sorted(found, key=lambda hit: (-round(hit[1], 5), hit[0].source, hit[0].position))

    def _waiting(self, ids: Sequence[str] = ()) -> models.Filter:
        hidden = Hidden() if ids else self._hidden()
        has_vector = models.HasVectorCondition(has_vector=self._collection.dense)
        return models.Filter(
            must=[models.HasIdCondition(has_id=list(ids)) if ids else _PASSAGES, *hidden.must],
            must_not=[has_vector, *hidden.must_not],
        )

    def _readable(self, points: Iterable[models.Record]) -> list[StoredPassage]:
        passages = map(self._passage, points)
        return [passage for passage in passages if passage.document not in self._hidden().ids]

    def _passage(self, point: models.Record) -> StoredPassage:
        payload = point.payload or {}
        return StoredPassage(
            **payload["metadata"], text=payload["page_content"], collection=self._collection.name
        )
