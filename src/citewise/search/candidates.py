"""Hybrid search over the passages that the catalogue says are live."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from langchain_core.documents import Document
from langchain_qdrant import RetrievalMode
from pydantic import BaseModel

from citewise.core.errors import StoreError
from citewise.core.passage import StoredPassage
from citewise.language.language import HAN, HAN_CHARACTER
from citewise.language.names import names_in
from citewise.language.terms import content_words, terms, unmatched_words
from citewise.store.passages import Ranking
from citewise.store.store import Store

_WHOLE_WORD = rf"(?<![^\W{HAN}]){{}}(?![^\W{HAN}])"

_DEPTH = 40
_CROWDING, _CROWD = 0.85, 3
_ANOTHER_DOCUMENT = 0.6
_BY_WORDS = 0.6  # The best hit stands out further by BM25 than by cosine.
_LEADING = 10
_MAX_SEARCHES = 20
_LONG = 100  # Passages. A shorter file is about its name throughout.


class NamedFiles:
    """Among the passages that a search found."""

    def __init__(self, query: str, passages: Sequence[StoredPassage]) -> None:
        self._query, self._passages = query, passages
        paths = " ".join({passage.source for passage in passages})
        names = " ".join(names_in(f"of {query}"))  # So that its first word can be a name too.
        self._name = " ".join(
            word
            for word in content_words(names)
            if not unmatched_words(word, paths) and not any(map(str.isdigit, word))
        )

    def documents(self) -> list[str]:
        """Those whose path has the whole name."""
        inside = (p for p in self._passages if not unmatched_words(self._name, p.source))
        return sorted({passage.document for passage in inside}) if self._name else []

    def elsewhere(self) -> set[str]:
        """The passages that have no word of the name, in their path or their text."""
        words = content_words(self._name)
        return {
            passage.id
            for passage in self._passages
            if words and unmatched_words(self._name, passage.searchable_text) == words
        }

    def rest_of_query(self) -> str:
        rest = self._query
        for word in self._name.split():
            whole = word if HAN_CHARACTER.match(word) else _WHOLE_WORD.format(re.escape(word))
            rest = re.sub(rf"{whole}(?:['’]s|:)?", "", rest)
        return " ".join(rest.split())


class Hit(BaseModel):
    passage: StoredPassage
    # Standard deviations above the median hit's cosine, as raw cosines differ between embedders.
    standout: float = 0.0
    rank: int = _LEADING  # From 0. By default, just behind the leading hits.
    support: int = 0  # How many of the leading hits are from the same section.

    def to_document(self) -> Document:
        metadata = self.passage.metadata | self.model_dump(exclude={"passage"})
        return Document(self.passage.text, id=self.passage.id, metadata=metadata)

    @classmethod
    def from_document(cls, document: Document) -> "Hit":
        passage = StoredPassage.from_document(document)
        return cls.model_validate(document.metadata | {"passage": passage})


class _Search(NamedTuple):
    query: str
    documents: Sequence[str] | None


def find_hits(store: Store, query: str, limit: int, documents: Sequence[str] | None) -> list[Hit]:
    asked, depth = _Search(query, documents), max(limit, _DEPTH)
    by_words, by_meaning = _live_rankings(store, asked, asked, depth)
    if by_meaning and (inside := _inside_the_named_files(store, query, by_words + by_meaning)):
        by_words, by_meaning = _live_rankings(store, asked, inside, depth)
    unranked = list({p.id for p, _ in by_words} - {p.id for p, _ in by_meaning})
    waiting = store.passages.without_dense(len(unranked), unranked) if unranked else ()
    no_vector = {passage.id for passage in waiting}
    passages = _fuse(query, by_words, by_meaning, no_vector)[:limit]
    embedded = [passage for passage in passages if passage.id not in no_vector]
    stand_ins = {key: _BY_WORDS * z for key, z in _standouts(passages, by_words).items()}
    standouts = stand_ins | _standouts(embedded, by_meaning)
    return [
        Hit(passage=p, standout=standouts[p.id], rank=rank, support=_support(p, passages))
        for rank, p in enumerate(passages)
    ]


def _inside_the_named_files(store: Store, query: str, found: Ranking) -> _Search | None:
    """Embedded with a firm's name, a query is nearest to wherever its report repeats the name."""
    named = NamedFiles(query, [passage for passage, _ in found])
    documents, rest = named.documents(), named.rest_of_query()
    if not documents or not content_words(rest):
        return None
    size = sum(entry.passages for entry in store.catalogue.get(documents).values())
    return _Search(rest, documents) if size >= _LONG else None


def _support(passage: StoredPassage, hits: list[StoredPassage]) -> int:
    """A document with no headings under its title is all one section, which says nothing."""
    others = (other for other in hits[:_LEADING] if other is not passage)
    return sum(map(passage.shares_section_with, others)) if len(passage.headings) > 1 else 0


def _live_rankings(
    store: Store, words: _Search, meaning: _Search, depth: int
) -> tuple[Ranking, Ranking]:
    """Search again until the results hold only versions that the catalogue lists as current.

    That holds each document to its old revision or its new one while an ingest switches them.
    """
    owners: dict[str, str] = {}
    left_out: list[str] = []
    for _ in range(_MAX_SEARCHES):
        by_words, by_meaning = (
            store.passages.nearest(query, mode, depth, left_out, documents) if possible else []
            for mode, (query, documents), possible in (
                (RetrievalMode.SPARSE, words, terms(words.query)),
                (RetrievalMode.DENSE, meaning, True),
            )
        )
        owners |= {passage.version: passage.document for passage, _ in by_words + by_meaning}
        live = {e.version for e in store.catalogue.get(owners.values()).values()} if owners else ()
        outdated = sorted(version for version in owners if version not in live)
        if outdated == left_out:
            return by_words, by_meaning
        left_out = outdated
    raise StoreError("The index changed throughout the search. Ask again when the ingest is done.")


def _fuse(
    query: str, by_words: Ranking, by_meaning: Ranking, no_vector: set[str]
) -> list[StoredPassage]:
    """Where a passage has no dense vector, its keyword score stands in."""
    passages = {passage.id: passage for passage, _ in by_words + by_meaning}
    # A short ranking by words has every match, so it runs from zero. Cosines never come near that.
    words, meaning = _scaled(by_words, len(by_words) < _DEPTH), _scaled(by_meaning, False)
    trust = math.sqrt(_share_matched(query, by_words))
    elsewhere = NamedFiles(query, list(passages.values())).elsewhere()

    def weight(passage: StoredPassage) -> float:
        dense = words if passage.id in no_vector else meaning
        fused = trust * words.get(passage.id, 0) + dense.get(passage.id, 0)
        return fused * (_ANOTHER_DOCUMENT if passage.id in elsewhere else 1)

    # A title that matches lifts every passage under it, and they would crowd out other documents.
    taken: Counter[str] = Counter()
    weights = {}
    for passage in sorted(passages.values(), key=weight, reverse=True):
        weights[passage.id] = weight(passage) * _CROWDING ** min(taken[passage.document], _CROWD)
        taken[passage.document] += 1
    return sorted(passages.values(), key=lambda passage: -weights[passage.id])


def _share_matched(query: str, by_words: Ranking) -> float:
    """Of the query's words, in the best keyword hit. With few, that ranking is mostly chance."""
    asked = content_words(query)
    lacking = (len(unmatched_words(query, p.searchable_text)) for p, _ in by_words[:1])
    return 1 - min(lacking, default=0) / (len(asked) or 1)


def _scaled(ranking: Ranking, from_zero: bool) -> dict[str, float]:
    """From 1 for the best to 0 for the last."""
    low = ranking[-1][1] if len(ranking) > 1 and not from_zero else 0.0
    return {p.id: (score - low) / (abs(ranking[0][1] - low) or 1) for p, score in ranking}


def _standouts(passages: list[StoredPassage], ranking: Ranking) -> dict[str, float]:
    if not passages:
        return {}
    known = {passage.id: score for passage, score in ranking}
    lowest = min(known.values(), default=0.0)
    scores = {passage.id: known.get(passage.id, lowest) for passage in passages}
    median = statistics.median(scores.values())
    spread = max(statistics.pstdev(scores.values()), 1e-3)
    return {key: round((score - median) / spread, 3) for key, score in scores.items()}
