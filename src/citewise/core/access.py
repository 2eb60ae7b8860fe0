"""Who is calling a server that has keys, and what they may do."""

import hashlib
import hmac
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from citewise.core.errors import ForbiddenError, SettingsError, UnauthorizedError
from citewise.core.messages import notice
from citewise.core.settings import Settings, checked_collection, revealed

SIGNED_IN = "langsmith:"  # Before the id of a workspace's member. No key's name has a colon.


@dataclass(frozen=True)
class Caller:
    name: str = ""  # Empty where there are no keys.
    can_write: bool = True
    collections: tuple[str, ...] | None = None  # None allows all.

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
        return not self.name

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


class Keys:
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
            name: Caller(name, name not in settings.read_only, limits.get(name))
            for name, _ in pairs
        }

    def __bool__(self) -> bool:
        return bool(self._names)

    def caller(self, key: str | None) -> Caller:
        """Every key is compared, by its hash, so the time taken tells nothing."""
        if not self:
            return Caller()
        given = _digest(key or "")
        names = [name for digest, name in self._names.items() if hmac.compare_digest(digest, given)]
        return self.named(names[0] if names else None)

    def named(self, name: str | None) -> Caller:
        if not self:
            return Caller()
        if name and name.startswith(SIGNED_IN):
            return Caller(name)
        if name not in self._callers:
            raise UnauthorizedError(
                "This server needs a valid key. Set CITEWISE_API_KEY, or send it as x-api-key."
            )
        return self._callers[name]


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
