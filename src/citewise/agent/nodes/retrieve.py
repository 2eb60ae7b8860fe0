"""Add to the evidence: by searching, or by reading a place, the catalogue or whole documents."""

import asyncio
from typing import Literal

from citewise.agent.endings import Ending, finished
from citewise.agent.evidence.citations import without_markers
from citewise.agent.evidence.evidence import Evidence, dump, grade_of, load
from citewise.agent.evidence.indexing_wait import wait_for_indexing
from citewise.agent.evidence.named_places import (
    READING_BYTES,
    as_runs,
    from_the_part_asked,
    opening_of,
    passages_after,
    passages_at,
)
from citewise.agent.evidence.searching import Searched, search
from citewise.agent.evidence.stale_sources import warn_of_stale_sources
from citewise.agent.evidence.survey import best_of_each, catalogue
from citewise.agent.evidence.table_answers import from_tables, written
from citewise.agent.nodes import End, Go
from citewise.agent.phrases import phrase
from citewise.agent.question.places import place_named
from citewise.agent.question.whole_documents import document_meant, question_behind
from citewise.agent.state import Question, Search
from citewise.agent.tools.tables import columns_and_values
from citewise.agent.turn import Turn
from citewise.library.ranking.grading import score_of, scored
from citewise.library.storage.records import Entry, StoredPassage
from citewise.tables.asking import Declined

_EXAMPLES = 5
_CERTAIN = 10.0  # The grade of a place that was asked for.


Result = Go[Literal["grade", "generate"] | End, Search | Searched | Question | Ending]


async def retrieve(turn: Turn) -> Result:
    await wait_for_indexing(turn)
    reading = turn.state["reading"]
    if reading == "place":
        if after := await asyncio.to_thread(passages_after, turn.scope, turn.history[-1]):
            return _read(turn, after)
        return Go("__end__", finished(turn, "unknown", phrase("no_more", turn.question)))
    if reading == "passages":
        if not turn.state["searched"] and (there := await _go_to_named_place(turn)):
            return there
        found = await search(turn, turn.question, turn.state["queries"])
        return Go("grade", found) if turn.state["searched"] else await _try_tables(turn, found)
    documents = await asyncio.to_thread(turn.scope.documents)
    turn.report(f"{reading}, among {len(documents)} documents", step="survey")
    if not documents:
        return Go("__end__", finished(turn, "unknown", phrase("empty_library", turn.question)))
    if reading == "summary":
        return await _open_document(turn, documents)
    if reading == "each":
        return Go("generate", await _check_each(turn, documents))
    shown = documents[: turn.context.max_documents]
    note = phrase("catalogue", turn.question, len(shown), len(documents))
    return Go("__end__", finished(turn, "answered", *catalogue(shown), note))


async def _try_tables(turn: Turn, found: Searched) -> Result:
    hits = [item.passage for item in load(found["evidence"])]
    result, question = await asyncio.to_thread(from_tables, turn, turn.question, hits)
    if result is None:
        return Go("grade", found)
    if isinstance(result, Declined):
        columns = await asyncio.to_thread(columns_and_values, result.sheets)
        return Go("grade", found, Search(table_doubt=result.reason, table_columns=columns))
    turn.report(result.work, step="query")
    passages = [scored(each, _CERTAIN) for each in result.passages[: turn.context.top_k]]
    turn.state = {**turn.state, "question": question}
    await warn_of_stale_sources(turn, result.citations)
    ending = finished(turn, "answered", written(result), result.citations)
    ending["passages"] = [passage.model_dump() for passage in passages]
    return Go("__end__", found, ending, Search(retrieval_score=score_of(_CERTAIN)))


async def _go_to_named_place(turn: Turn) -> Result | None:
    place = place_named(turn.question)
    found = await asyncio.to_thread(passages_at, turn.scope, place, turn.history) if place else []
    if not place or not found:
        return None
    return _read(turn, await asyncio.to_thread(from_the_part_asked, place.rest, found))


def _read(turn: Turn, passages: list[StoredPassage]) -> Result:
    shown, is_all = opening_of(as_runs(passages), READING_BYTES)
    turn.report(f"went to {scored(shown[0], 0).place}", new=len(shown), searched=[turn.question])
    evidence = [Evidence(passage=each, grade=_CERTAIN, pinned=True) for each in shown]
    found: Search = {
        "evidence": dump(evidence),
        "passages": [scored(each, _CERTAIN).model_dump() for each in shown],
        "retrieval_score": score_of(_CERTAIN),
        "searched": [turn.question],
        "note": "" if is_all else phrase("more", turn.question),
    }
    return Go("generate", found, {"reading": "place", "helper": "documents"})


async def _check_each(turn: Turn, documents: list[Entry]) -> Search:
    limits = turn.budget.seconds / 2, turn.context.max_documents
    evidence = await asyncio.to_thread(best_of_each, turn.scope, turn.question, documents, *limits)
    passages = [scored(item.passage, grade_of(item)) for item in evidence]
    return {
        "evidence": dump(evidence),
        "passages": [passage.model_dump() for passage in passages],
        "retrieval_score": passages[0].score if passages else 0,
        "searched": [turn.question],
        "note": phrase("each", turn.question, len(evidence), len(documents)),
    }


async def _open_document(turn: Turn, documents: list[Entry]) -> Result:
    meant = await asyncio.to_thread(lambda: document_meant(turn.question, documents, turn.history))
    if meant:
        passages = await asyncio.to_thread(turn.scope.passages_of, meant.version)
        return Go("generate", {"evidence": dump(Evidence(passage=each) for each in passages)})
    if question := question_behind(turn.question):
        found = await search(turn, question, [{"text": question}])
        return Go("grade", found, {"reading": "passages"})
    examples = ", ".join(entry.source for entry in documents[:_EXAMPLES])
    reply = without_markers(phrase("which_document", turn.question, examples))
    return Go("__end__", finished(turn, "unknown", reply))
