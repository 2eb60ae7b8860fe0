"""Have the model write from numbered sources."""

import asyncio
from contextlib import suppress

from citewise.agent.model_mode.calls import CannotHelpError, ModelCalls
from citewise.agent.model_mode.reading import fitting, note_what_it_asks_for, sections_for
from citewise.agent.turn import Turn
from citewise.answering.checking.drafts import strip_markers
from citewise.answering.citations import CandidateAnswer
from citewise.answering.prompts import (
    INSTEAD,
    as_data,
    history_section,
    in_batches,
    prompt,
    sources_section,
)
from citewise.answering.whole_documents import spread
from citewise.core.messages import notice
from citewise.core.passage import StoredPassage
from citewise.language.sizes import estimate_tokens
from citewise.models.completions import json_in
from citewise.search.evidence import best_passages

Batches = list[list[StoredPassage]]

_BRIEFLY = "Answer in one short sentence, for a cell of a table."
_TASKS = {
    "summary": "The sources are a part of the document. Give its main points in up to 4 sentences.",
    "each": "Write a sentence for each source that answers, naming it, and pass over the rest.",
}


async def written_draft(turn: Turn, model: ModelCalls) -> CandidateAnswer:
    if turn.request.coverage == "summary":
        return await _summary(turn, model)
    if turn.request.coverage == "each":
        return await _sentence_for_each(turn, model)
    sections = await asyncio.to_thread(sections_for, turn, model)
    around = "".join([turn.context.answer_prompt, *framing(turn, model)])
    return await _write(turn, model, [fitting(turn, model, sections, around)])


async def chat_reply(turn: Turn, model: ModelCalls) -> str:
    history = history_section(turn.history, model.prompt_tokens)
    request = prompt(turn.context.chat_prompt, history, turn.request.original_query)
    return strip_markers((await model.ask(request, on_text=turn.show_draft)).text)


async def grade_by_model(turn: Turn, model: ModelCalls) -> None:
    best = [passage for passage, _ in best_passages(turn.search.evidence, turn.context.top_k)]
    sources, question = (
        sources_section(batches_for(turn, model, best)[0]),
        f"Question: {turn.question.text}",
    )
    reply = await model.ask(prompt(turn.context.grade_prompt, sources, question))
    score = json_in(reply.text).get("score")
    if isinstance(score, int | float) and 0 <= score <= 1:
        turn.search.retrieval_score = float(score)
    else:
        turn.warn(notice("no_grade"))


def batches_for(turn: Turn, model: ModelCalls, passages: list[StoredPassage]) -> Batches:
    taken = estimate_tokens("".join([turn.context.answer_prompt, *framing(turn, model)]))
    return in_batches(passages, model.prompt_tokens - taken)


async def _summary(turn: Turn, model: ModelCalls) -> CandidateAnswer:
    """From an even sample, if the whole document would take too many calls."""
    calls, evidence = _reading_calls(turn), turn.search.evidence
    chosen = evidence
    while len(batches := batches_for(turn, model, [item.passage for item in chosen])) > calls:
        chosen = spread(evidence, min(len(chosen) - 1, len(chosen) * calls // len(batches)))
    draft = await _write(turn, model, batches)
    source = evidence[0].passage.source
    draft.note = turn.say("summary", len(draft.sources), len(evidence), source)
    return draft


async def _sentence_for_each(turn: Turn, model: ModelCalls) -> CandidateAnswer:
    likely = [item.passage for item in turn.search.evidence]
    batches = batches_for(turn, model, likely)[: _reading_calls(turn)]
    draft = await _write(turn, model, batches)
    if len(draft.sources) < len(likely):
        turn.warn(notice("some_documents_read", len(draft.sources), len(likely)))
    return draft


def _reading_calls(turn: Turn) -> int:
    """One call is kept back for the judge."""
    return max(1, min(turn.context.max_reading_calls, turn.budget.llm_calls - 1))


async def _write(turn: Turn, model: ModelCalls, batches: Batches) -> CandidateAnswer:
    """One call for each batch. If a later call fails, what was written before it stands."""
    draft = CandidateAnswer()
    history, *request = framing(turn, model)

    def with_reply(text: str) -> str:
        return f"{draft.text}\n\n{INSTEAD.sub('', text)}".strip()

    with suppress(CannotHelpError):
        for batch in batches:
            sources = sources_section(batch, first=len(draft.sources) + 1)
            reply = await model.ask(
                prompt(turn.context.answer_prompt, history, sources, *request),
                on_text=lambda text: turn.show_draft(with_reply(text)),
            )
            draft.sources += batch
            draft.text = with_reply(reply.text)
            note_what_it_asks_for(draft, reply.text, turn.question.text)
    if not draft.sources:
        raise CannotHelpError
    return draft


def framing(turn: Turn, model: ModelCalls) -> list[str]:
    asked = turn.request.original_query
    return [
        history_section(turn.history, model.prompt_tokens),
        _TASKS.get(turn.request.coverage, _BRIEFLY if turn.context.brief else ""),
        f"Question: {asked}"
        + ("" if turn.question.text == asked else f"\nThat is: {turn.question.text}"),
        _second_chance(turn),
    ]


def _second_chance(turn: Turn) -> str:
    if not turn.drafting.faults:
        return ""
    faults = "\n".join(f"- {as_data(fault)}" for fault in turn.drafting.faults)
    return (
        f"Your last answer was not shown, because these claims failed:\n{faults}\n"
        "Write the whole answer again. Correct them from the sources, and keep every step."
    )
