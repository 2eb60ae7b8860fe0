"""What surrounds every command: environment, encoding, logging, errors and traces."""

import io
import logging
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import typer

from citewise.cli.env_file import load_env_file
from citewise.cli.rendering import show_error
from citewise.client.discovery import find_server
from citewise.core import tracing
from citewise.core.errors import CitewiseError, UsageError
from citewise.core.progress import LoggedProgress
from citewise.core.settings import Settings

DONE, FAILED, WRONG_USAGE, SOME_FILES_UNREAD = 0, 1, 2, 3

_TRACE_FLUSH_SECONDS = 15


def load_models_ahead(url: str | None) -> None:
    settings = Settings()
    if url is None and find_server(settings.home) is None:
        from citewise.models.encoder import Encoder

        names = [] if settings.embedder_url else [settings.embedder]
        names += [] if settings.reranker_url else [settings.reranker]
        for name in names:
            threading.Thread(target=Encoder(name, settings, LoggedProgress()).load_ahead).start()


def run(command: Callable[[], int], env_file: Path | None, verbose: bool = False) -> NoReturn:
    def with_settings() -> int:
        load_env_file(env_file)
        tracing.forget_environment()
        tracing.let_off_win()
        return command()

    run_bare(with_settings, verbose)


def run_bare(command: Callable[[], int], verbose: bool = False) -> NoReturn:
    """Without reading a .env file."""
    _write_utf8()
    logging.basicConfig(format="%(levelname)s %(name)s: %(message)s")
    logging.getLogger("citewise").setLevel(logging.INFO if verbose else logging.WARNING)
    try:
        status = command()
    except CitewiseError as error:
        show_error(str(error))
        status = WRONG_USAGE if isinstance(error, UsageError) else FAILED
    finally:
        _flush_traces()
    raise typer.Exit(status)


def _write_utf8() -> None:
    """A pipe on Windows defaults to a code page that may lack Chinese."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def _flush_traces() -> None:
    if "langsmith" not in sys.modules:
        return
    from langsmith.run_trees import get_cached_client
    from langsmith.utils import tracing_is_enabled

    if tracing_is_enabled():
        get_cached_client().flush(timeout=_TRACE_FLUSH_SECONDS)
