"""The chat model that the settings describe, on any OpenAI-compatible server."""

import re
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Any, cast

import httpx
from langchain_core.language_models import LanguageModelInput
from langchain_core.outputs import ChatGenerationChunk
from langchain_openai import ChatOpenAI
from pydantic import PrivateAttr, SecretStr

from citewise.core.network import async_http_client, http_client
from citewise.core.settings import Settings, revealed
from citewise.models.failures import chat_error
from citewise.models.providers import provider_at, reply_tokens

_REASONING = "reasoning_content"
_SIGNATURE = "extra_content"
_EFFORT = "reasoning_effort"
# On Chat Completions, these take tools only when they do not reason.
_NO_TOOLS_WHILE_REASONING = re.compile(r"(?:^|/)gpt-(?:5\.[6-9]|[6-9])")


class CompatibleChat(ChatOpenAI):
    """Replays what DeepSeek and Gemini want back with a tool call, and learns from a 400."""

    # Changes to the request's fields that the server has asked for: with tools, and without.
    _learned: dict[bool, dict[str, Any]] = PrivateAttr({True: {}, False: {}})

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

    def _learn_from(self, error: Exception, with_tools: bool) -> bool:
        """Whether the refusal names a field that can be sent another way. Each is tried once."""
        if getattr(error, "status_code", None) != httpx.codes.BAD_REQUEST:
            return False
        learned, sent, said = self._learned[with_tools], self._body(with_tools), str(error)
        if "max_completion_tokens" in said and "max_tokens" in sent:
            learned |= {"max_completion_tokens": sent["max_tokens"], "max_tokens": None}
            return True
        for name in (_EFFORT, "chat_template_kwargs"):
            is_needed = name == _EFFORT and name not in sent and with_tools
            if name in said and name not in learned and (name in sent or is_needed):
                learned[name] = "none" if is_needed else None
                return True
        return False

    def _body(self, with_tools: bool) -> dict[str, Any]:
        needed = with_tools and _NO_TOOLS_WHILE_REASONING.search(self.model_name)
        body = {**(self.extra_body or {}), **({_EFFORT: "none"} if needed else {})}
        return {k: v for k, v in (body | self._learned[with_tools]).items() if v is not None}

    def _convert_chunk_to_generation_chunk(
        self,
        chunk: dict[str, Any],
        default_chunk_class: type,
        base_generation_info: dict[str, Any] | None,
    ) -> ChatGenerationChunk | None:
        converted = super()._convert_chunk_to_generation_chunk(
            chunk, default_chunk_class, base_generation_info
        )
        delta = (chunk.get("choices") or [{}])[0].get("delta") or {}
        if converted and delta.get(_REASONING):
            converted.message.additional_kwargs[_REASONING] = delta[_REASONING]
        signed = [call for call in delta.get("tool_calls") or [] if call.get(_SIGNATURE)]
        if converted and signed:
            pairs = [[call.get("id"), call[_SIGNATURE]] for call in signed]
            converted.message.additional_kwargs[_SIGNATURE] = pairs
        return converted

    def _get_request_payload(
        self, input_: LanguageModelInput, *, stop: list[str] | None = None, **kwargs: Any
    ) -> dict[str, Any]:
        payload = super()._get_request_payload(input_, stop=stop, **kwargs)
        messages = self._convert_input(input_).to_messages()
        for message, sent in zip(messages, payload["messages"], strict=True):
            if reasoning := message.additional_kwargs.get(_REASONING):
                sent[_REASONING] = reasoning
            signatures = dict(message.additional_kwargs.get(_SIGNATURE, []))
            for call in sent.get("tool_calls", []):
                if call["id"] in signatures:
                    call[_SIGNATURE] = signatures[call["id"]]
        return payload | {"extra_body": self._body(with_tools=bool(payload.get("tools")))}


def make_chat_model(settings: Settings, name: str) -> ChatOpenAI:
    provider = provider_at(settings.openai_base_url)
    body: dict[str, Any] = {provider.reply_limit: reply_tokens(settings)}
    if not settings.thinking:
        body |= provider.thinking_off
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
        use_responses_api=False,
        extra_body={k: v for k, v in (body | settings.extra_body).items() if v is not None},
    )
