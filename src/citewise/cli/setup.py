"""`citewise init`: ask, try, and only then save."""

import asyncio
import json
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import httpx
import typer
from langchain_core.messages import BaseMessage, HumanMessage
from langchain_core.tools import BaseTool

from citewise.agent.tools.calculator import calculator
from citewise.answering.trial import abilities_of
from citewise.cli.bars import Bars
from citewise.cli.rendering import err, out, safe
from citewise.cli.running import DONE
from citewise.core.errors import (
    BadReplyError,
    ChatError,
    CitewiseError,
    RequestRefusedError,
    UsageError,
)
from citewise.core.messages import notice
from citewise.core.network import http_client, network_cause
from citewise.core.settings import (
    DEFAULT_EMBEDDER,
    Settings,
    expanded,
    saved_settings,
    saved_settings_file,
)
from citewise.models.chat import make_chat_model
from citewise.models.completions import Reply, get_reply
from citewise.models.download import RemoteFile
from citewise.models.local import LocalServer, check_can_run, memory_needed
from citewise.models.pins import config_url
from citewise.models.providers import PROVIDERS, model_names

# Apache-2.0, trained on both languages, and small enough for a laptop.
DEFAULT_LOCAL_MODEL = "Qwen/Qwen3-4B-GGUF/Qwen3-4B-Q4_K_M.gguf"

_NAMES_SHOWN = 40
# They add up to over a minute, which is the period of most rate limits.
_PAUSES = (1, 3, 8, 20, 40)
_LONGEST_PAUSE = 90


def init() -> int:
    file = _own_settings_file()
    chosen = _ask_for_model()
    err.print("Local models download from Hugging Face. In China, try https://hf-mirror.com.")
    chosen["hf_endpoint"] = _ask("Download from", Settings().hf_endpoint)
    settings = Settings(**chosen)
    if settings.model:
        cure = "Nothing was saved. Check the address, model and key, and run `citewise init` again."
        try_model(settings, settings.model, cure, is_patient=True)
        err.print(safe(f"{settings.model} answered."))
        try:
            chosen |= {"model_calls_tools": _calls_a_tool(settings)} | _style_for(settings)
        except ChatError as error:
            raise CitewiseError(
                f"{settings.model} stopped answering: {error}. That says nothing about the model, "
                "so nothing was saved. Run `citewise init` again later."
            ) from None
    _try_mirror(settings.hf_endpoint.rstrip("/"))
    return _save(chosen, file)


def init_local(name: str | None, yes: bool) -> int:
    file, endpoint = _own_settings_file(), Settings().hf_endpoint
    server = None
    try:
        weights = _local_file(name or DEFAULT_LOCAL_MODEL, endpoint.rstrip("/"), yes)
        chosen: dict[str, Any] = {
            "model": None,
            "local_model": str(weights),
            "hf_endpoint": endpoint,
        }
        server = LocalServer(Settings(**chosen))
        err.print("Starting the model.")
        settings = server.started()
        try_model(settings, weights.stem, "Nothing was saved. Try another model, with --model.")
        chosen |= {"model_calls_tools": _calls_a_tool(settings)} | _style_for(settings)
        if not server.is_running:
            raise ChatError(notice("local_model_died"))
    except ChatError as error:
        raise CitewiseError(f"Nothing was saved: {error}.") from None
    finally:
        if server:
            server.stop()
    return _save(chosen, file)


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
    memory = memory_needed(size)
    err.print(
        safe(f"{name} is {size / 1e9:.1f} GB, and needs about {memory / 1e9:.1f} GB of memory.")
    )
    check_can_run(size)


def _style_for(settings: Settings) -> dict[str, Any]:
    """So that a weak model makes nothing worse. Raises ChatError if its provider fails."""
    err.print("Trying it on a few questions.")

    async def ask(messages: Sequence[BaseMessage]) -> str:
        try:
            return (await _patient_reply(settings, messages)).text
        except BadReplyError:
            return ""

    able = asyncio.run(abilities_of(ask))
    if able.writes:
        err.print("It writes and checks answers well, so it will write them.")
    elif able.chooses:
        err.print("It erred in writing or checking, so it will choose passages, to be quoted.")
    else:
        err.print("It erred in choosing passages too, so it will only reword searches.")
    return {"answer_style": "write" if able.writes else "quote", "model_chooses": able.chooses}


async def _patient_reply(
    settings: Settings, messages: Sequence[BaseMessage], tools: Sequence[BaseTool] = ()
) -> Reply:
    """It waits out a rate limit or a short outage. An empty reply is asked for once more."""
    model = make_chat_model(settings, settings.model or "")
    for attempt, pause in enumerate(_PAUSES):
        try:
            return await get_reply(model, messages, settings, tools)
        except ChatError as error:
            is_the_models = attempt > 0 and isinstance(error, BadReplyError)
            if is_the_models or not error.retryable or error.wait > _LONGEST_PAUSE:
                raise
            seconds = max(pause, error.wait)
            err.print(safe(f"Trying again in {seconds:.0f} s: {error}."))
            await asyncio.sleep(seconds)
    return await get_reply(model, messages, settings, tools)


def _own_settings_file() -> Path:
    file = saved_settings_file()
    if saved_settings().keys() - Settings.model_fields.keys():
        raise UsageError(
            f"{file} was not written by `citewise init`. Set CITEWISE_CONFIG to another file."
        )
    return file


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


def _calls_a_tool(settings: Settings) -> bool:
    """A model that does not still writes answers, in the pipeline."""
    request = [HumanMessage("Use the calculator to work out 37 * 41.")]
    try:
        reply = asyncio.run(_patient_reply(settings, request, [calculator]))
        cause = "" if reply.message.tool_calls else "it answered without one"
    except ChatError as error:
        if not isinstance(error, BadReplyError | RequestRefusedError):
            raise
        cause = str(error)
    lacks = f"It did not call a tool ({cause}), so it will answer from a fixed search."
    err.print(safe(lacks if cause else "It can call tools."))
    return not cause


def try_model(settings: Settings, name: str, cure: str, is_patient: bool = False) -> None:
    request = [HumanMessage("Reply with the word OK.")]
    try:
        try:
            asyncio.run(get_reply(make_chat_model(settings, name), request, settings))
        except ChatError as error:
            # A connection that fails at the first try is a wrong address, more often than not.
            if not (is_patient and error.retryable and error.notice.code != "connection_failed"):
                raise
            asyncio.run(_patient_reply(settings, request))
    except ChatError as error:
        raise CitewiseError(f"{name} did not answer: {error}. {cure}") from error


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


def _save(chosen: dict[str, Any], file: Path) -> int:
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
    out.print(safe(f"Saved in {file}. A server that is running needs a restart."), soft_wrap=True)
    return DONE
