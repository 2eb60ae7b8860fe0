"""Refuse a request that is too large before it is held in memory."""

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from citewise.documents.folders import MAX_FILE_BYTES
from citewise.server.problems import refusal

MAX_BODY_BYTES = 2_000_000

_UPLOADS = {("PUT", "/documents"): MAX_FILE_BYTES, ("PUT", "/import"): 20_000_000_000}


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        limit = _UPLOADS.get((scope["method"], scope["path"]), MAX_BODY_BYTES)
        message = f"The request is over {limit // 10**6:,} MB. Split or shorten it."
        too_large = refusal(scope["path"], 413, "too_large", message)
        declared = Headers(scope=scope).get("content-length", "0")
        if declared.isdecimal() and int(declared) > limit:
            return await too_large(scope, receive, send)
        size = 0

        async def counted() -> Message:
            nonlocal size
            part = await receive()
            size += len(part.get("body", b""))
            return part if size <= limit else {"type": "http.disconnect"}

        async def unless_refused(part: Message) -> None:
            if size <= limit:
                await send(part)

        try:
            await self._app(scope, counted, unless_refused)
        except Exception:
            if size <= limit:
                raise
        return await too_large(scope, receive, send) if size > limit else None
