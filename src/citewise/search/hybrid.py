"""Hybrid search over the passages that the catalogue says are live."""

import statistics
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from langchain_core.documents import Document
from pydantic import BaseModel

from citewise.core.errors import StoreError
from citewise.core.passage import StoredPassage
from citewise.core.rules import is_on
from citewise.language.names import names_in
from citewise.language.terms import content_words, terms, unmatched_words
from citewise.models.embedder import scale_of
from citewise.models.scales import Scale
from citewise.search.documents import named_in_openings, without_words
from citewise.search.look_alikes import is_contents, is_out_of_sight
from citewise.search.tuning import TUNING
from citewise.store.passages import Ranking
from citewise.store.store import Store

_MAX_SEARCHES = 20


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

    def rest_of_query(self) -> str:
        return without_words(self._query, self._name.split())


class Hit(BaseModel):
    """A passage, and what the search says of it. By default, nothing."""

    passage: StoredPassage
    rank: int = TUNING.leading  # From 0.
    standout: float = 0.0  # Standard deviations above the median hit, by meaning.
    cosine: float | None = None  # On the default embedder's scale. None while it has no vector.
    keywords: float = 0.0  # Its keyword score, as a share of the best.
    trust: float = 0.0  # The weight that keywords had in this search.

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


def hybrid_search(
    store: Store, query: str, limit: int, documents: Sequence[str] | None
) -> list[Hit]:
    asked, depth = _Search(query, documents), max(limit, TUNING.depth)
    by_words, by_meaning = _live_rankings(store, asked, asked, depth)
    if by_meaning and (inside := _inside_the_named_files(store, query, by_words + by_meaning)):
        by_words, by_meaning = _live_rankings(store, asked, inside, depth)
    if crowding := _long_tables_that_fill(by_words, by_meaning, depth):
        more = _live_rankings(store, asked, asked, depth, crowding)
        by_words, by_meaning = _merged(by_words, more[0]), _merged(by_meaning, more[1])
    by_words, by_meaning = (_under_their_names(query, r, by_words) for r in (by_words, by_meaning))
    visible = {p.id: p for p, _ in by_words + by_meaning if not is_out_of_sight(p, query)}
    contents = {key for key, p in visible.items() if is_contents(p) and is_on("no_contents_pages")}
    fit = visible.keys() - contents or visible.keys()
    by_words, by_meaning = ([h for h in r if h[0].id in fit] for r in (by_words, by_meaning))
    unranked = list({p.id for p, _ in by_words} - {p.id for p, _ in by_meaning})
    waiting = store.passages.without_dense(len(unranked), unranked) if unranked else ()
    no_vector, trust = {passage.id for passage in waiting}, _trust_in_keywords(query, by_words)
    passages = _with_few_of_each_table(_fuse(by_words, by_meaning, no_vector, trust))[:limit]
    keywords = {passage.id: score / (by_words[0][1] or 1) for passage, score in by_words}
    hits = [
        Hit(
            passage=p,
            rank=rank,
            keywords=keywords.get(p.id, 0),
            trust=trust,
        )
        for rank, p in enumerate(passages)
    ]
    if embedded := [hit for hit in hits if by_meaning and hit.passage.id not in no_vector]:
        _add_cosines(embedded, by_meaning, scale_of(store.collection.embedder))
    return hits


def _under_their_names(query: str, ranking: Ranking, by_words: Ranking) -> Ranking:
    """A name in a document's opening holds for all of its passages."""
    names = named_in_openings(query, [passage for passage, _ in by_words])
    if not names or not is_on("named_in_opening"):
        return ranking
    return [
        (p.model_copy(update={"aliases": [*p.aliases, *names.get(p.document, ())]}), score)
        for p, score in ranking
    ]


def _long_tables_that_fill(by_words: Ranking, by_meaning: Ranking, depth: int) -> list[str]:
    counts = (Counter(p.version for p, _ in each if p.share) for each in (by_words, by_meaning))
    return sorted({version for each in counts if 2 * each.total() > depth for version in each})


def _merged(ranking: Ranking, more: Ranking) -> Ranking:
    both = {passage.id: (passage, score) for passage, score in ranking + more}
    return sorted(both.values(), key=lambda hit: -hit[1])


def _with_few_of_each_table(passages: list[StoredPassage]) -> list[StoredPassage]:
    """The parts of a long table are all alike, and a query reaches the rest of them."""
    taken: Counter[object] = Counter()

    def is_surplus(passage: StoredPassage) -> bool:
        table = passage.version, passage.section
        taken[table] += bool(passage.share)
        return bool(passage.share) and taken[table] > TUNING.parts_of_a_table

    return sorted(passages, key=is_surplus)


def _add_cosines(hits: list[Hit], by_meaning: Ranking, scale: Scale) -> None:
    """A hit that only keywords found is taken to be as far off as the last one by meaning."""
    known = {passage.id: scale(cosine) for passage, cosine in by_meaning}
    cosines = [known.get(hit.passage.id, min(known.values())) for hit in hits]
    median, spread = statistics.median(cosines), max(statistics.pstdev(cosines), 1e-3)
    for hit, cosine in zip(hits, cosines, strict=True):
        hit.cosine, hit.standout = round(cosine, 4), round((cosine - median) / spread, 3)


def _trust_in_keywords(query: str, by_words: Ranking) -> float:
    """Keywords help when the question has the document's words, and mislead otherwise."""
    asked = content_words(query)
    lacking = [unmatched_words(query, passage.searchable_text) for passage, _ in by_words[:1]]
    share = 1 - len(lacking[0]) / len(asked) if lacking and asked else 0.0
    return float(share**TUNING.keyword_power)


def _inside_the_named_files(store: Store, query: str, found: Ranking) -> _Search | None:
    """Embedded with a firm's name, a query is nearest to wherever its report repeats the name."""
    named = NamedFiles(query, [passage for passage, _ in found])
    documents, rest = named.documents(), named.rest_of_query()
    if not documents or not content_words(rest):
        return None
    size = sum(entry.passages for entry in store.catalogue.get(documents).values())
    is_long = size >= TUNING.long_file
    return _Search(rest, documents) if is_long and is_on("search_inside_named_file") else None


def _live_rankings(
    store: Store, words: _Search, meaning: _Search, depth: int, except_versions: Sequence[str] = ()
) -> tuple[Ranking, Ranking]:
    """Search again until the results hold only versions that the catalogue lists as current.

    That holds each document to its old revision or its new one while an ingest switches them.
    """
    owners: dict[str, str] = {}
    left_out: list[str] = []
    for _ in range(_MAX_SEARCHES):
        nearest, skipped = store.passages.nearest, [*except_versions, *left_out]
        by_words = (
            nearest(words.query, "keywords", depth, skipped, words.documents)
            if terms(words.query)
            else []
        )
        by_meaning = nearest(meaning.query, "meaning", depth, skipped, meaning.documents)
        owners |= {passage.version: passage.document for passage, _ in by_words + by_meaning}
        live = {e.version for e in store.catalogue.get(owners.values()).values()} if owners else ()
        outdated = sorted(version for version in owners if version not in live)
        if outdated == left_out:
            return by_words, by_meaning
        left_out = outdated
    raise StoreError("The index changed throughout the search. Ask again when the ingest is done.")


def _fuse(
    by_words: Ranking, by_meaning: Ranking, no_vector: set[str], trust: float
) -> list[StoredPassage]:
    """Where a passage has no dense vector, its keyword score stands in."""
    passages = {passage.id: passage for passage, _ in by_words + by_meaning}
    # A short ranking by words has every match, so it runs from zero. Cosines never come near that.
    words, meaning = (
        _scaled(by_words, len(by_words) < TUNING.depth // 2),
        _scaled(by_meaning, False),
    )

    def weight(passage: StoredPassage) -> float:
        dense = words if passage.id in no_vector else meaning
        return trust * words.get(passage.id, 0) + dense.get(passage.id, 0)

    # A title that matches lifts every passage under it, and they would crowd out other documents.
    taken: Counter[str] = Counter()
    weights = {}
    for passage in sorted(passages.values(), key=weight, reverse=True):
        crowd = min(taken[passage.document], TUNING.crowd) if is_on("crowding") else 0
        weights[passage.id] = weight(passage) * TUNING.crowding**crowd
        taken[passage.document] += 1
    return sorted(passages.values(), key=lambda passage: -weights[passage.id])


def _scaled(ranking: Ranking, from_zero: bool) -> dict[str, float]:
    """From 1 for the best to 0 for the last."""
    low = ranking[-1][1] if len(ranking) > 1 and not from_zero else 0.0
    return {p.id: (score - low) / (abs(ranking[0][1] - low) or 1) for p, score in ranking}
