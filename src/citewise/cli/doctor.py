"""`citewise doctor`: try each part for real, and say what to do about any that fails."""

import asyncio
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Literal

import httpx
from rich.text import Text

from citewise.agent.model_setup import Trial
from citewise.cli import rendering
from citewise.cli.managing import Target
from citewise.cli.running import DONE, FAILED
from citewise.client.discovery import find_server
from citewise.core import tracing
from citewise.core.errors import ChatError, CitewiseError, ModelError
from citewise.core.network import failure_of, http_client
from citewise.core.settings import DEFAULT_EMBEDDER, Settings, for_the_judge, without_secrets
from citewise.documents.formats import ocr
from citewise.evaluation.experiments import langsmith_access
from citewise.library.library import Library
from citewise.migrations.embedders import FORMER_DEFAULTS
from citewise.models import cache
from citewise.models.local import local_server
from citewise.models.pins import config_url
from citewise.store.conversations import FILE_NAME, examined

State = Literal["ok", "note", "problem"]
Finding = tuple[State, str]

_STYLES = {"ok": "green", "note": "yellow", "problem": "bold red"}
_TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class Check:
    part: str
    state: State
    detail: str


def doctor(target: Target, as_json: bool) -> int:
    settings = Settings()
    parts: dict[str, Callable[[], Finding]] = {
        "models": lambda: _models(settings),
        "store": lambda: _store(settings, target),
        "sessions": lambda: _conversations(settings),
        "ocr": _ocr,
        "chat model": lambda: _chat_model(settings),
        "tracing": _tracing,
    }
    checks = []
    for part, examine in parts.items():
        try:
            checks.append(check := Check(part, *examine()))
        except CitewiseError as error:
            checks.append(check := Check(part, "problem", str(error)))
        if not as_json:
            label = Text.assemble((f"{check.state:<8}", _STYLES[check.state]), f"{part:<11}")
            rendering.show_beside(rendering.out, label, rendering.safe(check.detail))
    if as_json:
        rendering.show_json({"checks": [asdict(check) for check in checks]})
    return FAILED if any(check.state == "problem" for check in checks) else DONE


def _models(settings: Settings) -> Finding:
    local = [
        *([] if settings.reranker_url else [settings.reranker]),
        *([] if settings.embedder_url else [settings.embedder]),
    ]
    absent = [name for name in local if not cache.is_at_hand(name, settings)]
    if absent == [DEFAULT_EMBEDDER] and any(
        cache.is_at_hand(each, settings) for each in FORMER_DEFAULTS
    ):
        kept = "A collection keeps its embedder until `citewise rebuild`."
        return "note", f"{DEFAULT_EMBEDDER} will be downloaded when it is needed. {kept}"
    if absent:
        for name in absent:
            status = _status("HEAD", config_url(name, settings.hf_endpoint), {})
            if status != httpx.codes.OK:
                raise ModelError(
                    f"{name} cannot be downloaded from {without_secrets(settings.hf_endpoint)} "
                    f"({status}). Check its name, set HF_ENDPOINT to a mirror, or give a folder."
                )
        return "note", f"{' and '.join(absent)} will be downloaded on first use."
    with Library(settings) as library:
        if outage := library.warm_up():
            return "problem", f"{outage} Check CITEWISE_RERANKER_URL and CITEWISE_RERANKER."
    return "ok", f"{settings.embedder} and {settings.reranker} run."


def _store(settings: Settings, target: Target) -> Finding:
    url = target.url or find_server(settings.home) or settings.qdrant_url
    place = without_secrets(url) if url else settings.home
    with target.connected() as (client, _):
        documents, pending = client.documents(), client.pending_erasures()
    if pending:
        return "problem", (
            f"Removed text has not yet been erased from the files of: {', '.join(pending)}. "
            "`citewise ingest` or a running server erases it, or says what prevents that."
        )
    if not documents:
        return "note", f"{place} has no documents. Add some with `citewise ingest PATH`."
    held = f"{place} has {len(documents):,} documents."
    if unread := sum(bool(each.error or each.warnings) for each in documents):
        return "note", f"{held} {unread:,} were not read in full; `citewise list` says why."
    if waiting := sum(each.without_vectors for each in documents):
        return "note", f"{held} {waiting:,} passages lack dense vectors; run `citewise ingest`."
    return "ok", held


def _conversations(settings: Settings) -> Finding:
    file = settings.home / FILE_NAME
    stored = asyncio.run(examined(settings.home)) if file.exists() else []
    if damaged := sum(each.is_damaged for each in stored):
        return "problem", f"Damaged conversations in {file}: {damaged:,}. Clear them."
    return "ok", f"Stored conversations: {len(stored):,}."


def _ocr() -> Finding:
    if ocr.is_installed():
        return "ok", "Scans and pictures are read."
    return "note", f"Scans and pictures are not read; {ocr.HOW_TO_INSTALL}."


def _chat_model(settings: Settings) -> Finding:
    if settings.local_model and not settings.model:
        settings = local_server(settings).started()
    if not settings.model and settings.tools:
        return "problem", "None is set, so CITEWISE_TOOLS is unused. `citewise init` adds one."
    if not settings.model:
        return "note", "None is set, so answers are quotations. `citewise init` adds one."
    _try(settings, "Check CITEWISE_MODEL, OPENAI_BASE_URL and OPENAI_API_KEY.")
    if settings.judge_model:
        cure = "Check CITEWISE_JUDGE_MODEL, CITEWISE_JUDGE_URL and CITEWISE_JUDGE_API_KEY."
        _try(for_the_judge(settings), cure)
    return "ok", f"{' and '.join(filter(None, [settings.model, settings.judge_model]))} answered."


def _try(settings: Settings, cure: str) -> None:
    try:
        asyncio.run(Trial(settings, tell=lambda news: None).check_it_answers(is_patient=False))
    except ChatError as error:
        raise CitewiseError(f"{settings.model} did not answer: {error}. {cure}") from error


def _tracing() -> Finding:
    if not tracing.destination():
        return "note", "Off. Set LANGSMITH_TRACING=true and LANGSMITH_API_KEY to trace."
    url, headers = langsmith_access()
    status = _status("GET", f"{url}/sessions?limit=1", headers)
    if status == httpx.codes.OK:
        return "ok", f"{without_secrets(url)} accepts the key."
    cure = "LANGSMITH_API_KEY" if status in (401, 403) else "LANGSMITH_ENDPOINT"
    return "problem", f"{without_secrets(url)} takes no traces ({status}). Check {cure}."


def _status(method: str, url: str, headers: dict[str, str]) -> int | str:
    try:
        with http_client(timeout=_TIMEOUT_SECONDS, follow_redirects=not headers) as client:
            return client.request(method, url, headers=headers).status_code
    except httpx.HTTPError as error:
        return failure_of(error)
