"""The files that were uploaded. They lie where the index does, so they last as long as it."""

import base64
import hashlib
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

from citewise.core.errors import StoreError, UnreadableFileError
from citewise.core.files import make_private
from citewise.core.passage import Entry, point_id
from citewise.sources.contents import load, on_disk
from citewise.store.collection import Collection, bare_point
from citewise.store.engine import all_of

_PART_BYTES = 2_000_000  # For one point, and so for one request.


class Originals:
    def __init__(self, home: Path, collection: Collection) -> None:
        self._home, self._collection = home, collection
        self._folder = home / "originals" / collection.name

    def keep(self, entry: Entry, data: bytes) -> None:
        if entry.is_withheld:  # It would never be given out.
            return None
        if not self._collection.is_embedded:  # A container's disk would not last.
            return self._keep_in_qdrant(entry, data)
        file = self._folder / entry.id / entry.revision
        try:
            make_private(self._home)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
        except OSError as error:
            raise StoreError(
                f"Cannot keep {entry.source} in {self._folder}: {error.strerror}. Free some space."
            ) from error
        return None

    def get(self, entry: Entry) -> bytes | None:
        """The content that is indexed, or None if the file is gone or has changed since."""
        if not entry.revision.isalnum():
            return None
        kept = self._folder / entry.id / entry.revision
        if self._is_in_qdrant(entry):
            data = self._from_qdrant(entry)
            return data if hashlib.sha256(data).hexdigest() == entry.revision else None
        with suppress(UnreadableFileError):
            data = load(kept if entry.uploaded else on_disk(entry.root, entry.source))
            if hashlib.sha256(data).hexdigest() == entry.revision:
                return data
        return None

    def has(self, entry: Entry) -> bool:
        """As `get` would say, but with nothing fetched from a Qdrant server."""
        if not self._is_in_qdrant(entry):
            return self.get(entry) is not None
        first = point_id("original", entry.version, 0)
        return self._collection.count(all_of({"has_id": [first]})) > 0

    def _is_in_qdrant(self, entry: Entry) -> bool:
        """An earlier release kept every copy on the disk."""
        kept = self._folder / entry.id / entry.revision
        return entry.uploaded and not (self._collection.is_embedded or kept.exists())

    def is_on_disk(self, entry: Entry) -> bool:
        return not entry.uploaded and Path(entry.root).is_dir()

    def drop_all_but_current(self, entry: Entry) -> None:
        folder = self._folder / entry.id
        if entry.is_withheld or not (entry.uploaded and entry.revision):
            return shutil.rmtree(folder, ignore_errors=True)
        for file in folder.glob("*"):
            if file.name != entry.revision:
                with suppress(OSError):
                    file.unlink()
        return None

    def _keep_in_qdrant(self, entry: Entry, data: bytes) -> None:
        """The points belong to the version, so they go when its passages do."""
        owner = {"document": entry.id, "version": entry.version}
        # The first goes last, so that a file which has it is whole.
        for number, start in reversed([*enumerate(range(0, len(data) + 1, _PART_BYTES))]):
            content = base64.b64encode(data[start : start + _PART_BYTES]).decode()
            key = point_id("original", entry.version, number)
            self._collection.upsert(
                [bare_point(key, "original", {"metadata": owner, "content": content})]
            )

    def _from_qdrant(self, entry: Entry) -> bytes:
        parts: list[bytes] = []
        for number in count():
            found = self._collection.payloads([point_id("original", entry.version, number)])
            parts += (base64.b64decode(part["content"]) for part in found)
            if not found or len(parts[-1]) < _PART_BYTES:
                break
        return b"".join(parts)
