"""The files behind citations. Uploads are kept by hash; other files stay where they are."""

import hashlib
import shutil
from contextlib import suppress
from pathlib import Path

from citewise.data_folder import make_private
from citewise.documents.folders import load
from citewise.errors import StoreError, UnreadableFileError
from citewise.library.storage.records import Entry


class Originals:
    def __init__(self, home: Path, collection: str) -> None:
        self._home, self._folder = home, home / "originals" / collection

    def keep(self, entry: Entry, data: bytes) -> None:
        if entry.holds_secrets:  # A copy would pass them on to every export.
            return
        file = self._folder / entry.id / entry.revision
        try:
            make_private(self._home)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
        except OSError as error:
            raise StoreError(
                f"Cannot keep {entry.source} in {self._folder}: {error.strerror}. Free some space."
            ) from error

    def get(self, entry: Entry) -> bytes | None:
        """The content that is indexed, or None if the file is gone or has changed since."""
        if not entry.revision.isalnum():
            return None
        kept = self._folder / entry.id / entry.revision
        with suppress(UnreadableFileError):
            data = load(kept if entry.uploaded else Path(entry.root, entry.source))
            if hashlib.sha256(data).hexdigest() == entry.revision:
                return data
        return None

    def is_on_disk(self, entry: Entry) -> bool:
        return not entry.uploaded and Path(entry.root).is_dir()

    def drop_all_but_current(self, entry: Entry) -> None:
        folder = self._folder / entry.id
        if entry.holds_secrets or not (entry.uploaded and entry.revision):
            return shutil.rmtree(folder, ignore_errors=True)
        for file in folder.glob("*"):
            if file.name != entry.revision:
                with suppress(OSError):
                    file.unlink()
        return None
