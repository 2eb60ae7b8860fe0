"""Middleware, also for the platform's own routes: sites, body size, waiting runs, deletion."""

import asyncio
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Collection
from contextvars import ContextVar
from functools import lru_cache
from urllib.parse import urlsplit
from uuid import UUID

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from citewise.core.access import SIGNED_IN
from citewise.core.answer import Failure
from citewise.core.errors import StoreError, UnauthorizedError
from citewise.core.messages import notice
from citewise.core.network import LOOPBACK_HOSTS
from citewise.documents.readers import MAX_FILE_BYTES
from citewise.platform import dev_server, route_of
from citewise.server.admission import (
    NO_KEYS_YET,
    caller_of,
    checks_callers,
    client_for,
    is_from_this_machine,
)
from citewise.server.problems import outward, refusal
from citewise.server.shared import library

logger = logging.getLogger(__name__)

STUDIO_ORIGINS = tuple(
    f"https://{region}smith.langchain.com" for region in ("", "eu.", "apac.", "aws.")
)

MAX_BODY_BYTES = 2_000_000

_FOREIGN_HOST = (
    "This host name is not allowed. If it is a name for this machine, add it to "
    "CITEWISE_ALLOWED_HOSTS. For other machines, add people, or set CITEWISE_API_KEYS."
)
_PROBES = ("/ok", "/health", "/live", "/ready")  # The platform's, and Aegra's.
_GRAPH_ROUTES = ("/threads", "/runs")

_UPLOADS = {
    ("PUT", "/documents"): MAX_FILE_BYTES,
    ("POST", "/documents/moves"): 50_000_000,
    ("POST", "/grid"): 50_000_000,
    ("POST", "/files/grid"): 50_000_000,
    ("PUT", "/import"): 20_000_000_000,
}

_STARTS_A_RUN = re.compile(
    r"/ask|/grid/cell|/v1/chat/completions|/resume/.*|"
    r"/mcp/?|/a2a/.*|(?:/threads/[^/]+)?/(?:runs(?:/wait|/stream|/batch)?|commands)/?",
    re.S,
)
_RUN = re.compile(r"/threads/([0-9a-f-]{36})/runs/([0-9a-f-]{36})")
_IDS = tuple(re.compile(rb'"%b":\s*"([0-9a-f-]{36})"' % name) for name in (b"thread_id", b"run_id"))

_counted: ContextVar[bool] = ContextVar("counted", default=False)  # /ask calls the app again.

_THREAD = re.compile(r"/threads/([0-9a-fA-F-]{32,36})/?")


def _is_internal(scope: Scope) -> bool:
    """The platform marks its calls to itself so, and no request from outside can."""
    return f"{scope.get('root_path', '')}/".startswith("/noauth/")


class SiteGuard:
    def __init__(self, app: ASGIApp, hosts: Collection[str], origins: Collection[str]) -> None:
        self._app, self._hosts, self._origins = app, hosts, origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_open = scope["type"] == "lifespan" or _is_internal(scope) or route_of(scope) in _PROBES
        handler = self._app
        if not is_open and (refused := self._refusal(scope, await checks_callers())):
            is_socket = scope["type"] == "websocket"
            handler = WebSocketClose(code=1008) if is_socket else refusal(route_of(scope), *refused)
        await handler(scope, receive, send)

    def _refusal(self, scope: Scope, has_keys: bool) -> tuple[int, str, str] | None:
        if outage := _outage(scope):
            return outage
        headers = Headers(scope=scope)
        host, origin = headers.get("host", "").lower(), headers.get("origin", "").lower()
        # A page that borrows the server's address still has no key, so with keys any name will do.
        if not has_keys and not is_from_this_machine(scope):
            return 401, "unauthorized", NO_KEYS_YET
        if not has_keys and _host_name(host) not in self._hosts:
            _log_once("host", host, "CITEWISE_ALLOWED_HOSTS")
            return 403, "forbidden", _FOREIGN_HOST
        if origin and origin not in (f"http://{host}", f"https://{host}", *self._origins):
            _log_once("origin", origin, "CITEWISE_ALLOWED_ORIGINS")
            return (
                403,
                "forbidden",
                "This origin is not allowed. To use it, add it to CITEWISE_ALLOWED_ORIGINS.",
            )
        return None


def _outage(scope: Scope) -> tuple[int, str, str] | None:
    """Nobody can be admitted yet. The page still loads, so that it can say why."""
    is_page = route_of(scope) == "/" or route_of(scope).startswith("/web/")
    if is_page or not (error := library.people.outage):
        return None
    headers = Headers(scope=scope)
    is_local = _host_name(headers.get("host", "")) in LOOPBACK_HOSTS and "origin" not in headers
    # A developer's own run names the address, as the graph would. No other reply does.
    is_told = is_local and is_from_this_machine(scope) and route_of(scope).startswith(_GRAPH_ROUTES)
    return 503, error.code, str(error) if is_told else outward(Failure.of(error))[0].message


@lru_cache(maxsize=64)
def _log_once(kind: str, name: str, variable: str) -> None:
    """A browser hides the reply from the page that was refused."""
    logger.warning("Refused the %s %.200r. If it is yours, add it to %s.", kind, name, variable)


def _host_name(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        limit = _UPLOADS.get((scope["method"], route_of(scope)), MAX_BODY_BYTES)
        message = notice("too_large", f"{limit // 10**6:,}")
        too_large = refusal(route_of(scope), 413, "too_large", message)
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


class RunLimit:
    """Counts requests in progress, and runs that outlived theirs."""

    def __init__(self, app: ASGIApp, limit: int) -> None:
        self._app, self._limit = app, limit
        self._requests: Counter[str] = Counter()
        self._runs: dict[str, set[tuple[str, str]]] = defaultdict(set)
        self._admitting: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not (name := await self._caller(scope)):
            return await self._app(scope, receive, send)
        if route_of(scope).rstrip("/").endswith("/runs/batch"):
            return await refusal(route_of(scope), 403, "forbidden", "Start runs one by one.")(
                scope, receive, send
            )
        if not await self._admit(name, scope):
            message = notice("too_many_runs", self._limit)
            return await refusal(route_of(scope), 429, "too_many_runs", message)(
                scope, receive, send
            )
        started: set[tuple[str, str]] = set()

        async def noting_the_run(message: Message) -> None:
            if not started and route_of(scope).startswith(("/runs", "/threads")):
                started.update(_run_in(message))
            await send(message)

        token = _counted.set(True)
        try:
            return await self._app(scope, receive, noting_the_run)
        finally:
            _counted.reset(token)
            self._requests[name] -= 1
            self._runs[name] |= started

    async def _caller(self, scope: Scope) -> str:
        """Empty where there is no limit."""
        posts = scope["type"] == "http" and scope["method"] == "POST"
        if not (posts and _STARTS_A_RUN.fullmatch(route_of(scope))) or _counted.get():
            return ""
        try:
            name = (await caller_of(Headers(scope=scope))).name
        except (UnauthorizedError, StoreError):
            return ""  # The route will refuse it.
        return "" if name.startswith(SIGNED_IN) else name

    async def _admit(self, name: str, scope: Scope) -> bool:
        async with self._admitting[name]:
            if self._requests[name] < self._limit <= self._requests[name] + len(self._runs[name]):
                async with client_for(scope["app"], Headers(scope=scope)) as client:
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


class LastingDeletion:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        prunes = scope["type"] == "http" and route_of(scope).rstrip("/") == "/threads/prune"
        if prunes and (await asyncio.to_thread(library.desk.get)).keep_questions:
            cure = "Delete conversations one by one, so that their listed questions go too."
            return await refusal(route_of(scope), 403, "forbidden", cure)(scope, receive, send)
        deletes = scope.get("method") == "DELETE" and not _is_internal(scope)
        if not (thread := deletes and _THREAD.fullmatch(route_of(scope))):
            return await self._app(scope, receive, send)
        async with client_for(scope["app"], Headers(scope=scope)) as client:
            await client.cancel_runs(thread[1])

        async def once_saved(message: Message) -> None:
            if message["type"] == "http.response.start" and message["status"] != 401:
                await asyncio.to_thread(dev_server.save_now)
            if message["type"] == "http.response.start" and message["status"] < 300:
                await asyncio.to_thread(library.questions.forget, str(UUID(thread[1])))
            await send(message)

        return await self._app(scope, receive, once_saved)
