"""Find and load the files under a path, without those that are to be left out."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from citewise.core.errors import UnreadableFileError, UsageError
from citewise.core.messages import Notice, notice
from citewise.core.settings import expanded
from citewise.documents.ignored_names import SECRETS, reasons_to_ignore
from citewise.documents.readers import MAX_FILE_BYTES, may_have_attachments
from citewise.sources.ignoring import OWN_IGNORE, Rules, is_ignored_by_the_user

LOCKED = "file_locked"  # The failure's code.
OUTWARD_LINK = "links that lead out of the folder"
IGNORED_LINK = "links to files that are passed over"

States = dict[Path, tuple[int, ...]]


@dataclass(frozen=True)
class Listing:
    path: Path
    root: Path
    files: list[Path] = field(default_factory=list)
    passed_over: dict[Path, str] = field(default_factory=dict)  # With the reason.
    unreadable: dict[Path, Notice] = field(default_factory=dict)
    empty_folders: list[Path] = field(default_factory=list)
    mail_rules: dict[Path, Rules] = field(default_factory=dict)  # For each mail's attachments.

    def add(self, file: Path, rules: Rules) -> None:
        self.files.append(file)
        if may_have_attachments(file.name):
            self.mail_rules[file] = rules


def list_files(given: Path) -> Listing:
    """A folder's files, or one file with its folder as the root."""
    path = expanded(given)
    try:
        path.stat()
    except OSError as error:
        raise UsageError(notice("cannot_open", given, error.strerror)) from error
    is_folder = path.is_dir()
    root = (path if is_folder else path.parent).resolve()
    listing = Listing(named := root if is_folder else root / path.name, root)
    target = real(named)
    if is_ignored_by_the_user(named):
        listing.passed_over[named] = OWN_IGNORE
    elif target != named and (
        is_ignored_by_the_user(target) or SECRETS in reasons_to_ignore(target.name)
    ):
        listing.passed_over[named] = IGNORED_LINK
    elif is_folder:
        _walk(listing)
    else:
        listing.add(named, Rules.above(named))
    return listing


def load(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise UnreadableFileError(notice("file_not_regular"))
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UnreadableFileError(
                notice("file_too_large", MAX_FILE_BYTES // 10**6).then(notice("split_it"))
            )
        return path.read_bytes()
    except OSError as error:
        raise UnreadableFileError(notice(LOCKED, error.strerror)) from error


def states_of(listing: Listing) -> States:
    """Something that changes whenever a file does, and is quicker to get than its hash."""
    states: States = {}
    for file in listing.files:
        rules = listing.mail_rules.get(file, Rules())
        states[file] = sum(map(state_of, rules.files), start=state_of(file))
    return states


def state_of(file: Path) -> tuple[int, ...]:
    try:
        found = file.stat()
    except (OSError, ValueError):
        return ()
    return found.st_size, found.st_mtime_ns, found.st_ctime_ns


def real(path: Path) -> Path:
    """`Path.resolve` raises in a loop of links."""
    return Path(os.path.realpath(path))


def as_text(path: Path) -> str:
    """A path that JSON can hold, even when its bytes are not UTF-8."""
    return os.fsencode(path.as_posix()).decode("utf-8", errors="backslashreplace")


def leads_out(path: Path, root: Path) -> bool:
    """Whether a link on the way takes it out of the folder."""
    return not real(path).is_relative_to(root)


def _walk(listing: Listing) -> None:
    """Without recursion, as folders may nest deeper than Python's calls can."""
    outer = Rules.above(listing.root)
    waiting = [(listing.root, outer)]
    while waiting:
        folder, rules = waiting.pop()
        try:
            rules = rules.within(folder)
            entries = [(entry, entry.is_dir()) for entry in sorted(folder.iterdir())]
        except OSError as error:
            listing.unreadable[folder] = notice("folder_locked", error.strerror)
            continue
        if not entries:
            listing.empty_folders.append(folder)
        for entry, is_folder in entries:
            is_link = _is_link(entry)
            if reason := rules.reason_to_pass_over(entry, is_folder):
                listing.passed_over[entry] = reason
            elif is_link and leads_out(entry, listing.root):
                listing.passed_over[entry] = OUTWARD_LINK
            elif is_link and outer.passes_over(real(entry), listing.root):
                listing.passed_over[entry] = IGNORED_LINK
            elif not is_folder:
                listing.add(entry, rules)
            elif not is_link:  # The folder that a link names is walked under its own name.
                waiting.append((entry, rules))
    listing.files.sort()


def _is_link(entry: Path) -> bool:
    """On Windows a junction is a folder, and no symbolic link."""
    return os.path.islink(entry) or (os.name == "nt" and entry.is_dir() and real(entry) != entry)  # noqa: PTH114
