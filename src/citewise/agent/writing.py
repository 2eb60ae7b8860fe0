"""Have the model write from numbered sources."""

import re

from pydantic import BaseModel

from citewise.agent.quoting import Quote
from citewise.agent.sources import history_section, in_batches, prompt, sources_section
from citewise.agent.turn import Turn
from citewise.library.records import StoredPassage
from citewise.text.tokens import estimate_tokens

_MISSING = re.compile(r"^\W*MISSING\b\W*(.*)", re.M)
_TASKS = {
    "summary": "The sources are a part of the document. Give its main points in up to 4 sentences.",
    "each": "Write one sentence for each source that meets the condition, and pass over the rest.",
}


class Draft(BaseModel):
    """Either quotations, or written text and the sources that its markers count."""

    quotes: list[Quote] = []
    text: str = ""
    sources: list[StoredPassage] = []
    missing: str = ""


def batches_for(turn: Turn, passages: list[StoredPassage]) -> list[list[StoredPassage]]:
    taken = estimate_tokens("".join([turn.context.answer_prompt, *_framing(turn)]))
    return in_batches(passages, turn.prompt_tokens - taken)


async def write(turn: Turn, batches: list[list[StoredPassage]]) -> Draft | None:
    """One call for each batch. None if the model wrote nothing at all."""
    draft = Draft()
    history, *request = _framing(turn)
    for batch in batches:
        sources = sources_section(batch, first=len(draft.sources) + 1)
        reply = await turn.ask_model(
            prompt(turn.context.answer_prompt, history, sources, *request),
            on_text=lambda text: turn.show_draft(
                f"{draft.text}\n\n{_MISSING.sub('', text)}".strip()
            ),
        )
        if reply is None:
            break
        draft.sources += batch
        draft.text = f"{draft.text}\n\n{_MISSING.sub('', reply.text)}".strip()
        if missing := _MISSING.search(reply.text):
            draft.missing = missing[1].strip()[:200] or turn.question
    return draft if draft.sources else None


def _framing(turn: Turn) -> list[str]:
    asked = turn.state["original_query"]
    return [
        history_section(turn.history, turn.prompt_tokens),
        _TASKS.get(turn.state["intent"] or "", ""),
        f"Question: {asked}" + ("" if turn.question == asked else f"\nThat is: {turn.question}"),
    ]
