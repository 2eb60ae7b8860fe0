"""Find and load the files under a path, without those that are to be left out."""

import os
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from pathlib import Path

from citewise.core.errors import UnreadableFileError, UsageError
from citewise.core.messages import Notice, notice
from citewise.core.settings import expanded
from citewise.documents.ignored_names import SECRETS, reasons_to_ignore
from citewise.documents.readers import may_have_attachments
from citewise.sources.contents import LOCKED, state_of
from citewise.sources.ignoring import OWN_IGNORE, Rules, is_ignored_by_the_user
from citewise.sources.members import is_archive, members_of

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
        if is_archive(file.name) and file.is_file():
            self._add_members(file, rules)
            return
        self.files.append(file)
        if may_have_attachments(file.name):
            self.mail_rules[file] = rules

    def _add_members(self, archive: Path, outer: Rules) -> None:
        """Under the same rules as a folder of that name."""
        try:
            names = members_of(archive)
        except OSError as error:
            self.unreadable[archive] = notice(LOCKED, error.strerror)
            return
        except UnreadableFileError as error:
            self.unreadable[archive] = error.notice
            return
        within: dict[Path, Rules | None] = {archive: outer.within(archive)}
        for name in sorted(names):
            *folders, file = accumulate(name.split("/"), Path.joinpath, initial=archive)
            for above, folder in pairwise(folders):
                if folder not in within:
                    rules = self._entering(folder, within[above], is_folder=True)
                    within[folder] = rules and rules.within(folder)
            if rules := self._entering(file, within[folders[-1]], is_folder=False):
                self.add(file, rules)

    def _entering(self, entry: Path, rules: Rules | None, is_folder: bool) -> Rules | None:
        if reason := rules and rules.reason_to_pass_over(entry, is_folder):
            self.passed_over[entry] = reason
        return None if reason else rules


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


def states_of(listing: Listing) -> States:
    states: States = {}
    for file in listing.files:
        rules = listing.mail_rules.get(file, Rules())
        states[file] = sum(map(state_of, rules.files), start=state_of(file))
    return states


def real(path: Path) -> Path:
    """`Path.resolve` raises in a loop of links."""
    return Path(os.path.realpath(path))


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
