"""End a thread's runs before it is deleted. They would otherwise write its history back."""

import asyncio
import re

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from citewise.access import key_in
from citewise.client.remote import RemoteClient
from citewise.server.runtimes import dev_threads

_THREAD = re.compile(r"/threads/([0-9a-fA-F-]{32,36})/?")


class LastingDeletion:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        deletes = scope.get("method") == "DELETE" and scope.get("root_path") != "/noauth"
        if not (thread := deletes and _THREAD.fullmatch(scope["path"])):
            return await self._app(scope, receive, send)
        async with RemoteClient.of_app(scope["app"], key_in(Headers(scope=scope))) as client:
            await client.cancel_runs(thread[1])

        async def once_saved(message: Message) -> None:
            if message["type"] == "http.response.start" and message["status"] != 401:
                await asyncio.to_thread(dev_threads.save_now)
            await send(message)

        return await self._app(scope, receive, once_saved)
