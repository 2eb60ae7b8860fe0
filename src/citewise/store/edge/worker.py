"""The engine's own process. Edge holds the GIL while it works, and would freeze a server."""

import sys
import time
from contextlib import closing
from pathlib import Path

from filelock import FileLock, Timeout

from citewise.core.child import serve
from citewise.core.errors import DiskFullError, FolderInUseError, index_failure
from citewise.core.files import make_private
from citewise.store.edge.shards import Shards

# Long enough for the last owner to finish closing, as when the dev server reloads.
_LOCK_WAIT_SECONDS = 3
_LONGEST_TURN_SECONDS = 200  # An owner that only answers a question is waited for.


class _Engine:
    def __init__(self, folder: Path, is_brief: bool) -> None:
        self._folder, self._is_brief = folder, is_brief
        self._lock = FileLock(folder / "owner.lock", timeout=_LOCK_WAIT_SECONDS)
        self._shards: Shards | None = None

    def handle(self, method: str, *arguments: object) -> object:
        try:
            return getattr(self._shards or self._open(), method)(*arguments)
        except Timeout:
            raise FolderInUseError(
                f"The data folder {self._folder.parent} is in use by another citewise process. "
                "Wait for it or stop it, or set CITEWISE_HOME to another folder."
            ) from None
        except DiskFullError:
            raise
        except Exception as error:  # noqa: BLE001 - Edge raises plain Exception.
            raise index_failure(
                self._folder, getattr(error, "strerror", "") or str(error)
            ) from None

    def close(self) -> None:
        if self._shards:
            self._shards.close()
        self._lock.release(force=True)

    def _take_the_lock(self) -> None:
        """A file beside the lock says that its owner will soon let go."""
        brief, deadline = self._folder / "owner.brief", time.monotonic() + _LONGEST_TURN_SECONDS
        while not self._lock.is_locked:
            try:
                self._lock.acquire()
            except Timeout:
                if not brief.exists() or time.monotonic() > deadline:
                    raise
        if self._is_brief:
            brief.touch()
        else:
            brief.unlink(missing_ok=True)

    def _open(self) -> Shards:
        make_private(self._folder.parent)
        self._folder.mkdir(exist_ok=True)
        self._take_the_lock()
        self._shards = Shards(self._folder)
        return self._shards


if __name__ == "__main__":
    with closing(_Engine(Path(sys.argv[1]), sys.argv[2] == "1")) as engine:
        serve(engine.handle, finishes_its_call=True)
