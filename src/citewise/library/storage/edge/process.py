"""The parent's end of the pipe to the engine."""

import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

from citewise.errors import FolderInUseError, StoreError


class EngineProcess:
    """Starts the child on first use, and again if it has died."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.RLock()
        self._child: subprocess.Popen[bytes] | None = None

    def call(self, method: str, *arguments: object) -> Any:
        request = pickle.dumps((method, arguments))
        with self._lock:
            if self._child is None or self._child.poll() is not None:
                self._start()
            return self._exchange(request)

    def close(self) -> None:
        with self._lock:
            child, self._child = self._child, None
            if child is not None:
                for pipe in (child.stdin, child.stdout):
                    with suppress(OSError):
                        cast(IO[bytes], pipe).close()
                child.wait()

    def _start(self) -> None:
        self.close()
        # -P: a json.py in the user's current folder must not shadow the real one.
        command = [
            sys.executable,
            "-P",
            "-m",
            "citewise.library.storage.edge.worker",
            str(self._folder),
        ]
        self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        try:
            self._exchange(b"")
        except (FolderInUseError, StoreError):
            self.close()
            raise

    def _exchange(self, request: bytes) -> Any:
        child = cast("subprocess.Popen[bytes]", self._child)
        requests, replies = cast(IO[bytes], child.stdin), cast(IO[bytes], child.stdout)
        try:
            requests.write(request)
            requests.flush()
            reply = pickle.load(replies)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            self.close()
            raise self._failure("its process stopped") from error
        except BaseException:
            self.close()  # After Ctrl-C, the unread reply would be taken for the next one.
            raise
        if "busy" in reply:
            raise FolderInUseError(
                f"The data folder {self._folder.parent} is in use by another citewise process. "
                "Wait for it or stop it, or set CITEWISE_HOME to another folder."
            )
        if "error" in reply:
            raise self._failure(reply["error"])
        return reply["result"]

    def _failure(self, cause: str) -> StoreError:
        return StoreError(
            f"The index in {self._folder} failed: {cause}. Check that the folder is writable and "
            "the disk has space. If the index is damaged, restore a backup, or "
            "move that folder away and ingest or import again."
        )
