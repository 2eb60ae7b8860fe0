"""Keep other web sites out of a local server.

The platform accepts any origin and any Host. A page could then read the documents directly, or
by pointing its own domain at 127.0.0.1; CORS alone would still let it post a plain-text form.
"""

from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")
STUDIO_ORIGINS = ("https://smith.langchain.com", "https://eu.smith.langchain.com")


class SiteGuard:
    def __init__(
        self, app: ASGIApp, hosts: Collection[str] | None, origins: Collection[str]
    ) -> None:
        self._app, self._hosts, self._origins = app, hosts, origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The platform marks its calls to itself so, and no request from outside can.
        internal = scope["type"] == "lifespan" or scope.get("root_path") == "/noauth"
        refusal = None if internal else self._refusal(Headers(scope=scope))
        handler = self._app
        if refusal and scope["type"] == "websocket":
            handler = WebSocketClose(code=1008)
        elif refusal:
            handler = JSONResponse({"error": {"code": "forbidden", "message": refusal}}, 403)
        await handler(scope, receive, send)

    def _refusal(self, headers: Headers) -> str | None:
        host = headers.get("host", "").lower()
        if self._hosts is not None and _host_name(host) not in self._hosts:
            return "This host name is not allowed. To use it, add it to CITEWISE_ALLOWED_HOSTS."
        origin = headers.get("origin", "").lower()
        if origin and origin not in (f"http://{host}", f"https://{host}", *self._origins):
            return "This origin is not allowed. To use it, add it to CITEWISE_ALLOWED_ORIGINS."
        return None


def _host_name(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None
