"""`citewise init`: ask, try, and only then save."""

import asyncio
import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
import typer
from langchain_core.messages import HumanMessage

from citewise.cli.rendering import err, out, safe
from citewise.cli.running import DONE
from citewise.errors import ChatError, CitewiseError
from citewise.models.chat import make_chat_model
from citewise.models.completions import get_reply
from citewise.settings import DEFAULT_EMBEDDER, Settings, saved_settings_file


@dataclass(frozen=True)
class Provider:
    url: str
    model: str | None
    hosted: bool = True


PROVIDERS = {
    "openai": Provider("https://api.openai.com/v1", "gpt-4.1-mini"),
    "deepseek": Provider("https://api.deepseek.com/v1", "deepseek-v4-flash"),
    "qwen": Provider("https://dashscope.aliyuncs.com/compatible-mode/v1", "qwen-plus"),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai", "gemini-2.5-flash"
    ),
    "ollama": Provider("http://localhost:11434/v1", "qwen3:4b", hosted=False),
    "llama.cpp": Provider("http://localhost:8080/v1", "local", hosted=False),
    "other": Provider("", None),
}

_HOSTED_SIZES = {"context_tokens": 16_000, "reply_tokens": 8192}  # Room to think, too.


def init() -> int:
    chosen = _ask_for_model()
    err.print("Local models download from Hugging Face. In China, try https://hf-mirror.com.")
    chosen["hf_endpoint"] = _ask("Download from", Settings().hf_endpoint)
    settings = Settings(**chosen)
    if settings.model:
        cure = "Nothing was saved. Check the address, model and key, and run `citewise init` again."
        try_model(settings, settings.model, cure)
        err.print(safe(f"{settings.model} answered."))
    _try_mirror(settings.hf_endpoint.rstrip("/"))
    file = saved_settings_file()
    _save(chosen, file)
    out.print(safe(f"Saved in {file}. A server that is running needs a restart."), soft_wrap=True)
    return DONE


def _ask(question: str, default: str | None = None) -> str:
    return str(typer.prompt(question, default=default, err=True)).strip()


def _ask_for_model() -> dict[str, Any]:
    names = ", ".join(PROVIDERS)
    while (
        name := _ask(f"Chat model provider ({names}, or none)", "none").lower()
    ) not in PROVIDERS:
        if name == "none":
            return {"model": None}
    provider = PROVIDERS[name]
    chosen: dict[str, Any] = {
        "openai_base_url": _ask("Address", provider.url or None),
        "model": _ask("Model", provider.model),
        "openai_api_key": None,
        "thinking": provider.hosted,  # On a laptop, thinking takes minutes.
    }
    if provider.hosted:
        key = typer.prompt("API key", default="", hide_input=True, show_default=False, err=True)
        chosen["openai_api_key"] = key.strip() or None
    if provider.hosted and provider.url:
        chosen |= _HOSTED_SIZES
    return chosen


def try_model(settings: Settings, name: str, cure: str) -> None:
    request = [HumanMessage("Reply with the word OK.")]
    try:
        asyncio.run(get_reply(make_chat_model(settings, name), request, settings))
    except ChatError as error:
        raise CitewiseError(f"{name} did not answer: {error}. {cure}") from error


def _try_mirror(endpoint: str) -> None:
    try:
        url = f"{endpoint}/{DEFAULT_EMBEDDER}/resolve/main/config.json"
        httpx.head(url, follow_redirects=True, timeout=15).raise_for_status()
    except httpx.HTTPError as error:
        err.print(safe(f"The default models cannot be had from there ({type(error).__name__})."))
        if not typer.confirm("Save anyway?", err=True):
            raise CitewiseError("Nothing was saved. Try another mirror.") from error
    else:
        err.print("The models can be downloaded.")


def _save(chosen: dict[str, Any], file: Path) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        descriptor, staged = tempfile.mkstemp(dir=file.parent)  # Readable by this user only.
        with os.fdopen(descriptor, "w", encoding="utf-8") as output:
            json.dump(chosen, output, indent=2)
        Path(staged).replace(file)
    except OSError as error:
        raise CitewiseError(
            f"Cannot write {file}: {error.strerror}. Set CITEWISE_CONFIG to another file."
        ) from error
