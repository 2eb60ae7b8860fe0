"""What one question may see: a collection, or a file or folder in it. Every search goes here."""

import time
from collections.abc import Sequence
from functools import cached_property

from langchain_qdrant import RetrievalMode

from citewise.core.errors import UsageError
from citewise.core.passage import Entry, StoredPassage
from citewise.language.question import checked_question, parsed, shortened
from citewise.language.spelling import respelled
from citewise.models.reranker import Reranker
from citewise.search.candidates import Hit, find_hits
from citewise.search.grading import Grader
from citewise.search.question_words import CANDIDATES, QuestionWords
from citewise.search.sections import Stretches
from citewise.search.signals import Signals
from citewise.sources.file_paths import named
from citewise.store.embedding import Priority
from citewise.store.store import Store

MAX_RESULTS = 50

# How long to believe that every passage has its vector. Another server may add passages meanwhile.
_RECOUNT_AFTER_SECONDS = 10


class Scope:
    def __init__(
        self,
        store: Store,
        reranker: Reranker,
        weights: Signals,
        priority: Priority,
        within: str | None,
        complete_until: dict[str, float],
    ) -> None:
        self._store, self._reranker, self._priority = store, reranker, priority
        self._within, self._complete_until = within, complete_until
        self.warning = ""
        self.stretches = Stretches(store.passages)
        self.grader = Grader(self.logits, self.stretches.neighbours, weights)

    @cached_property
    def exists(self) -> bool:
        return self._store.collection.exists()

    def hits(self, query: str, limit: int, document: str | None = None) -> list[Hit]:
        """Hybrid search, before reranking. `document` is the id of one of `documents`."""
        with self._priority.urgent():
            ids = [document] if document else self._ids
            return find_hits(self._store, query, limit, ids) if self.exists and ids != [] else []

    def by_keywords(self, query: str, except_versions: Sequence[str]) -> list[StoredPassage]:
        store, mode = self._store, RetrievalMode.SPARSE
        found = store.passages.nearest(query, mode, MAX_RESULTS, except_versions, self._ids)
        entries = store.catalogue.get(p.document for p, _ in found).values() if found else ()
        live = {entry.version for entry in entries}
        return [passage for passage, _ in found if passage.version in live]

    def respelled(self, question: str, hits: Sequence[Hit]) -> str:
        found = "\n".join(hit.passage.searchable_text for hit in hits)
        return respelled(question, found, self._store.collection.embedder.count_tokens)

    def ranked(self, query: str, limit: int) -> list[tuple[StoredPassage, float]]:
        if not 1 <= limit <= MAX_RESULTS:
            raise UsageError(f"Ask for 1 to {MAX_RESULTS} passages, not {limit}.")
        query = shortened(checked_question(query))
        hits = self.hits(query, max(limit, CANDIDATES))
        asked = QuestionWords(parsed(query), [hit.passage for hit in hits])
        grades = self.grader.grade_hits(asked, hits, limit)
        graded = zip((hit.passage for hit in hits), grades, strict=False)
        return sorted(graded, key=lambda pair: -pair[1])[:limit]

    def documents(self) -> list[Entry]:
        entries = self._store.catalogue.entries() if self.exists else []
        if self._within:
            entries = [entry for found in named(entries, self._within).values() for entry in found]
        return [entry for entry in entries if entry.passages]

    def passages_of(self, version: str | None) -> list[StoredPassage]:
        """`version` is that of one of `documents`, or of a hit."""
        return self._store.passages.of_version(version or "")

    def without_vectors(self) -> int:
        """Counting reads every point, so a count of none is trusted for a while."""
        name = self._store.collection.name
        if not self.exists or time.monotonic() < self._complete_until.get(name, 0):
            return 0
        waiting = self._store.passages.count_without_dense()
        if not waiting:
            self._complete_until[name] = time.monotonic() + _RECOUNT_AFTER_SECONDS
        return waiting

    def logits(self, question: str, texts: Sequence[str]) -> list[float]:
        with self._priority.urgent():
            logits = self._reranker.logits(question, texts)
        self.warning = self.warning or getattr(self._reranker, "outage", "")
        return logits

    @cached_property
    def _ids(self) -> list[str] | None:
        return [entry.id for entry in self.documents()] if self._within else None
