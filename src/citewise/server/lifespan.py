"""What the server does as it starts and stops."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager

from fastapi import FastAPI

from citewise import tracing
from citewise.client.discovery import announced
from citewise.errors import StoreError
from citewise.server.runtimes import dev_queue, dev_threads
from citewise.server.shared import library

logger = logging.getLogger(__name__)


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    resources = ExitStack()
    try:
        await asyncio.to_thread(_start, resources)
        dev_threads.serialise_saving()
        dev_threads.serialise_changes()
        dev_queue.wake_for_work()
        await dev_threads.reconcile(library.settings.home)
        yield
    finally:
        await asyncio.to_thread(resources.close)


def _start(resources: ExitStack) -> None:
    settings = library.settings
    dev_threads.keep_private()
    if url := os.environ.get("LANGGRAPH_API_URL", "").replace("//0.0.0.0", "//127.0.0.1"):
        resources.enter_context(announced(settings.home, url))
        logger.info("The web page is at %s", url)
    logger.info("%s", tracing.destination() or "Tracing is off.")
    resources.enter_context(library)
    try:
        library.claim()
        for collection in library.collections():  # An earlier run may have left work unfinished.
            library.upkeep.tend_soon(collection)
    except StoreError as error:  # It may come back; until then each question says why it failed.
        logger.error("%s", error)
    if settings.docs:
        library.upkeep.follow(settings.docs, library.sync, settings.collection)
