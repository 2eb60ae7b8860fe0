"""Keys, invitations and sessions."""

import time

import pytest

from citewise import Settings
from citewise.core.access import acting_for
from citewise.core.errors import ForbiddenError, UnauthorizedError, UsageError
from citewise.server.openid import admitted
from citewise.team.desk import Desk
from tests.support.fakes import fake_library


@pytest.fixture
def people(home):
    with fake_library(Settings(home=home)) as library:
        yield library.people


def test_keys_are_asked_for_from_the_first_person_on_and_are_not_stored(people, home):
    assert not people.are_checked()
    _, key = people.add("Ada", "reader", ["HR"])
    caller = people.with_key(key)
    assert (people.are_checked(), caller.can_write, caller.groups) == (True, False, {"hr"})
    files = [file for file in home.rglob("*") if file.is_file()]
    assert not any(key.encode() in file.read_bytes() for file in files)
    people.remove("ada")
    assert people.are_checked()


@pytest.mark.parametrize("ending", ["remove", "replace_key"])
def test_every_credential_stops_at_once(people, ending):
    _, key = people.add("ada", "editor", [])
    session, unused = people.accept(people.invite("ada")), people.invite("ada")
    assert people.with_session(session) == people.with_key(key)
    getattr(people, ending)("ada")
    for use, secret in ((people.with_key, key), (people.with_session, session)):
        with pytest.raises(UnauthorizedError):
            use(secret)
    with pytest.raises(ForbiddenError):
        people.accept(unused)


def test_an_invitation_works_once_and_for_a_week_and_is_no_key(people, monkeypatch):
    people.add("ada", "reader", [])
    first, late, in_eight_days = people.invite("ada"), people.invite("ada"), time.time() + 8 * 86400
    with pytest.raises(UnauthorizedError):
        people.with_key(first)
    people.accept(first)
    with pytest.raises(ForbiddenError):
        people.accept(first)
    monkeypatch.setattr(time, "time", lambda: in_eight_days)
    with pytest.raises(ForbiddenError):
        people.accept(late)


def test_a_later_person_of_the_same_name_has_other_threads(people):
    first = people.with_key(people.add("ada", "owner", [])[1])
    people.remove("ada")
    second = people.with_key(people.add("ada", "reader", [])[1])
    assert people.named(second.name) == second
    with pytest.raises(UnauthorizedError):
        people.named(first.name)


@pytest.mark.parametrize(
    "name", ["", "a:b", "a/b", "..", "Local", "langsmith", "a\x1bb", "x" * 201]
)
def test_a_name_cannot_pass_for_another_caller(people, name):
    with pytest.raises(UsageError):
        people.add(name, "reader", [])


def test_only_an_owner_manages_people_and_not_their_own_rights(people):
    ada, bob = (
        people.with_key(people.add(n, r, [])[1]) for n, r in (("a", "owner"), ("b", "editor"))
    )
    with acting_for(bob), pytest.raises(ForbiddenError):
        people.change("b", "owner", None)
    with acting_for(ada), pytest.raises(UsageError):
        people.remove("a")


def test_a_key_in_the_environment_is_in_no_group_and_lends_a_namesake_nothing(home):
    with fake_library(Settings(home=home)) as library:
        _, key = library.people.add("ada", "reader", ["hr"])
    with fake_library(Settings(home=home, api_keys="ada:other")) as library:
        caller = library.people.with_key("other")
        assert (caller.role, caller.groups) == ("editor", set())
        with pytest.raises(UnauthorizedError):
            library.people.with_key(key)


def test_servers_that_share_qdrant_agree_at_once(stand_in, tmp_path):
    homes = (Settings(home=tmp_path / name, qdrant_url=stand_in.url) for name in "ab")
    with fake_library(next(homes)) as one, fake_library(next(homes)) as two:
        assert not two.people.are_checked()
        _, key = one.people.add("ada", "reader", [])
        assert (two.people.are_checked(), two.people.with_key(key).name) == (True, "ada")
        one.people.remove("ada")
        with pytest.raises(UnauthorizedError):
            two.people.with_key(key)
        assert two.collections() == []


def test_signing_in_brings_back_nobody_and_takes_over_no_address(people):
    people.sign_in("ada@example.com", "first", [])
    with pytest.raises(ForbiddenError):
        people.sign_in("ada@example.com", "second", [])
    people.remove("ada@example.com")
    for name in ("ada@example.com", "renamed@example.com"):
        with pytest.raises(ForbiddenError):
            people.sign_in(name, "first", [])


def test_a_key_does_not_keep_the_providers_groups(home, monkeypatch):
    with fake_library(Settings(home=home, oidc_issuer="https://login.example.com")) as library:
        _, key = library.people.add("ada@example.com", "reader", ["own"])
        library.people.sign_in("ada@example.com", "first", ["hr"])
        assert library.people.with_key(key).groups == {"own", "hr"}
        tomorrow = time.time() + 86400
        monkeypatch.setattr(time, "time", lambda: tomorrow)
        assert library.people.with_key(key).groups == {"own"}


@pytest.mark.parametrize(
    ("claims", "name"),
    [
        ({"email": "A@Example.com", "email_verified": True}, "a@example.com"),
        ({"email": "a@example.com"}, None),
        ({"email": "a@notexample.com", "email_verified": True}, None),
        ({"email": "a@example.com", "roles": ["Staff"]}, "a@example.com ("),
        ({"groups": ["staff"]}, None),
    ],
)
def test_a_verified_domain_or_a_group_admits(claims, name):
    desk = Desk(oidc_domains=["example.com"], oidc_groups=["staff"])
    claims = {"iss": "i", "sub": "s"} | claims
    with pytest.raises(ForbiddenError):
        admitted(claims, "roles", desk if name is None else Desk())
    assert name is None or admitted(claims, "roles", desk).name.startswith(name)
