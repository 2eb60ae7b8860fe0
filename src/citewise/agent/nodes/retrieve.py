import asyncio
from concurrent.futures import wait
from functools import partial

from citewise.agent.evidence import Evidence, Query, accumulate, evidence_from
from citewise.agent.nodes.step import Turn
from citewise.agent.state import Json
from citewise.errors import CitewiseError, StillIndexingError
from citewise.library.library import CANDIDATES
from citewise.library.retriever import PassageRetriever
from citewise.library.search import Hit

_INDEXING_WAIT_SECONDS = 120


async def retrieve(turn: Turn) -> Json:
    """Search for each query, and add what is new to the evidence."""
    unfinished = await _wait_for_indexing(turn)
    find = partial(turn.library.hits, limit=max(CANDIDATES, turn.context.top_k))
    retriever = PassageRetriever(find=find, name="hybrid_search")
    queries = [Query.model_validate(query) for query in turn.state["queries"]]
    known = evidence = [Evidence.model_validate(item) for item in turn.state["evidence"]]
    for query in queries:
        hits = [Hit.from_document(hit) for hit in await retriever.ainvoke(query.text)]
        evidence = accumulate(evidence, evidence_from(turn.question, query, hits))
    if unfinished and not evidence:
        raise unfinished
    new = len(evidence) - len(known)
    turn.report(f"{new or 'no'} {'new ' if known else ''}passage{'' if new == 1 else 's'}")
    return {
        "evidence": [item.model_dump() for item in evidence],
        "found_new": new > 0,
        "searched": turn.state["searched"] + [query.text for query in queries],
        "current_query": queries[-1].text,
        "warnings": turn.state["warnings"] + ([str(unfinished)] if unfinished else []),
    }


async def _wait_for_indexing(turn: Turn) -> CitewiseError | None:
    """A server indexes its folder as it starts. Returns why the library may lack documents."""
    ingest = turn.library.background_ingest
    if ingest is None or turn.state["searched"]:
        return None
    if not ingest.done():
        turn.report("waiting for the documents to be indexed")
        await asyncio.to_thread(wait, [ingest], _INDEXING_WAIT_SECONDS)
    if not ingest.done():
        return StillIndexingError(
            "The documents are still being indexed, so some were not searched."
        )
    error = ingest.exception()
    if error is None or isinstance(error, CitewiseError):
        return error
    return CitewiseError("Indexing the documents failed. The server's log has the cause.")
