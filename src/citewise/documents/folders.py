"""Find and load the files under a path."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from citewise.documents.ignoring import Rules
from citewise.errors import UnreadableFileError, UsageError
from citewise.settings import expanded

MAX_FILE_BYTES = 200_000_000

LOCKED = "it cannot be opened"

States = dict[Path, tuple[int, ...]]


@dataclass(frozen=True)
class Listing:
    path: Path
    root: Path
    files: list[Path] = field(default_factory=list)
    passed_over: dict[Path, str] = field(default_factory=dict)  # With the reason.
    unreadable: dict[Path, str] = field(default_factory=dict)


def list_files(given: Path) -> Listing:
    """A folder's files, or one file with its folder as the root."""
    path = expanded(given)
    try:
        path.stat()
    except OSError as error:
        raise UsageError(f"Cannot open {given}: {error.strerror}. Check the path.") from error
    if not path.is_dir():
        root = path.parent.resolve()
        return Listing(root / path.name, root, [root / path.name])
    listing = Listing(path.resolve(), path.resolve())
    _walk(listing.root, listing, Rules(), seen=set())
    return listing


def load(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise UnreadableFileError("it is a broken link or not a regular file")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UnreadableFileError(f"it is over {MAX_FILE_BYTES // 10**6} MB; split it")
        return path.read_bytes()
    except OSError as error:
        raise UnreadableFileError(f"{LOCKED} ({error.strerror})") from error


def states_of(listing: Listing) -> States:
    """Something that changes whenever a file does, and is quicker to get than its hash."""
    states: States = {}
    for file in listing.files:
        try:
            found = file.stat()
            states[file] = found.st_size, found.st_mtime_ns, found.st_ctime_ns
        except OSError:
            states[file] = ()
    return states


def real(path: Path) -> Path:
    """`Path.resolve` raises in a loop of links."""
    return Path(os.path.realpath(path))


def as_text(path: Path) -> str:
    """A path that JSON can hold, even when its bytes are not UTF-8."""
    return os.fsencode(path.as_posix()).decode("utf-8", errors="backslashreplace")


def _walk(folder: Path, listing: Listing, rules: Rules, seen: set[Path]) -> None:
    target = real(folder)
    # A link back into the root would index the same files under a second name.
    if target in seen or (target != folder and _overlaps(target, listing.root)):
        return
    seen.add(target)
    try:
        rules = rules.within(folder)
        entries = [(entry, entry.is_dir()) for entry in sorted(folder.iterdir())]
    except OSError as error:
        listing.unreadable[folder] = f"the folder cannot be opened ({error.strerror})"
        return
    for entry, is_folder in entries:
        if reason := rules.reason_to_pass_over(entry, is_folder):
            listing.passed_over[entry] = reason
        elif is_folder:
            _walk(entry, listing, rules, seen)
        else:
            listing.files.append(entry)


def _overlaps(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)
