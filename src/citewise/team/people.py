"""The people who may use a server, and the keys, invitations and sessions that stand for them."""

import hashlib
import secrets
import threading
import time
import unicodedata
from contextlib import suppress
from functools import cached_property
from typing import Literal

from pydantic import Field

from citewise.core.access import (
    LOCAL_USER,
    SIGNED_IN,
    Caller,
    Groups,
    Keys,
    Role,
    acting,
    needs_a_key,
)
from citewise.core.errors import (
    ForbiddenError,
    NotFoundError,
    StoreError,
    UnauthorizedError,
    UsageError,
)
from citewise.core.messages import notice
from citewise.core.settings import Settings
from citewise.store.records import Record
from citewise.team.storage import TeamCollection, TeamRecords

Kind = Literal["key", "invitation", "session"]

DAY = 86400
INVITATION_DAYS = 7
INVITED_SESSION_SECONDS = 180 * DAY
PROVIDER_SESSION_SECONDS = 12 * 3600  # A change of groups at the provider takes no longer.
_LONGEST_NAME = 200


class Person(Record):
    name: str
    role: Role = "reader"
    groups: Groups = []
    # Whose threads are theirs. A later person of the same name gets another.
    identity: str
    # Each credential names it, so a new one ends them all with one write.
    generation: str = Field(default_factory=secrets.token_hex)
    is_removed: bool = False  # The record stays, so that signing in does not bring them back.

    @property
    def key(self) -> str:
        return _folded(self.name)


class Claims(Record):
    """What the provider last said of a person. Signing in never rewrites the owner's record."""

    identity: str
    subject: str
    groups: list[str] = []
    expires: float = 0  # For the groups. A key or an invitation must not keep them for longer.

    @property
    def key(self) -> str:
        return self.identity

    @property
    def current_groups(self) -> list[str]:
        return self.groups if self.expires > time.time() else []


class Subject(Claims):
    """By the provider's own id, so that a change of name or address is the same person."""

    @property
    def key(self) -> str:
        return self.subject


class Credential(Record):
    digest: str  # The secret itself is never stored.
    kind: Kind
    person: str
    generation: str
    expires: float | None = None

    @property
    def key(self) -> str:
        return self.digest

    @property
    def parent(self) -> str:
        return self.person

    @property
    def has_expired(self) -> bool:
        return self.expires is not None and self.expires < time.time()


class People:
    def __init__(self, collection: TeamCollection, settings: Settings) -> None:
        self._settings = settings
        self.records = TeamRecords(collection, "person", Person)
        self.credentials = TeamRecords(collection, "credential", Credential)
        self.claims = TeamRecords(collection, "claims", Claims)
        self.subjects = TeamRecords(collection, "subject", Subject)
        self._accepting = threading.Lock()
        self._has_any: bool | None = None
        self.outage: StoreError | None = None  # Why it is not yet known whether there are people.

    @cached_property
    def keys(self) -> Keys:
        return Keys(self._settings)

    def are_checked(self) -> bool:
        """From the first person on. If the store has never been reached, nobody is trusted."""
        if self.keys or self._settings.oidc_issuer:
            return True
        try:
            self._has_any, self.outage = self._has_any or self.records.any(), None
        except StoreError as error:
            self.outage = error if self._has_any is None else None
        return self._has_any is not False

    def with_key(self, key: str | None) -> Caller:
        with suppress(UnauthorizedError):
            return self.keys.caller(key)
        return self._as_caller(self._holder_of(key, "key"))

    def with_session(self, secret: str) -> Caller:
        return self._as_caller(self._holder_of(secret, "session"))

    def named(self, identity: str) -> Caller:
        """The caller whom the server has admitted under that identity, as they are now."""
        if identity in self.keys:
            return self.keys.named(identity)
        if identity == LOCAL_USER or identity.startswith(SIGNED_IN):
            return Caller("" if identity == LOCAL_USER else identity)
        return self._as_caller(self._with_identity(identity))

    def all(self) -> list[Person]:
        acting.get().check_is_owner()
        return sorted((p for p in self.records.all() if not p.is_removed), key=lambda p: p.key)

    def add(self, name: str, role: Role, groups: list[str]) -> tuple[Person, str]:
        """Also returns their key."""
        acting.get().check_is_owner()
        name = self._checked(name)
        if (earlier := self.records.get(_folded(name))) and not earlier.is_removed:
            raise UsageError(notice("person_exists", earlier.name))
        identity = f"{name}:{secrets.token_hex(4)}" if earlier else name
        person = Person(name=name, role=role, groups=groups, identity=identity)
        key = self._issue(person, "key")
        self.records.save(person)
        return person, key

    def change(self, name: str, role: Role | None, groups: list[str] | None) -> Person:
        person = self._found(name, is_demoted=role not in (None, "owner"))
        person.role, person.groups = (
            role or person.role,
            person.groups if groups is None else groups,
        )
        self.records.save(person)
        return person

    def remove(self, name: str) -> None:
        person = self._found(name, is_demoted=True)
        self.records.save(Person(name=person.name, identity=person.identity, is_removed=True))
        self.credentials.delete(self.credentials.all(person.key))
        self.claims.delete(filter(None, [self.claims.get(person.identity)]))

    def replace_key(self, name: str) -> str:
        """It ends their sessions and invitations too, as whoever had the key may have those."""
        person = self._found(name)
        person.generation = secrets.token_hex()
        self.records.save(person)
        return self._issue(person, "key")

    def invite(self, name: str) -> str:
        return self._issue(self._found(name), "invitation", INVITATION_DAYS * DAY)

    def accept(self, invitation: str) -> str:
        """Once only. Returns a session's secret."""
        with self._accepting:
            if not (person := self._holder_of(invitation, "invitation")):
                raise ForbiddenError(notice("invitation_spent"))
            self.end(invitation)
        return self._issue(person, "session", INVITED_SESSION_SECONDS)

    def sign_in(self, name: str, subject: str, groups: list[str]) -> str:
        """For someone whom the provider vouches for. Returns a session's secret."""
        earlier = self.subjects.get(subject)
        person = self._with_identity(earlier.identity) if earlier else None
        if not (person := person or self.records.get(_folded(name := self._checked(name)))):
            self.records.save(person := Person(name=name, identity=name))
        known = self.claims.get(person.identity)
        if person.is_removed or (known and known.subject != subject):  # An address can be reused.
            raise ForbiddenError(notice("not_admitted"))
        who = {"identity": person.identity, "subject": subject}
        self.subjects.save(Subject.model_validate(who))
        said = {"groups": groups, "expires": time.time() + PROVIDER_SESSION_SECONDS}
        self.claims.save(Claims.model_validate(who | said))
        return self._issue(person, "session", PROVIDER_SESSION_SECONDS)

    def end(self, secret: str) -> None:
        self.credentials.delete(filter(None, [self.credentials.get(_digest(secret))]))

    def _issue(self, person: Person, kind: Kind, seconds: int | None = None) -> str:
        held = self.credentials.all(person.key)
        self.credentials.delete(
            each for each in held if each.has_expired or each.generation != person.generation
        )
        secret = f"cw_{secrets.token_urlsafe(32)}"
        owner = {"person": person.key, "generation": person.generation}
        expires = seconds and time.time() + seconds
        self.credentials.save(
            Credential(digest=_digest(secret), kind=kind, expires=expires, **owner)
        )
        return secret

    def _with_identity(self, identity: str) -> Person | None:
        person = self.records.get(_folded(identity.partition(":")[0]))
        return person if person and person.identity == identity else None

    def _holder_of(self, secret: str | None, kind: Kind) -> Person | None:
        credential = self.credentials.get(_digest(secret or ""))
        if not credential or credential.kind != kind or credential.has_expired:
            return None
        person = self.records.get(credential.person)
        return person if person and person.generation == credential.generation else None

    def _as_caller(self, person: Person | None) -> Caller:
        # With a key of the same name in the environment, the two could not be told apart.
        if person is None or person.is_removed or person.identity in self.keys:
            raise needs_a_key()
        claims = self.claims.get(person.identity) if self._settings.oidc_issuer else None
        groups = frozenset([*person.groups, *(claims.current_groups if claims else ())])
        return Caller(person.identity, person.role, groups)

    def _found(self, name: str, is_demoted: bool = False) -> Person:
        acting.get().check_is_owner()
        if not (person := self.records.get(_folded(name))) or person.is_removed:
            raise NotFoundError(notice("no_such_person", name))
        if is_demoted and person.identity == acting.get().name:
            raise UsageError(notice("not_oneself"))
        return person

    def _checked(self, name: str) -> str:
        name = " ".join(unicodedata.normalize("NFC", name).split())
        is_plain = name.isprintable() and any(map(str.isalnum, name)) and not {*":/\\"} & {*name}
        if not is_plain or len(name) > _LONGEST_NAME:
            raise UsageError(notice("person_name", _LONGEST_NAME))
        if name in self.keys or f"{_folded(name)}:" in (f"{LOCAL_USER}:", SIGNED_IN):
            raise UsageError(notice("name_taken", name))
        return name


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def _digest(secret: str) -> str:
    """The secrets are long and random, so a fast hash is enough."""
    return hashlib.sha256(secret.encode("utf-8", errors="replace")).hexdigest()
