"""The chat model that the settings describe, on any OpenAI-compatible server."""

import re
import warnings
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Any, cast

from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGenerationChunk
from langchain_openai import ChatOpenAI
from pydantic import PrivateAttr, SecretStr

from citewise.core.answer import Json
from citewise.core.network import async_http_client, http_client
from citewise.core.settings import Settings, revealed
from citewise.models import replay
from citewise.models.failures import all_said, chat_error
from citewise.models.providers import provider_at, reply_tokens

_EFFORT = "reasoning_effort"
_LIMITS = ("max_tokens", "max_completion_tokens")
_OPTIONAL = (_EFFORT, "chat_template_kwargs", "stream_options", "thinking", "enable_thinking")
_REFUSALS = (400, 404, 422)
# On Chat Completions these take tools only without reasoning, which some cannot switch off.
_NO_TOOLS_WHILE_REASONING = re.compile(r"(?:^|/)gpt-(?:5\.[6-9]|[6-9])")
_ALWAYS_REASONS = re.compile(r"gpt-(?:[\d.]+-astra|(?:6\.\d|[7-9])[\d.]*-sol)")

# Mistral streams its thinking as a list, and OpenAI's client would print a warning for each chunk.
warnings.filterwarnings("ignore", r"(?s)Pydantic serializer warnings.*field_name='content'")


class CompatibleChat(ChatOpenAI):
    """Sends back what each provider wants with a tool call, and learns from a refusal."""

    sends_tools_to_responses: bool = False
    # Changes to the request's fields that the server has asked for: with tools, and without.
    _learned: dict[bool, Json] = PrivateAttr({True: {}, False: {}})

    async def _astream(self, *args: Any, **kwargs: Any) -> AsyncIterator[ChatGenerationChunk]:
        while True:
            try:
                async with aclosing(cast(Any, super()._astream(*args, **kwargs))) as chunks:
                    async for chunk in chunks:
                        yield chunk
                return
            except Exception as error:  # noqa: BLE001 - It may repeat the key, and is traced.
                if not self._learn_from(error, with_tools=bool(kwargs.get("tools"))):
                    key = self.openai_api_key
                    secret = revealed(key) if isinstance(key, SecretStr) else None
                    raise chat_error(error, secret) from None

    def _use_responses_api(self, payload: Json) -> bool:
        return self.sends_tools_to_responses and bool(payload.get("tools"))

    def _learn_from(self, error: Exception, with_tools: bool) -> bool:
        """Whether the refusal names something that can be sent another way. Each is tried once."""
        if getattr(error, "status_code", None) not in _REFUSALS:
            return False
        learned, sent, said = self._learned[with_tools], self._body(with_tools), all_said(error)
        if with_tools and "/responses" in said and not self.sends_tools_to_responses:
            self.sends_tools_to_responses = True
            return True
        if "max_completion_tokens" in said and "max_tokens" in sent:
            learned |= {"max_completion_tokens": sent["max_tokens"], "max_tokens": None}
            return True
        for name in (*_OPTIONAL, *_LIMITS):
            is_needed = name == _EFFORT and name not in sent and with_tools
            is_sent = name in sent or name == "stream_options"
            is_named = name in said or (name == _EFFORT and "reasoning.effort" in said)
            if is_named and name not in learned and (is_sent or is_needed):
                learned[name] = "none" if is_needed else None
                return True
        return False

    def _body(self, with_tools: bool) -> Json:
        may_reason = self.sends_tools_to_responses or not with_tools
        needed = not may_reason and _NO_TOOLS_WHILE_REASONING.search(self.model_name)
        body = {**(self.extra_body or {}), **({_EFFORT: "none"} if needed else {})}
        return {k: v for k, v in (body | self._learned[with_tools]).items() if v is not None}

    def _convert_chunk_to_generation_chunk(
        self, chunk: Json, default_chunk_class: type, base_generation_info: Json | None
    ) -> ChatGenerationChunk | None:
        converted = super()._convert_chunk_to_generation_chunk(
            chunk, default_chunk_class, base_generation_info
        )
        if converted and chunk.get("choices"):
            delta = chunk["choices"][0].get("delta") or {}
            converted.message.additional_kwargs |= replay.in_delta(delta)
        elif converted and chunk.get("usage"):
            converted.message.response_metadata["has_closing_usage"] = True
        return converted

    def _get_request_payload(
        self, input_: LanguageModelInput, *, stop: list[str] | None = None, **kwargs: Any
    ) -> Json:
        messages, with_tools = self._convert_input(input_).to_messages(), bool(kwargs.get("tools"))
        body = self._body(with_tools)
        if self._use_responses_api(kwargs):
            messages = [
                replay.with_reasoning_items(m) if isinstance(m, AIMessage) else m for m in messages
            ]
            renamed = {name: body.pop(name) for name in (*_LIMITS, _EFFORT) if name in body}
            # By default, OpenAI would keep the documents' text.
            kwargs |= renamed | {"store": False, "include": ["reasoning.encrypted_content"]}
        payload = super()._get_request_payload(messages, stop=stop, **kwargs)
        for message, sent in zip(messages, payload.get("messages", []), strict=False):
            if isinstance(message, AIMessage):
                replay.add_to(sent, message)
        if "stream_options" in self._learned[with_tools]:
            payload.pop("stream_options", None)
        return payload | {"extra_body": body}


def make_chat_model(settings: Settings, name: str, context_tokens: int = 0) -> ChatOpenAI:
    provider = provider_at(settings.openai_base_url)
    body: Json = {provider.reply_limit: reply_tokens(settings, name, context_tokens)}
    always_reasons = _ALWAYS_REASONS.match(name) is not None
    if not settings.thinking:
        body |= {_EFFORT: "low"} if always_reasons else provider.thinking_off
    return CompatibleChat(
        model=name,
        base_url=settings.openai_base_url,
        api_key=settings.openai_api_key or SecretStr("none"),  # Local servers need no key.
        timeout=settings.model_timeout,
        max_retries=0,  # Retries count against the turn's budget, so the caller makes them.
        http_client=http_client(),
        http_async_client=async_http_client(),
        openai_proxy=None,
        http_socket_options=(),  # They are for its own clients, and would bring a false warning.
        stream_chunk_timeout=None,  # Its own would cut CITEWISE_MODEL_TIMEOUT to two minutes.
        stream_usage=True,
        sends_tools_to_responses=(
            always_reasons if settings.responses_api is None else settings.responses_api
        ),
        extra_body={k: v for k, v in (body | settings.extra_body).items() if v is not None},
    )
