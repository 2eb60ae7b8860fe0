"""Bring the index in line with files and uploads, and describe each document's state."""

import hashlib
import uuid
from collections import deque
from collections.abc import Container, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple, Self

from citewise.core.errors import UnreadableFileError
from citewise.core.messages import Notice, notice
from citewise.core.passage import Entry, StoredPassage, shape_of
from citewise.core.progress import Progress, Update
from citewise.core.report import DocumentInfo, IngestReport
from citewise.documents import isolation
from citewise.documents.chunking import chunk
from citewise.documents.document import Document, Figure, Surroundings
from citewise.documents.formats import ocr
from citewise.documents.isolation import IsolatedReader
from citewise.documents.readers import reader_for
from citewise.sources.contents import load_document
from citewise.sources.file_paths import File, plan
from citewise.sources.folders import Listing, list_files, real
from citewise.sources.members import is_archive
from citewise.sources.vanished import may_have_moved, to_remove
from citewise.store import revisions
from citewise.store.describing import with_descriptions
from citewise.store.moves import Moves
from citewise.store.revisions import Writer
from citewise.store.rights import places_of
from citewise.store.store import Store

# Raise it when readers or chunking improve: unchanged files are then read again.
READING_VERSION = 6

# Reranking time grows with length, and a short passage is a precise citation.
_MAX_PASSAGE_TOKENS = 126


class _ReadResult(NamedTuple):
    revision: str
    found: Document | UnreadableFileError | None  # With None, it has not changed.
    beside: Surroundings


@dataclass(frozen=True)
class Upload:
    root: str
    source: str
    copy_of: str | None = None  # The id of a document that may have the same content.
    url: str | None = None
    etag: str | None = None
    ignored_attachments: Sequence[str] = ()
    people: Sequence[str] = ()


def is_outdated(entry: Entry) -> bool:
    lacked_ocr = entry.warns_of("install_ocr")
    return entry.reading < READING_VERSION or (lacked_ocr and ocr.is_installed())


class Sync:
    """One ingest."""

    def __init__(self, store: Store, readers: isolation.ReaderPool, progress: Progress) -> None:
        self._store, self._readers, self._progress = store, readers, progress
        self._report = IngestReport()
        self._writer = Writer(store)
        self._by_content: dict[str, str | None] = {}
        self._read: dict[str, str] = {}
        self._files_done = self._files_in_all = 0
        if not store.collection.exists():
            store.collection.create()
        self._moves = Moves(store)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._writer.close()

    def folders(
        self, listings: Sequence[Listing], untouched: Container[Path], force: bool
    ) -> IngestReport:
        entries = self._store.catalogue.entries()
        revisions.settle(self._store, entries)
        self._by_content = {entry.revision: entry.version for entry in entries}
        work = plan(listings, entries)
        # An upload's folder may be on another machine, so its absence here means nothing.
        leaving = may_have_moved([each for each in entries if not each.uploaded], work.gone)
        self._report.warnings += self._moves.expect(leaving, work.new_paths)
        files = [file for file in work.files if file.path not in untouched]
        self._files_in_all = len(files)
        ahead: deque[tuple[Entry, Future[_ReadResult]]] = deque()
        self._show()
        for file in files:
            old = file.known or Entry(root=file.root, source=file.source)
            reading = partial(self._read_file, old, file)
            ahead.append((old, self._readers.submit(reading)))
            if len(ahead) > 2 * isolation.SIZE:
                self._apply_read_result(*ahead.popleft())
        while ahead:
            self._apply_read_result(*ahead.popleft())
        self._writer.finish()
        # Last, so that a renamed file can take over its vectors.
        gone, removal = to_remove(listings, entries, work.gone, self._read, force)
        remove(self._store, gone)
        self._report += removal
        self._report.failed += work.unreadable
        self._report.warnings += work.warnings
        self._report.passed_over = work.passed_over
        self._show(is_done=True)
        return self._report

    def upload(self, upload: Upload, data: bytes) -> IngestReport:
        (self._take_members if is_archive(upload.source) else self._take)(upload, data)
        self._writer.finish()
        return self._report

    def _take(self, upload: Upload, data: bytes) -> None:
        new = Entry(root=upload.root, source=upload.source)
        stored = self._store.catalogue.get(filter(None, [new.id, upload.copy_of]))
        self._by_content = {entry.revision: entry.version for entry in stored.values()}
        old = stored.get(new.id, new)
        revisions.settle(self._store, [old])
        beside = Surroundings(sorted(upload.ignored_attachments), sorted(upload.people))
        reading = self._readers.submit(partial(self._read_if_changed, old, data, beside))
        self._apply_read_result(old, reading, (upload, data))

    def _take_members(self, upload: Upload, data: bytes) -> None:
        """Each becomes an upload of its own, and those that the archive no longer has go."""
        with TemporaryDirectory() as folder:
            archive = real(Path(folder)) / f"archive{PurePosixPath(upload.source).suffix}"
            archive.write_bytes(data)
            listing = list_files(archive)
            for problem in listing.unreadable.values():
                self._report.note_failure(upload.source, problem, False)
                return
            work = plan([listing], list[Entry]())
            files = {f"{upload.source}/{f.source.partition('/')[2]}": f for f in work.files}
            earlier = (e for e in self._store.catalogue.entries() if e.root == upload.root)
            inside = (e for e in earlier if e.source.startswith(f"{upload.source}/"))
            gone = [entry for entry in inside if entry.source not in files]
            self._report.warnings += self._moves.expect(gone, [f"{upload.root}/{s}" for s in files])
            for source, file in files.items():
                try:
                    content = load_document(file.path)
                except UnreadableFileError as error:
                    self._report.note_failure(source, error.notice, False)
                else:
                    beside = vars(file.surroundings(content))
                    self._take(Upload(upload.root, source, **beside), content)
        self._writer.finish()
        remove(self._store, gone)
        self._report.removed, self._report.passed_over = len(gone), work.passed_over

    def reread_upload(self, entry: Entry) -> IngestReport:
        """From the copy that is kept, as nobody may have the file to send again."""
        if (data := self._store.originals.get(entry)) is None:
            return self._report
        place = entry.model_dump(include={each.name for each in fields(Upload)})
        return self.upload(Upload(**place), data)

    def _read_file(self, old: Entry, file: File[Entry], reader: IsolatedReader) -> _ReadResult:
        data = load_document(file.path)
        return self._read_if_changed(old, data, file.surroundings(data), reader)

    def _read_if_changed(
        self, old: Entry, data: bytes, beside: Surroundings, reader: IsolatedReader
    ) -> _ReadResult:
        """On a thread of the pool."""
        reader_for(old.source)
        revision = hashlib.sha256(data).hexdigest()
        settings = self._store.collection.connection.settings
        wants_descriptions = settings.describe_pictures and old.has_undescribed_pictures
        is_same = (revision, beside) == (
            old.revision,
            Surroundings(old.ignored_attachments, old.people),
        )
        if is_same and not is_outdated(old) and not wants_descriptions:
            return _ReadResult(revision, None, beside)
        try:
            document = reader.read(old.source, data, self._show, beside)
            return _ReadResult(revision, with_descriptions(document, settings), beside)
        except UnreadableFileError as error:
            return _ReadResult(revision, error, beside)

    def _apply_read_result(
        self, old: Entry, reading: Future[_ReadResult], sent: tuple[Upload, bytes] | None = None
    ) -> None:
        try:
            revision, found, beside = reading.result()
        except UnreadableFileError as error:  # It was never opened, so its entry stays as it is.
            revision, found, beside = "", error, Surroundings()
        if revision:
            text = found.all_text if isinstance(found, Document) else str
            self._report.note_warnings(old.source, self._moves.admit(old, revision, text))
        if revision and not isinstance(found, Document):
            self._record_error(old, found.notice if found else None)
        if isinstance(found, UnreadableFileError):
            self._report.note_failure(old.source, found.notice, old.version is not None)
        else:
            self._read[old.source] = revision
            if found:
                place = old.model_dump(include={"root", "source"})
                new = Entry(**place, revision=revision, **vars(beside))
                self._stage(old, new, found, *(sent or (None, None)))
            else:
                self._report.unchanged += 1
                self._report.note_warnings(old.source, old.warnings)
                if sent and old.uploaded and not self._store.originals.has(old):
                    self._store.originals.keep(old, sent[1])  # The index outlived the copy.
        self._files_done += 1
        self._show()

    def _stage(
        self,
        old: Entry,
        entry: Entry,
        document: Document,
        upload: Upload | None,
        copy: bytes | None,
    ) -> None:
        entry.title, entry.warnings = document.title, document.warnings
        entry.aliases = document.aliases
        entry.date, entry.dated_by = document.date, document.dated_by
        entry.version, entry.reading = str(uuid.uuid4()), READING_VERSION
        if upload:
            entry.uploaded, entry.url, entry.etag = True, upload.url, upload.etag
        figures = [part for part in document.parts if isinstance(part, Figure) and part.number]
        entry.has_undescribed_pictures = not all(figure.description for figure in figures)
        pictures = {figure.number: figure.picture for figure in figures}
        donor = self._by_content.get(entry.revision, old.version)
        passages = self._passages(entry, document)
        self._writer.add(revisions.Revision(entry, passages, donor, copy, pictures))
        self._report.note_warnings(entry.source, entry.warnings)
        self._report.passages += entry.passages
        self._report.updated += old.version is not None
        self._report.added += old.version is None

    def _passages(self, entry: Entry, document: Document) -> Iterator[StoredPassage]:
        """One at a time. After the last, the entry has their number and their tables' shapes."""
        embedder = self._store.collection.embedder
        limit = min(_MAX_PASSAGE_TOKENS, embedder.max_passage_tokens)
        shared = entry.model_dump(
            include={"version", "source", "revision", "title", "url", "date", "aliases"}
        )
        if entry.dated_by == "properties":  # Saving a copy sets it, so it says little of the text.
            del shared["date"]
        shared |= {"document": entry.id} | ({} if entry.url else {"anchor": ""})
        headers = set()
        for piece in chunk(document, embedder.count_tokens, limit):
            yield (passage := StoredPassage(**(vars(piece) | shared), position=entry.passages))
            entry.passages += 1
            if passage.rows:
                headers.add(passage.grid.column_names)
        entry.shapes = sorted(map(shape_of, headers))
        entry.warnings = entry.warnings or ([] if entry.passages else [notice("file_empty")])

    def _record_error(self, entry: Entry, error: Notice | None) -> None:
        if entry.error != error:
            current = self._store.catalogue.get([entry.id]).get(entry.id, entry)
            self._store.catalogue.save([current.model_copy(update={"error": error})])

    def _show(self, part_of_a_file: float = 0.0, is_done: bool = False) -> None:
        if self._files_in_all and (self._files_done < self._files_in_all or is_done):
            done = self._files_done + part_of_a_file
            self._progress(Update("Indexing keywords", done, self._files_in_all, "files"))


def remove(store: Store, entries: Sequence[Entry]) -> None:
    Moves(store).note_removal(entries)
    revisions.remove(store, entries)


def inventory(store: Store) -> list[DocumentInfo]:
    return page_of_inventory(store)[0]


def page_of_inventory(
    store: Store, name: str = "", offset: int = 0, limit: int | None = None
) -> tuple[list[DocumentInfo], int]:
    """Some of the documents whose paths hold `name`, and how many such there are."""
    if not store.collection.exists():
        return [], 0
    waiting, name = store.passages.without_dense_by_version(), name.casefold()
    entries = store.catalogue.entries()
    matching = [e for e in entries if (e.version or e.error) and name in e.source.casefold()]
    shown = matching[offset:][:limit]
    documents = [described(e, waiting.get(e.version or "", 0)) for e in shown]
    audiences = store.rights.audiences()
    for document in documents if audiences else ():
        document.restricted_to = audiences.of(places_of(document)[0])
    return documents, len(matching)


def described(entry: Entry, without_vectors: int) -> DocumentInfo:
    return DocumentInfo(
        **entry.model_dump(exclude={"title", "warnings", "error"}),
        warnings=list(map(str, entry.warnings)),
        error=entry.error.text() if entry.error else None,
        notices=[*filter(None, [entry.error]), *entry.warnings],
        id=entry.id,
        title=entry.title or PurePosixPath(entry.source).stem,
        state="failed" if entry.error else "keywords" if without_vectors else "ready",
        without_vectors=without_vectors,
        outdated=bool(entry.error or entry.leftovers) or is_outdated(entry),
    )
