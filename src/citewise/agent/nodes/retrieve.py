"""Add to the evidence: by searching, or by reading a place, the catalogue or whole documents."""

import asyncio
from typing import Literal

from langchain_core.documents import Document

from citewise.agent.guesses import adopt, best_guess, reading, survey
from citewise.agent.indexing_wait import wait_for_indexing
from citewise.agent.turn import Turn
from citewise.answering.citations import CheckedAnswer, without_markers
from citewise.answering.whole_documents import catalogue, document_meant
from citewise.core.passage import Entry
from citewise.library.langchain import FunctionRetriever
from citewise.search.candidates import Hit
from citewise.search.evidence import (
    Evidence,
    Query,
    accumulate,
    direct_evidence,
    words_of,
)
from citewise.search.grading import chance_of
from citewise.search.places import (
    passages_after,
)
from citewise.search.second_hop import hops_among
from citewise.search.tuning import TUNING

_EXAMPLES = 5


async def retrieve(turn: Turn) -> Literal["grade"]:
    await wait_for_indexing(turn)
    coverage, is_first = turn.request.coverage, not turn.search.searched
    if coverage == "place":
        await asyncio.to_thread(_go_on, turn)
    elif coverage != "passages":
        await _read_whole_documents(turn)
    else:
        await _search(turn)
        if is_first and not turn.question.parts:
            turn.search.guess = await asyncio.to_thread(best_guess, turn)
    return "grade"


def _go_on(turn: Turn) -> None:
    if after := passages_after(turn.scope, turn.history[-1].citations):
        adopt(turn, reading(turn, after, chance_of(TUNING.labelled_place)))
    else:
        turn.search.dead_end = turn.say("no_more")


async def _search(turn: Turn) -> None:
    search, queries = turn.search, turn.search.queries
    found = [await _hits(turn, query.in_full or query.text) for query in queries]
    if not search.searched and queries[0].text == (typed := turn.question.text):
        hits = [hit for each in found for hit in each]
        mended = turn.request.question = await asyncio.to_thread(turn.scope.respelled, typed, hits)
        for index, query in enumerate(queries if mended != typed else []):
            query.text = query.text.replace(typed, mended)
            found[index] = await _hits(turn, query.in_full or query.text)
    known = search.evidence
    search.evidence = await asyncio.to_thread(_with_hits, turn.question.text, known, queries, found)
    for item in search.evidence if turn.context.brief else ():
        item.passed_over = item.rank >= TUNING.graded_for_a_cell
    waiting = [item for item in search.evidence if item.awaits_grade]
    new = len(waiting) - sum(item.awaits_grade for item in known)
    # A passage that several wordings found is graded for each, and counted once.
    count = min(new, len({item.passage.id for item in waiting}))
    detail = f"{count or 'no'} {'new ' if known else ''}passage{'' if count == 1 else 's'}"
    turn.report(detail, new=count, searched=[query.text for query in queries])
    if not search.evidence:
        search.library_is_empty = not await asyncio.to_thread(turn.scope.documents)
    # One retry that finds nothing new leaves another kind of query to try.
    search.exhausted = not new and (search.retry_count > 1 or not search.evidence)
    search.searched += [query.text for query in queries]
    search.current_query = queries[-1].text


def _with_hits(
    question: str, evidence: list[Evidence], queries: list[Query], found: list[list[Hit]]
) -> list[Evidence]:
    asked = words_of(question, evidence)
    for query, hits in sorted(
        zip(queries, found, strict=True), key=lambda p: p[0].text != question
    ):
        if query.after:
            items = hops_among(asked, query.after, hits)
        else:
            items = direct_evidence(question, query, hits)
        most = None if query.text == question else TUNING.hits_per_extra_query
        evidence = accumulate(evidence, items[:most])
    return evidence


async def _hits(turn: Turn, query: str) -> list[Hit]:
    """Through a retriever, which is what LangSmith shows as a search."""
    limit = max(TUNING.candidates, turn.context.top_k)

    def find(text: str) -> list[Document]:
        return [hit.to_document() for hit in turn.scope.hits(text, limit)]

    retriever = FunctionRetriever(find=find, name="hybrid_search")
    return [Hit.from_document(hit) for hit in await retriever.ainvoke(query)]


async def _read_whole_documents(turn: Turn) -> None:
    search, coverage, most = turn.search, turn.request.coverage, turn.context.max_documents
    documents = await asyncio.to_thread(turn.scope.documents)
    turn.report(f"{coverage}, among {len(documents)} documents", step="survey")
    if not documents:
        search.dead_end = turn.say("empty_library")
    elif coverage == "summary":
        await _open_document(turn, documents)
    elif coverage == "each":  # A chat model asked for it.
        if surveyed := await asyncio.to_thread(survey, turn, documents):
            adopt(turn, surveyed)
    else:
        text, citations = catalogue(documents[:most])
        note = turn.say("catalogue", len(citations), len(documents))
        search.computed = CheckedAnswer(text=text, citations=citations, note=note)


async def _open_document(turn: Turn, documents: list[Entry]) -> None:
    if meant := await asyncio.to_thread(
        lambda: document_meant(turn.question, documents, turn.history)
    ):
        passages = await asyncio.to_thread(turn.scope.passages_of, meant.version)
        turn.search.evidence = [Evidence(passage=each) for each in passages]
    elif question := turn.question.as_ordinary_question:
        turn.request.question, turn.request.coverage = question, "passages"
        turn.search.queries = [Query(text=question)]
        await _search(turn)
    else:
        examples = ", ".join(entry.source for entry in documents[:_EXAMPLES])
        turn.search.dead_end = without_markers(turn.say("which_document", examples))
