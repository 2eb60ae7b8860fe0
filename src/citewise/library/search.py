"""Hybrid search over the passages that the catalogue says are live."""

import statistics
from collections import defaultdict

from langchain_core.documents import Document
from langchain_qdrant import RetrievalMode
from pydantic import BaseModel

from citewise.errors import StoreError
from citewise.library.records import StoredPassage
from citewise.library.store import Ranking, Store
from citewise.text.terms import terms

_DEPTH = 40
# A small constant lets the first few of either ranking through, whatever the other thinks.
_FUSION_CONSTANT = 5
_MAX_SEARCHES = 20


class Hit(BaseModel):
    passage: StoredPassage
    # Standard deviations above the median hit's cosine, as raw cosines differ between embedders.
    standout: float = 0.0

    def to_document(self) -> Document:
        metadata = self.passage.metadata | {"standout": self.standout}
        return Document(self.passage.text, id=self.passage.id, metadata=metadata)

    @classmethod
    def from_document(cls, document: Document) -> "Hit":
        passage = StoredPassage.from_document(document)
        return cls(passage=passage, standout=document.metadata["standout"])


def find_hits(store: Store, query: str, limit: int, document: str | None = None) -> list[Hit]:
    """Search again until the versions left out are exactly those that the catalogue disowns.

    That holds each document to its old revision or its new one while an ingest switches them.
    """
    depth = max(limit, _DEPTH)
    documents: dict[str, str] = {}
    left_out: set[str] = set()
    for _ in range(_MAX_SEARCHES):
        by_words = (
            store.nearest(query, RetrievalMode.SPARSE, depth, left_out, document)
            if terms(query)
            else []
        )
        by_meaning = store.nearest(query, RetrievalMode.DENSE, depth, left_out, document)
        documents |= {passage.version: passage.document for passage, _ in by_words + by_meaning}
        live = store.live_versions(documents.values()) if documents else set()
        disowned = {version for version in documents if version not in live}
        if disowned == left_out:
            return _with_standout(_fuse(by_words, by_meaning)[:limit], by_meaning)
        left_out = disowned
    raise StoreError("The index changed throughout the search. Ask again when the ingest is done.")


def _fuse(*rankings: Ranking) -> list[StoredPassage]:
    """Reciprocal rank fusion."""
    passages = {passage.id: passage for ranking in rankings for passage, _ in ranking}
    weights: dict[str, float] = defaultdict(float)
    for ranking in rankings:
        for rank, (passage, _) in enumerate(ranking):
            weights[passage.id] += 1 / (_FUSION_CONSTANT + rank)
    return [passages[key] for key in sorted(weights, key=weights.__getitem__, reverse=True)]


def _with_standout(passages: list[StoredPassage], by_meaning: Ranking) -> list[Hit]:
    if not passages:
        return []
    known = {passage.id: cosine for passage, cosine in by_meaning}
    lowest = min(known.values(), default=0.0)
    cosines = [known.get(passage.id, lowest) for passage in passages]
    median, spread = statistics.median(cosines), max(statistics.pstdev(cosines), 1e-3)
    return [
        Hit(passage=passage, standout=round((cosine - median) / spread, 3))
        for passage, cosine in zip(passages, cosines, strict=True)
    ]
