"""Turn the stored conversation into a prompt that fits the chat model's context window."""

from collections.abc import Iterable, Iterator
from itertools import groupby, zip_longest
from typing import TypeVar

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from citewise.agent.state import ChatMessage
from citewise.agent.turn import Turn
from citewise.answering.checking.drafts import markers_in
from citewise.answering.prompts import paragraphs, source_entry, sources_section
from citewise.core.passage import StoredPassage
from citewise.language.sizes import estimate_tokens
from citewise.models.replay import SIGNATURES

Item = TypeVar("Item")

_SHORT_TEXT = 100  # Tokens. A longer text from a tool, such as an outline, may be dropped.
_FOR_NOTES = 30  # Tokens for each message's tags and notes.
_TEXT_DROPPED = "(This result was dropped to fit your context.)"


def prompt_for(turn: Turn, instructions: str, tokens: int) -> list[BaseMessage]:
    """From the latest question on. What does not fit is dropped, and the model is told which."""
    transcript, sources = turn.tools.transcript, turn.drafting.sources
    start = max(at for at, message in enumerate(transcript) if message.type == "question")
    messages = transcript[start:]
    kept = _what_fits(messages, sources, tokens - estimate_tokens(instructions))
    prompt: list[BaseMessage] = [SystemMessage(instructions)]
    shown: set[int] = set()
    is_by_code = False
    for message in messages:
        new = [n for n in message.sources if n in kept and n not in shown]
        text = paragraphs(
            _TEXT_DROPPED if _is_long(message) and message.text not in kept else message.text,
            sources_section((n, sources[n - 1]) for n in new),
            _note(
                "Also in this result, and shown above", (n for n in message.sources if n in shown)
            ),
            _note("Dropped to fit your context", (n for n in message.sources if n not in kept)),
            message.ending,
        )
        shown.update(new)
        if message.type == "ai":
            # Some providers take only the calls that they have signed themselves.
            is_by_code = message.is_by_code
            prompt += [] if is_by_code else [as_the_model_said(message)]
        elif message.type == "tool" and not is_by_code:
            prompt.append(ToolMessage(text, tool_call_id=message.id))
        else:
            prompt.append(HumanMessage(text))
    return prompt


def in_turns(*rankings: Iterable[Item]) -> Iterator[Item]:
    """The first of each, then the second of each, and so on."""
    return (item for rank in zip_longest(*rankings) for item in rank if item is not None)


def _what_fits(
    messages: list[ChatMessage], sources: list[StoredPassage], tokens: int
) -> set[int | str]:
    """Source numbers and long texts: first those that a draft cites, and then the newest."""
    fixed = (
        paragraphs("" if _is_long(m) else m.text, m.ending, *(call.shown for call in m.calls))
        for m in messages
    )
    tokens -= sum(estimate_tokens(text) + _FOR_NOTES for text in fixed)
    cited = (n for m in messages if m.type == "ai" for n in markers_in(m.text))
    wanted: list[int | str] = [n for n in cited if 0 < n <= len(sources)]
    for _, batch in groupby(reversed(messages), lambda message: message.type == "ai"):
        wanted += in_turns(*map(_droppable, batch))
    kept: set[int | str] = set()
    for item in dict.fromkeys(wanted):
        text = item if isinstance(item, str) else source_entry(item, sources[item - 1])
        if (size := estimate_tokens(text) + 1) <= tokens or not kept:
            kept.add(item)
            tokens -= size
    return kept


def _droppable(message: ChatMessage) -> list[int | str]:
    return [message.text, *message.sources] if _is_long(message) else [*message.sources]


def _is_long(message: ChatMessage) -> bool:
    return message.type == "tool" and estimate_tokens(message.text) > _SHORT_TEXT


def _note(what: str, numbers: Iterable[int]) -> str:
    listed = ", ".join(map(str, numbers))
    return f"({what}: source {listed}.)" if listed else ""


def as_the_model_said(message: ChatMessage) -> AIMessage:
    calls = [call.model_dump(include={"id", "name", "args"}) for call in message.calls]
    signed = [[call.id, call.signature] for call in message.calls if call.signature]
    extra = message.replayed | ({SIGNATURES: signed} if signed else {})
    return AIMessage(message.text, tool_calls=calls, additional_kwargs=extra)
