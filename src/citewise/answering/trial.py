"""Try a chat model on a few questions, to learn what it can be trusted with."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from langchain_core.messages import BaseMessage

from citewise.answering import prompts
from citewise.answering.checking.claims import examine
from citewise.answering.checking.drafts import markers_in, take_apart
from citewise.answering.checking.support import Verdict
from citewise.answering.prompts import choices_in, prompt, sources_section, without_no_answer
from citewise.core.passage import StoredPassage
from citewise.models.completions import json_in

Ask = Callable[[Sequence[BaseMessage]], Awaitable[str]]

_SOURCES = {
    "Day tickets": "A day ticket for the ferry costs 14 euros. Children under six travel free.",
    "Bicycles": "A bicycle is carried for 3 euros. Tandems and trailers are not carried.",
    "Season tickets": "A season ticket costs 190 euros, and is valid from April to October.",
    "退票": "开船前两小时以上退票，收取票价的百分之十作为手续费。开船后不予退票。",
}
# Each question, and the number of the source that answers it.
_QUESTIONS = (
    ("What do I pay to take my bike across?", 2),
    ("船已经开走了，还能把钱要回来吗？", 4),
    ("Is there a charge for bringing a dog?", None),
)
_CLAIMS = (
    ("A day ticket costs 190 euros.", False),
    ("Taking a bike costs 3 euros.", True),
    ("A tandem is carried for 3 euros.", False),
    ("A five-year-old pays nothing.", True),
)


@dataclass(frozen=True)
class Abilities:
    writes: bool  # It drafts from the right source, and judges claims rightly.
    chooses: bool


async def abilities_of(ask: Ask) -> Abilities:
    """It stops at the first mistake of each kind, as a weak model may be a slow one too."""
    writes = await _judges(ask) and await _answers(ask, prompts.ANSWER, _is_sound_draft)
    return Abilities(writes, writes or await _answers(ask, prompts.CHOOSE, _is_right_choice))


async def _answers(ask: Ask, instructions: str, is_right: Callable[[str, str, int], bool]) -> bool:
    for question, number in _QUESTIONS:
        reply = await ask(
            prompt(
                instructions, sources_section(enumerate(_passages(), 1)), f"Question: {question}"
            )
        )
        said = without_no_answer(reply)
        if not (is_right(said, question, number) if number else reply and not said):
            return False
    return True


def _is_right_choice(reply: str, question: str, number: int) -> bool:
    return list(choices_in(reply, len(_SOURCES))) == [number]


def _is_sound_draft(reply: str, question: str, number: int) -> bool:
    claims = [claim for line in take_apart(reply) for claim in line.claims]
    findings = (examine(claim, _passages(), question) for claim in claims)
    return number in markers_in(reply) and all(each.verdict != Verdict.NO for each in findings)


async def _judges(ask: Ask) -> bool:
    claims = "\n".join(f"Claim {n}: {text}" for n, (text, _) in enumerate(_CLAIMS, start=1))
    reply = await ask(prompt(prompts.JUDGE, sources_section(enumerate(_passages(), 1)), claims))
    return json_in(reply) == {str(n): holds for n, (_, holds) in enumerate(_CLAIMS, start=1)}


def _passages() -> list[StoredPassage]:
    shared = {"document": "", "version": "", "revision": "", "source": "ferry.md", "title": "Ferry"}
    return [
        StoredPassage.model_validate(
            shared | {"position": n, "headings": [name], "label": name, "text": text}
        )
        for n, (name, text) in enumerate(_SOURCES.items())
    ]
