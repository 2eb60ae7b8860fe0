"""Hybrid search over the passages that the catalogue says are live."""

from collections import defaultdict
from collections.abc import Sequence

from langchain_qdrant import RetrievalMode

from citewise.errors import StoreError
from citewise.library.records import StoredPassage
from citewise.library.store import Store
from citewise.text.terms import terms

_DEPTH = 40
# A small constant lets the first few of either ranking through, whatever the other thinks.
_FUSION_CONSTANT = 5
_MAX_SEARCHES = 20


def find_candidates(store: Store, query: str, limit: int) -> list[StoredPassage]:
    """Search again until the versions left out are exactly those that the catalogue disowns.

    That holds each document to its old revision or its new one while an ingest switches them.
    """
    documents: dict[str, str] = {}
    left_out: set[str] = set()
    for _ in range(_MAX_SEARCHES):
        rankings = _rankings(store, query, max(limit, _DEPTH), left_out)
        documents |= {hit.version: hit.document for ranking in rankings for hit in ranking}
        live = store.live_versions(documents.values()) if documents else set()
        disowned = {version for version in documents if version not in live}
        if disowned == left_out:
            return fuse(rankings)[:limit]
        left_out = disowned
    raise StoreError("The index changed throughout the search. Ask again when the ingest is done.")


def fuse(rankings: Sequence[Sequence[StoredPassage]]) -> list[StoredPassage]:
    """Reciprocal rank fusion."""
    passages = {passage.id: passage for ranking in rankings for passage in ranking}
    weights: dict[str, float] = defaultdict(float)
    for ranking in rankings:
        for rank, passage in enumerate(ranking):
            weights[passage.id] += 1 / (_FUSION_CONSTANT + rank)
    return [passages[key] for key in sorted(weights, key=weights.__getitem__, reverse=True)]


def _rankings(
    store: Store, query: str, depth: int, left_out: set[str]
) -> list[list[StoredPassage]]:
    dense = store.nearest(query, RetrievalMode.DENSE, depth, left_out)
    if not terms(query):
        return [dense]
    return [store.nearest(query, RetrievalMode.SPARSE, depth, left_out), dense]
