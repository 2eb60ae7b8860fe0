"""The facade over a Qdrant engine's collections and the models that read them."""

import threading
from collections.abc import Container, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import BaseTool

from citewise.core import tracing
from citewise.core.access import acting
from citewise.core.answer import Matches, Passage, Sources, Within
from citewise.core.errors import (
    DiskFullError,
    ForbiddenError,
    IndexMismatchError,
    StoppedError,
    UsageError,
)
from citewise.core.files import check_export_target
from citewise.core.messages import notice
from citewise.core.passage import Entry
from citewise.core.progress import LoggedProgress, Progress, Update
from citewise.core.report import DocumentInfo, IngestReport
from citewise.core.settings import DEFAULT_EMBEDDER, DEFAULT_RERANKER, FAST_EMBEDDER, Settings
from citewise.documents.isolation import ReaderPool
from citewise.library.langchain import FunctionRetriever, search_tool
from citewise.library.source_panel import SourceViewer
from citewise.models.embedder import Embedder
from citewise.models.remote_reranker import RemoteReranker
from citewise.models.reranker import LocalReranker, Reranker
from citewise.search.exact import matches
from citewise.search.grading import scored
from citewise.search.scope import Scope
from citewise.search.scoring import FITTED, UNFITTED, Scoring
from citewise.sources.file_paths import PathLike, named_each_once
from citewise.sources.folders import Listing, list_files
from citewise.store import backup, embedding, revisions
from citewise.store.collection import Collection
from citewise.store.connection import Connection
from citewise.store.embedders import Embedders
from citewise.store.embedding import Priority
from citewise.store.moves import Moves
from citewise.store.store import Store
from citewise.store.sync import Sync, Upload, inventory, is_outdated, remove
from citewise.store.upkeep import Upkeep
from citewise.team import storage, transfer
from citewise.team.approved import approved_in, follow_sources
from citewise.team.desk import DeskSettings
from citewise.team.people import People
from citewise.team.questions import Questions
from citewise.team.storage import TeamCollection

if TYPE_CHECKING:
    from qdrant_client import QdrantClient


class Library:
    """Documents that can be searched. Nothing is opened or loaded until it is needed.

    Safe to share between threads. `client` replaces the Qdrant engine that the settings name, and
    is left open. `collection` defaults to the one in the settings.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        client: "QdrantClient | None" = None,
        progress: Progress | None = None,
    ) -> None:
        tracing.let_off_win()  # Every graph, retriever and tool of ours has a library.
        self.settings = settings or Settings()
        self.progress = progress or LoggedProgress()
        self._embedders = Embedders(self.settings, self.progress)
        self._reranker: Reranker = _reranker_for(self.settings, self.progress)
        self._scoring: Scoring | None = None
        self._connection = Connection(self.settings, client)
        team = TeamCollection(storage.NAME, self._connection, self._embedders)
        self.people, self.questions = People(team, self.settings), Questions(team)
        self.desk = DeskSettings(team, self.settings)
        self._readers, self._priority = ReaderPool(), Priority()
        self._one_writer, self._one_embedder = threading.Lock(), threading.Lock()
        self._complete_until: dict[str, float] = {}
        self._closing = threading.Event()
        self.upkeep, self.viewer = (
            Upkeep(self.embed, self.erase, self.reread_uploads),
            SourceViewer(),
        )

    def ingest(
        self,
        *paths: PathLike,
        quick: bool = False,
        force: bool = False,
        collection: str | None = None,
    ) -> IngestReport:
        """Add, update and remove documents until the index matches these files and folders.

        If most of a folder's files are gone, their documents are kept, unless `force`.
        """
        listings = [list_files(Path(path)) for path in paths]
        report = self.sync(listings, collection=collection, force=force)
        report = self.reread_uploads(collection) + report
        report = self._erase_or_warn(collection) + report
        return report if quick else report + self.embed(collection=collection)

    def embed(self, seconds: float | None = None, *, collection: str | None = None) -> IngestReport:
        """Fill in the dense vectors that a quick or interrupted ingest left out."""
        store = self.store(collection)
        with self._one_embedder:
            if not store.collection.exists():
                return IngestReport()
            done = embedding.fill_in(store, self._advance, self._priority.give_way, seconds)
            return IngestReport(embedded=done, without_vectors=store.passages.count_without_dense())

    def rebuild(self, *, quick: bool = False, collection: str | None = None) -> IngestReport:
        """Switch a collection to the embedder that the settings now name."""
        with self._writing(collection) as store:
            store.collection.change_embedder()
        if quick:
            return IngestReport(without_vectors=self.scope(collection).without_vectors())
        return self.embed(collection=collection)

    def documents(self, *, collection: str | None = None) -> list[DocumentInfo]:
        return inventory(self.store(collection))

    def remove(self, *names: str, collection: str | None = None) -> list[DocumentInfo]:
        """Take files or folders out of the index. The files themselves stay."""
        chosen = named_each_once(self.documents(collection=collection), names)
        self.remove_by_id([document.id for document in chosen], collection)
        self.erase(collection)
        return chosen

    def export(self, file: PathLike, *, collection: str | None = None, force: bool = False) -> int:
        """Write a collection to one file, and count its documents. `force` overwrites any file."""
        check_export_target(Path(file), force)
        store = self.store(collection)
        with self._one_writer:
            team = transfer.exported(store, self.people, self.desk)
            return backup.export_to(store, Path(file), self._advance, team)

    def restore(self, file: PathLike, *, collection: str | None = None) -> IngestReport:
        """Add the documents of an export, without embedding them again."""
        report = self.import_from(Path(file), collection, uploaded=False)
        return self._erase_or_warn(collection) + report

    def collections(self) -> list[str]:
        ours, names = [], self._connection.collection_names()
        for name in (n for n in names if n != storage.NAME and acting.get().may_see(n)):
            with suppress(IndexMismatchError):  # A server may hold others' too.
                ours += [name] if self._store(name).collection.stamp() else []
        return ours

    def search(
        self,
        query: str,
        limit: int = 5,
        *,
        collection: str | None = None,
        within: Within = None,
    ) -> list[Passage]:
        """The passages that best answer the query, best first."""
        scope = self.scope(collection, Sources(within=within))
        return [scored(*found) for found in scope.ranked(query, limit)]

    def search_exact(
        self,
        text: str,
        limit: int = 50,
        *,
        skip: int = 0,
        collection: str | None = None,
        within: Within = None,
    ) -> Matches:
        """Every passage that holds the text as typed, a page at a time."""
        return matches(self.scope(collection, Sources(within=within)), text, limit, skip)

    def as_retriever(self, limit: int = 5) -> BaseRetriever:
        """`search` as a LangChain retriever. Metadata has the fields of a Passage."""

        def find(query: str) -> list[Document]:
            found = self.search(query, limit)
            return [Document(p.text, metadata=p.model_dump(exclude={"text"})) for p in found]

        return FunctionRetriever(find=find, name="citewise")

    def as_tool(self, limit: int = 5) -> BaseTool:
        """`search` as a LangChain tool, for agents of your own."""
        return search_tool(lambda query: self.scope().ranked(query, limit))

    def close(self) -> None:
        """Stop any ingest at its next safe point, and release the data folder."""
        self._closing.set()
        self.upkeep.stop()
        self.viewer.close()
        with self._one_writer, self._one_embedder:
            self._readers.close()
            self._connection.close()
            self._closing.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # The rest is for citewise's own use, and is not public.

    def use_models(self, embedder: Embedder, reranker: Reranker, scoring: Scoring) -> None:
        """In place of those that the settings name. Call it before anything else."""
        self._embedders.configured, self._reranker, self._scoring = embedder, reranker, scoring

    def use_scoring(self, scoring: Scoring) -> None:
        self._scoring = scoring

    def scope(self, collection: str | None = None, sources: Sources | None = None) -> Scope:
        settings = self.settings
        is_fitted = (
            settings.embedder in (DEFAULT_EMBEDDER, FAST_EMBEDDER)
            and settings.reranker == DEFAULT_RERANKER
            and not settings.reranker_url
        )
        return Scope(
            self.store(collection),
            self._reranker,
            self._scoring or (FITTED if is_fitted else UNFITTED),
            self._priority,
            sources or Sources(),
            self._complete_until,
        )

    def store(self, collection: str | None = None) -> Store:
        return self._store(self.name_of(collection))

    def name_of(self, collection: str | None) -> str:
        """Every read and write passes here, so a key's limits cannot be got round."""
        return acting.get().collection(collection, self.settings.collection)

    def take_turns(self) -> None:
        """Tell other processes that this one soon lets the index go, so that they wait for it."""
        self._connection.is_brief = True

    def claim(self) -> None:
        """Fail now if the engine cannot be had; an embedded one is owned from here on."""
        self._connection.engine.exists(self.settings.collection)

    def warm_up(self) -> str:
        """Returns the outage of a remote reranker, if it has one."""
        self._embedders.configured.embed_query("citewise")
        self._reranker.logits("citewise", ["citewise"])
        return getattr(self._reranker, "outage", "")

    def sync(
        self,
        listings: Sequence[Listing],
        untouched: Container[Path] = (),
        collection: str | None = None,
        force: bool = False,
    ) -> IngestReport:
        with self._writing(collection) as store:
            # OCR leaves the reader holding hundreds of megabytes.
            with closing(self._readers), Sync(store, self._readers, self._advance) as sync:
                report = sync.folders(listings, untouched, force)
            report.without_vectors = store.passages.count_without_dense()
            follow_sources(store)
            return report

    def upload(self, upload: Upload, data: bytes, collection: str | None) -> IngestReport:
        with self._writing(collection) as store, Sync(store, self._readers, self._advance) as sync:
            if not self.store(collection).rights.allows_writing(upload):
                raise ForbiddenError(notice("upload_refused", notice("place_restricted")))
            report = sync.upload(upload, data)
            follow_sources(store)
            return report

    def reread_uploads(self, collection: str | None) -> IngestReport:
        """Those that an earlier release's readers read. Each takes its turn with other writes."""
        store, report = self.store(collection), IngestReport()
        entries = store.catalogue.entries() if store.collection.exists() else []
        for key in [e.id for e in entries if e.uploaded and not e.error and is_outdated(e)]:
            with self._writing(collection), Sync(store, self._readers, self._advance) as sync:
                for entry in filter(is_outdated, store.catalogue.get([key]).values()):
                    report += sync.reread_upload(entry)
        return report

    def import_from(self, file: Path, collection: str | None, uploaded: bool) -> IngestReport:
        store = self.store(collection)
        take_team = partial(transfer.take_in, store=store, people=self.people, desk=self.desk)
        with self._writing(collection):
            return backup.import_from(store, file, self._advance, uploaded, take_team)

    def expect_moves(
        self, ids: Sequence[str], arriving: Sequence[str], collection: str | None
    ) -> IngestReport:
        """Before an ingest through a server: the documents that will go, and the paths to come."""
        with self._writing(collection) as store:
            gone = self._readable(ids, collection)
            return IngestReport(warnings=Moves(store).expect(gone, arriving) if gone else [])

    def remove_by_id(self, ids: Sequence[str], collection: str | None) -> int:
        with self._writing(collection) as store:
            if entries := self._readable(ids, collection):
                remove(store, entries)
                follow_sources(store)
            return len(entries)

    def erase(self, collection: str | None) -> None:
        """Take the text of removed and replaced documents off the disk."""
        store = self.store(collection).whole()
        if not store.collection.is_embedded:
            return
        task = "Erasing removed text"

        def between_steps(done: int, total: int) -> None:
            self._advance(Update(task, done, total + 1, "steps"))
            self._priority.give_way()

        with self._one_writer:
            if store.collection.stamp():  # A kill may have cut a removal short.
                revisions.settle(store, store.catalogue.entries())
            if store.collection.holds_deleted_text():
                store.collection.erase_deleted_text(between_steps)
                self.progress(Update(task, 1, 1, "steps"))

    def pending_erasures(self) -> list[str]:
        """The collections whose files still hold removed text."""
        names = self.collections()
        return [name for name in names if self._store(name).collection.holds_deleted_text()]

    @property
    def is_copying(self) -> bool:
        """Whether an erasure is copying a collection, so that embedding has to wait."""
        return self._connection.is_copying

    def create_collection(self, collection: str) -> None:
        with self._writing(collection) as store:
            if not store.collection.exists():
                store.collection.create()

    def delete_empty_collection(self, collection: str) -> None:
        with self._writing(collection) as store, self._one_embedder:
            if store.collection.stamp():
                if store.rights.restrictions.all() or approved_in(store).all():
                    acting.get().check_is_owner()
                if inventory(store):
                    raise UsageError(notice("collection_not_empty"))
                store.collection.delete()

    def _erase_or_warn(self, collection: str | None) -> IngestReport:
        report = IngestReport()
        try:
            self.erase(collection)
        except DiskFullError as error:
            report.note_warnings(str(self.settings.home), [error.notice])
        return report

    def _store(self, name: str) -> Store:
        collection = Collection(name, self._connection, self._embedders)
        return Store(collection, self.settings.home, acting.get())

    def _readable(self, ids: Sequence[str], collection: str | None) -> list[Entry]:
        store = self.store(collection)
        return list(store.catalogue.get(ids).values()) if store.collection.stamp() else []

    @contextmanager
    def _writing(self, collection: str | None) -> Iterator[Store]:
        acting.get().check_can_write()
        with self._one_writer, self._priority.urgent():
            try:
                yield self.store(collection).whole()
            finally:
                self._complete_until.clear()

    def _advance(self, update: Update) -> None:
        if self._closing.is_set():
            raise StoppedError("The ingest was stopped. The next one goes on from here.")
        self.progress(update)


def _reranker_for(settings: Settings, progress: Progress) -> Reranker:
    if settings.reranker_url is None:
        return LocalReranker(settings, progress)
    local = LocalReranker(settings.model_copy(update={"reranker": DEFAULT_RERANKER}), progress)
    return RemoteReranker(settings, settings.reranker_url, local)
