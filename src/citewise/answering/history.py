"""The earlier turns of a conversation."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage

from citewise.answering.checking.drafts import strip_markers
from citewise.answering.markdown import without_footer
from citewise.core.answer import Citation
from citewise.language.question import parsed, shortened

_JOINT = "\n"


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
        if asked.strip() and not parsed(asked).small_talk:
            kept = last.response_metadata
            replied = isinstance(last, AIMessage) and kept.get("status") != "failed"
            guessed = (
                joined(asked, exchanges) if exchanges and parsed(asked).is_follow_up else asked
            )
            topic = exchanges[-1].standalone if exchanges and parsed(asked).asks_to_go_on else None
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
