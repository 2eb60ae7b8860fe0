"""A collection as one ZIP file, with its dense vectors and uploaded originals."""

import base64
import hashlib
import json
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, BeforeValidator, ValidationError

from citewise.core.errors import StoreError, UsageError
from citewise.core.files import STAMP_IN_EXPORT, replacing
from citewise.core.messages import notice
from citewise.core.passage import Entry, StoredPassage
from citewise.core.progress import Progress, Update
from citewise.core.report import IngestReport
from citewise.migrations.passages import FIRST_WITH_ITEMS, with_items
from citewise.store import revisions
from citewise.store.collection import READABLE_FORMATS, Stamp
from citewise.store.moves import Moves
from citewise.store.store import Store, entry_in

_DOCUMENTS = "documents/"
_TEAM = "team.json"  # People, rights and approved answers, in an owner's export.


class _Saved(BaseModel):
    entry: Annotated[Entry, BeforeValidator(entry_in)]
    passages: list[StoredPassage]
    dense: list[str | None]  # Little-endian float32, in base64.


def export_to(store: Store, file: Path, progress: Progress, team: str = "") -> int:
    """The file appears whole or not at all. Returns the number of documents."""
    if not store.collection.exists():
        raise UsageError(f"There is no collection “{store.collection.name}” to export.")
    entries = [entry for entry in store.catalogue.entries() if entry.version]
    with (
        replacing(file, is_private=bool(team)) as partial,
        zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr(STAMP_IN_EXPORT, Stamp.of(store.collection.embedder).model_dump_json())
        if team:
            archive.writestr(_TEAM, team)
        for done, entry in enumerate(entries):
            progress(Update("Exporting", done, len(entries), "files"))
            archive.writestr(f"{_DOCUMENTS}{entry.id}.json", _saved(store, entry).model_dump_json())
            for number, picture in store.pictures.all_of(entry).items():
                archive.writestr(f"pictures/{entry.id}/{number}", picture)
            if (
                entry.uploaded
                and not entry.is_withheld
                and (original := store.originals.get(entry))
            ):
                archive.writestr(f"originals/{entry.id}", original)
    progress(Update("Exporting", len(entries), len(entries), "files"))
    return len(entries)


def import_from(
    seen: Store, file: Path, progress: Progress, uploaded: bool, take_team: Callable[[bytes], int]
) -> IngestReport:
    """Adds and updates, and removes nothing. With `uploaded`, its paths are only labels."""
    report, store = IngestReport(), seen.whole()
    try:
        with zipfile.ZipFile(file) as archive:
            stamp = Stamp.model_validate_json(archive.read(STAMP_IN_EXPORT))
            _check_stamp(stamp, store)
            if not store.collection.exists():
                store.collection.create()
            if _TEAM in archive.NameToInfo:  # First, so that no document is ever open.
                report.people = take_team(archive.read(_TEAM))
            moves = Moves(store)
            for saved in _documents(archive, stamp, progress):
                saved.entry.uploaded |= uploaded
                if seen.rights.allows(saved.entry):
                    report += _restore(store, saved, archive, moves)
                else:
                    report.note_failure(saved.entry.source, notice("place_restricted"), False)
    except OSError as error:
        raise UsageError(notice("cannot_open", file.name, error.strerror)) from error
    except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValidationError, ValueError):
        raise UsageError("That file is damaged, or is not from `citewise export`.") from None
    report.without_vectors = seen.passages.count_without_dense()
    return report


def _saved(store: Store, entry: Entry) -> _Saved:
    passages = store.passages.of_version(entry.version or "")
    vectors = store.passages.dense_of([passage.id for passage in passages])
    if len(passages) != entry.passages:
        raise StoreError(f"{entry.source} changed during the export. Run it again.")
    dense = [
        base64.b64encode(np.array(vectors[p.id], "<f4").tobytes()).decode()
        if p.id in vectors
        else None
        for p in passages
    ]
    return _Saved(entry=entry, passages=passages, dense=dense)


def _check_stamp(stamp: Stamp, store: Store) -> None:
    if stamp.format not in READABLE_FORMATS:
        raise UsageError(f"That export is in format {stamp.format}. Upgrade citewise.")
    store.collection.embed_as(store.collection.stamp() or stamp)
    if stamp.fingerprint != store.collection.embedder.fingerprint:
        raise UsageError(
            f"That export was embedded with {stamp.embedder}. Give --collection a new name. If "
            "you had set CITEWISE_EMBEDDER or its prefixes, set them as they were; "
            "`citewise rebuild` can change them after the import."
        )


def _documents(archive: zipfile.ZipFile, stamp: Stamp, progress: Progress) -> Iterator[_Saved]:
    names = [name for name in archive.namelist() if name.startswith(_DOCUMENTS)]
    for done, name in enumerate(names):
        progress(Update("Importing", done, len(names), "files"))
        saved = json.loads(archive.read(name))
        if stamp.format < FIRST_WITH_ITEMS:
            saved["passages"] = with_items(saved["passages"])
        yield _Saved.model_validate(saved)
    progress(Update("Importing", len(names), len(names), "files"))


def _restore(store: Store, saved: _Saved, archive: zipfile.ZipFile, moves: Moves) -> IngestReport:
    version = str(uuid.uuid4())
    entry = saved.entry.model_copy(update={"version": version, "leftovers": []})
    name = f"originals/{entry.id}"
    original = archive.read(name) if name in archive.NameToInfo else None
    # The revision becomes a file's name.
    if original is not None and hashlib.sha256(original).hexdigest() != entry.revision:
        raise ValueError
    old = store.catalogue.get([entry.id]).get(entry.id)
    if old and old.version and (old.revision, old.reading) == (entry.revision, entry.reading):
        if original is not None and old.uploaded:  # The index may have outlived the copy.
            store.originals.keep(old, original)
        return IngestReport(unchanged=1)
    ours = {"document": entry.id, "version": version, "collection": None}
    passages = [p.model_copy(update=ours | {"position": n}) for n, p in enumerate(saved.passages)]
    dense = {
        passage.id: np.frombuffer(base64.b64decode(text), "<f4").tolist()
        for passage, text in zip(passages, saved.dense, strict=True)
        if text
    }
    keywords = store.passages.keywords_of(passages)
    numbers = {item.picture for passage in passages for item in passage.items if item.picture}
    pictures = {number: archive.read(f"pictures/{entry.id}/{number}") for number in numbers}
    entry.passages = len(passages)
    before = old or Entry(root=entry.root, source=entry.source)
    carried = moves.admit(before, entry.revision, lambda: "\n".join(p.text for p in passages))
    revision = revisions.Revision(entry, passages, None, original, pictures)
    revisions.write(store, revisions.Batch([revision], passages, [entry]), keywords, dense)
    replaced = bool(old and old.version)
    report = IngestReport(added=not replaced, updated=replaced, passages=len(passages))
    report.note_warnings(entry.source, carried)
    return report
