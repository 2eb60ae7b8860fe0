"""A server indexes its folder as it starts, and questions may arrive meanwhile."""

import asyncio
from concurrent.futures import wait

from citewise.agent.turn import Turn
from citewise.errors import CitewiseError, StillIndexingError

_WAIT_SECONDS = 120


async def wait_for_indexing(turn: Turn) -> None:
    """Warn if the library may lack documents, and fail if it then has none."""
    ingest = turn.library.background_ingest
    if ingest is None or turn.state["searched"]:
        return
    if not ingest.done():
        turn.report("waiting for the documents to be indexed")
        await asyncio.to_thread(wait, [ingest], min(_WAIT_SECONDS, turn.budget.seconds))
    problem: CitewiseError
    if not ingest.done():
        problem = StillIndexingError(
            "The documents are still being indexed, so some were not searched."
        )
    elif isinstance(error := ingest.exception(), CitewiseError):
        problem = error
    elif error is None:
        return
    else:
        problem = CitewiseError("Indexing the documents failed. The server's log has the cause.")
    if not await asyncio.to_thread(turn.library.documents):
        raise problem
    turn.warn(str(problem))
