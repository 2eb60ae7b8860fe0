"""Say so when an answer comes from text that its file no longer has."""

import asyncio
from collections.abc import Sequence

from citewise.agent.turn import Turn
from citewise.answer import Citation


async def warn_of_stale_sources(turn: Turn, citations: Sequence[Citation]) -> None:
    if ids := {citation.document for citation in citations if citation.document}:
        store = turn.library.store(turn.collection)
        entries = (await asyncio.to_thread(store.catalogue.get, ids)).values()
        for warning in await asyncio.to_thread(list, filter(None, map(store.staleness, entries))):
            turn.warn(str(warning))
