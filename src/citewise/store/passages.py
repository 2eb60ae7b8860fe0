"""The passages of a collection: keyword vectors at once, dense vectors when they are ready."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from typing import Literal, NamedTuple

import numpy as np

from citewise.core.answer import Json
from citewise.core.passage import StoredPassage, point_id
from citewise.documents.chunking import windows
from citewise.language.terms import Weights, term_counts, weights_of
from citewise.models.embedder import Embedder
from citewise.store.collection import DOCUMENT, KEYWORDS, VERSION, Collection
from citewise.store.engine import KIND, Vector, all_of, among

Mode = Literal["keywords", "meaning"]
Ranking = list[tuple[StoredPassage, float]]

_PASSAGES = among(KIND, ["passage"])
_MOST_DOCUMENTS = 100_000
_IDS_PER_REQUEST = 256
_LONG_FILTER = 1000  # Ids. Each thousand adds about 3 ms to a search.
_MARGIN, _DEEPEST = 1.3, 8
_QUERY_PREFIX = 30  # Tokens, at most.


class Hidden(NamedTuple):
    """The documents that a caller may not read, and the shorter way to tell Qdrant so."""

    ids: frozenset[str] = frozenset()
    must: Sequence[Json] = ()
    must_not: Sequence[Json] = ()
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
        self._collection, self._hidden = collection, hidden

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
            vectors: Json = {name: dense[key]} if key in dense else {}
            vectors[KEYWORDS] = {"indices": indices, "values": values}
            payload = {KIND: "passage", "page_content": passage.text, "metadata": passage.metadata}
            points.append({"id": key, "vector": vectors, "payload": payload})
        self._collection.upsert(points)

    def set_dense(self, vectors: Mapping[str, Vector]) -> None:
        collection, name = self._collection, self._collection.dense
        points = [{"id": key, "vector": {name: vector}} for key, vector in vectors.items()]
        with collection.connection.copying:
            collection.engine.update_vectors(collection.name, points)

    def delete(self, key: str, values: Sequence[str]) -> None:
        selector = {"filter": all_of(among(key, values))}
        self._collection.engine.delete(self._collection.name, selector)

    def of_version(self, version: str) -> list[StoredPassage]:
        points = self._collection.scroll(all_of(_PASSAGES, among(VERSION, [version])))
        return sorted(self._readable(points), key=lambda passage: passage.position)

    def at(self, places: Iterable[tuple[str, int]]) -> list[StoredPassage]:
        """By version and position. Those that do not exist are left out."""
        ids = sorted({point_id("passage", *place) for place in places})
        collection = self._collection
        return self._readable(collection.engine.retrieve(collection.name, ids) if ids else [])

    def embedded(self, versions: Sequence[str]) -> Iterator[StoredPassage]:
        where = all_of(among(VERSION, versions), {"has_vector": self._collection.dense})
        return map(self._passage, self._collection.scroll(where))

    def dense_of(self, ids: Sequence[str]) -> dict[str, Vector]:
        """By passage id. Those that have none are left out."""
        name, found = self._collection.dense, {}
        for start in range(0, len(ids), _IDS_PER_REQUEST):
            where = all_of(
                {"has_id": [*ids[start : start + _IDS_PER_REQUEST]]}, {"has_vector": name}
            )
            for point in self._collection.scroll(where, with_dense=True):
                found[point["id"]] = point["vector"][name]
        return found

    def without_dense(self, page_size: int, ids: Sequence[str] = ()) -> Iterator[StoredPassage]:
        return map(self._passage, self._collection.scroll(self._waiting(ids), False, page_size))

    def count(self, versions: Sequence[str] = ()) -> int:
        narrowed = [among(VERSION, versions)] if versions else []
        return self._collection.count(all_of(_PASSAGES, *narrowed))

    def count_without_dense(self) -> int:
        return self._collection.count(self._waiting())

    def without_dense_by_version(self) -> dict[str, int]:
        collection = self._collection
        found = collection.engine.facet(collection.name, VERSION, self._waiting(), _MOST_DOCUMENTS)
        return {hit["value"]: hit["count"] for hit in found}

    def nearest(
        self,
        query: str,
        mode: Mode,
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
        mode: Mode,
        limit: int,
        except_versions: Sequence[str],
        hidden: Hidden,
    ) -> Ranking:
        outdated = [among(VERSION, except_versions)] if except_versions else []
        where = all_of(*hidden.must, but_not=[*hidden.must_not, *outdated])
        collection = self._collection
        vector, using = (
            (_keywords_of(query), KEYWORDS)
            if mode == "keywords"
            else (_meaning_of(query, collection.embedder), collection.dense)
        )
        hits = collection.engine.query(collection.name, vector, using, where, limit)
        found = [(self._passage(hit), hit["score"]) for hit in hits]
        # Engines order ties differently.
        return sorted(found, key=lambda hit: (-round(hit[1], 5), hit[0].source, hit[0].position))

    def _waiting(self, ids: Sequence[str] = ()) -> Json:
        hidden = Hidden() if ids else self._hidden()
        return all_of(
            {"has_id": list(ids)} if ids else _PASSAGES,
            *hidden.must,
            but_not=[{"has_vector": self._collection.dense}, *hidden.must_not],
        )

    def _readable(self, points: Iterable[Json]) -> list[StoredPassage]:
        passages = map(self._passage, points)
        return [passage for passage in passages if passage.document not in self._hidden().ids]

    def _passage(self, point: Json) -> StoredPassage:
        payload = point["payload"]
        return StoredPassage(
            **payload["metadata"], text=payload["page_content"], collection=self._collection.name
        )


def _keywords_of(query: str) -> Json:
    indices = sorted(term_counts(query))
    return {"indices": indices, "values": [1.0] * len(indices)}


def _meaning_of(query: str, embedder: Embedder) -> Vector:
    """A question too long for the embedder is read in parts and averaged, not cut short."""
    parts = windows(query, embedder.count_tokens, embedder.max_passage_tokens - _QUERY_PREFIX)
    vector: Vector = np.mean([embedder.embed_query(part) for part in parts], axis=0).tolist()
    return vector
