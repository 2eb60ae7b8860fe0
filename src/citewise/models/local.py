"""A chat model on this machine: llama.cpp's server in a child process, on loopback, with a key."""

import importlib.util
import os
import secrets
import threading
from pathlib import Path
from typing import Any

import psutil
from pydantic import SecretStr

from citewise.core.child import PYTHON_MODULE, Child, serve
from citewise.core.errors import ChatError
from citewise.core.messages import notice
from citewise.core.settings import Settings

NOT_STARTED = "http://127.0.0.1:0"
# On a processor, each thousand tokens of a prompt take seconds, so more would cost minutes.
CONTEXT_TOKENS = 4096

_REPLY_TOKENS = 700
_SILENCE_SECONDS = 170  # It says nothing while it reads the prompt.
_START_SECONDS = 300
_WORKING_MEMORY = 1_000_000_000
_HOW_TO_INSTALL = '`pip install -c constraints.txt -e ".[local]"`'

_servers: dict[Path | None, "LocalServer"] = {}


def memory_needed(file_bytes: int) -> int:
    return file_bytes + min(file_bytes, _WORKING_MEMORY)


def check_can_run(file_bytes: int) -> None:
    if importlib.util.find_spec("xllamacpp") is None:
        raise ChatError(notice("local_extra_missing", _HOW_TO_INSTALL))
    needed, free = memory_needed(file_bytes), psutil.virtual_memory().available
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
        try:  # The key goes by the pipe, as anyone may read a command line.
            request = str(self._file), sizes.context_tokens + sizes.reply_tokens, self._key
            self._address = self._child.call(*request, patience=_START_SECONDS)
        except (ChildProcessError, TimeoutError):
            raise ChatError(notice("local_model_unreadable", self._file.name)) from None


class _Host:
    """In the child. It holds the server for as long as the process lives."""

    def start(self, file: str, tokens: int, key: str) -> str:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        os.dup2(1, 2)  # llama.cpp logs hundreds of lines.
        import xllamacpp

        params = xllamacpp.CommonParams()
        params.model.path, params.n_ctx, params.n_parallel = file, tokens, 1
        params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [key]
        params.use_jinja, params.ui, params.endpoint_slots = True, False, False
        params.cache_ram_mib = 0  # By default it keeps up to 8 GB of earlier prompts.
        try:
            self._server: Any = xllamacpp.Server(params)
        except Exception:  # noqa: BLE001 - The parent reports that the file could not be loaded.
            os._exit(1)
        return str(self._server.listening_address)


if __name__ == "__main__":
    serve(_Host().start, finishes_its_call=False)
