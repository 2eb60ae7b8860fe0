"""What the server does as it starts and stops."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import ExitStack, asynccontextmanager

from fastapi import FastAPI

from citewise.client.discovery import announced
from citewise.errors import CitewiseError, StoreError
from citewise.library.report import IngestReport
from citewise.server.shared import library

logger = logging.getLogger(__name__)


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    resources = ExitStack()
    try:
        await asyncio.to_thread(_start, resources)
        yield
    finally:
        await asyncio.to_thread(resources.close)


def _start(resources: ExitStack) -> None:
    settings = library.settings
    if url := os.environ.get("LANGGRAPH_API_URL"):
        resources.enter_context(announced(settings.home, url))
    resources.enter_context(library)
    try:
        library.claim()
    except StoreError as error:  # It may come back; until then each question says why it failed.
        logger.error("%s", error)
    if settings.docs:
        library.ingest_in_background(settings.docs).add_done_callback(_log_outcome)


def _log_outcome(ingest: Future[IngestReport]) -> None:
    if error := ingest.exception():
        expected = isinstance(error, CitewiseError)
        logger.error("Indexing failed. %s", error, exc_info=None if expected else error)
        return
    report = ingest.result()
    for problem in (*report.failed, *report.warnings):
        logger.warning("%r: %s", problem.source, problem.reason)
    logger.info("Documents: %s", report.summary)
