"""What a provider wants back with a model's earlier message: its reasoning, and signatures."""

from typing import Any

from langchain_core.messages import AIMessage

from citewise.core.answer import Json

SIGNATURES = "extra_content"  # Gemini's, as pairs of a call's id and its signature.

_TEXTS = ("reasoning_content", "reasoning")  # DeepSeek's and Ollama's.
_DETAILS = "reasoning_details"  # OpenRouter's.
_ITEMS = "reasoning_items"  # Those of OpenAI's Responses API.
_STREAMED_IN_PIECES = ("text", "summary")


def in_delta(delta: Json) -> Json:
    """In a form that LangChain adds up rightly over the chunks of a stream."""
    found: Json = {name: delta[name] for name in _TEXTS if isinstance(delta.get(name), str)}
    if details := delta.get(_DETAILS):
        found[_DETAILS] = [[each] for each in details]  # It would merge bare ones by their index.
    if signed := [call for call in delta.get("tool_calls") or [] if call.get(SIGNATURES)]:
        found[SIGNATURES] = [[call.get("id"), call[SIGNATURES]] for call in signed]
    return found


def to_send_back(reply: AIMessage) -> Json:
    """Plain JSON, to be stored with the turn. Signatures are kept with their calls."""
    given = reply.additional_kwargs
    kept: Json = {name: given[name] for name in _TEXTS if isinstance(given.get(name), str)}
    if pieces := given.get(_DETAILS):
        kept[_DETAILS] = _joined([piece for [piece] in pieces])
        kept.pop("reasoning", None)  # The same words again.
    blocks = (block for block in reply.content if isinstance(block, dict))
    if items := [block for block in blocks if block.get("encrypted_content")]:
        kept[_ITEMS] = items
    return kept


def with_reasoning_items(message: AIMessage) -> AIMessage:
    """For the Responses API, where they are parts of the message."""
    text = [{"type": "text", "text": message.text}] if message.text else []
    items: list[Any] = [*message.additional_kwargs.get(_ITEMS, []), *text]
    return AIMessage(items, tool_calls=message.tool_calls)


def add_to(sent: Json, message: AIMessage) -> None:
    """For Chat Completions, where they are fields of it."""
    given = message.additional_kwargs
    sent |= {name: given[name] for name in (*_TEXTS, _DETAILS) if name in given}
    signatures = dict(given.get(SIGNATURES, []))
    for call in sent.get("tool_calls", []):
        if call["id"] in signatures:
            call[SIGNATURES] = signatures[call["id"]]


def _joined(pieces: list[Json]) -> list[Json]:
    details: list[Json] = []
    for piece in pieces:
        last = details[-1] if details else {}
        goes_on = all(last.get(key) == piece.get(key) for key in ("type", "index"))
        if goes_on and "data" not in piece and not last.get("signature"):
            texts = (key for key in _STREAMED_IN_PIECES if piece.get(key))
            joined = {key: (last.get(key) or "") + piece[key] for key in texts}
            last |= {key: value for key, value in piece.items() if value} | joined
        else:
            details.append(dict(piece))
    return details
