"""Questions may arrive while documents are being indexed."""

import asyncio
import time
from collections.abc import Callable

from citewise.agent.turn import Turn
from citewise.core.errors import CitewiseError, StillIndexingError
from citewise.core.messages import notice

# A small folder is worth waiting for, and a large one is not.
_FIRST_PASS_SECONDS = 20
_FOR_ANY_DOCUMENT_SECONDS = 120
_FEW_PASSAGES = 100
_FEW_PASSAGES_SECONDS = 15


async def wait_for_indexing(turn: Turn) -> None:
    """Warn if the library may lack documents or vectors, and fail if it then has no document."""
    if not turn.search.searched:
        await _check_documents(turn)
        await _check_vectors(turn)


async def _check_documents(turn: Turn) -> None:
    upkeep = turn.library.upkeep

    def has_documents() -> bool:
        return bool(turn.library.scope(turn.context.collection).documents())

    if turn.collection != turn.library.settings.collection:
        if not await asyncio.to_thread(lambda: turn.scope.exists):
            turn.warn(notice("no_collection", turn.collection))
        return
    if began := upkeep.first_pass_began:
        turn.report("waiting for the documents to be indexed")
        patience = began + _FIRST_PASS_SECONDS - time.monotonic()
        await _wait(turn, lambda: not upkeep.first_pass_began, patience)
        await _wait(
            turn, lambda: not upkeep.first_pass_began or has_documents(), _FOR_ANY_DOCUMENT_SECONDS
        )
    unfinished = StillIndexingError(notice("still_indexing"))
    if problem := unfinished if upkeep.first_pass_began else upkeep.folder_problem:
        if problem is not unfinished and await asyncio.to_thread(lambda: bool(turn.scope.denied)):
            problem = CitewiseError(notice("folder_away"))  # Its own words may name the folder.
        if not await asyncio.to_thread(has_documents):
            raise problem
        turn.warn(problem.notice)


async def _check_vectors(turn: Turn) -> None:
    upkeep, scope = turn.library.upkeep, turn.scope
    waiting = await asyncio.to_thread(scope.without_vectors)
    if 0 < waiting <= _FEW_PASSAGES and upkeep.is_embedding and not upkeep.first_pass_began:
        turn.report("waiting for the last passages to be embedded")
        await _wait(
            turn,
            lambda: turn.library.is_copying or not scope.without_vectors(),
            _FEW_PASSAGES_SECONDS,
        )
        waiting = await asyncio.to_thread(scope.without_vectors)
    if waiting:
        cure = notice("vectors_coming" if upkeep.is_embedding else "vectors_by_ingest")
        turn.warn(notice("vectors_missing", f"{waiting:,}", cure))


async def _wait(turn: Turn, is_done: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + min(seconds, turn.budget.seconds)
    while time.monotonic() < deadline and not await asyncio.to_thread(is_done):
        await asyncio.sleep(0.1)
