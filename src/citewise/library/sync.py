"""Bring the collection in line with files.

A document changes in one catalogue write. Its entry is marked unsettled before anything else is
touched, so the next ingest clears up after one that was killed.
"""

import hashlib
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from citewise.documents.chunking import chunk
from citewise.documents.folders import Listing, as_text, load
from citewise.documents.readers import read_document, reader_for
from citewise.errors import UnreadableFileError
from citewise.library.records import Entry, StoredPassage, point_id
from citewise.library.report import FileProblem, IngestReport
from citewise.library.store import Store
from citewise.models.embedder import Embedder
from citewise.progress import Progress, Update

# Raise it when readers or chunking improve: unchanged files are then read again.
READING_VERSION = 1

# Reranking time grows with length, and a short passage is a precise citation.
_MAX_PASSAGE_TOKENS = 160
_PASSAGES_PER_WRITE = 32


class Sync:
    """One ingest."""

    def __init__(self, store: Store, embedder: Embedder, progress: Progress) -> None:
        self._store, self._embedder, self._progress = store, embedder, progress
        self._report = IngestReport()
        self._files_done = self._files_in_all = 0

    def run(self, listings: Sequence[Listing]) -> IngestReport:
        if not self._store.exists():
            self._store.create()
        # By place on disk, so that a folder and one inside it never index a file twice.
        known = {
            PurePosixPath(entry.root, entry.source): entry for entry in self._store.catalogue()
        }
        files = {_place(f): (f, each.root) for each in reversed(listings) for f in each.files}
        self._files_in_all = len(files)
        for place, (file, root) in sorted(files.items()):
            self._show()
            new = Entry(root=as_text(root), source=as_text(file.relative_to(root)), settled=True)
            self._bring_in_line(file, known.get(place, new))
            self._files_done += 1
        for listing in listings:
            for folder, reason in listing.unreadable.items():
                self._report.failed.append(FileProblem(source=as_text(folder), reason=reason))
        for place, entry in known.items():
            if place not in files and any(_would_list(each, place) for each in listings):
                self._remove(entry)
        if self._report.added or self._report.updated or self._report.removed:
            self._store.optimize()
        self._show()
        return self._report

    def _bring_in_line(self, file: Path, entry: Entry) -> None:
        if not entry.settled:
            entry = self._settle(entry)
        try:
            reader_for(entry.source)  # Before a large file of the wrong kind is loaded.
            data = load(file)
            revision = hashlib.sha256(data).hexdigest()
            version = point_id("version", entry.id, revision, READING_VERSION)
            if version == entry.version:
                self._report.unchanged += 1
            else:
                entry = self._replace(entry, data, revision, version)
        except UnreadableFileError as error:
            kept = "; its earlier revision stays in the index" if entry.version else ""
            self._report.failed.append(FileProblem(source=entry.source, reason=f"{error}{kept}"))
            return
        self._report.warnings += (
            FileProblem(source=entry.source, reason=w) for w in entry.warnings
        )

    def _replace(self, old: Entry, data: bytes, revision: str, version: str) -> Entry:
        document = read_document(old.source, data)
        limit = min(_MAX_PASSAGE_TOKENS, self._embedder.max_passage_tokens)
        passages = [
            StoredPassage(
                document=old.id,
                version=version,
                position=position,
                source=old.source,
                revision=revision,
                title=document.title,
                headings=list(piece.headings),
                page=piece.page,
                label=piece.label,
                text=piece.text,
            )
            for position, piece in enumerate(chunk(document, self._embedder.count_tokens, limit))
        ]
        self._store.save_entry(old.model_copy(update={"settled": False}))
        for start in range(0, len(passages), _PASSAGES_PER_WRITE):
            self._show(start / len(passages))
            self._store.add_passages(passages[start : start + _PASSAGES_PER_WRITE])
        new = Entry(
            root=old.root,
            source=old.source,
            title=document.title,
            revision=revision,
            version=version,
            passages=len(passages),
            warnings=document.warnings if passages else ["it has no text to index"],
        )
        self._store.save_entry(new)
        self._report.passages += len(passages)
        self._report.updated += old.version is not None
        self._report.added += old.version is None
        return self._settle(new)

    def _settle(self, entry: Entry) -> Entry:
        self._store.delete_other_versions(entry)
        settled = entry.model_copy(update={"settled": True})
        self._store.save_entry(settled)
        return settled

    def _remove(self, entry: Entry) -> None:
        hidden = Entry(root=entry.root, source=entry.source)
        self._store.save_entry(hidden)
        self._store.delete_other_versions(hidden)
        self._store.delete_entry(hidden)
        self._report.removed += entry.version is not None

    def _show(self, part_of_a_file: float = 0.0) -> None:
        done = self._files_done + part_of_a_file
        self._progress(Update("Indexing", done, self._files_in_all, "files"))


def _place(path: Path) -> PurePosixPath:
    return PurePosixPath(as_text(path))


def _would_list(listing: Listing, place: PurePosixPath) -> bool:
    """Whether a file's absence from the listing shows that it is gone."""
    return (
        place.is_relative_to(_place(listing.path))
        and not any(place.is_relative_to(_place(folder)) for folder in listing.unreadable)
        and not any(place.is_relative_to(_place(path)) for path in listing.passed_over)
    )
