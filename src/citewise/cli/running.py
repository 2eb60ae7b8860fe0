"""What surrounds every command: environment, encoding, logging, errors and traces."""

import io
import logging
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import typer
from dotenv import dotenv_values

from citewise.cli.rendering import show_error, show_warning
from citewise.documents.decoding import decode
from citewise.errors import CitewiseError, SettingsError, UnreadableFileError, UsageError

DONE, FAILED, WRONG_USAGE, SOME_FILES_UNREAD = 0, 1, 2, 3

_OUR_VARIABLES = ("CITEWISE_", "QDRANT_", "LANGSMITH_", "LANGCHAIN_", "HF_", "OPENAI_", "TAVILY_")
# The current folder may be one that was downloaded.
_RUN_CODE = ("CITEWISE_TOOLS", "CITEWISE_CONFIG")
_TRACE_FLUSH_SECONDS = 15


def run(command: Callable[[], int], verbose: bool = False) -> NoReturn:
    _write_utf8()
    logging.basicConfig(format="%(levelname)s %(name)s: %(message)s")
    logging.getLogger("citewise").setLevel(logging.INFO if verbose else logging.WARNING)
    try:
        _load_dotenv()
        if utils := sys.modules.get("langsmith.utils"):
            utils.get_env_var.cache_clear()  # It remembers what was set before.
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


def _load_dotenv() -> None:
    """Read the file that `langgraph dev` reads, so that both find the same data folder."""
    file = Path(".env")
    if not file.is_file():
        return
    try:
        values = dotenv_values(stream=io.StringIO(decode(file.read_bytes())))
    except (OSError, UnreadableFileError) as error:
        raise SettingsError(f"Cannot read {file.absolute()}: {error}.") from error
    for name, value in values.items():
        if value and name.upper() in _RUN_CODE:
            show_warning(f"{name} in .env is ignored, as it runs code. Set it in your shell.")
        elif value and name.startswith(_OUR_VARIABLES):
            os.environ.setdefault(name, value)


def _flush_traces() -> None:
    if "langsmith" not in sys.modules:
        return
    from langsmith.run_trees import get_cached_client
    from langsmith.utils import tracing_is_enabled

    if tracing_is_enabled():
        get_cached_client().flush(timeout=_TRACE_FLUSH_SECONDS)
