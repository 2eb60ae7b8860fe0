"""Set, list and lift the restrictions of a collection."""

from collections import Counter
from pathlib import PurePosixPath, PureWindowsPath

from pydantic import Field

from citewise.core.errors import NotFoundError, UsageError
from citewise.core.messages import notice
from citewise.core.settings import is_url
from citewise.sources.file_paths import NoSuchNameError, named_once
from citewise.store.rights import Restriction, canonical, places_of
from citewise.store.store import Store


class Listed(Restriction):
    documents: int = Field(description="How many it covers now.")


def listed(store: Store) -> list[Listed]:
    store.rights.caller.check_is_owner()
    if not store.collection.exists():
        return []
    counts = Counter(place for entry in store.catalogue.entries() for place in places_of(entry))
    restrictions = sorted(store.rights.restrictions.all(), key=lambda each: each.key)
    return [Listed(**dict(each), documents=counts[each.path]) for each in restrictions]


def restrict(store: Store, name: str, groups: list[str]) -> Listed:
    """It takes the place of any other on the same path, which stands until it is written."""
    store.rights.caller.check_is_owner()
    if not groups:
        raise UsageError(notice("no_group"))
    new = Restriction(path=_path_of(store, name), groups=groups)
    if not store.collection.exists():
        store.collection.create()
    records = store.rights.restrictions
    records.save(new)
    records.delete(each for each in records.all() if each.path == new.path and each.key != new.key)
    return next(each for each in listed(store) if each.key == new.key)


def lift(store: Store, name: str) -> None:
    paths = {each.path for each in listed(store)}
    if (path := name if name in paths else _path_of(store, name)) not in paths:
        raise NotFoundError(notice("not_restricted", path))
    records = store.rights.restrictions
    records.delete(each for each in records.all() if each.path == path)


def _path_of(store: Store, name: str) -> str:
    """A whole path need not hold a document yet."""
    entries = store.catalogue.entries() if store.collection.exists() else []
    try:
        place, documents = named_once(entries, name)
    except NoSuchNameError:
        if PurePosixPath(name).is_absolute() or PureWindowsPath(name).is_absolute():
            return canonical(name.replace("\\", "/") if PureWindowsPath(name).drive else name)
        raise
    return places_of(documents[0])[0] if is_url(place) else canonical(place)
