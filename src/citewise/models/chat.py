"""The chat model that the settings describe, on any OpenAI-compatible server."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Any, cast
from urllib.parse import urlsplit

from langchain_core.language_models import LanguageModelInput
from langchain_core.outputs import ChatGenerationChunk
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from citewise.models.failures import chat_error
from citewise.settings import Settings, revealed

_REASONING = "reasoning_content"
# Providers refuse each other's switches. A server of one's own gets Ollama's and llama.cpp's.
_THINKING_OFF: dict[str, dict[str, Any]] = {
    "api.openai.com": {"reasoning_effort": "none"},
    "googleapis.com": {"reasoning_effort": "none"},
    "deepseek.com": {"thinking": {"type": "disabled"}},
    "aliyuncs.com": {"enable_thinking": False},
    "": {"reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}},
}


class CompatibleChat(ChatOpenAI):
    """Keeps `reasoning_content`, without which DeepSeek refuses a replayed tool call."""

    async def _astream(self, *args: Any, **kwargs: Any) -> AsyncIterator[ChatGenerationChunk]:
        try:
            async with aclosing(cast(Any, super()._astream(*args, **kwargs))) as chunks:
                async for chunk in chunks:
                    yield chunk
        except Exception as error:  # noqa: BLE001 - Its text may repeat the key, and is traced.
            key = self.openai_api_key
            raise chat_error(error, revealed(key) if isinstance(key, SecretStr) else None) from None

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
        return converted

    def _get_request_payload(
        self, input_: LanguageModelInput, *, stop: list[str] | None = None, **kwargs: Any
    ) -> dict[str, Any]:
        payload = super()._get_request_payload(input_, stop=stop, **kwargs)
        messages = self._convert_input(input_).to_messages()
        for message, sent in zip(messages, payload["messages"], strict=True):
            if reasoning := message.additional_kwargs.get(_REASONING):
                sent[_REASONING] = reasoning
        return payload


def make_chat_model(settings: Settings, name: str) -> ChatOpenAI:
    host = urlsplit(settings.openai_base_url).hostname or ""
    # OpenAI wants the new name for the limit, and the others ignore it.
    limit = "max_completion_tokens" if host == "api.openai.com" else "max_tokens"
    body: dict[str, Any] = {limit: settings.reply_tokens}
    if not settings.thinking:
        body |= next(switch for domain, switch in _THINKING_OFF.items() if host.endswith(domain))
    return CompatibleChat(
        model=name,
        base_url=settings.openai_base_url,
        api_key=settings.openai_api_key or SecretStr("none"),  # Local servers need no key.
        timeout=settings.model_timeout,
        max_retries=0,  # Retries count against the turn's budget, so the caller makes them.
        stream_usage=True,
        use_responses_api=False,
        extra_body={k: v for k, v in (body | settings.extra_body).items() if v is not None},
    )
