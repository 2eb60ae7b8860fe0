"""Keep other web sites out of a local server.

The platform accepts any origin and any Host. A page could then read the documents directly, or
by pointing its own domain at 127.0.0.1; CORS alone would still let it post a plain-text form.
"""

import logging
from collections.abc import Collection
from functools import lru_cache
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from citewise.server.problems import refusal

logger = logging.getLogger(__name__)

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")
STUDIO_ORIGINS = tuple(
    f"https://{region}smith.langchain.com" for region in ("", "eu.", "apac.", "aws.")
)


class SiteGuard:
    def __init__(
        self, app: ASGIApp, hosts: Collection[str] | None, origins: Collection[str]
    ) -> None:
        self._app, self._hosts, self._origins = app, hosts, origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The platform marks its calls to itself so, and no request from outside can.
        internal = scope["type"] == "lifespan" or scope.get("root_path") == "/noauth"
        reason = None if internal else self._refusal(Headers(scope=scope))
        handler = self._app
        if reason and scope["type"] == "websocket":
            handler = WebSocketClose(code=1008)
        elif reason:
            handler = refusal(scope["path"], 403, "forbidden", reason)
        await handler(scope, receive, send)

    def _refusal(self, headers: Headers) -> str | None:
        host = headers.get("host", "").lower()
        if self._hosts is not None and _host_name(host) not in self._hosts:
            _log_once("host", host, "CITEWISE_ALLOWED_HOSTS")
            return "This host name is not allowed. To use it, add it to CITEWISE_ALLOWED_HOSTS."
        origin = headers.get("origin", "").lower()
        if origin and origin not in (f"http://{host}", f"https://{host}", *self._origins):
            _log_once("origin", origin, "CITEWISE_ALLOWED_ORIGINS")
            return "This origin is not allowed. To use it, add it to CITEWISE_ALLOWED_ORIGINS."
        return None


@lru_cache(maxsize=64)
def _log_once(kind: str, name: str, variable: str) -> None:
    """A browser hides the reply from the page that was refused."""
    logger.warning("Refused the %s %.200r. If it is yours, add it to %s.", kind, name, variable)


def _host_name(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None
