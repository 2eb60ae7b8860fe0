"""What the server does as it starts and stops."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress

from fastapi import FastAPI

from citewise.client.discovery import announced
from citewise.client.remote import GRAPH
from citewise.core import tracing
from citewise.core.errors import StoreError
from citewise.platform import dev_server
from citewise.server.admission import who_may_call
from citewise.server.shared import library, local_key
from citewise.store.conversations import FILE_NAME, described, open_checkpointer, stored_ids

logger = logging.getLogger(__name__)

_FORGET_EVERY_SECONDS = 600


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    resources = ExitStack()
    try:
        await asyncio.to_thread(_start, resources)
        if dev_server.is_the_server():
            dev_server.check_checkpointer()
            dev_server.install()
            await _list_stored_conversations()
        forgetting = asyncio.create_task(_keep_forgetting())
        yield
        forgetting.cancel()
    finally:
        await asyncio.to_thread(resources.close)


async def _keep_forgetting() -> None:
    """Questions are kept for a stated time, whether or not anyone looks at them."""
    while True:
        with suppress(StoreError):
            await asyncio.to_thread(library.questions.forget_expired)
        await asyncio.sleep(_FORGET_EVERY_SECONDS)


async def _list_stored_conversations() -> None:
    home = library.settings.home
    if await asyncio.to_thread((home / FILE_NAME).exists):
        async with open_checkpointer(home) as saver:
            found = [await described(saver, key) for key in reversed(await stored_ids(saver))]
        stored = {each.id: {"title": each.title, "owner": each.owner} for each in found if each}
        await dev_server.reconcile(stored, GRAPH)


def _start(resources: ExitStack) -> None:
    settings = library.settings
    if settings.oidc_issuer or settings.oidc_client_id:
        from citewise.server.openid import check_settings  # Authlib is slow to import.

        check_settings(settings)
    dev_server.keep_private()
    if url := os.environ.get("LANGGRAPH_API_URL", "").replace("//0.0.0.0", "//127.0.0.1"):
        resources.enter_context(announced(settings.home, url, local_key))
        logger.info("The web page is at %s", url)
    resources.enter_context(library)
    logger.info("%s", who_may_call())
    logger.info("%s", tracing.destination() or "Tracing is off.")
    try:
        library.claim()
        for collection in library.collections():  # An earlier run may have left work unfinished.
            library.upkeep.tend_soon(collection)
    except StoreError as error:  # It may come back; until then each question says why it failed.
        logger.error("%s", error)
    if settings.docs:
        library.upkeep.follow(settings.docs, library.sync, settings.collection)
