"""Add to the evidence: by searching, or by reading a place, the catalogue or whole documents."""

import asyncio
from typing import Literal

from langchain_core.documents import Document

from citewise.agent.indexing_wait import wait_for_indexing
from citewise.agent.tools.documents import columns_and_values
from citewise.agent.turn import Turn
from citewise.answering.citations import CheckedAnswer, without_markers
from citewise.answering.whole_documents import best_of_each, catalogue, document_meant
from citewise.core.passage import Entry, StoredPassage
from citewise.library.langchain import FunctionRetriever
from citewise.search.candidates import Hit
from citewise.search.evidence import (
    Evidence,
    Query,
    accumulate,
    direct_evidence,
    grade_of,
    words_of,
)
from citewise.search.grading import score_of, scored
from citewise.search.places import (
    READING_BYTES,
    as_runs,
    from_the_part_asked,
    opening_of,
    passages_after,
    passages_at,
)
from citewise.search.question_words import CANDIDATES
from citewise.search.second_hop import hops_among
from citewise.search.tuning import TUNING
from citewise.tables.answers import TableAnswer
from citewise.tables.asking import Declined, ask_tables
from citewise.tables.question import asks_for_reckoning

_EXAMPLES = 5
_CERTAIN = 10.0  # The grade of a place that was asked for.
_LONGEST_CHAIN = 6


async def retrieve(turn: Turn) -> Literal["grade"]:
    await wait_for_indexing(turn)
    coverage, is_first = turn.request.coverage, not turn.search.searched
    if coverage == "place":
        await asyncio.to_thread(_go_on, turn)
    elif coverage != "passages":
        await _read_whole_documents(turn)
    elif not (is_first and await asyncio.to_thread(_go_to_named_place, turn)):
        await _search(turn)
        if is_first:
            await asyncio.to_thread(_try_tables, turn)
    return "grade"


async def _search(turn: Turn) -> None:
    search, queries = turn.search, turn.search.queries
    found = [await _hits(turn, query.text) for query in queries]
    if not search.searched and queries[0].text == (typed := turn.question.text):
        hits = [hit for each in found for hit in each]
        mended = turn.request.question = await asyncio.to_thread(turn.scope.respelled, typed, hits)
        for index, query in enumerate(queries if mended != typed else []):
            query.text = query.text.replace(typed, mended)
            found[index] = await _hits(turn, query.text)
    known = search.evidence
    search.evidence = await asyncio.to_thread(_with_hits, turn.question.text, known, queries, found)
    waiting = [item for item in search.evidence if item.awaits_grade]
    new = len(waiting) - sum(item.awaits_grade for item in known)
    # A passage that several wordings found is graded for each, and counted once.
    count = min(new, len({item.passage.id for item in waiting}))
    detail = f"{count or 'no'} {'new ' if known else ''}passage{'' if count == 1 else 's'}"
    turn.report(detail, new=count, searched=[query.text for query in queries])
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
    limit = max(CANDIDATES, turn.context.top_k)

    def find(text: str) -> list[Document]:
        return [hit.to_document() for hit in turn.scope.hits(text, limit)]

    retriever = FunctionRetriever(find=find, name="hybrid_search")
    return [Hit.from_document(hit) for hit in await retriever.ainvoke(query)]


def _try_tables(turn: Turn) -> None:
    search = turn.search
    result, chain = _ask_tables(turn)
    if isinstance(result, Declined):
        search.table_doubt, search.table_columns = result.reason, columns_and_values(result.sheets)
    elif result:
        turn.report(result.work, step="query")
        turn.request.question = chain
        search.passages = [scored(p, _CERTAIN) for p in result.passages[: turn.context.top_k]]
        search.retrieval_score, search.evidence = score_of(_CERTAIN), []
        search.computed = CheckedAnswer(text=_written(result), citations=result.citations)


def _ask_tables(turn: Turn) -> tuple[TableAnswer | Declined | None, str]:
    """Also the question with those that it follows up, one on each line."""
    question, hits = turn.question, [item.passage for item in turn.search.evidence]
    turns = [" ".join(question.text.split())]
    if turn.history and (question.leans_back or not question.has_question_word):
        first, *later = turn.history[-1].standalone.split("\n")
        chain = [first, *later[-_LONGEST_CHAIN:], *turns]
        is_new_question = asks_for_reckoning(question.text) and not question.leans_back
        found = None if is_new_question else ask_tables(turn.scope, chain, hits)
        if isinstance(found, TableAnswer) or (found and question.leans_back):
            return found, "\n".join(chain)
    return ask_tables(turn.scope, turns, hits), question.text


def _written(answer: TableAnswer) -> str:
    markers = "".join(f"[{citation.n}]" for citation in answer.citations)
    body, work = without_markers(answer.body), without_markers(answer.work)
    if answer.result.matched == 1 and not answer.result.figures and body[:2] != "**":
        return f"{body}\n\n{markers}"  # One row that was looked up needs no explaining.
    return f"{body}\n\n{work} {markers}"


def _go_on(turn: Turn) -> None:
    if after := passages_after(turn.scope, turn.history[-1].citations):
        _read(turn, after)
    else:
        turn.search.dead_end = turn.say("no_more")


def _go_to_named_place(turn: Turn) -> bool:
    place, last_cited = turn.question.place, turn.history[-1].citations if turn.history else []
    if place and (found := passages_at(turn.scope, place, last_cited)):
        _read(turn, from_the_part_asked(place.rest, found))
        return True
    return False


def _read(turn: Turn, passages: list[StoredPassage]) -> None:
    shown, is_all = opening_of(as_runs(passages), READING_BYTES)
    place = scored(shown[0], 0).place
    turn.report(f"went to {place}", new=len(shown), searched=[turn.question.text])
    _take(turn, [Evidence(passage=each, grade=_CERTAIN, pinned=True) for each in shown])
    turn.search.note = "" if is_all else turn.say("more")
    turn.request.coverage, turn.request.helper = "place", "documents"


def _take(turn: Turn, graded: list[Evidence]) -> None:
    search = turn.search
    search.evidence, search.searched = graded, [turn.question.text]
    search.passages = [scored(item.passage, grade_of(item)) for item in graded]
    search.retrieval_score = search.passages[0].score if graded else 0


async def _read_whole_documents(turn: Turn) -> None:
    search, coverage, most = turn.search, turn.request.coverage, turn.context.max_documents
    documents = await asyncio.to_thread(turn.scope.documents)
    turn.report(f"{coverage}, among {len(documents)} documents", step="survey")
    if not documents:
        search.dead_end = turn.say("empty_library")
    elif coverage == "summary":
        await _open_document(turn, documents)
    elif coverage == "each":
        limits = turn.budget.seconds / 2, most
        _take(
            turn,
            await asyncio.to_thread(best_of_each, turn.scope, turn.question, documents, *limits),
        )
        search.note = turn.say("each", len(search.evidence), len(documents))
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
