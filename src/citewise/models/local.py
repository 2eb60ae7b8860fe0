"""A chat model on this machine: llama.cpp's server in a child process, on loopback, with a key."""

import importlib.util
import os
import secrets
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

import psutil
from pydantic import SecretStr

from citewise.core.child import PYTHON_MODULE, Child, serve
from citewise.core.errors import ChatError
from citewise.core.messages import Notice, notice
from citewise.core.settings import Settings

NOT_STARTED = "http://127.0.0.1:0"
# On a processor, each thousand tokens of a prompt take seconds, so more would cost minutes.
CONTEXT_TOKENS = 4096
# By the time that a question starts the chat model, the embedder and the reranker hold this much.
SEARCH_MEMORY = 1_200_000_000

_REPLY_TOKENS = 700
_SILENCE_SECONDS = 170  # It says nothing while it reads the prompt.
_START_SECONDS = 300
_LOG_DELAY = 0.2  # Seconds. llama.cpp writes its log from a thread of its own.
_WORKING_MEMORY = 1_000_000_000
_HOW_TO_INSTALL = '`pip install -c constraints.txt -e ".[local]"`'

_servers: dict[Path | None, "LocalServer"] = {}


def memory_needed(file_bytes: int) -> int:
    return file_bytes + min(file_bytes, _WORKING_MEMORY)


def check_can_run(file_bytes: int, also: int = 0) -> None:
    if importlib.util.find_spec("xllamacpp") is None:
        raise ChatError(notice("local_extra_missing", _HOW_TO_INSTALL))
    needed, free = memory_needed(file_bytes) + also, psutil.virtual_memory().available
    if needed > free:
        raise ChatError(notice("local_model_memory", f"{needed / 1e9:.1f}", f"{free / 1e9:.1f}"))


def local_server(settings: Settings) -> "LocalServer":
    """One for each file, however many graphs a process builds."""
    return _servers.setdefault(settings.local_model, LocalServer(settings))


class LocalServer:
    """It starts when it is first needed, and ends with this process."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._file = settings, settings.local_model or Path()
        self._child, self._lock = Child([*PYTHON_MODULE, __name__]), threading.Lock()
        self._key, self._address = secrets.token_urlsafe(24), NOT_STARTED

    @property
    def is_running(self) -> bool:
        return self._child.is_alive

    def started(self) -> Settings:
        """The settings that reach it. Raises ChatError."""
        with self._lock:
            if not self.is_running:
                self._start()
            return self.at(self._address)

    def at(self, address: str) -> Settings:
        usual = {
            "context_tokens": CONTEXT_TOKENS,
            "reply_tokens": _REPLY_TOKENS,
            "model_timeout": _SILENCE_SECONDS,
            "thinking": False,
            "extra_body": {"temperature": 0},
        }
        unset = {k: v for k, v in usual.items() if k not in self._settings.model_fields_set}
        own = {"model": self._file.stem, "openai_base_url": f"{address}/v1"}
        return self._settings.model_copy(
            update=unset | own | {"openai_api_key": SecretStr(self._key)}
        )

    def stop(self) -> None:
        self._child.kill()
        self._child.close()

    def _start(self) -> None:
        if not self._file.is_file():
            raise ChatError(notice("local_model_gone", self._file))
        check_can_run(self._file.stat().st_size)
        sizes = self.at(NOT_STARTED)
        # The key goes by the pipe, as anyone may read a command line.
        request = str(self._file), sizes.context_tokens + sizes.reply_tokens, self._key
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            (log := Path(folder, "start.log")).touch()
            try:
                self._address = self._child.call(*request, str(log), patience=_START_SECONDS)
            except (ChildProcessError, TimeoutError) as error:
                cause = notice("timed_out") if isinstance(error, TimeoutError) else _cause_in(log)
                problem = notice("local_model_unreadable", self._file.name).then(cause)
                raise ChatError(problem) from None


def _cause_in(log: Path) -> Notice:
    """The first error, as the later ones only repeat that it failed."""
    lines = [x.strip() for x in log.read_text("utf-8", errors="replace").splitlines() if x.strip()]
    errors = [x for x in lines if any(word in x.lower() for word in ("error", "fail", "invalid"))]
    said = errors[:1] or lines[-1:]
    return notice("it_said", said[0][-300:]) if said else notice("local_model_died")


class _Host:
    """In the child. It holds the server for as long as the process lives."""

    def start(self, file: str, tokens: int, key: str, log: str) -> str:
        _write_output_to(log)
        import xllamacpp

        params = xllamacpp.CommonParams()
        params.model.path, params.n_ctx, params.n_parallel = file, tokens, 1
        params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [key]
        params.use_jinja, params.ui, params.endpoint_slots = True, False, False
        params.cache_ram_mib = 0  # By default it keeps up to 8 GB of earlier prompts.
        try:
            self._server: Any = xllamacpp.Server(params)
        except Exception as error:  # noqa: BLE001 - The parent reports it, from the log.
            time.sleep(_LOG_DELAY)
            os.write(2, str(error).encode(errors="replace"))
            os._exit(1)
        _write_output_to(os.devnull)  # From here on, it could hold the documents' words.
        return str(self._server.listening_address)


def _write_output_to(file: str) -> None:
    descriptor = os.open(file, os.O_WRONLY)
    os.dup2(descriptor, 1)
    os.dup2(descriptor, 2)
    os.close(descriptor)


if __name__ == "__main__":
    serve(_Host().start, finishes_its_call=False)
