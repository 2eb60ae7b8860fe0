"""The `quote` style: the model says which sections answer, and code quotes them."""

import asyncio

from rapidfuzz import fuzz

from citewise.agent.model_mode.calls import CannotHelpError, ModelCalls
from citewise.agent.model_mode.drafting import framing
from citewise.agent.model_mode.reading import fitting, note_what_it_asks_for, sections_for
from citewise.agent.turn import Turn
from citewise.answering.citations import CandidateAnswer, Quote
from citewise.answering.prompts import INSTEAD, choices_in, prompt, sources_section
from citewise.core.messages import notice
from citewise.core.passage import StoredPassage
from citewise.search.excerpts import excerpts, widened
from citewise.search.tuning import TUNING

_CLOSE_ENOUGH = 50  # Percent.


async def chosen_draft(turn: Turn, model: ModelCalls) -> CandidateAnswer:
    if turn.request.coverage != "passages":
        raise CannotHelpError  # There is nothing to choose.
    instructions, (history, *request) = turn.context.choose_prompt, framing(turn, model)
    sections = await asyncio.to_thread(sections_for, turn, model)
    draft = CandidateAnswer(
        sources=fitting(turn, model, sections, "".join([instructions, history, *request]))
    )
    reply = await model.ask(prompt(instructions, history, sources_section(draft.sources), *request))
    note_what_it_asks_for(draft, reply.text, turn.question.text)
    choices = choices_in(INSTEAD.sub("", reply.text), len(draft.sources))
    if not choices and not draft.missing:
        turn.warn(notice("no_choice"))
        raise CannotHelpError
    for number, words in list(choices.items())[: TUNING.most_quotes]:
        draft.quotes.append(await asyncio.to_thread(_quote, turn, draft.sources[number - 1], words))
    return draft


def _quote(turn: Turn, source: StoredPassage, words: str) -> Quote:
    """The model's words only point. What is shown is always the document's own text."""
    parts = excerpts(source.content)
    texts = [source.text[slice(*part.span)] for part in parts]
    if source.kind == "tool" or not parts:
        return Quote.whole(source)
    closeness = (
        [fuzz.partial_ratio(words, text) * min(1, len(text) / len(words)) for text in texts]
        if words
        else [0.0]
    )
    if max(closeness) < _CLOSE_ENOUGH:
        closeness = turn.scope.logits(turn.question.text, [part.focus.as_prose() for part in parts])
    best = closeness.index(max(closeness))
    if source.content.top:
        return Quote(passage=source, text=source.content.body.text, highlight=texts[best])
    span = widened(source.content, parts[best].span, TUNING.stretch, TUNING.before_the_highlight)
    return Quote(passage=source, text=source.text[slice(*span)], highlight=texts[best])
