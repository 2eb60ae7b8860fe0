"""LangGraph's servers set LANGSMITH_TRACING=true when they find a key. Take that back.

They do it before any of our code is loaded. So what the user set is read from where it came:
the environment that the server was started with, and the file that langgraph.json names.
"""

import json
import multiprocessing
import os
import sys
from collections.abc import Mapping
from pathlib import Path

import psutil
from dotenv import dotenv_values

from citewise.core import tracing
from citewise.platform import hook


def undo() -> None:
    """Does nothing on any other server."""
    config = sys.modules.get("langgraph_api.config")
    if config is None:
        return
    hook(config.__name__, "TRACING")
    if not tracing.is_switched_on(_environment_at_start(), _configured_environment()):
        tracing.switch_off()
        config.TRACING = False  # type: ignore[attr-defined]


def _environment_at_start() -> Mapping[str, str]:
    if sys.platform == "win32":  # There psutil reads the environment as it is now.
        return {name.upper(): value for name, value in sys.modules["nt"].environ.items()}
    reloader = multiprocessing.parent_process()
    return psutil.Process(reloader.pid if reloader else os.getpid()).environ()


def _configured_environment() -> Mapping[str, str | None]:
    """Only `langgraph dev` reads it. A container is given its variables when it starts."""
    if os.environ.get("LANGSMITH_LANGGRAPH_API_VARIANT") != "local_dev":
        return {}
    words = [part for word in sys.argv for part in word.split("=", 1)]
    file = Path(words[words.index("--config") + 1] if "--config" in words else "langgraph.json")
    named = json.loads(file.read_bytes()).get("env", {}) if file.is_file() else {}
    return dotenv_values(named) if isinstance(named, str) else dict(named)
