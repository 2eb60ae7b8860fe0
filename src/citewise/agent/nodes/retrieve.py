"""Add to the evidence: by searching, or by reading the catalogue or whole documents."""

import asyncio
from typing import Literal

from citewise.agent.endings import Ending, finished
from citewise.agent.evidence.citations import without_markers
from citewise.agent.evidence.evidence import Evidence, dump, grade_of
from citewise.agent.evidence.indexing_wait import wait_for_indexing
from citewise.agent.evidence.searching import search
from citewise.agent.evidence.survey import best_of_each, catalogue
from citewise.agent.nodes import End, Go
from citewise.agent.phrases import phrase
from citewise.agent.question.whole_documents import document_meant, question_behind
from citewise.agent.state import Question, Search
from citewise.agent.turn import Turn
from citewise.library.ranking.grading import scored
from citewise.library.storage.records import Entry

_EXAMPLES = 5


Result = Go[Literal["grade", "generate"] | End, Search | Question | Ending]


async def retrieve(turn: Turn) -> Result:
    await wait_for_indexing(turn)
    reading = turn.state["reading"]
    if reading == "passages":
        return Go("grade", await search(turn, turn.question, turn.state["queries"]))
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
        passages = await asyncio.to_thread(turn.scope.passages_of, meant)
        return Go("generate", {"evidence": dump(Evidence(passage=each) for each in passages)})
    if question := question_behind(turn.question):
        found = await search(turn, question, [{"text": question}])
        return Go("grade", found, {"reading": "passages", "question": question})
    examples = ", ".join(entry.source for entry in documents[:_EXAMPLES])
    reply = without_markers(phrase("which_document", turn.question, examples))
    return Go("__end__", finished(turn, "unknown", reply))
