"""Read files in a child process, so that a reader that crashes or hangs costs only its file."""

import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, TYPE_CHECKING, cast

from citewise.documents.document import Document
from citewise.errors import UnreadableFileError

if TYPE_CHECKING:
    from citewise.documents.formats.pdf.preview import Preview
    from citewise.text.bm25 import Weights

SILENCE_SECONDS = 120.0
_MORE_SECONDS_PER_MEGABYTE = 5
# -P: a file in the user's current folder must not shadow a module.
COMMAND = (sys.executable, "-P", "-m", "citewise.documents.isolation.worker")


class IsolatedReader:
    """For one thread. The child starts on first use."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._replies: queue.SimpleQueue[object] = queue.SimpleQueue()

    def read(self, name: str, data: bytes, on_beat: Callable[[float], None]) -> Document:
        return cast(
            Document,
            self._call("documents.readers:read_document", (name, data), len(data), on_beat),
        )

    def preview(self, data: bytes, page: int, quote: str, before: str) -> "Preview":
        found = self._call(
            "documents.formats.pdf.preview:preview",
            (data, page, quote, before),
            len(data),
            lambda _: None,
        )
        return cast("Preview", found)

    def weigh(self, texts: list[str]) -> "list[Weights]":
        return cast(
            "list[Weights]",
            self._call("text.bm25:weights_of", (texts,), sum(map(len, texts)), lambda _: None),
        )

    def interrupt(self) -> None:
        """From any thread. The call in progress then fails."""
        if child := self._child:
            child.kill()

    def _call(
        self,
        function: str,
        arguments: tuple[object, ...],
        size: int,
        on_beat: Callable[[float], None],
    ) -> object:
        patience = SILENCE_SECONDS + _MORE_SECONDS_PER_MEGABYTE * size / 1e6
        try:
            self._send(function, arguments)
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

    def _send(self, *request: object) -> None:
        if self._child is None or self._child.poll() is not None:
            self.close()
            self._child = subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            self._replies = queue.SimpleQueue()
            pipes = self._child.stdout, self._replies
            threading.Thread(target=_forward, args=pipes, daemon=True).start()
        requests = cast(IO[bytes], self._child.stdin)
        with suppress(OSError):  # A child that died is noticed by its silence.
            pickle.dump(request, requests)
            requests.flush()


def _forward(pipe: IO[bytes], replies: "queue.SimpleQueue[object]") -> None:
    """Pipes have no timeout on Windows, and queues do."""
    with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            replies.put(pickle.load(pipe))
    replies.put(None)
