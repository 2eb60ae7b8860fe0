"""Which files and folders only some groups may read."""

import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from citewise.core.access import Caller, Groups
from citewise.sources.file_paths import Placed
from citewise.store.collection import Collection
from citewise.store.records import CachedRecords, Record


class Restriction(Record):
    """A reader must be in one of its groups. Where several apply, that holds for each."""

    path: str
    groups: Groups
    is_carried: bool = False  # It came along with a document or a folder that was moved.

    @property
    def key(self) -> str:
        return "\0".join([self.path, *self.groups])


def canonical(path: str) -> str:
    """One spelling for each place, so that no other gets round a restriction."""
    return posixpath.normpath(unicodedata.normalize("NFC", path))


def places_of(document: Placed) -> tuple[str, ...]:
    """Its own path, and then that of each folder around it."""
    return with_folders(posixpath.join(document.root, document.source))


@lru_cache(maxsize=100_000)
def with_folders(path: str) -> tuple[str, ...]:
    places = [canonical(path)]
    while (folder := posixpath.dirname(places[-1])) not in ("", places[-1]):
        places.append(folder)
    return tuple(places)


class Audiences:
    """The restrictions as they stood when it was made."""

    def __init__(self, restrictions: Iterable[Restriction]) -> None:
        self._by_path: dict[str, list[list[str]]] = defaultdict(list)
        for restriction in restrictions:
            self.add(restriction)

    def __bool__(self) -> bool:
        return bool(self._by_path)

    def add(self, restriction: Restriction) -> None:
        self._by_path[restriction.path].append(restriction.groups)

    def of(self, path: str) -> list[list[str]]:
        """The groups of each restriction on a file or folder, or on a folder around it."""
        places = with_folders(path) if self else ()
        return [groups for place in places for groups in self._by_path.get(place, ())]

    def keeps_to(self, path: str, groups: list[str]) -> bool:
        """Whether only people in those groups can read it."""
        return any(set(own) <= set(groups) for own in self.of(path))


class Rights:
    """What one caller may read of one collection."""

    def __init__(self, collection: Collection, caller: Caller) -> None:
        self.restrictions = CachedRecords(collection, "restriction", Restriction)
        self.caller = caller

    def denied(self) -> frozenset[str]:
        """The paths that are closed to the caller."""
        restrictions = [] if self.caller.is_owner else self.restrictions.all()
        return frozenset(
            each.path for each in restrictions if not self.caller.is_among(each.groups)
        )

    def audiences(self) -> Audiences:
        return Audiences(self.restrictions.all())

    def allows(self, document: Placed) -> bool:
        return self.denied().isdisjoint(places_of(document))

    def allows_writing(self, document: Placed) -> bool:
        """An archive replaces all that lies in it."""
        inside = f"{places_of(document)[0]}/"
        return self.allows(document) and not any(path.startswith(inside) for path in self.denied())
