"""Get one clean reply from a chat model, however its provider misbehaves.

No call asks for a JSON schema: providers refuse it, answer null or stream white space for ever.
"""

import asyncio
import json
import re
import time
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Any, cast

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.tools import BaseTool

from citewise.core.answer import Json
from citewise.core.errors import BadReplyError, ChatError
from citewise.core.messages import notice
from citewise.core.settings import Settings, for_the_judge, revealed
from citewise.language.language import well_formed
from citewise.language.sizes import estimate_tokens
from citewise.models.failures import chat_error
from citewise.models.local import NOT_STARTED, LocalServer, local_server
from citewise.models.providers import context_tokens

_ASK_AGAIN_SECONDS = 300  # A local server may be restarted with another size.

_THINKING = re.compile(r"\A.*</think>|<think>.*\Z", re.S)
_RUNAWAY_WHITE_SPACE = 300
_MOST_CHARACTERS = 60_000
# Our estimate runs high, but not this high; and below Ollama's old window nothing is cut.
_CUT_PROMPT_SHARE = 0.45
_SMALLEST_WINDOW = 2048

# Where LangChain's integrations put the reason, and what providers call a reply that is whole.
_REASON_FIELDS = ("finish_reason", "stop_reason", "stopReason", "done_reason")
_FINISHED = {
    *("stop", "stop_sequence", "end_turn", "eos", "eos_token", "complete", "completed"),
    *("tool_calls", "tool_call", "tool_use", "function_call"),
}
_STILL_WRITING = {"", "none", "null", "finish_reason_unspecified"}


@dataclass
class ChatModel:
    model: BaseChatModel
    settings: Settings
    local: LocalServer | None = None
    context_tokens: int = 0  # Set by `get_ready`.
    refuses_tools: bool = False  # Once it has, it is not offered them again.
    _asked_at: float = 0

    @property
    def is_starting(self) -> bool:
        return self.local is not None and not self.local.is_running

    @property
    def has_stopped(self) -> bool:
        return self.is_starting and self.context_tokens > 0

    def get_ready(self) -> None:
        """Raises ChatError if a local model cannot be started."""
        settings, size = self.local.started() if self.local else self.settings, self.context_tokens
        if not size or time.monotonic() > self._asked_at + _ASK_AGAIN_SECONDS:
            size, self._asked_at = context_tokens(settings), time.monotonic()
        if settings.model and (settings, size) != (self.settings, self.context_tokens):
            self.model = named_model(settings, size).model
        self.settings, self.context_tokens = settings, size


@dataclass(frozen=True)
class ChatModels:
    writer: ChatModel
    judge: ChatModel


class ModelChoice:
    """The models that the settings name. The web page can change those while a server runs."""

    def __init__(self, settings: Settings, given: BaseChatModel | None) -> None:
        self._given, self._latest = given, (settings, chat_models(settings, given))

    def of(self, settings: Settings) -> ChatModels | None:
        if settings is not self._latest[0]:
            self._latest = settings, chat_models(settings, self._given)
        return self._latest[1]


def chat_models(settings: Settings, given: BaseChatModel | None) -> ChatModels | None:
    if given is not None:  # It is not at the address in the settings.
        writer = ChatModel(given, settings.model_copy(update={"model": None}))
    elif settings.model:
        writer = named_model(settings)
    elif settings.local_model:
        local = local_server(settings)
        writer = replace(named_model(local.at(NOT_STARTED)), local=local)
    else:
        return None
    return ChatModels(
        writer, named_model(for_the_judge(settings)) if settings.judge_model else writer
    )


def named_model(settings: Settings, context: int = 0) -> ChatModel:
    from citewise.models.chat import make_chat_model  # openai is slow to import.

    return ChatModel(make_chat_model(settings, settings.model or "", context), settings)


@dataclass(frozen=True)
class Reply:
    text: str
    message: AIMessage
    tokens: int
    prompt_was_cut: bool


async def get_reply(
    model: BaseChatModel,
    messages: Sequence[BaseMessage],
    settings: Settings,
    tools: Sequence[BaseTool | Json] = (),
    on_text: Callable[[str], None] | None = None,
) -> Reply:
    """One request. `on_text` gets the whole text so far, as it grows."""
    try:
        message = await _stream(model, messages, tools, settings.model_timeout, on_text)
    except ChatError:
        raise
    except Exception as error:  # noqa: BLE001 - Whatever the provider does, we can still quote.
        raise chat_error(error, revealed(settings.openai_api_key)) from None
    text = _without_thinking(message.text)
    if not (text or message.tool_calls or message.invalid_tool_calls):
        raise BadReplyError(notice("reply_empty"), retryable=True)
    sent = sum(estimate_tokens(each.text) for each in messages)
    usage = message.usage_metadata
    read = usage["input_tokens"] if usage else sent
    cut = _SMALLEST_WINDOW / 2 <= read < sent * _CUT_PROMPT_SHARE
    return Reply(
        text, message, usage["total_tokens"] if usage else sent + estimate_tokens(text), cut
    )


def json_in(text: str) -> dict[str, Any]:
    """The first JSON object in a reply, even fenced or among prose; empty if there is none."""
    for brace in list(re.finditer(r"\{", text))[:20]:
        try:
            return cast(dict[str, Any], json.JSONDecoder().raw_decode(text, brace.start())[0])
        except (ValueError, RecursionError):
            continue
    return {}


async def _stream(
    model: BaseChatModel,
    messages: Sequence[BaseMessage],
    tools: Sequence[BaseTool | Json],
    silence: float,
    on_text: Callable[[str], None] | None,
) -> AIMessage:
    runnable = model.bind_tools(tools) if tools else model
    whole: Any = None
    reasons: set[str] = set()  # From each chunk, as adding two chunks joins their reasons.
    counts = {"input_tokens": 0, "output_tokens": 0}
    # The tag keeps unchecked tokens off the graph's `messages` stream.
    chunks = runnable.astream(list(messages), {"tags": ["nostream"]})
    async with aclosing(cast(Any, chunks)), asyncio.timeout(silence) as timer:
        async for chunk in chunks:
            timer.reschedule(asyncio.get_running_loop().time() + silence)
            whole = chunk if whole is None else whole + chunk
            if usage := getattr(chunk, "usage_metadata", None):
                # Gemini repeats its counts on every chunk, and others send each of them once.
                counts = {name: max(count, usage[name]) for name, count in counts.items()}
                whole.usage_metadata = counts | {"total_tokens": sum(counts.values())}
            reasons |= _finish_reasons(chunk)
            text = whole.text
            if (
                len(text) - len(text.rstrip()) > _RUNAWAY_WHITE_SPACE
                or len(text) > _MOST_CHARACTERS
            ):
                raise BadReplyError(notice("reply_endless"))
            if on_text and chunk.text:
                on_text(_without_thinking(text))
    if whole is None:
        raise ChatError(notice("reply_empty"), retryable=True)
    # Snowflake gives no reason, but a stream that broke off would not end with its counts.
    has_ended = reasons or whole.response_metadata.get("has_closing_usage")
    if whole.response_metadata.get("model_provider") == "openai" and not has_ended:
        raise ChatError(notice("reply_broke_off"), retryable=True)
    _check_finished(reasons)
    return cast(AIMessage, whole)


def _finish_reasons(chunk: BaseMessage) -> set[str]:
    metadata = chunk.response_metadata
    given = [metadata.get(field) for field in _REASON_FIELDS]
    if "incomplete_details" in metadata or metadata.get("object") == "response":
        details = metadata.get("incomplete_details") or {}  # Of OpenAI's Responses API.
        given.append(details.get("reason") or metadata.get("status"))
    return {str(reason).lower() for reason in given} - _STILL_WRITING


def _check_finished(reasons: set[str]) -> None:
    if reasons & {"length", "max_tokens", "max_output_tokens", "model_length"}:
        raise BadReplyError(notice("reply_too_long"))
    if "content_filter" in reasons:
        raise ChatError(notice("reply_filtered"))
    if others := reasons - _FINISHED:
        raise ChatError(notice("reply_unfinished", min(others)[:40]), retryable=True)


def _without_thinking(text: str) -> str:
    """Some chat templates write the opening tag themselves, so only the closing one arrives."""
    return well_formed(_THINKING.sub("", text).strip())
