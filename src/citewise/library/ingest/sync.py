"""An ingest's first pass: read what changed, and index its keywords."""

import hashlib
import uuid
from collections.abc import Container, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from citewise.documents.chunking import chunk
from citewise.documents.document import Document
from citewise.documents.folders import Listing, load
from citewise.documents.isolation.reader import IsolatedReader
from citewise.documents.pages import ocr
from citewise.documents.readers import reader_for
from citewise.errors import UnreadableFileError
from citewise.library.file_paths import plan
from citewise.library.ingest import revisions
from citewise.library.ingest.moves import left_behind
from citewise.library.report import IngestReport
from citewise.library.storage.records import Entry, StoredPassage
from citewise.library.storage.store import Store
from citewise.progress import Progress, Update

# Raise it when readers or chunking improve: unchanged files are then read again.
READING_VERSION = 2

# Reranking time grows with length, and a short passage is a precise citation.
_MAX_PASSAGE_TOKENS = 160
_PASSAGES_PER_WRITE = 256
_DOCUMENTS_PER_WRITE = 32


@dataclass(frozen=True)
class Upload:
    root: str
    source: str
    copy_of: str | None = None  # The id of a document that may have the same content.
    url: str | None = None
    etag: str | None = None


def is_outdated(entry: Entry) -> bool:
    lacked_ocr = any(ocr.WAS_MISSING in warning for warning in entry.warnings)
    return entry.reading < READING_VERSION or (lacked_ocr and ocr.is_installed())


class Sync:
    """One ingest."""

    def __init__(self, store: Store, reader: IsolatedReader, progress: Progress) -> None:
        self._store, self._reader, self._progress = store, reader, progress
        self._report = IngestReport()
        self._staged: list[revisions.Revision] = []
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None
        self._by_content: dict[str, str | None] = {}
        self._read: dict[str, str] = {}
        self._files_done = self._files_in_all = 0
        if not store.collection.exists():
            store.collection.create()
        store.collection.upgrade()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._writer.shutdown()

    def folders(self, listings: Sequence[Listing], untouched: Container[Path] = ()) -> IngestReport:
        entries = self._store.catalogue.entries()
        revisions.settle(self._store, entries)
        self._by_content = {entry.revision: entry.version for entry in entries}
        work = plan(listings, entries)
        files = [file for file in work.files if file.path not in untouched]
        self._files_in_all = len(files)
        for file in files:
            self._show()
            old = file.known or Entry(root=file.root, source=file.source)
            try:
                reader_for(old.source)  # Before a large file of the wrong kind is loaded.
                self._bring_in_line(old, load(file.path), None)
            except UnreadableFileError as error:
                self._report.note_failure(old.source, str(error), old.version is not None)
            self._files_done += 1
        self._write()
        self._finish_writing()
        # Last, so that a renamed file can take over its vectors.
        gone = work.gone + [e for e in left_behind(entries, self._read) if e not in work.gone]
        revisions.remove(self._store, gone)
        self._report.removed = sum(entry.version is not None for entry in gone)
        self._report.failed += work.unreadable
        self._report.warnings += work.kept
        self._report.passed_over = work.passed_over
        self._show()
        return self._report

    def upload(self, upload: Upload, data: bytes) -> IngestReport:
        new, source = Entry(root=upload.root, source=upload.source), upload.source
        stored = self._store.catalogue.get(filter(None, [new.id, upload.copy_of]))
        self._by_content = {entry.revision: entry.version for entry in stored.values()}
        old = stored.get(new.id, new)
        revisions.settle(self._store, [old])
        try:
            reader_for(source)
            self._bring_in_line(old, data, upload)
        except UnreadableFileError as error:
            self._report.note_failure(source, str(error), old.version is not None)
        self._write()
        self._finish_writing()
        return self._report

    def _bring_in_line(self, old: Entry, data: bytes, upload: Upload | None) -> None:
        revision = hashlib.sha256(data).hexdigest()
        if revision == old.revision and not is_outdated(old):
            self._record_error(old, None)
            self._report.unchanged += 1
            self._read[old.source] = revision
            self._report.note_warnings(old.source, old.warnings)
            return
        try:
            document = self._reader.read(old.source, data, self._show)
        except UnreadableFileError as error:
            self._record_error(old, str(error))
            raise
        entry = Entry(root=old.root, source=old.source, title=document.title)
        if upload:
            entry.uploaded, entry.url, entry.etag = True, upload.url, upload.etag
        entry.revision, entry.version, entry.reading = revision, str(uuid.uuid4()), READING_VERSION
        self._read[old.source] = revision
        passages = self._passages(entry, document)
        entry.passages = len(passages)
        entry.warnings = document.warnings or ([] if passages else ["it has no text to index"])
        donor = self._by_content.get(revision, old.version)
        keywords, copy = self._store.passages.keywords_of(passages), data if upload else None
        self._staged.append(revisions.Revision(entry, passages, keywords, donor, copy))
        self._report.note_warnings(entry.source, entry.warnings)
        self._report.passages += len(passages)
        self._report.updated += old.version is not None
        self._report.added += old.version is None
        waiting = sum(len(each.passages) for each in self._staged)
        if waiting >= _PASSAGES_PER_WRITE or len(self._staged) >= _DOCUMENTS_PER_WRITE:
            self._write()

    def _passages(self, entry: Entry, document: Document) -> list[StoredPassage]:
        embedder = self._store.collection.embedder
        limit = min(_MAX_PASSAGE_TOKENS, embedder.max_passage_tokens)
        shared = entry.model_dump(include={"version", "source", "revision", "title", "url"})
        shared |= {"document": entry.id} | ({} if entry.url else {"anchor": ""})
        return [
            StoredPassage(**(vars(piece) | shared), position=position)
            for position, piece in enumerate(chunk(document, embedder.count_tokens, limit))
        ]

    def _record_error(self, entry: Entry, error: str | None) -> None:
        if entry.error != error:
            current = self._store.catalogue.get([entry.id]).get(entry.id, entry)
            self._store.catalogue.save([current.model_copy(update={"error": error})])

    def _write(self) -> None:
        """One batch is stored while the next is read."""
        self._finish_writing()
        if self._staged:
            self._writing = self._writer.submit(revisions.replace, self._store, self._staged)
            self._staged = []

    def _finish_writing(self) -> None:
        if self._writing:
            self._writing.result()

    def _show(self, part_of_a_file: float = 0.0) -> None:
        if self._files_in_all:
            done = self._files_done + part_of_a_file
            self._progress(Update("Indexing keywords", done, self._files_in_all, "files"))
