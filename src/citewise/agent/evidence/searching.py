"""Search for each query, and add what is new to the evidence."""

import asyncio

from langchain_core.documents import Document

from citewise.agent.evidence.evidence import Query, accumulate, direct_evidence, dump, words_of
from citewise.agent.evidence.second_hop import hops_among
from citewise.agent.state import Json, Question, Search
from citewise.agent.turn import Turn
from citewise.library.ranking.question_words import CANDIDATES
from citewise.library.search.hybrid import Hit
from citewise.library.search.langchain_adapters import FunctionRetriever

# Reranking is the slow part, so a query beside the question itself brings fewer.
_HITS_PER_EXTRA_QUERY = 8


class Searched(Search, Question, total=False):
    """A search may also mend the question's spelling."""


async def search(turn: Turn, question: str, stored_queries: list[Json]) -> Searched:
    queries = [Query.model_validate(query) for query in stored_queries]
    known = evidence = turn.evidence
    found = [await _hits(turn, query.text) for query in queries]
    if not turn.state["searched"] and queries[0].text == question:
        hits = [hit for each in found for hit in each]
        typed, question = question, await asyncio.to_thread(turn.scope.respelled, question, hits)
        for index, query in enumerate(queries if question != typed else []):
            query.text = query.text.replace(typed, question)
            found[index] = await _hits(turn, query.text)
    asked = await asyncio.to_thread(words_of, question, known)
    for query, hits in sorted(
        zip(queries, found, strict=True), key=lambda p: p[0].text != question
    ):
        if query.after:
            items = await asyncio.to_thread(hops_among, asked, query.after, hits)
        else:
            items = direct_evidence(question, query, hits)
        most = None if query.text == question else _HITS_PER_EXTRA_QUERY
        evidence = accumulate(evidence, items[:most])
    new = sum(item.awaits_grade for item in evidence) - sum(item.awaits_grade for item in known)
    # A passage that several wordings found is graded for each, and counted once.
    count = min(new, len({item.passage.id for item in evidence if item.awaits_grade}))
    detail = f"{count or 'no'} {'new ' if known else ''}passage{'' if count == 1 else 's'}"
    turn.report(detail, new=count, searched=[query.text for query in queries])
    return {
        "question": question,
        "evidence": dump(evidence),
        # One retry that finds nothing new leaves another kind of query to try.
        "exhausted": not new and (turn.state["retry_count"] > 1 or not evidence),
        "searched": turn.state["searched"] + [query.text for query in queries],
        "current_query": queries[-1].text,
    }


async def _hits(turn: Turn, query: str) -> list[Hit]:
    """Through a retriever, which is what LangSmith shows as a search."""
    limit = max(CANDIDATES, turn.context.top_k)

    def find(text: str) -> list[Document]:
        return [hit.to_document() for hit in turn.scope.hits(text, limit)]

    retriever = FunctionRetriever(find=find, name="hybrid_search")
    return [Hit.from_document(hit) for hit in await retriever.ainvoke(query)]
