"""Write files so that nothing of the user's is replaced, and no other account can read them."""

import os
import stat
import uuid
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from citewise.core.errors import UsageError

STAMP_IN_EXPORT = "stamp.json"

_CONTENTS = ("index", "originals", "server")
_OWNER = stat.S_IRUSR | stat.S_IWUSR
_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def check_output(file: Path, kind: str, is_ours: Callable[[Path], bool], force: bool) -> None:
    """Only an earlier output of the same `kind` may be overwritten, unless `force`."""
    with suppress(OSError):  # Writing it will fail too, with the cause.
        if file.exists() and not file.is_file():
            raise UsageError(f"{file} is a folder or a device. Name a file.")
        if not force and file.stat().st_size and not (os.access(file, os.R_OK) and is_ours(file)):
            raise UsageError(
                f"{file} exists, and is not an earlier {kind}. Choose another name, or use --force."
            )


def check_export_target(file: Path, force: bool) -> None:
    check_output(file, "export", _is_export, force)


def _is_export(file: Path) -> bool:
    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(file) as archive:
        return b'"fingerprint"' in archive.read(STAMP_IN_EXPORT)
    return False


@contextmanager
def replacing(file: Path, is_private: bool = False) -> Iterator[Path]:
    """Gives a path to write to, which takes the file's place if nothing goes wrong.

    A file that was closed to other accounts stays closed.
    """
    partial = file.with_name(f"{file.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        mode = stat.S_IMODE(file.stat().st_mode) | _OWNER if file.exists() else 0o666
        partial.touch(_OWNER if is_private else mode, exist_ok=False)
        yield partial
        partial.replace(file)
    except OSError as error:
        raise UsageError(f"Cannot write {file}: {error.strerror}. Choose another place.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def make_private(home: Path) -> None:
    """Make the folder, or close one that is there. Raises OSError if it cannot be made."""
    home.mkdir(mode=stat.S_IRWXU, parents=True, exist_ok=True)
    if not _closed(home):  # It is shared, as /tmp is, or it is another account's volume.
        for name in _CONTENTS:
            (home / name).mkdir(mode=stat.S_IRWXU, exist_ok=True)
            _closed(home / name)
        (home / "conversations.sqlite").touch(mode=_OWNER)
        for file in home.glob("conversations.sqlite*"):
            _closed(file)


def _closed(path: Path) -> bool:
    """Take away what others may do with it, and say whether that could be done."""
    with suppress(OSError):
        mode = stat.S_IMODE(path.stat().st_mode)
        if mode & stat.S_ISVTX:
            return False
        if mode & _OTHERS:
            path.chmod(mode & ~_OTHERS)
        return True
    return False


def write_output(file: Path, data: bytes, is_private: bool = False) -> None:
    with replacing(file, is_private) as partial:
        partial.write_bytes(data)


def check_is_new(file: Path, force: bool) -> None:
    """For a file that the user may go on to edit, so that even our own is not overwritten."""
    if file.exists() and not (force and file.is_file()):
        raise UsageError(f"{file} exists. Choose another name, or use --force.")
    if not file.parent.is_dir():
        raise UsageError(f"There is no folder {file.parent}. Choose another place.")
