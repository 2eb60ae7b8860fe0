"""Who is calling a server that has keys, and what they may do."""

import hashlib
import hmac
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from citewise.core.errors import ForbiddenError, SettingsError, UnauthorizedError
from citewise.core.messages import notice
from citewise.core.settings import Settings, checked_collection, revealed

SIGNED_IN = "langsmith:"  # Before the id of a workspace's member. No key's name has a colon.
LOCAL_USER = "local"  # What the platform calls the caller with no name.

Role = Literal["reader", "editor", "owner"]


def as_groups(names: Iterable[str]) -> list[str]:
    """HR and hr are one group."""
    plain = (" ".join(unicodedata.normalize("NFKC", name).casefold().split()) for name in names)
    return sorted(set(filter(None, plain)))


Groups = Annotated[
    list[Annotated[str, Field(max_length=256)]], Field(max_length=1000), AfterValidator(as_groups)
]


@dataclass(frozen=True)
class Caller:
    name: str = ""  # Whose threads are theirs. It is empty for the local user.
    role: Role = "owner"
    groups: frozenset[str] = frozenset()
    collections: tuple[str, ...] | None = None  # None allows all.

    @property
    def can_write(self) -> bool:
        return self.role != "reader"

    def is_among(self, groups: Iterable[str]) -> bool:
        return self.is_owner or not self.groups.isdisjoint(groups)

    def may_see(self, collection: str) -> bool:
        return self.collections is None or collection in self.collections

    def collection(self, wanted: str | None, usual: str) -> str:
        name = wanted or (
            usual if self.may_see(usual) or not self.collections else self.collections[0]
        )
        if not self.may_see(checked_collection(name)):
            allowed = ", ".join(self.collections or ("none",))
            raise ForbiddenError(notice("collection_forbidden", allowed))
        return name

    @property
    def is_owner(self) -> bool:
        return self.role == "owner"

    def check_is_owner(self) -> None:
        if not self.is_owner:
            raise ForbiddenError(notice("owner_only"))

    def check_can_write(self) -> None:
        if not self.can_write:
            raise ForbiddenError(notice("read_only"))


# The library reads it, so the limits hold for whatever searches on a caller's behalf.
acting: ContextVar[Caller] = ContextVar("caller", default=Caller())  # noqa: B039 - It is frozen.


@contextmanager
def acting_for(caller: Caller) -> Iterator[None]:
    token = acting.set(caller)
    try:
        yield
    finally:
        acting.reset(token)


NOBODY = Caller(role="reader", collections=())


class Keys:
    """Those of CITEWISE_API_KEYS. They are in no group."""

    def __init__(self, settings: Settings) -> None:
        pairs = [
            _pair(entry)
            for entry in (revealed(settings.api_keys) or "").split(",")
            if entry.strip()
        ]
        self._names = {_digest(key): name for name, key in pairs}
        if len(self._names) < len(pairs) or (settings.api_keys and not pairs):
            raise SettingsError(
                "CITEWISE_API_KEYS has a key twice, or none. Give each name its own."
            )
        limits = {
            name.strip(): tuple(checked_collection(each.strip()) for each in collections.split("+"))
            for name, _, collections in (entry.partition(":") for entry in settings.key_collections)
        }
        # A misspelt name would leave its key unlimited.
        if unknown := {*settings.read_only, *limits} - set(self._names.values()):
            raise SettingsError(
                f"CITEWISE_READ_ONLY or CITEWISE_KEY_COLLECTIONS names {len(unknown)} that "
                "CITEWISE_API_KEYS lacks. Give the names, not the keys."
            )
        self._callers = {
            name: Caller(
                name,
                "reader" if name in settings.read_only else "editor",
                collections=limits.get(name),
            )
            for name, _ in pairs
        }

    def __bool__(self) -> bool:
        return bool(self._names)

    def __contains__(self, name: str) -> bool:
        return name in self._callers

    def caller(self, key: str | None) -> Caller:
        """Every key is compared, by its hash, so the time taken tells nothing."""
        given = _digest(key or "")
        names = [name for digest, name in self._names.items() if hmac.compare_digest(digest, given)]
        return self.named(names[0] if names else "")

    def named(self, name: str) -> Caller:
        if name not in self._callers:
            raise needs_a_key()
        return self._callers[name]


def needs_a_key() -> UnauthorizedError:
    return UnauthorizedError(
        "This server needs a valid key. Set CITEWISE_API_KEY, or send it as x-api-key."
    )


def key_in(headers: Mapping[str, str]) -> str | None:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return headers.get("x-api-key") or (token.strip() if scheme.lower() == "bearer" else None)


def _pair(entry: str) -> tuple[str, str]:
    name, _, key = (part.strip() for part in entry.partition(":"))
    if not (name and key and key.isascii() and key.isprintable()):
        raise SettingsError(
            "CITEWISE_API_KEYS is like name:key,name:key, with keys in plain ASCII."
        )
    return name, key


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode("utf-8", errors="replace")).digest()
