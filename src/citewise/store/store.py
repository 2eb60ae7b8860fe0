"""Everything that is kept for one collection: its catalogue, passages and original files."""

import hashlib
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, cast

from citewise.core.access import Caller
from citewise.core.errors import UnreadableFileError
from citewise.core.messages import Notice, notice
from citewise.core.passage import Entry, point_id
from citewise.migrations.notices import entry_as_today
from citewise.sources.contents import load, on_disk, state_of
from citewise.store.collection import Collection, bare_point
from citewise.store.engine import KIND, all_of, among
from citewise.store.originals import Originals
from citewise.store.passages import Hidden, Passages
from citewise.store.pictures import Pictures
from citewise.store.records import LONGEST_TRUST
from citewise.store.rights import Rights, places_of

_DOCUMENTS = all_of(among(KIND, ["document"]))
_CHANGE_ID = point_id("change")
_FIRST_READING_FREE_OF_FONTS = 5  # Before it, the machine's fonts could change a PDF's digits.


def entry_in(payload: Any) -> Entry:
    return Entry.model_validate(entry_as_today(dict(payload)))


class _View(NamedTuple):
    entries: list[Entry]
    hidden: Hidden


class Catalogue:
    """It is read once and kept. Where others can write too, one point says when it has changed.

    It lists only what `rights` allows. The restrictions are read after the entries, as one that
    comes with a moved document is written before it.
    """

    def __init__(self, collection: Collection, rights: Rights) -> None:
        self._collection, self._memory = collection, collection.connection.memory
        self._rights = rights

    def entries(self) -> list[Entry]:
        return list(self._view().entries)

    def by_revision(self) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {}
        with self._memory.lock:
            entries = list(self._held().values())
        for entry in self._allowed(each for each in entries if each.revision):
            found.setdefault(entry.revision, []).append(entry)
        return found

    def hidden(self) -> Hidden:
        return self._view().hidden if self._rights.denied() else Hidden()

    def _view(self) -> _View:
        """Callers with the same rights share it, until the catalogue changes."""
        with self._memory.lock:
            held, denied = self._held(), self._rights.denied()
            if (key := (self._collection.name, denied)) not in self._memory.views:
                closed = (k for k, e in held.items() if not denied.isdisjoint(places_of(e)))
                ids = frozenset(closed if denied else ())
                shown = (entry for k, entry in held.items() if k not in ids)
                in_order = sorted(shown, key=lambda entry: (entry.source, entry.root))
                self._memory.views[key] = _View(in_order, Hidden.among(ids, held.keys()))
            return cast(_View, self._memory.views[key])

    def _held(self) -> dict[str, Entry]:
        self._forget_if_changed()
        if (name := self._collection.name) not in self._memory.catalogues:
            points = self._collection.scroll(_DOCUMENTS)
            self._memory.catalogues[name] = {p["id"]: entry_in(p["payload"]) for p in points}
            self._memory.views.clear()
        return self._memory.catalogues[name]

    def _allowed(self, entries: Iterable[Entry]) -> list[Entry]:
        found, denied = list(entries), self._rights.denied()
        return [each for each in found if denied.isdisjoint(places_of(each))] if denied else found

    def _forget_if_changed(self) -> None:
        if self._memory.is_sole_writer:
            return
        name, change = self._collection.name, self._collection.payloads([_CHANGE_ID])
        known, read_at = self._memory.seen.get(name, (None, 0))
        if change != known or time.monotonic() > read_at + LONGEST_TRUST:
            self._memory.catalogues.pop(name, None)
            self._memory.seen[name] = change, time.monotonic()

    def some(self, count: int) -> list[Entry]:
        if self._rights.denied():
            return sorted(self.entries(), key=lambda entry: entry.revision)[:count]
        points = islice(self._collection.scroll(_DOCUMENTS, page_size=count), count)
        return self._allowed(entry_in(point["payload"]) for point in points)

    def get(self, ids: Iterable[str]) -> dict[str, Entry]:
        payloads = self._collection.payloads(sorted(set(ids)))
        found = (payload for payload in payloads if payload.get(KIND) == "document")
        return {entry.id: entry for entry in self._allowed(map(entry_in, found))}

    def save(self, entries: Sequence[Entry]) -> None:
        with self._changing() as held:
            self._collection.upsert([bare_point(e.id, "document", e.model_dump()) for e in entries])
            held.update((entry.id, entry.model_copy()) for entry in entries)

    def delete(self, entries: Sequence[Entry]) -> None:
        with self._changing() as held:
            self._collection.delete_points([entry.id for entry in entries])
            for entry in entries:
                held.pop(entry.id, None)

    @contextmanager
    def _changing(self) -> Iterator[dict[str, Entry]]:
        """After a write that failed, the catalogue is read again."""
        with self._memory.lock:
            held = self._memory.catalogues.pop(self._collection.name, None)
            self._memory.views.clear()
            yield {} if held is None else held
            if not self._memory.is_sole_writer:
                self._collection.upsert(
                    [bare_point(_CHANGE_ID, "change", {"id": uuid.uuid4().hex})]
                )
            elif held is not None:
                self._memory.catalogues[self._collection.name] = held


class Store:
    """As one caller may see it. All reading goes through here, and so is held to their rights."""

    def __init__(self, collection: Collection, home: Path, caller: Caller) -> None:
        self.collection, self._home = collection, home
        self.rights = Rights(collection, caller)
        self.catalogue = Catalogue(collection, self.rights)
        self.passages = Passages(collection, cache(self.catalogue.hidden))
        self.pictures = Pictures(collection)
        self.originals = Originals(home, collection)

    def whole(self) -> "Store":
        """With nothing hidden. A write must see all that it could affect."""
        return Store(self.collection, self._home, Caller())

    def staleness(self, entry: Entry) -> Notice | None:
        """Why the indexed text may not be the file's, if it may not."""
        if entry.error:
            return notice("source_unreadable", entry.source)
        # With a Qdrant server, the file may be on whichever machine ingested it.
        file = on_disk(entry.root, entry.source)
        if not entry.uploaded and (state := state_of(file)):
            if _revision_of(file, state) not in (None, entry.revision):
                return notice("source_changed", entry.source)
        elif not entry.uploaded and self.collection.is_embedded:
            return notice("source_gone", entry.source)
        if entry.reading < _FIRST_READING_FREE_OF_FONTS and entry.source.lower().endswith(".pdf"):
            return notice("source_read_earlier", entry.source)
        doubts = (each for each in entry.warnings if each.code == "old_format")
        return next((notice("source_in_doubt", entry.source, each) for each in doubts), None)


@lru_cache(maxsize=1024)
def _revision_of(file: Path, state: tuple[int, ...]) -> str | None:
    """None if it cannot be read. `state` has it hashed again only when it may have changed."""
    with suppress(OSError, UnreadableFileError):
        if not file.is_file():  # It is in an archive; or it is a pipe, and is refused.
            return hashlib.sha256(load(file)).hexdigest()
        with file.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    return None
