"""Earlier turns, and the wording of a question that may lean on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage

from citewise.agent.footers import without_footer
from citewise.agent.question.small_talk import small_talk_kind
from citewise.answer import Citation
from citewise.checking.layout import strip_markers
from citewise.text.cues import cue
from citewise.text.names import names_in
from citewise.text.questions import shortened
from citewise.text.terms import content_words

_JOINT = "\n"
_MOST_WORDS_BEFORE_A_PRONOUN = 3


@dataclass(frozen=True)
class Exchange:
    asked: str
    standalone: str
    answer: str
    citations: list[Citation]


def earlier_exchanges(messages: Sequence[AnyMessage], limit: int) -> list[Exchange]:
    """The last turns before the current question, pleasantries left out."""
    starts = [index for index, message in enumerate(messages) if isinstance(message, HumanMessage)]
    spans = list(pairwise(starts))[-3 * limit :] if limit else []
    exchanges: list[Exchange] = []
    for start, end in spans:
        asked, last = str(messages[start].text), messages[end - 1]
        if asked.strip() and not small_talk_kind(asked):
            kept = last.response_metadata
            replied = isinstance(last, AIMessage) and kept.get("status") != "failed"
            guessed = joined(asked, exchanges) if exchanges and leans_back(asked) else asked
            topic = exchanges[-1].standalone if exchanges and asks_to_go_on(asked) else None
            exchanges.append(
                Exchange(
                    asked=asked,
                    standalone=topic or kept.get("question") or guessed,
                    answer=strip_markers(without_footer(str(last.text))) if replied else "",
                    citations=[Citation.model_validate(c) for c in kept.get("citations", [])],
                )
            )
    return exchanges[-limit:]


def joined(question: str, history: list[Exchange]) -> str:
    """After the question that opened the topic, so that a chain of follow-ups stays short."""
    return shortened(history[-1].standalone.partition(_JOINT)[0]) + _JOINT + question


def leans_back(question: str) -> bool:
    """It has a pronoun or the like, and nothing before it that the pronoun could stand for."""
    if not (found := cue("refers back").search(question)):
        return False
    before = question[: found.start()]
    is_tag = found[0].startswith("呢")
    return len(content_words(before)) <= _MOST_WORDS_BEFORE_A_PRONOUN and (
        is_tag or not names_in(before)
    )


def asks_to_go_on(message: str) -> bool:
    rest, count = cue("go on").subn(" ", message)
    return count > 0 and not content_words(rest)
