"""Who may call: the holder of a key, a member of the LangSmith workspace, or this machine."""

from collections.abc import Mapping
from contextlib import suppress
from ipaddress import ip_address
from typing import Any

from starlette.datastructures import Headers
from starlette.types import Scope

from citewise.client.remote import RemoteClient
from citewise.core.access import SIGNED_IN, Caller, key_in
from citewise.core.errors import UnauthorizedError
from citewise.platform import sign_in
from citewise.server.shared import keys

NO_KEYS_YET = (
    "This server has no keys, so it answers only programs on its own machine, and none if it runs "
    "in the platform's image. Set CITEWISE_API_KEYS=name:key, and send the key as x-api-key."
)

# A proxy or a tunnel on this machine connects from loopback, and adds one of these.
_RELAYED = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")


def checks_callers() -> bool:
    return bool(keys) or sign_in.is_offered()


def who_may_call() -> str:
    if sign_in.is_offered():
        sign_in.backend()  # So that it fails at start if it has gone.
        return (
            f"Callers need LangSmith's sign-in{', or a key of CITEWISE_API_KEYS' if keys else ''}."
        )
    return "Callers need a key of CITEWISE_API_KEYS." if keys else NO_KEYS_YET


async def caller_of(headers: Mapping[str, str]) -> Caller:
    """Raises UnauthorizedError. A key of ours is tried first, so it is never sent to LangSmith."""
    if not sign_in.is_offered():
        return keys.caller(key_in(headers))
    if keys:
        with suppress(UnauthorizedError):
            return keys.caller(key_in(headers))
    if member := await sign_in.signed_in(headers):
        return keys.named(SIGNED_IN + member)
    raise UnauthorizedError("This server needs a valid key. Send a LangSmith API key as x-api-key.")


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
    return RemoteClient.of_app(app, {n: headers[n] for n in sign_in.HEADERS if n in headers})
