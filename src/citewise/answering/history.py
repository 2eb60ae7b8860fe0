"""The earlier turns of a conversation."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage

from citewise.answering.markdown import without_footer
from citewise.core.answer import Citation
from citewise.language.question import parsed


@dataclass(frozen=True)
class Exchange:
    asked: str
    standalone: str  # As it was understood. Empty in a history that the caller wrote.
    answer: str  # With its markers.
    citations: list[Citation]
    document: str = ""  # The id of the one that it cited first, or else offered first.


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
            shown = kept.get("citations") or kept.get("passages", [])
            exchanges.append(
                Exchange(
                    asked=asked,
                    standalone=kept.get("question") or "",
                    answer=without_footer(str(last.text)) if replied else "",
                    citations=[Citation.model_validate(c) for c in kept.get("citations", [])],
                    document=next((each.get("document") or "" for each in shown), ""),
                )
            )
    return exchanges[-limit:]
