"""`citewise init`: ask, try, and only then save."""

import asyncio
from pathlib import Path
from typing import Any

import httpx
import typer

from citewise.agent.model_setup import Trial, tried
from citewise.cli.bars import Bars
from citewise.cli.rendering import err, out, safe
from citewise.cli.running import DONE
from citewise.core.errors import (
    ChatError,
    CitewiseError,
)
from citewise.core.messages import Notice, notice
from citewise.core.network import http_client, network_cause
from citewise.core.settings import (
    DEFAULT_EMBEDDER,
    Settings,
    check_can_save,
    expanded,
    save_settings,
    saved_settings_file,
)
from citewise.models.download import RemoteFile
from citewise.models.local import SEARCH_MEMORY, LocalServer, check_can_run, memory_needed
from citewise.models.pins import config_url
from citewise.models.providers import PROVIDERS, model_names

# Apache-2.0, trained on both languages, and small enough for a laptop.
DEFAULT_LOCAL_MODEL = "Qwen/Qwen3-4B-GGUF/Qwen3-4B-Q4_K_M.gguf"

_NAMES_SHOWN = 40


def init() -> int:
    check_can_save()
    chosen = _ask_for_model()
    err.print("Local models download from Hugging Face. In China, try https://hf-mirror.com.")
    chosen["hf_endpoint"] = _ask("Download from", Settings().hf_endpoint)
    settings = Settings(**chosen)
    if settings.model:
        chosen |= asyncio.run(tried(settings, _tell))
    _try_mirror(settings.hf_endpoint.rstrip("/"))
    return _save(chosen)


def init_local(name: str | None, yes: bool) -> int:
    check_can_save()
    endpoint, server = Settings().hf_endpoint, None
    try:
        weights = _local_file(name or DEFAULT_LOCAL_MODEL, endpoint.rstrip("/"), yes)
        chosen: dict[str, Any] = {
            "model": None,
            "local_model": str(weights),
            "hf_endpoint": endpoint,
        }
        server = LocalServer(Settings(**chosen))
        err.print("Starting the model.")
        chosen |= asyncio.run(_try_local(Trial(server.started(), _tell)))
        if not server.is_running:
            raise ChatError(notice("local_model_died"))
    except ChatError as error:
        raise CitewiseError(f"Nothing was saved: {error}.") from None
    finally:
        if server:
            server.stop()
    return _save(chosen)


async def _try_local(trial: Trial) -> dict[str, Any]:
    await trial.check_it_answers(is_patient=False)
    return await trial.abilities() | await trial.pace()


def _local_file(name: str, endpoint: str, yes: bool) -> Path:
    if (given := expanded(name)).is_file():
        _state_the_needs(given.name, given.stat().st_size)
        return given.absolute()
    remote = RemoteFile.find(name, endpoint, Settings().cache / "chat")
    _state_the_needs(remote.path.name, remote.size)
    if not remote.path.exists() and not yes:
        typer.confirm(f"Download it to {remote.path.parent}?", default=True, abort=True, err=True)
    with Bars() as bars:
        remote.fetch(endpoint, bars)
    return remote.path


def _state_the_needs(name: str, size: int) -> None:
    memory = memory_needed(size) + SEARCH_MEMORY
    err.print(
        safe(f"{name} is {size / 1e9:.1f} GB, and needs about {memory / 1e9:.1f} GB of memory.")
    )
    check_can_run(size, also=SEARCH_MEMORY)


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
        "openai_api_key": None,
        "thinking": provider.needs_key,  # On a laptop, thinking takes minutes.
    }
    listed = model_names(Settings(**chosen, model=None))
    chosen["model"] = _ask_for_name(listed, provider.model)
    if provider.needs_key:
        key = typer.prompt("API key", default="", hide_input=True, show_default=False, err=True)
        chosen["openai_api_key"] = key.strip() or None
        # Hosted providers list their models only to a key.
        if (listed := model_names(Settings(**chosen))) and chosen["model"] not in listed:
            err.print(safe(f"The server does not list {chosen['model']}."))
            chosen["model"] = _ask_for_name(listed, chosen["model"])
        elif listed:
            _show_names(listed)
    return chosen


def _ask_for_name(listed: list[str], usual: str | None) -> str:
    _show_names(listed)
    return _ask("Model", usual if usual in listed or not listed else listed[0])


def _show_names(listed: list[str]) -> None:
    if listed:
        more = f", and {len(listed) - _NAMES_SHOWN} more" if len(listed) > _NAMES_SHOWN else ""
        err.print(safe(f"The server has: {', '.join(listed[:_NAMES_SHOWN])}{more}."))


def _try_mirror(endpoint: str) -> None:
    try:
        with http_client(follow_redirects=True, timeout=15) as client:
            client.head(config_url(DEFAULT_EMBEDDER, endpoint)).raise_for_status()
    except httpx.HTTPError as error:
        cause = network_cause(error) or type(error).__name__
        err.print(safe(f"The default models cannot be had from there ({cause})."))
        if not typer.confirm("Save anyway?", err=True):
            raise CitewiseError("Nothing was saved. Try another mirror.") from error
    else:
        err.print("The models can be downloaded.")


def _save(chosen: dict[str, Any]) -> int:
    save_settings(chosen)
    saved = f"Saved in {saved_settings_file()}. A server that is running needs a restart."
    out.print(safe(saved), soft_wrap=True)
    return DONE


def _tell(news: Notice) -> None:
    err.print(safe(news.text()))
