"""Which server, if any, owns a data folder.

A server holds a lock for as long as it lives, so an address left by a killed one is never used.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from citewise.core.errors import FolderInUseError, StoreError
from citewise.core.files import make_private, write_output

_LOCK = "server.lock"
_ADDRESS = "server.url"
_KEY = "server.key"
_LOCK_WAIT_SECONDS = 5


def find_server(home: Path) -> str | None:
    try:
        url = (home / _ADDRESS).read_text(encoding="utf-8")
        with FileLock(home / _LOCK, timeout=0.2):  # Another command may be looking too.
            return None
    except Timeout:
        return url or None
    except OSError:
        return None


def local_key(home: Path) -> str | None:
    with suppress(OSError):
        return (home / _KEY).read_text(encoding="utf-8") or None
    return None


def refuse_if_served(home: Path, cure: str) -> None:
    if url := find_server(home):
        raise FolderInUseError(f"The data folder {home} is in use by the server at {url}. {cure}")


@contextmanager
def announced(home: Path, url: str, key: str = "") -> Iterator[None]:
    """`key` lets this account's commands act as an owner, as they could with no server."""
    lock = FileLock(home / _LOCK, timeout=_LOCK_WAIT_SECONDS, thread_local=False)
    try:
        make_private(home)
        lock.acquire()
        write_output(home / _KEY, key.encode(), is_private=True)
        (home / _ADDRESS).write_text(url, encoding="utf-8")
    except Timeout:
        raise FolderInUseError(
            f"The data folder {home} is in use by another server. "
            "Stop it, or set CITEWISE_HOME to another folder."
        ) from None
    except OSError as error:
        raise unwritable(home, error) from error
    try:
        yield
    finally:
        with suppress(OSError):
            (home / _ADDRESS).unlink()
            (home / _KEY).unlink()
        lock.release()


def unwritable(home: Path, error: OSError) -> StoreError:
    return StoreError(
        f"Cannot write to {home}: {error.strerror}. Set CITEWISE_HOME to a folder of your own."
    )
