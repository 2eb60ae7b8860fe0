"""Read files in a child process, so that a reader that crashes or hangs costs only its file."""

import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, cast

from citewise.documents.document import Document
from citewise.errors import UnreadableFileError

SILENCE_SECONDS = 120.0
_MORE_SECONDS_PER_MEGABYTE = 5
# -P: a file in the user's current folder must not shadow a module.
COMMAND = (sys.executable, "-P", "-m", "citewise.documents.worker")

Reply = Document | UnreadableFileError | float | None


class IsolatedReader:
    """For one thread. The child starts on first use."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._replies: queue.SimpleQueue[Reply] = queue.SimpleQueue()

    def read(self, name: str, data: bytes, on_beat: Callable[[float], None]) -> Document:
        patience = SILENCE_SECONDS + _MORE_SECONDS_PER_MEGABYTE * len(data) / 1e6
        try:
            self._send(name, data)
            while isinstance(reply := self._replies.get(timeout=patience), float):
                on_beat(reply)
        except queue.Empty:
            self.close()
            raise UnreadableFileError(
                f"its reader made no progress for {patience:.0f} seconds; save or export it again"
            ) from None
        except BaseException:
            self.close()  # Its reply would be taken for the next file's.
            raise
        if reply is None:
            self.close()
            raise UnreadableFileError("its reader crashed; save or export it again")
        if isinstance(reply, UnreadableFileError):
            raise reply
        return reply

    def close(self) -> None:
        child, self._child = self._child, None
        if child is not None:
            child.kill()
            child.wait()
            with suppress(OSError):
                cast(IO[bytes], child.stdin).close()

    def _send(self, name: str, data: bytes) -> None:
        if self._child is None or self._child.poll() is not None:
            self.close()
            self._child = subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            self._replies = queue.SimpleQueue()
            pipes = self._child.stdout, self._replies
            threading.Thread(target=_forward, args=pipes, daemon=True).start()
        requests = cast(IO[bytes], self._child.stdin)
        with suppress(OSError):  # A child that died is noticed by its silence.
            pickle.dump((name, data), requests)
            requests.flush()


def _forward(pipe: IO[bytes], replies: "queue.SimpleQueue[Reply]") -> None:
    """Pipes have no timeout on Windows, and queues do."""
    with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            replies.put(pickle.load(pipe))
    replies.put(None)
