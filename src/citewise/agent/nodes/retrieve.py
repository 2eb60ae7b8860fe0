import asyncio

from langchain_core.documents import Document

from citewise.agent.evidence import Query, accumulate, asked_of, direct_evidence, dump
from citewise.agent.hops import hops_among
from citewise.agent.nodes.indexing import wait_for_indexing
from citewise.agent.turn import Turn
from citewise.library.adapters import FunctionRetriever
from citewise.library.asked import CANDIDATES
from citewise.library.search import Hit

# Reranking is the slow part, so a query beside the question itself brings fewer.
_HITS_PER_EXTRA_QUERY = 8


async def retrieve(turn: Turn) -> None:
    """Search for each query, and add what is new to the evidence."""
    await wait_for_indexing(turn)
    limit = max(CANDIDATES, turn.context.top_k)

    def find(text: str) -> list[Document]:
        return [hit.to_document() for hit in turn.view.hits(text, limit)]

    retriever = FunctionRetriever(find=find, name="hybrid_search")
    queries = [Query.model_validate(query) for query in turn.state["queries"]]
    known = evidence = turn.evidence
    for query in sorted(queries, key=lambda query: query.text != turn.question):
        hits = [Hit.from_document(hit) for hit in await retriever.ainvoke(query.text)]
        if query.after:
            asked = await asyncio.to_thread(asked_of, turn.question, known)
            found = await asyncio.to_thread(hops_among, asked, query, hits)
        else:
            found = direct_evidence(turn.question, query, hits)
        evidence = accumulate(
            evidence, found[: None if query.text == turn.question else _HITS_PER_EXTRA_QUERY]
        )
    new = sum(item.awaits_grade for item in evidence) - sum(item.awaits_grade for item in known)
    detail = f"{new or 'no'} {'new ' if known else ''}passage{'' if new == 1 else 's'}"
    turn.report(detail, new=new, searched=[query.text for query in queries])
    turn.set(
        evidence=dump(evidence),
        # The first retry may be the search with the history. The hops are then left to try.
        exhausted=not new and (turn.state["retry_count"] > 1 or not evidence),
        searched=turn.state["searched"] + [query.text for query in queries],
        current_query=queries[-1].text,
    )
