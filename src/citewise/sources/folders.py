"""Find and load the files under a path, without those that are to be left out."""

import io
import os
import re
from dataclasses import dataclass, field
from fnmatch import translate
from functools import lru_cache
from pathlib import Path
from typing import Any

from citewise.core.errors import UnreadableFileError, UsageError
from citewise.core.settings import expanded
from citewise.documents.decoding import read_text
from citewise.documents.readers import MAX_FILE_BYTES

GITIGNORE, OWN_IGNORE = ".gitignore", ".citewiseignore"

_BY_NAME = {
    "hidden or temporary": ".* ~$* node_modules __pycache__ thumbs.db desktop.ini",
    "keys and secrets": "*.pem *.key *.p12 *.pfx *.jks *.keystore *.kdbx *.ppk *.tfstate *.env "
    "id_rsa* id_dsa* id_ecdsa* id_ed25519* credentials credentials.json client_secret*.json "
    "service?account*.json secrets.json secrets.y*ml secrets.toml secrets.ini",
    "lock files": "*.lock *-lock.json *-lock.yaml *.lockb go.sum npm-shrinkwrap.json",
    "minified code": "*.min.js *.min.css *.js.map *.css.map *.bundle.js",
}


_PATTERNS = {
    why: re.compile("|".join(map(translate, names.split()))) for why, names in _BY_NAME.items()
}

LOCKED = "it cannot be opened"
OUTWARD_LINK = "links that lead out of the folder"

States = dict[Path, tuple[int, ...]]


@dataclass(frozen=True)
class Rules:
    """Those of a folder, with those of the folders above it."""

    files: tuple[Path, ...] = ()

    def within(self, folder: Path) -> "Rules":
        found = (folder / name for name in (GITIGNORE, OWN_IGNORE))
        return Rules((*self.files, *filter(Path.is_file, found)))

    def reason_to_pass_over(self, entry: Path, is_folder: bool) -> str | None:
        """The nearest rule decides, and .citewiseignore outranks .gitignore."""
        name = entry.name.lower()
        for file in sorted(self.files, key=lambda f: (f.name != OWN_IGNORE, -len(f.parts))):
            verdict = _is_ignored(file, entry, is_folder)
            if verdict and not name.startswith("."):
                return file.name
            if verdict is False and file.name == OWN_IGNORE:
                return None
            if verdict is False:
                break
        matches = (why for why, pattern in _PATTERNS.items() if pattern.match(name))
        return next(matches, None)


def _is_ignored(rules: Path, entry: Path, is_folder: bool) -> bool | None:
    """None if no pattern names it. As in Git, "docs/*" names what is in docs, and not docs."""
    patterns = _patterns(rules, rules.stat().st_mtime_ns)
    path = os.fsencode(entry.relative_to(rules.parent).as_posix())
    matching = patterns.find_matching(path + b"/" if is_folder else path)
    own = [each for each in matching if each.pattern.endswith(b"/") or each.match(path)]
    return bool(own[-1].is_exclude) if own else None


@lru_cache(maxsize=256)
def _patterns(file: Path, modified: int) -> Any:
    from dulwich.ignore import IgnoreFilter, read_ignore_patterns  # Most folders have no such file.

    lines = read_text(file).encode("utf-8")
    return IgnoreFilter(read_ignore_patterns(io.BytesIO(lines)))


@dataclass(frozen=True)
class Listing:
    path: Path
    root: Path
    files: list[Path] = field(default_factory=list)
    passed_over: dict[Path, str] = field(default_factory=dict)  # With the reason.
    unreadable: dict[Path, str] = field(default_factory=dict)
    empty_folders: list[Path] = field(default_factory=list)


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
    _walk(listing.root, listing, Rules())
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


def leads_out(path: Path, root: Path) -> bool:
    """Whether a link on the way takes it out of the folder."""
    return not real(path).is_relative_to(root)


def _walk(folder: Path, listing: Listing, rules: Rules) -> None:
    try:
        rules = rules.within(folder)
        entries = [(entry, entry.is_dir()) for entry in sorted(folder.iterdir())]
    except OSError as error:
        listing.unreadable[folder] = f"the folder cannot be opened ({error.strerror})"
        return
    if not entries:
        listing.empty_folders.append(folder)
    for entry, is_folder in entries:
        # On Windows a junction is a folder, and no symbolic link.
        is_link = os.path.islink(entry) or (is_folder and real(entry) != entry)  # noqa: PTH114
        if reason := rules.reason_to_pass_over(entry, is_folder):
            listing.passed_over[entry] = reason
        elif is_link and leads_out(entry, listing.root):
            listing.passed_over[entry] = OUTWARD_LINK
        elif not is_folder:
            listing.files.append(entry)
        elif not is_link:  # The folder that a link names is walked under its own name.
            _walk(entry, listing, rules)
