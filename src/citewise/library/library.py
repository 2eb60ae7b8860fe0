"""The facade over one collection and the models that read it."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Self

from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import BaseTool
from qdrant_client import QdrantClient

from citewise.answer import Passage
from citewise.documents.folders import list_files
from citewise.errors import CitewiseError, UsageError
from citewise.library.adapters import FunctionRetriever, search_tool
from citewise.library.grading import grade_hits, scored
from citewise.library.records import Entry, StoredPassage
from citewise.library.report import IngestReport
from citewise.library.search import Hit, find_hits
from citewise.library.store import Store
from citewise.library.sync import Sync
from citewise.models.embedder import Embedder, LocalEmbedder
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

    Public: the constructor, `ingest`, `search`, `as_retriever`, `as_tool`, `close` and use in
    `with`. Safe to share between threads.
    `client` replaces the Qdrant engine that the settings name, and is left open.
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
        self._embedder = _embedder_for(self.settings, self._progress)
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
        return [scored(passage, grade) for passage, grade in self.ranked(query, limit)]

    def as_retriever(self, limit: int = 5) -> BaseRetriever:
        """`search` as a LangChain retriever. Metadata has the fields of a Passage."""

        def find(query: str) -> list[Document]:
            found = self.search(query, limit)
            return [Document(p.text, metadata=p.model_dump(exclude={"text"})) for p in found]

        return FunctionRetriever(find=find, name="citewise")

    def as_tool(self, limit: int = 5) -> BaseTool:
        """`search` as a LangChain tool, for agents of your own."""
        return search_tool(lambda query: [passage for passage, _ in self.ranked(query, limit)])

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

    def ranked(self, query: str, limit: int) -> list[tuple[StoredPassage, float]]:
        if not 1 <= limit <= MAX_RESULTS:
            raise UsageError(f"Ask for 1 to {MAX_RESULTS} passages, not {limit}.")
        query = checked_question(query)
        hits = self.hits(query, max(limit, CANDIDATES))
        graded = zip(
            (hit.passage for hit in hits), grade_hits(query, hits, self.logits), strict=True
        )
        return sorted(graded, key=lambda pair: -pair[1])[:limit]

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

    def hits(self, query: str, limit: int, document: str | None = None) -> list[Hit]:
        """Hybrid search, before reranking."""
        return find_hits(self._store, query, limit, document) if self._store.exists() else []

    def documents(self) -> list[Entry]:
        entries = self._store.catalogue() if self._store.exists() else []
        return sorted(
            (entry for entry in entries if entry.passages), key=lambda e: (e.source, e.root)
        )

    def passages_of(self, document: Entry) -> list[StoredPassage]:
        return self._store.passages_of(document)

    def logits(self, question: str, texts: Sequence[str]) -> list[float]:
        return self._reranker.logits(question, [tables_as_prose(text) for text in texts])

    def _advance(self, update: Update) -> None:
        if self._closing.is_set():
            raise CitewiseError("The ingest was stopped. The next one goes on from here.")
        self._progress(update)


def _embedder_for(settings: Settings, progress: Progress) -> Embedder:
    if settings.embedder_url is None:
        return LocalEmbedder(settings, progress)
    from citewise.models.remote_embedder import RemoteEmbedder  # openai is slow to import.

    return RemoteEmbedder(settings, settings.embedder_url)
