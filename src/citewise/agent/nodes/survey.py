"""The catalogue, a whole document, or each document in turn."""

import asyncio

from citewise.agent.citing import without_markers
from citewise.agent.deciding import FLOOR
from citewise.agent.evidence import Evidence, dump, grade_of
from citewise.agent.fallback import survey_note
from citewise.agent.nodes.indexing import wait_for_indexing
from citewise.agent.nodes.step import finish
from citewise.agent.replies import reply
from citewise.agent.surveys import check_each, document_meant, is_an_order, spread, topic_of
from citewise.agent.turn import Turn
from citewise.agent.writing import Draft, batches_for, write
from citewise.answer import Citation
from citewise.library.grading import scored
from citewise.library.records import Entry

_EXAMPLES = 5


async def survey(turn: Turn) -> None:
    await wait_for_indexing(turn)
    documents = await asyncio.to_thread(turn.view.documents)
    turn.report(f"{turn.state['intent']}, among {len(documents)} documents")
    if not documents:
        finish(turn, "unknown", reply("empty_library", turn.question))
    elif turn.state["intent"] == "catalogue":
        _list(turn, documents)
    elif turn.state["intent"] == "each":
        await _check_each(turn, documents)
    else:
        await _open_document(turn, documents)


async def read_for_survey(turn: Turn) -> Draft | None:
    """As many calls as the survey's budget allows, with one kept back for `verify`."""
    calls = max(1, min(turn.context.max_reading_calls, turn.budget.calls - 1))
    evidence, summary = turn.evidence, turn.state["intent"] == "summary"
    if not summary:
        evidence = [e for e in evidence if scored(e.passage, grade_of(e)).score >= FLOOR]
    chosen = evidence
    while len(batches := batches_for(turn, [item.passage for item in chosen])) > calls and summary:
        chosen = spread(evidence, min(len(chosen) - 1, len(chosen) * calls // len(batches)))
    draft = await write(turn, batches[:calls])
    if draft and summary:
        turn.set(note=survey_note(turn, "summary", len(draft.sources)))
    elif draft and len(draft.sources) < len(evidence):
        turn.warn(f"The model read only {len(draft.sources)} of {len(evidence)} likely documents.")
    return draft


def _list(turn: Turn, documents: list[Entry]) -> None:
    shown = documents[: turn.context.max_documents]
    citations = [
        Citation(
            n=n,
            kind="tool",
            source="catalogue",
            quote=f"{d.source}: {d.title}".removesuffix(": "),
            revision=d.revision,
        )
        for n, d in enumerate(shown, start=1)
    ]
    turn.set(note=reply("catalogue", turn.question, len(shown), len(documents)))
    lines = (f"- {without_markers(each.quote)} [{each.n}]" for each in citations)
    finish(turn, "answered", "\n".join(lines), citations)


async def _check_each(turn: Turn, documents: list[Entry]) -> None:
    limits = turn.budget.seconds / 2, turn.context.max_documents
    evidence = await asyncio.to_thread(check_each, turn.view, turn.question, documents, *limits)
    passages = [scored(item.passage, grade_of(item)) for item in evidence]
    turn.set(
        evidence=dump(evidence),
        passages=[passage.model_dump() for passage in passages],
        retrieval_score=passages[0].score if passages else 0,
        searched=[turn.question],
        note=reply("each", turn.question, len(evidence), len(documents)),
    )


async def _open_document(turn: Turn, documents: list[Entry]) -> None:
    document = await asyncio.to_thread(document_meant, turn.question, documents, turn.history)
    if document:
        passages = await asyncio.to_thread(turn.view.passages_of, document)
        turn.set(evidence=dump(Evidence(passage=passage) for passage in passages))
    elif topic := topic_of(
        turn.question
    ):  # "Summarise the rules on returns" is an ordinary question.
        question = topic if is_an_order(turn.question) else turn.question
        turn.set(intent="documents", question=question, queries=[{"text": question}])
    else:
        examples = ", ".join(entry.source for entry in documents[:_EXAMPLES])
        finish(turn, "unknown", without_markers(reply("which_document", turn.question, examples)))
