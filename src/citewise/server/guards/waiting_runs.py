"""Refuse a key's run at once while too many of its runs are unfinished."""

import asyncio
import re
from collections import Counter, defaultdict
from contextvars import ContextVar

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from citewise.access import Keys, key_in
from citewise.client.remote import RemoteClient
from citewise.errors import UnauthorizedError
from citewise.server.problems import refusal

_STARTS_A_RUN = re.compile(
    r"/ask|/v1/chat/completions|/resume/.*|"
    r"/mcp/?|/a2a/.*|(?:/threads/[^/]+)?/(?:runs(?:/wait|/stream|/batch)?|commands)/?",
    re.S,
)
_RUN = re.compile(r"/threads/([0-9a-f-]{36})/runs/([0-9a-f-]{36})")
_IDS = tuple(re.compile(rb'"%b":\s*"([0-9a-f-]{36})"' % name) for name in (b"thread_id", b"run_id"))

_counted: ContextVar[bool] = ContextVar("counted", default=False)  # /ask calls the app again.


class RunLimit:
    """Counts requests in progress, and runs that outlived theirs."""

    def __init__(self, app: ASGIApp, keys: Keys, limit: int) -> None:
        self._app, self._keys, self._limit = app, keys, limit
        self._requests: Counter[str] = Counter()
        self._runs: dict[str, set[tuple[str, str]]] = defaultdict(set)
        self._admitting: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        name = self._caller(scope)
        if name is None:
            return await self._app(scope, receive, send)
        if scope["path"].rstrip("/").endswith("/runs/batch"):
            return await refusal(scope["path"], 403, "forbidden", "Start runs one by one.")(
                scope, receive, send
            )
        if not await self._admit(name, scope):
            message = f"This key has {self._limit} unfinished runs. Wait for one, and try again."
            return await refusal(scope["path"], 429, "too_many_runs", message)(scope, receive, send)
        started: set[tuple[str, str]] = set()

        async def noting_the_run(message: Message) -> None:
            if not started and scope["path"].startswith(("/runs", "/threads")):
                started.update(_run_in(message))
            await send(message)

        token = _counted.set(True)
        try:
            return await self._app(scope, receive, noting_the_run)
        finally:
            _counted.reset(token)
            self._requests[name] -= 1
            self._runs[name] |= started

    def _caller(self, scope: Scope) -> str | None:
        posts = scope["type"] == "http" and scope["method"] == "POST"
        if not (self._keys and posts and _STARTS_A_RUN.fullmatch(scope["path"])) or _counted.get():
            return None
        try:
            return self._keys.caller(key_in(Headers(scope=scope))).name
        except UnauthorizedError:
            return None  # The route will refuse it.

    async def _admit(self, name: str, scope: Scope) -> bool:
        async with self._admitting[name]:
            if self._requests[name] < self._limit <= self._requests[name] + len(self._runs[name]):
                async with RemoteClient.of_app(
                    scope["app"], key_in(Headers(scope=scope))
                ) as client:
                    for run in list(self._runs[name]):
                        if not await client.is_unfinished(*run):
                            self._runs[name].discard(run)
            admitted = self._requests[name] + len(self._runs[name]) < self._limit
            self._requests[name] += admitted
            return admitted


def _run_in(message: Message) -> list[tuple[str, str]]:
    if message["type"] == "http.response.start":
        found = _RUN.search(Headers(raw=message["headers"]).get("content-location", ""))
        return [(found[1], found[2])] if found else []
    thread, run = (pattern.search(message.get("body", b"")) for pattern in _IDS)
    return [(thread[1].decode(), run[1].decode())] if thread and run else []
