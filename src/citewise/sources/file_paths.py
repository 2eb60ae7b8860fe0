"""Match documents to files on disk, and to the names that users give. It opens nothing."""

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Generic, Protocol, TypeVar
from urllib.parse import unquote

from rapidfuzz import fuzz, process

from citewise.core.answer import Sources
from citewise.core.errors import UsageError
from citewise.core.messages import notice
from citewise.core.report import FileProblem
from citewise.core.settings import is_url
from citewise.documents.document import Surroundings
from citewise.sources.contents import as_text, is_there
from citewise.sources.folders import IGNORED_LINK, OUTWARD_LINK, Listing, leads_out
from citewise.sources.ignoring import GITIGNORE, OWN_IGNORE, Rules
from citewise.sources.slack import file_of_names, people_in

_ID_LENGTH = 36
_ALIKE = 55  # Percent.
_KEPT = notice("kept_despite_gitignore")
_NAMED_BUT_IGNORED = {
    OWN_IGNORE: notice("ignored_above").then(notice("unignore_it")),
    IGNORED_LINK: notice("link_ignored"),
}


class Placed(Protocol):
    @property
    def root(self) -> str: ...

    @property
    def source(self) -> str: ...


class HasDate(Placed, Protocol):
    date: str

    @property
    def id(self) -> str: ...


Dated = TypeVar("Dated", bound=HasDate)
PathLike = str | os.PathLike[str]
Known = TypeVar("Known", bound=Placed)


@dataclass(frozen=True)
class File(Generic[Known]):
    path: Path
    root: str
    source: str
    known: Known | None
    rules: Rules  # For its attachments.
    names: Path | None  # Of the people in it, if it is a day of a chat.

    def surroundings(self, data: bytes) -> Surroundings:
        ignored = self.rules.ignored_attachments(self.path, data)
        return Surroundings(ignored, people_in(data, self.names))


@dataclass(frozen=True)
class Plan(Generic[Known]):
    files: list[File[Known]]
    gone: list[Known]
    unreadable: list[FileProblem]
    warnings: list[FileProblem]
    passed_over: dict[str, int]

    @property
    def new_paths(self) -> list[str]:
        return [str(place_of(file)) for file in self.files if not file.known]


def plan(listings: Sequence[Listing], documents: Iterable[Known]) -> Plan[Known]:
    """By place on disk, so that a folder and one inside it never index a file twice."""
    documents = list(documents)
    known = {place_of(document): document for document in documents}
    found = {place_of_file(f): (f, each.root) for each in reversed(listings) for f in each.files}
    by_git = {
        place_of_file(p)
        for each in listings
        for p, why in each.passed_over.items()
        if why == GITIGNORE
    }
    ignored = [at for at in known if at not in found and not by_git.isdisjoint([at, *at.parents])]
    found |= {
        at: (Path(at), Path(known[at].root))
        for at in ignored
        if is_there(Path(at)) and not all(leads_out(Path(at), each.root) for each in listings)
    }
    warnings = [FileProblem.of(known[at].source, _KEPT) for at in ignored if at in found]
    rules = defaultdict(Rules, (pair for each in listings for pair in each.mail_rules.items()))

    def beside(path: Path) -> tuple[Rules, Path | None]:
        names = file_of_names(path)
        return rules[path], names if names and place_of_file(names) in found else None

    files = [
        File(path, old.root, old.source, old, *beside(path))
        if (old := known.get(place))
        else File(path, as_text(root), as_text(path.relative_to(root)), None, *beside(path))
        for place, (path, root) in sorted(found.items())
    ]
    # An import can leave a second entry for one place, under another root.
    gone = [
        document
        for document in documents
        if ((place := place_of(document)) not in found or known[place] is not document)
        and any(would_list(each, place) for each in listings)
    ]
    problems = (problem for each in listings for problem in each.unreadable.items())
    unreadable = [FileProblem.of(as_text(file), why) for file, why in problems]
    warnings += (
        FileProblem.of(as_text(each.path), _NAMED_BUT_IGNORED[why])
        for each in listings
        if (why := each.passed_over.get(each.path))
    )
    counts = Counter(why for each in listings for why in each.passed_over.values())
    return Plan(files, gone, unreadable, warnings, dict(counts))


def named(documents: Iterable[Known], name: str) -> dict[str, list[Known]]:
    """The documents at or under each place that the name could mean."""
    documents = list(documents)
    if is_url(name):  # As a citation gives it.
        name = name.partition("#")[0]
        if pages := [
            each
            for each in documents
            if getattr(each, "url", None) == name and not name.endswith("/")
        ]:
            return {name: pages}
        name = unquote(name)
    wanted = PurePosixPath(_composed(name).replace("\\", "/")).parts
    exact: dict[str, list[Known]] = defaultdict(list)
    loose: dict[str, list[Known]] = defaultdict(list)
    # Splitting every path would take most of a question's time in a large library.
    last = wanted[-1] if wanted else ""
    for document in (d for d in documents if wanted and last in _composed(f"/{d.root}/{d.source}")):
        parts = place_of(document).parts
        same = tuple(map(_composed, parts))
        starts = [i for i in range(len(parts)) if same[i : i + len(wanted)] == wanted]
        under_root = len(PurePosixPath(document.root).parts)
        if starts:
            start = under_root if under_root in starts else starts[-1]
            place = str(PurePosixPath(*parts[: start + len(wanted)]))
            (exact if start in (0, under_root) else loose)[place].append(document)
    for document in documents if not (exact or loose) else ():
        if name in getattr(document, "aliases", ()):
            loose[str(place_of(document))].append(document)
    if not (exact or loose):
        raise _no_such(name, documents)
    return exact or loose


def chosen(documents: Sequence[Dated], sources: Sources) -> list[Dated]:
    """Those that the names take in and do not leave out, and that are dated within any period."""
    taken: set[int] = set()
    dropped: set[int] = set()
    for name in sources.names:
        # A file's own name may begin with ! or hold a bracket, so it is tried as it stands first.
        if found := _under(documents, name):
            taken.update(map(id, found))
        elif name.startswith("!") and (found := _under(documents, name[1:])):
            dropped.update(map(id, found))
        else:
            raise _no_such(name.removeprefix("!"), documents)
    kept = [
        each for each in documents if (not taken or id(each) in taken) and id(each) not in dropped
    ]
    if sources.since or sources.until:
        since, until = sources.since or "0", sources.until or "9999-12-31"
        kept = [each for each in kept if since <= each.date[:10] <= until]
    if documents and not kept:
        raise UsageError(
            "That choice of sources leaves no document. See `citewise list` for their dates."
        )
    return kept


def unmatched(documents: Sequence[Dated], names: Iterable[str]) -> list[str]:
    """Those for which `chosen` would raise."""
    whole = {f"{each.root}/{each.source}" for each in documents}  # As the page gives them.
    others = (name for name in names if name not in whole)
    return [n for n in others if not _under(documents, n) + _under(documents, n.removeprefix("!"))]


def _under(documents: Sequence[Dated], name: str) -> list[Dated]:
    if by_id := [each for each in documents if len(name) == _ID_LENGTH and each.id == name]:
        return by_id
    with suppress(NoSuchNameError):
        return [each for found in named(documents, name).values() for each in found]
    pattern = _composed(name).replace("\\", "/").removeprefix("./")
    if not any(mark in pattern for mark in "*?["):
        return []
    patterns = {pattern, pattern.replace("**/", "")}
    return [
        each
        for each in documents
        if any(fnmatchcase(_composed(f"/{place_of(each)}"), f"*/{p.lstrip('/')}") for p in patterns)
    ]


def _composed(name: str) -> str:
    """A Mac stores é as e and an accent."""
    return unicodedata.normalize("NFC", name)


class NoSuchNameError(UsageError):
    pass


def _no_such(name: str, documents: Iterable[Placed]) -> UsageError:
    paths = (PurePosixPath(each.source) for each in documents)
    known = {str(part) for path in paths for part in (path, path.name, *path.parents[:-1])}
    nearest = process.extractOne(name, sorted(known), scorer=fuzz.ratio, score_cutoff=_ALIKE)
    if nearest:
        return NoSuchNameError(notice("no_such_file_but", name, nearest[0]))
    return NoSuchNameError(notice("no_such_file", name))


def named_each_once(documents: Sequence[Known], names: Iterable[str]) -> list[Known]:
    """The documents under all the names. A name that could mean two places is refused."""
    found = (document for name in names for document in named_once(documents, name)[1])
    return list({(document.root, document.source): document for document in found}.values())


def named_once(documents: Iterable[Known], name: str) -> tuple[str, list[Known]]:
    """The one place that it means, and the documents there."""
    places = named(documents, name)
    if len(places) > 1:
        choices = ", ".join(sorted(places)[:5])
        raise UsageError(f"“{name}” could mean {choices}. Give the whole path of one.")
    return next(iter(places.items()))


def place_of(document: Placed) -> PurePosixPath:
    return PurePosixPath(document.root, document.source)


def place_of_file(path: Path) -> PurePosixPath:
    return PurePosixPath(as_text(path))


def would_list(listing: Listing, place: PurePosixPath) -> bool:
    """Whether a file's absence from the listing shows that it is gone."""
    dropped = (GITIGNORE, OWN_IGNORE, OUTWARD_LINK, IGNORED_LINK)
    skipped = (path for path, why in listing.passed_over.items() if why not in dropped)
    unseen = (*listing.unreadable, *skipped)
    return place.is_relative_to(place_of_file(listing.path)) and not any(
        place.is_relative_to(place_of_file(path)) for path in unseen
    )
