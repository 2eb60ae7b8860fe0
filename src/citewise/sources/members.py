"""Zip files and mailboxes as folders. A member's path goes on from its archive's."""

import io
import os
import stat
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any

from citewise.core.errors import UnreadableFileError
from citewise.core.messages import notice
from citewise.documents.decoding import decode_name
from citewise.documents.readers import MAX_FILE_BYTES

MAX_MEMBERS = 50_000
MAX_DEPTH = 3
MAX_UNPACKED_BYTES = 4_000_000_000

_SUFFIXES = (".zip", ".mbox")
_HAS_UTF8_NAME, _IS_ENCRYPTED = 0x800, 0x1

Opener = Callable[[], IO[bytes]]


@dataclass(frozen=True)
class Member:
    size: int
    read: Callable[[], bytes]


def is_archive(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


def members_of(archive: Path) -> dict[str, Member]:
    """By their paths in it, with those of the archives that it holds. Raises if over a limit."""
    found = archive.stat()
    return _index(archive, (found.st_size, found.st_mtime_ns, found.st_ctime_ns))


def member_at(path: Path) -> tuple[Path, Member] | None:
    """And the archive on disk that has it."""
    for archive in path.parents:
        if is_archive(archive.name) and os.path.isfile(archive):  # noqa: PTH113 - It never raises.
            with suppress(OSError, UnreadableFileError):
                member = members_of(archive).get(path.relative_to(archive).as_posix())
                return (archive, member) if member else None
    return None


@lru_cache(maxsize=64)
def _index(archive: Path, state: tuple[int, ...]) -> dict[str, Member]:
    found: dict[str, Member] = {}
    unpacked = 0
    waiting: list[tuple[str, str, Opener, int]] = [("", archive.name, partial(_open, archive), 1)]
    while waiting:
        prefix, name, opener, depth = waiting.pop()
        try:
            own = _in_mailbox(opener) if name.lower().endswith(".mbox") else _in_zip(opener)
        except UnreadableFileError as error:
            if not prefix or error.notice.has("archive_too_many"):
                raise
            found[prefix[:-1]] = Member(0, partial(_refuse, error))  # It costs only itself.
            continue
        unpacked += sum(member.size for member in own.values())
        _check_count(len(found) + len(own) + len(waiting))
        if unpacked > MAX_UNPACKED_BYTES:
            too_large = notice("file_unpacks_too_large", MAX_UNPACKED_BYTES // 10**9)
            raise UnreadableFileError(too_large.then(notice("unpack_it")))
        for inner, member in own.items():
            if not is_archive(inner):
                found[prefix + inner] = member
            elif depth == MAX_DEPTH or member.size > MAX_FILE_BYTES:
                cause = notice("archive_nested", MAX_DEPTH, MAX_FILE_BYTES // 10**6)
                refusal = UnreadableFileError(cause.then(notice("unpack_it")))
                found[prefix + inner] = Member(0, partial(_refuse, refusal))
            else:
                waiting.append((f"{prefix}{inner}/", inner, partial(_unpacked, member), depth + 1))
    return found


def _open(archive: Path) -> IO[bytes]:
    return archive.open("rb")


def _unpacked(member: Member) -> IO[bytes]:
    return io.BytesIO(_content(member))


@lru_cache(maxsize=MAX_DEPTH)
def _content(member: Member) -> bytes:
    return member.read()


def _refuse(error: UnreadableFileError) -> bytes:
    raise UnreadableFileError(error.notice)


def _check_count(count: int) -> None:
    if count > MAX_MEMBERS:
        too_many = notice("archive_too_many", f"{MAX_MEMBERS:,}")
        raise UnreadableFileError(too_many.then(notice("split_it")))


def _in_mailbox(opener: Opener) -> dict[str, Member]:
    from citewise.sources import mailboxes  # The mail reader is slow to import.

    def read(start: int, end: int) -> bytes:
        with opener() as file:
            file.seek(start)
            return mailboxes.as_eml(file.read(end - start))

    with opener() as file:
        starts = list(islice(mailboxes.message_starts(file), MAX_MEMBERS + 2))
        _check_count(len(starts) - 1)
        if len(starts) == 1 and starts[0]:
            raise UnreadableFileError(notice("file_wrong_extension").then(notice("export_again")))
        messages = mailboxes.named_messages(file, starts)
        return _distinct((name, Member(b - a, partial(read, a, b))) for name, (a, b) in messages)


def _in_zip(opener: Opener) -> dict[str, Member]:
    try:
        archive = zipfile.ZipFile(_Reopened(opener))
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise UnreadableFileError(
            notice("file_wrong_extension").then(notice("export_again"))
        ) from None
    files = [
        each
        for each in archive.infolist()
        if not each.filename.endswith(("/", "\\")) and not stat.S_ISLNK(each.external_attr >> 16)
    ]
    _check_count(len(files))
    named = zip(_names_of(files), files, strict=True)
    return _distinct((n, Member(f.file_size, partial(_extract, archive, f))) for n, f in named if n)


def _names_of(files: list[zipfile.ZipInfo]) -> Iterator[str]:
    """Windows writes names in its own code page, and none may lead out of the archive."""
    plain = [each for each in files if not each.flag_bits & _HAS_UTF8_NAME]
    names: dict[str, str] = {}
    with suppress(ValueError):
        together = decode_name(b"\n".join(each.filename.encode("cp437") for each in plain))
        names = dict(zip((each.filename for each in plain), together.split("\n"), strict=True))
    for each in files:
        parts = names.get(each.filename, each.filename).replace("\\", "/").split("/")
        yield "/".join(part.replace(":", "_") for part in parts if part not in ("", ".", ".."))


def _extract(archive: zipfile.ZipFile, file: zipfile.ZipInfo) -> bytes:
    if file.flag_bits & _IS_ENCRYPTED:
        raise UnreadableFileError(notice("file_needs_password").then(notice("unpack_it")))
    try:
        with archive.open(file) as content:
            return content.read(file.file_size + 1)  # So a false size cannot fill the memory.
    except Exception as error:  # noqa: BLE001 - Each kind of compression has errors of its own.
        raise UnreadableFileError(notice("file_damaged", error).then(notice("unpack_it"))) from None


def _distinct(members: Iterable[tuple[str, Member]]) -> dict[str, Member]:
    found: dict[str, Member] = {}
    counts: Counter[str] = Counter()
    for name, member in members:
        path, own = PurePosixPath(name), name
        while own in found:
            counts[name] += 1
            own = str(path.with_name(f"{path.stem} ({counts[name] + 1}){path.suffix}"))
        found[own] = member
    return found


class _Reopened(io.RawIOBase):
    """Open only while it is read, since Windows cannot replace a file that is held open."""

    def __init__(self, opener: Opener) -> None:
        self._opener, self._at = opener, 0

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._at

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        with self._opener() as file:
            file.seek(self._at)
            self._at = file.seek(offset, whence)
        return self._at

    def read(self, size: int = -1) -> Any:
        with self._opener() as file:
            file.seek(self._at)
            data = file.read(size)
        self._at += len(data)
        return data
