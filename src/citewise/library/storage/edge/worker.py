"""The child process: a request in and a reply out, until its input closes.

Edge holds the GIL while it works, so in the server's own process it would freeze every request.
"""

import os
import pickle
import signal
import sys
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from citewise.data_folder import make_private
from citewise.library.storage.edge.shards import Shards

# Long enough for the last owner to finish closing, as when the dev server reloads.
_LOCK_WAIT_SECONDS = 3


def serve(folder: Path, requests: BinaryIO, replies: BinaryIO) -> None:
    def reply(**message: object) -> None:
        pickle.dump(message, replies)
        replies.flush()

    lock = FileLock(folder / "owner.lock", timeout=_LOCK_WAIT_SECONDS)
    try:
        make_private(folder.parent)
        folder.mkdir(exist_ok=True)
        lock.acquire()
        shards = Shards(folder)
    except Timeout:
        return reply(busy=True)
    except OSError as error:
        return reply(error=error.strerror or str(error))
    try:
        reply(result=None)
        while True:
            try:
                method, arguments = pickle.load(requests)
            except (EOFError, pickle.UnpicklingError):  # The parent has gone, perhaps in mid-write.
                break
            try:
                result = getattr(shards, method)(*arguments)
            except Exception as error:  # noqa: BLE001 - Edge raises plain Exception.
                reply(error=str(error))
            else:
                reply(result=result)
    finally:
        shards.close()
        lock.release()


def main() -> None:
    # Ctrl-C reaches the whole process group; the parent decides when this process ends.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Nothing that the engine prints may land among the replies.
    try:
        serve(Path(sys.argv[1]), sys.stdin.buffer, replies)
    except BrokenPipeError:
        os._exit(0)


if __name__ == "__main__":
    main()
