"""Aegra starts every run at once, so two turns in one thread would lose an answer."""

import asyncio
import os
import re
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any
from weakref import WeakValueDictionary

from starlette.types import ASGIApp, Receive, Scope, Send

_WAITED_FOR = re.compile(r"/threads/([0-9a-fA-F-]{36})/runs/(?:wait|stream)")
_HELD_SECONDS = 10  # So long does a thread stay locked by an instance that was killed.


def is_the_server() -> bool:
    return "aegra_api" in sys.modules


class OneTurnAtATime:
    """For runs whose caller waits; through Redis, if there is one, across instances."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._redis: Any = None
        if os.environ.get("REDIS_BROKER_ENABLED", "").lower() in ("true", "1"):
            from redis.asyncio import Redis

            self._redis = Redis.from_url(os.environ.get("REDIS_URL", "redis://localhost:6379/0"))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        run = scope["type"] == "http" and _WAITED_FOR.fullmatch(scope["path"])
        if not run:
            return await self._app(scope, receive, send)
        async with self._locks.setdefault(run[1], asyncio.Lock()), self._everywhere(run[1]):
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
