"""The reading process: a call in, and its result or the reason for none out."""

import os
import pickle
import pkgutil
import queue
import signal
import threading
from typing import IO

from citewise.documents.isolation import heartbeat
from citewise.errors import UnreadableFileError

Call = tuple[str, tuple[object, ...]]


def outcome(function: str, arguments: tuple[object, ...]) -> object:
    try:
        return pkgutil.resolve_name(f"citewise.{function}")(*arguments)
    except UnreadableFileError as error:
        return UnreadableFileError(str(error))
    except MemoryError:
        return UnreadableFileError("it needs more memory than there is; split it")
    except Exception as error:  # noqa: BLE001 - A damaged file can fail anywhere in its parser.
        cause = f"{type(error).__name__}: {error}"[:120]
        return UnreadableFileError(f"it is damaged ({cause}); save or export it again")


def _listen(pipe: IO[bytes], requests: "queue.SimpleQueue[Call]") -> None:
    """On a thread of its own, so that the process ends with its parent even in mid-file."""
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:
        os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides when this process ends.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Nothing that a library prints may land among the replies.
    # On Windows, importing NumPy deadlocks while a thread is reading standard input.
    pipe = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def reply(message: object) -> None:
        try:
            pickle.dump(message, replies)
            replies.flush()
        except OSError:
            os._exit(0)

    heartbeat.listener.set(reply)
    requests: queue.SimpleQueue[Call] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, requests), daemon=True).start()
    while True:
        reply(outcome(*requests.get()))


if __name__ == "__main__":
    main()
