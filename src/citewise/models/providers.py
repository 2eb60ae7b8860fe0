"""What is known about hosted chat providers, and what a server says about its own models."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import httpx

from citewise.core.network import http_client
from citewise.core.settings import Settings, revealed

# They take more, but every token is paid for. Only a task that reads much comes near it.
HOSTED_CONTEXT_TOKENS = 96_000
HOSTED_REPLY_TOKENS = 32_000  # Thinking counts against it too.

_TIMEOUT_SECONDS = 3
_SMALLEST_CONTEXT = 1024
# As a gateway names them too. A colon or a size marks a local build, such as gpt-oss:20b.
_HOSTED_NAME = re.compile(
    r"(?:[\w-]+/)?(?:gpt-[4-9]|gemini-|claude-|deepseek-(?:flash|pro|chat|v[3-9])"
    r"|qwen[\d.]*-(?:plus|max|turbo|flash))[^:]*"
)
# vLLM, OpenRouter and Ollama, LM Studio, llama.cpp.
_SIZE_FIELDS = ("max_model_len", "context_length", "loaded_context_length", "n_ctx")


@dataclass(frozen=True)
class Provider:
    url: str
    model: str | None
    domains: tuple[str, ...] = ()
    # Providers refuse each other's switches. A server of one's own gets Ollama's and llama.cpp's.
    thinking_off: dict[str, Any] = field(
        default_factory=lambda: {
            "reasoning_effort": "none",
            "chat_template_kwargs": {"enable_thinking": False},
        }
    )
    reply_limit: str = "max_tokens"
    needs_key: bool = True


PROVIDERS = {
    "openai": Provider(
        "https://api.openai.com/v1",
        "gpt-6-luna",
        ("api.openai.com", "openai.azure.com", "cognitiveservices.azure.com", "ai.azure.com"),
        {"reasoning_effort": "none"},
        reply_limit="max_completion_tokens",
    ),
    "anthropic": Provider(
        "https://api.anthropic.com/v1",
        "claude-sonnet-5-5",
        ("anthropic.com",),
        {},  # Its newest models refuse to stop thinking.
    ),
    "openrouter": Provider(
        "https://openrouter.ai/api/v1",
        "anthropic/claude-sonnet-5.5",
        ("openrouter.ai",),
        {"reasoning": {"effort": "low"}},
    ),
    "deepseek": Provider(
        "https://api.deepseek.com/v1",
        "deepseek-flash",
        ("deepseek.com",),
        {"thinking": {"type": "disabled"}},
    ),
    "qwen": Provider(
        "https://dashscope.aliyuncs.com/compatible-mode/v1",
        "qwen3.7-plus",
        ("aliyuncs.com",),
        {"enable_thinking": False},
    ),
    # A key works only in the region where it was made. This one is Singapore.
    "qwen-intl": Provider("https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "qwen3.7-plus"),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "gemini-3.5-flash",
        ("googleapis.com",),
        {"reasoning_effort": "low"},  # Gemini 3 cannot stop thinking.
    ),
    "ollama": Provider("http://localhost:11434/v1", "qwen3:4b-instruct", needs_key=False),
    "llama.cpp": Provider("http://localhost:8080/v1", "local", needs_key=False),
    "other": Provider("", None),
}


def provider_at(url: str) -> Provider:
    host = f".{urlsplit(url).hostname}"
    known = (p for p in PROVIDERS.values() if host.endswith(tuple(f".{d}" for d in p.domains)))
    return next(known, PROVIDERS["other"])


def reply_tokens(settings: Settings, name: str, context: int = 0) -> int:
    """The user's setting; or as much as the prompt leaves of a `context` of so many tokens."""
    if "reply_tokens" in settings.model_fields_set:
        return settings.reply_tokens
    is_hosted = provider_at(settings.openai_base_url).domains or _HOSTED_NAME.fullmatch(name)
    return HOSTED_REPLY_TOKENS if is_hosted else max(settings.reply_tokens, context // 5)


def context_tokens(settings: Settings) -> int:
    """The user's setting, else what the server reports, else a default. It may ask the server."""
    if "context_tokens" in settings.model_fields_set or not settings.model:
        return settings.context_tokens
    provider = provider_at(settings.openai_base_url)
    if provider.domains and provider is not PROVIDERS["openrouter"]:  # It has small models too.
        return HOSTED_CONTEXT_TOKENS
    if reported := _reported_size(settings):
        return min(reported, HOSTED_CONTEXT_TOKENS)
    is_hosted = _HOSTED_NAME.fullmatch(settings.model)
    return HOSTED_CONTEXT_TOKENS if is_hosted else settings.context_tokens


def model_names(settings: Settings) -> list[str]:
    """Those that the server lists; none if it does not say."""
    listed = _entries(settings, f"{settings.openai_base_url.rstrip('/')}/models", "data")
    return [str(entry["id"]).removeprefix("models/") for entry in listed if "id" in entry]


def _reported_size(settings: Settings) -> int | None:
    base = settings.openai_base_url.rstrip("/")
    listed = _entries(settings, f"{base}/models", "data")
    ours = [e for e in listed if e.get("id") == settings.model or len(listed) == 1]
    if any(entry.get("owned_by") == "llamacpp" for entry in ours):
        url = f"{base.removesuffix('/v1')}/props"
        ours += _entries(settings, url, "default_generation_settings")
    elif ours and not any(name in entry for entry in ours for name in _SIZE_FIELDS):
        # It may be Ollama, which tells the size once it has loaded the model.
        loaded = _entries(settings, f"{base.removesuffix('/v1')}/api/ps", "models")
        ours += (entry for entry in loaded if entry.get("name") == settings.model)
    metas = [entry["meta"] for entry in ours if isinstance(entry.get("meta"), dict)]
    sizes = (entry.get(name) for entry in (*ours, *metas) for name in _SIZE_FIELDS)
    return min((n for n in sizes if isinstance(n, int) and n >= _SMALLEST_CONTEXT), default=None)


def _entries(settings: Settings, url: str, key: str) -> list[dict[str, Any]]:
    secret = revealed(settings.openai_api_key) or "none"
    headers = {"Authorization": f"Bearer {secret}"}
    if provider_at(url) is PROVIDERS["anthropic"]:  # Only its chat route takes OpenAI's header.
        headers = {"x-api-key": secret, "anthropic-version": "2023-06-01"}
    with (
        suppress(httpx.HTTPError, ValueError, LookupError, TypeError),
        http_client(timeout=_TIMEOUT_SECONDS) as client,
    ):
        found = client.get(url, headers=headers).raise_for_status().json()[key]
        entries = found if isinstance(found, list) else [found]
        return [entry for entry in entries if isinstance(entry, dict)]
    return []
