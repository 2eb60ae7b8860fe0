"""Who may call: the holder of a key, a member of the LangSmith workspace, or this machine."""

import hmac
from asyncio import to_thread
from collections.abc import Mapping
from ipaddress import ip_address
from typing import Any

from starlette.datastructures import Headers
from starlette.requests import cookie_parser
from starlette.types import Scope

from citewise.client.remote import RemoteClient
from citewise.core.access import SIGNED_IN, Caller, key_in
from citewise.core.errors import UnauthorizedError
from citewise.platform import sign_in
from citewise.server.shared import keys, library, local_key

NO_KEYS_YET = (
    "This server has no keys, so it answers only programs on its own machine, and none if it runs "
    "in the platform's image. Run `citewise people add NAME`, or set "
    "CITEWISE_API_KEYS=name:key, and send the key as x-api-key."
)
SESSION_COOKIE, FROM_THE_PAGE = "citewise_session", "x-citewise-page"

# A proxy or a tunnel on this machine connects from loopback, and adds one of these.
_RELAYED = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")


async def checks_callers() -> bool:
    return bool(keys) or await to_thread(library.people.are_checked) or sign_in.is_offered()


def who_may_call() -> str:
    if sign_in.is_offered():
        sign_in.backend()  # So that it fails at start if it has gone.
        return "Callers need LangSmith's sign-in, or a key."
    return "Callers need a key, or to sign in." if library.people.are_checked() else NO_KEYS_YET


async def caller_of(headers: Mapping[str, str]) -> Caller:
    """Raises UnauthorizedError. A key of ours is tried first, so it is never sent to LangSmith."""
    if not await checks_callers():
        return Caller()
    try:
        return await to_thread(_one_of_ours, headers)
    except UnauthorizedError:
        if not sign_in.is_offered():
            raise
    if member := await sign_in.signed_in(headers):
        return Caller(SIGNED_IN + member)
    raise UnauthorizedError("This server needs a valid key. Send a LangSmith API key as x-api-key.")


def _one_of_ours(headers: Mapping[str, str]) -> Caller:
    key = key_in(headers)
    if key and hmac.compare_digest(key.encode(errors="replace"), local_key.encode()):
        return Caller()
    if not key and (session := session_in(headers)):
        return library.people.with_session(session)
    return library.people.with_key(key)


def session_in(headers: Mapping[str, str]) -> str | None:
    """A browser sends the cookie with any site's request, so it counts only from our own page.

    Another site cannot add a header unless its origin is allowed, and then it names that origin.
    """
    host, origin = headers.get("host", "").lower(), headers.get("origin", "").lower()
    is_own = FROM_THE_PAGE in headers and origin in ("", f"http://{host}", f"https://{host}")
    return cookie_parser(headers.get("cookie", "")).get(SESSION_COOKIE) if is_own else None


def is_from_this_machine(scope: Scope) -> bool:
    """By the connection. Anyone can write any Host header."""
    headers, (peer, _) = Headers(scope=scope), scope.get("client") or ("", 0)
    if sign_in.is_an_image() or any(name in headers for name in _RELAYED):
        return False
    try:
        return ip_address(peer.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return False


def client_for(app: Any, headers: Mapping[str, str]) -> RemoteClient:
    """For a route that calls the server again, as its own caller."""
    passed_on = {name: headers[name] for name in sign_in.HEADERS if name in headers}
    return RemoteClient.of_app(
        app, passed_on | ({FROM_THE_PAGE: "1"} if session_in(headers) else {})
    )
