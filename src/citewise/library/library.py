"""The facade over one collection and the models that read it."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Self

from qdrant_client import QdrantClient

from citewise.answer import Passage
from citewise.documents.folders import list_files
from citewise.errors import CitewiseError, UsageError
from citewise.library.grading import grade_hits, scored
from citewise.library.report import IngestReport
from citewise.library.search import Hit, find_hits
from citewise.library.store import Store
from citewise.library.sync import Sync
from citewise.models.embedder import LocalEmbedder
from citewise.models.reranker import LocalReranker
from citewise.progress import LoggedProgress, Progress, Update
from citewise.settings import Settings
from citewise.text.questions import checked_question
from citewise.text.tables import tables_as_prose

CANDIDATES = 16
MAX_RESULTS = 50

PathLike = str | os.PathLike[str]


class Library:
    """Documents that can be searched. Nothing is opened or loaded until it is needed.

    Public: the constructor, `ingest`, `search`, `close` and use in `with`. Safe to share between
    threads. `client` replaces the Qdrant engine that the settings name, and is left open.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        client: QdrantClient | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.settings = settings or Settings()
        self._progress = progress or LoggedProgress()
        self._embedder = LocalEmbedder(self.settings, self._progress)
        self._reranker = LocalReranker(self.settings, self._progress)
        self._store = Store(self.settings, self._embedder, client)
        self._one_ingest_at_a_time = threading.Lock()
        self._closing = threading.Event()
        self.background_ingest: Future[IngestReport] | None = None

    def ingest(self, *paths: PathLike) -> IngestReport:
        """Add, update and remove documents until the index matches these files and folders."""
        listings = [list_files(Path(path)) for path in paths]
        with self._one_ingest_at_a_time:
            return Sync(self._store, self._embedder, self._advance).run(listings)

    def search(self, query: str, limit: int = 5) -> list[Passage]:
        """The passages that best answer the query, best first."""
        if not 1 <= limit <= MAX_RESULTS:
            raise UsageError(f"Ask for 1 to {MAX_RESULTS} passages, not {limit}.")
        query = checked_question(query)
        hits = self.hits(query, max(limit, CANDIDATES))
        graded = zip(hits, grade_hits(query, hits, self.logits), strict=True)
        ranked = sorted(graded, key=lambda pair: -pair[1])
        return [scored(hit.passage, grade) for hit, grade in ranked[:limit]]

    def close(self) -> None:
        """Stop any ingest at its next safe point, and release the data folder."""
        self._closing.set()
        with self._one_ingest_at_a_time:
            self._store.close()
            self._closing.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def claim(self) -> None:
        self._store.claim()

    def ingest_in_background(self, *paths: PathLike) -> Future[IngestReport]:
        outcome: Future[IngestReport] = Future()

        def work() -> None:
            try:
                outcome.set_result(self.ingest(*paths))
            except Exception as error:  # noqa: BLE001 - Whoever waits on the future reports it.
                outcome.set_exception(error)

        self.background_ingest = outcome
        threading.Thread(target=work, name="citewise-ingest", daemon=True).start()
        return outcome

    def hits(self, query: str, limit: int) -> list[Hit]:
        """Hybrid search, before reranking."""
        return find_hits(self._store, query, limit) if self._store.exists() else []

    def logits(self, question: str, texts: Sequence[str]) -> list[float]:
        return self._reranker.logits(question, [tables_as_prose(text) for text in texts])

    def _advance(self, update: Update) -> None:
        if self._closing.is_set():
            raise CitewiseError("The ingest was stopped. The next one goes on from here.")
        self._progress(update)
