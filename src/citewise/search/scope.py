"""What one question may see: a collection, or a file or folder in it. Every search goes here."""

import re
import time
from collections.abc import Iterable, Sequence
from functools import cached_property

from citewise.core.answer import Sources
from citewise.core.errors import UsageError
from citewise.core.messages import Notice
from citewise.core.passage import Entry, StoredPassage
from citewise.core.rules import is_on
from citewise.language.question import Question, checked_question, shortened
from citewise.language.spelling import respelled
from citewise.models.reranker import Reranker
from citewise.search.embeds import with_embedded_notes
from citewise.search.evidence import (
    Evidence,
    Query,
    direct_evidence,
    graded,
    with_context_windows,
    words_of,
)
from citewise.search.grading import Grader
from citewise.search.hybrid import Hit, hybrid_search
from citewise.search.look_alikes import is_out_of_sight
from citewise.search.question_words import QuestionWords
from citewise.search.scoring import Scoring
from citewise.search.sections import ContextWindows
from citewise.search.tuning import TUNING
from citewise.sources.file_paths import chosen
from citewise.store.embedding import Priority
from citewise.store.store import Store

MAX_RESULTS = 50
_WIDE_SEARCH = 200

_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")

# How long to believe that every passage has its vector. Another server may add passages meanwhile.
_RECOUNT_AFTER_SECONDS = 10


class Scope:
    def __init__(
        self,
        store: Store,
        reranker: Reranker,
        scoring: Scoring,
        priority: Priority,
        sources: Sources,
        complete_until: dict[str, float],
    ) -> None:
        self.store, self._reranker, self._priority = store, reranker, priority
        self.sources, self._complete_until = sources, complete_until
        self.warning: Notice | None = None
        self.context_windows = ContextWindows(store.passages)
        self.scoring = scoring
        self.grader = Grader(self.logits, self.context_windows.neighbours, scoring)

    @cached_property
    def exists(self) -> bool:
        return self.store.collection.exists()

    @cached_property
    def denied(self) -> frozenset[str]:
        """The paths that are closed to the caller. What is cached for one must be keyed by it."""
        return self.store.rights.denied() if self.exists else frozenset()

    @property
    def is_one_document(self) -> bool:
        """The user has asked about this one alone."""
        return len(self._ids or ()) == 1

    def hits(self, query: str, limit: int, among: list[str] | None = None) -> list[Hit]:
        """Hybrid search, before reranking. `among` are the ids of some of `documents`."""
        with self._priority.urgent():
            ids = among or self._ids
            hits = hybrid_search(self.store, query, limit, ids) if self.exists and ids != [] else []
        return hits if among else with_embedded_notes(hits, self.documents, self.passages_of)

    def by_keywords(self, query: str, except_versions: Sequence[str] = ()) -> list[StoredPassage]:
        store = self.store
        found = store.passages.nearest(query, "keywords", MAX_RESULTS, except_versions, self._ids)
        entries = store.catalogue.get(p.document for p, _ in found).values() if found else ()
        live = {entry.version for entry in entries}
        return [p for p, _ in found if p.version in live and not is_out_of_sight(p, query)]

    def respelled(self, question: str, hits: Sequence[Hit]) -> str:
        """With typing slips mended, by the words of what was found."""
        found = "\n".join(dict.fromkeys(hit.passage.searchable_text for hit in hits))
        mended = respelled(question, found, self.store.collection.embedder.count_tokens)
        return mended if mended != question and is_on("respelling") else question

    def ranked(self, query: str, limit: int) -> list[tuple[StoredPassage, float]]:
        """Bare passages, each with its chance."""
        if not 1 <= limit <= MAX_RESULTS:
            raise UsageError(f"Ask for 1 to {MAX_RESULTS} passages, not {limit}.")
        hits = self.hits(checked_question(query), max(limit, TUNING.candidates))
        return [(item.passage, item.chance) for item in self.reranked(query, hits, limit)[:limit]]

    def reranked(self, query: str, hits: list[Hit], count: int, sought: str = "") -> list[Evidence]:
        """The hits of one search, best first. At least `count` sections of them are graded."""
        question = shortened(checked_question(query))
        found = direct_evidence(question, Query(text=question), hits)
        return graded(words_of(question, found, sought=sought), found, self.grader, count)

    def likeliest_first(self, query: str, documents: Sequence[Entry]) -> list[Entry]:
        likely = (hit.passage.document for hit in self.hits(query, _WIDE_SEARCH))
        ranks = {key: rank for rank, key in enumerate(dict.fromkeys(likely))}
        return sorted(documents, key=lambda entry: ranks.get(entry.id, len(ranks)))

    def best_of_each(
        self, question: Question, documents: Sequence[Entry], seconds: float, limit: int
    ) -> list[Evidence]:
        """Each document's best passage, likeliest document first, until the limit or time is up."""
        topic, most = question.condition, TUNING.graded_for_a_survey
        deadline, best = time.monotonic() + seconds, list[Evidence]()
        for document in self.likeliest_first(topic, documents)[:limit]:
            if best and time.monotonic() > deadline:
                break
            hits = self.hits(topic, TUNING.candidates, [document.id])
            best += self.reranked(topic, hits[:most], most, question.sought)[:1]
        return sorted(best, key=lambda item: -item.chance)

    def sections(
        self, asked: QuestionWords, evidence: list[Evidence], count: int
    ) -> list[Evidence]:
        """Grade the evidence, and give the best of it context windows."""
        ordered = graded(asked, evidence, self.grader, count)
        return with_context_windows(ordered, self.context_windows, count + TUNING.most_related)

    def entry(self, document: str) -> Entry | None:
        return (
            self.store.catalogue.get([document]).get(document) if _ID.fullmatch(document) else None
        )

    def documents(self) -> list[Entry]:
        names = self.sources.names
        # Each cell of a grid names one document by its id, and must not read the whole catalogue.
        if (
            self.exists
            and len(names) == 1
            and _ID.fullmatch(names[0])
            and (one := self.entry(names[0]))
        ):
            entries = [one]
        else:
            entries = self.store.catalogue.entries() if self.exists else []
        return [entry for entry in chosen(entries, self.sources) if entry.passages]

    def passages_of(self, version: str | None, with_hidden: bool = False) -> list[StoredPassage]:
        """`version` is that of one of `documents`, or of a hit."""
        passages = self.store.passages.of_version(version or "")
        return [passage for passage in passages if with_hidden or not passage.is_hidden]

    def without_vectors(self) -> int:
        """Counting reads every point, so a count of none is trusted for a while."""
        name = self.store.collection.name
        if not self.exists or time.monotonic() < self._complete_until.get(name, 0):
            return 0
        if not (waiting := self.store.whole().passages.count_without_dense()):
            self._complete_until[name] = time.monotonic() + _RECOUNT_AFTER_SECONDS
        return self.store.passages.count_without_dense() if waiting and self.denied else waiting

    def logits(self, question: str, texts: Sequence[str]) -> list[float]:
        with self._priority.urgent():
            logits = self._reranker.logits(question, texts)
        self.warning = self.warning or getattr(self._reranker, "outage", None)
        return logits

    @cached_property
    def _ids(self) -> list[str] | None:
        return [entry.id for entry in self.documents()] if self.sources != Sources() else None

    def passages_at(self, places: Iterable[tuple[str, int]]) -> list[StoredPassage]:
        """Each place is the version of one of `documents`, and a position in it."""
        return [passage for passage in self.store.passages.at(places) if not passage.is_hidden]
