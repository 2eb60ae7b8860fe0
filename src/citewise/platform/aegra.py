"""Aegra starts every run at once, so two turns in one thread would lose an answer."""

import asyncio
import os
import re
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any
from weakref import WeakValueDictionary

from starlette.types import ASGIApp, Receive, Scope, Send

from citewise.platform import route_of

_STARTS_A_RUN = re.compile(r"/threads/([0-9a-fA-F-]{36})/runs(?:/wait|/stream)?/?")
_LONGEST_WAIT = (
    600  # Seconds. A run that a crash left unfinished must not block its thread for ever.
)
_POLL_SECONDS = 0.1
_HELD_SECONDS = 10  # So long does a thread stay locked by an instance that was killed.


def is_the_server() -> bool:
    return "aegra_api" in sys.modules


class OneTurnAtATime:
    """A request for a run waits for those before it; with Redis, on any instance."""

    def __init__(self, app: ASGIApp, is_busy: Callable[[Scope, str], Awaitable[bool]]) -> None:
        self._app, self._is_busy = app, is_busy
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._redis: Any = None
        if os.environ.get("REDIS_BROKER_ENABLED", "").lower() in ("true", "1"):
            from redis.asyncio import Redis

            self._redis = Redis.from_url(os.environ.get("REDIS_URL", "redis://localhost:6379/0"))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        run = scope.get("method") == "POST" and _STARTS_A_RUN.fullmatch(route_of(scope))
        if not run:
            return await self._app(scope, receive, send)
        async with self._locks.setdefault(run[1], asyncio.Lock()), self._everywhere(run[1]):
            # A background run outlives its request, and so its lock.
            until = time.monotonic() + _LONGEST_WAIT
            while await self._is_busy(scope, run[1]) and time.monotonic() < until:
                await asyncio.sleep(_POLL_SECONDS)
            return await self._app(scope, receive, send)

    @asynccontextmanager
    async def _everywhere(self, thread_id: str) -> AsyncIterator[None]:
        if self._redis is None:
            yield
            return
        lock = self._redis.lock(f"citewise:turn:{thread_id}", _HELD_SECONDS, thread_local=False)

        async def hold() -> None:
            while True:
                await asyncio.sleep(_HELD_SECONDS / 3)
                await lock.reacquire()

        await lock.acquire()
        holding = asyncio.create_task(hold())
        try:
            yield
        finally:
            holding.cancel()
            with suppress(Exception):  # It expires by itself.
                await lock.release()
