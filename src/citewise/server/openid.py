"""Sign-in by OpenID Connect: the authorization code flow with PKCE, through Authlib."""

import hashlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

from authlib.integrations.base_client import BaseApp, FrameworkIntegration, OAuth2Mixin, OpenIDMixin
from authlib.integrations.httpx_client import OAuth2Client

from citewise.core.access import as_groups
from citewise.core.answer import Json
from citewise.core.errors import CitewiseError, ForbiddenError, SettingsError
from citewise.core.messages import notice
from citewise.core.network import trusted
from citewise.core.settings import Settings, revealed
from citewise.team.desk import Desk

logger = logging.getLogger(__name__)

_SCOPES = "openid email profile"
_TIMEOUT_SECONDS = 15


class Attempt(NamedTuple):
    """The browser keeps it from leaving for the provider until it comes back."""

    state: str
    nonce: str
    code_verifier: str


class Account(NamedTuple):
    name: str
    subject: str
    groups: list[str]


class _Client(OAuth2Mixin[Any], OpenIDMixin, BaseApp[Any]):
    client_cls = OAuth2Client


def check_settings(settings: Settings) -> None:
    if bool(settings.oidc_issuer) != bool(settings.oidc_client_id):
        raise SettingsError(
            "Set both CITEWISE_OIDC_ISSUER and CITEWISE_OIDC_CLIENT_ID, or neither."
        )


def begin(settings: Settings, callback: str) -> tuple[str, Attempt]:
    """The provider's address to go to."""
    with _explained():
        client = _client_of(settings)
        # Some providers give groups only for this scope, and others refuse it.
        has_scope = "groups" in client.load_server_metadata().get("scopes_supported", ())
        begun = client.create_authorization_url(callback, scope=_SCOPES + " groups" * has_scope)
        return begun["url"], Attempt(*(begun[name] for name in Attempt._fields))


def finish(settings: Settings, desk: Desk, callback: str, code: str, attempt: Attempt) -> Account:
    with _explained():
        client = _client_of(settings)
        token = client.fetch_access_token(callback, code=code, code_verifier=attempt.code_verifier)
        token["userinfo"] = claims = dict(client.parse_id_token(token, attempt.nonce) or {})
        is_whole = {"email", settings.oidc_groups_claim} <= claims.keys()
        if claims and not is_whole and "userinfo_endpoint" in client.server_metadata:
            claims = client.userinfo(token=token) | claims
        return admitted(claims, settings.oidc_groups_claim, desk)


def admitted(claims: Json, groups_claim: str, desk: Desk) -> Account:
    """An address that the provider has not verified admits nobody, and stands for nobody."""
    subject, given = f"{claims['iss']} {claims['sub']}", claims.get(groups_claim) or []
    groups = as_groups(map(str, given if isinstance(given, list) else [given]))
    is_verified = claims.get("email_verified") in (True, "true")
    email = str(claims.get("email") or "").lower() if is_verified else ""
    domains = {each.removeprefix("@") for each in desk.oidc_domains}
    if email.rpartition("@")[2] not in domains and {*groups}.isdisjoint(desk.oidc_groups):
        logger.warning("Refused the sign-in of %.100r, in the groups %.500r.", email, groups)
        raise ForbiddenError(notice("not_admitted"))
    said = str(claims.get("preferred_username") or claims.get("email") or claims.get("name") or "")
    label = "".join(each for each in said if each.isalnum() or each in "@.- ")[:100]
    tag = hashlib.sha256(subject.encode(errors="replace")).hexdigest()[:12]
    return Account(email or f"{label} ({tag})", subject, groups)


def _client_of(settings: Settings) -> _Client:
    secret = revealed(settings.oidc_client_secret)
    return _client(settings.oidc_issuer or "", settings.oidc_client_id, secret)


@cache
def _client(issuer: str, client_id: str | None, secret: str | None) -> _Client:
    return _Client(
        FrameworkIntegration("citewise"),
        client_id=client_id,
        client_secret=secret,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "code_challenge_method": "S256",
            "timeout": _TIMEOUT_SECONDS,
            "verify": trusted(),
        },
    )


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except CitewiseError:
        raise
    except Exception as error:  # Authlib, its HTTP client and its JOSE library each have their own.
        logger.error("Sign-in failed at CITEWISE_OIDC_ISSUER: %.300r", error)
        raise CitewiseError(notice("sign_in_failed")) from error
