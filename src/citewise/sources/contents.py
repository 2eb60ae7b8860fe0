"""A file's bytes and state, whether it lies on the disk or in an archive."""

import os
from contextlib import suppress
from pathlib import Path, PurePosixPath

from citewise.core.errors import UnreadableFileError
from citewise.core.messages import notice
from citewise.documents.decoding import decode_name
from citewise.documents.readers import MAX_FILE_BYTES, reader_for
from citewise.sources.members import is_archive, member_at

LOCKED = "file_locked"  # The failure's code.


def load(path: Path) -> bytes:
    try:
        inside = None if path.is_file() else member_at(path)
        if not (inside or path.is_file()):
            raise UnreadableFileError(notice("file_not_regular"))
        if (inside[1].size if inside else path.stat().st_size) > MAX_FILE_BYTES:
            raise UnreadableFileError(
                notice("file_too_large", MAX_FILE_BYTES // 10**6).then(notice("split_it"))
            )
        return inside[1].read() if inside else path.read_bytes()
    except OSError as error:
        raise UnreadableFileError(notice(LOCKED, error.strerror)) from error


def load_document(path: Path) -> bytes:
    """A file of a kind that has no reader is refused before it is loaded."""
    if not is_archive(path.name):  # One that was not opened says why when it is loaded.
        reader_for(path.name)
    return load(path)


def is_there(path: Path) -> bool:
    return os.path.isfile(path) or member_at(path) is not None  # noqa: PTH113 - It never raises.


def state_of(file: Path) -> tuple[int, ...]:
    """Something that changes whenever the file does, and is quicker to get than its hash."""
    try:
        found = file.stat()
    except (OSError, ValueError):
        return state_of(inside[0]) if (inside := member_at(file)) else ()
    return found.st_size, found.st_mtime_ns, found.st_ctime_ns


def as_text(path: Path) -> str:
    """A path that JSON can hold. A name from Chinese Windows may be in GBK."""
    text = path.as_posix()
    return text if text.isprintable() else "/".join(map(_name_as_text, text.split("/")))


def on_disk(root: str, source: str) -> Path:
    """The path that `as_text` gave these for."""
    path = Path(root, source)
    if str(path).isascii() or is_there(path):
        return path
    found = Path()
    for name in PurePosixPath(root, source).parts:
        folder, found = found, found / name
        with suppress(OSError, ValueError):
            others = () if found.exists() else folder.iterdir()
            found = next((each for each in others if _name_as_text(each.name) == name), found)
    return found


def _name_as_text(name: str) -> str:
    return decode_name(os.fsencode(name))
