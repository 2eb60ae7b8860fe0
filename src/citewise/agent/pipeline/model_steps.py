"""What a chat model does in the pipeline: it rewrites, grades, and writes or chooses."""

import asyncio
import json

from rapidfuzz import fuzz

from citewise.agent.first_prompt import library_section, question_line, question_message
from citewise.agent.model_calls import CannotHelpError, ModelCalls
from citewise.agent.state import ChatMessage
from citewise.agent.transcript import prompt_for
from citewise.agent.turn import Turn
from citewise.answering.citations import DraftAnswer, Quote
from citewise.answering.prompts import (
    as_data,
    choices_in,
    history_section,
    prompt,
    section,
    sources_section,
    without_no_answer,
)
from citewise.core.messages import notice
from citewise.core.passage import StoredPassage
from citewise.language.language import well_formed
from citewise.language.sizes import cut_to_tokens
from citewise.models.completions import json_in
from citewise.search.evidence import Query, best_passages, untried
from citewise.search.excerpts import excerpts, widened
from citewise.search.tuning import TUNING

_MOST_QUERIES = 3
_LONGEST_QUERY = 200
_CLOSE_ENOUGH = 50  # Percent.


async def queries_by_model(turn: Turn, model: ModelCalls) -> list[Query]:
    turn.search.is_reworded = True
    if not turn.budget.has_spare_call:
        raise CannotHelpError
    share, searched = model.prompt_tokens // 5, turn.search.searched
    headings = dict.fromkeys(
        f"- {e.passage.heading}" for e in turn.search.evidence if e.passage.headings
    )
    request = prompt(
        turn.context.rewrite_prompt,
        await asyncio.to_thread(library_section, turn, share),
        section("headings", cut_to_tokens(as_data("\n".join(headings)), share)),
        history_section(turn.history, model.prompt_tokens),
        f"Earlier searches: {cut_to_tokens(json.dumps(searched, ensure_ascii=False), share)}",
        f"Last message: {turn.request.original_query}",
    )
    given = json_in((await model.ask(request)).text).get("queries")
    texts = (
        each for each in (given if isinstance(given, list) else [given]) if isinstance(each, str)
    )
    queries = (
        Query(text=well_formed(" ".join(text.split())), share=TUNING.share_of_a_models_wording)
        for text in texts
        if len(text) <= _LONGEST_QUERY
    )
    return untried(queries, searched)[:_MOST_QUERIES]


async def grade_by_model(turn: Turn, model: ModelCalls) -> None:
    best = (passage for passage, _ in best_passages(turn.search.evidence, turn.context.top_k))
    sources = cut_to_tokens(sources_section(enumerate(best, start=1)), model.prompt_tokens * 3 // 4)
    reply = await model.ask(prompt(turn.context.grade_prompt, sources, question_line(turn)))
    score = json_in(reply.text).get("score")
    if isinstance(score, int | float) and 0 <= score <= 1:
        turn.search.retrieval_score = float(score)
    else:
        turn.warn(notice("no_grade"))


async def draft_by_model(turn: Turn, model: ModelCalls) -> DraftAnswer:
    """Empty if the model finds no answer in the sources."""
    context, transcript, tokens = turn.context, turn.tools.transcript, model.prompt_tokens
    only_chooses = context.answer_style == "quote"
    if not turn.drafting.is_sent_back:
        transcript.append(await asyncio.to_thread(question_message, turn, tokens))
    request = prompt_for(
        turn, context.choose_prompt if only_chooses else context.answer_prompt, tokens
    )
    reply = (await model.ask(request, on_text=None if only_chooses else turn.show_draft)).text
    transcript.append(ChatMessage(type="ai", text=reply))
    if not without_no_answer(reply):
        turn.report("the sources do not hold the answer")
        turn.drafting.refusals += 1
        return DraftAnswer()
    if only_chooses:
        return await asyncio.to_thread(_chosen, turn, reply)
    turn.report("a draft")
    return DraftAnswer(text=reply)


def _chosen(turn: Turn, reply: str) -> DraftAnswer:
    sources = turn.drafting.sources
    choices = [(sources[n - 1], words) for n, words in choices_in(reply, len(sources)).items()]
    if not choices:
        turn.warn(notice("no_choice"))
        turn.ledger.model_up = False
        raise CannotHelpError
    turn.report(f"the model chose {'; '.join(source.source for source, _ in choices)}")
    for candidate in turn.search.candidates:
        if candidate.draft and candidate.draft.citations and choices[0][0] in candidate.sources:
            return candidate.draft
    return DraftAnswer(quotes=[_quote(turn, *each) for each in choices[: TUNING.most_quotes]])


def _quote(turn: Turn, source: StoredPassage, words: str) -> Quote:
    """The model's words only point. What is shown is always the document's own text."""
    parts = excerpts(source.content)
    texts = [source.text[slice(*part.span)] for part in parts]
    if source.kind == "tool" or not parts:
        return Quote.whole(source)
    closeness = [fuzz.partial_ratio(words, t) * min(1, len(t) / (len(words) or 1)) for t in texts]
    if max(closeness) < _CLOSE_ENOUGH:
        closeness = turn.scope.logits(turn.question.text, [part.focus.as_prose() for part in parts])
    best = closeness.index(max(closeness))
    if source.content.top:
        return Quote(passage=source, text=source.content.body.text, highlight=texts[best])
    sizes = TUNING.context_window, TUNING.before_the_highlight
    span = widened(source.content, parts[best].span, *sizes)
    return Quote(passage=source, text=source.text[slice(*span)], highlight=texts[best])
