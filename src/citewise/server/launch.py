"""Start the server that `langgraph dev` would, from an installed package and in any folder."""

import logging
import os
import socket
import subprocess
import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from citewise.client.discovery import refuse_if_served, unwritable
from citewise.core.errors import ServerError, UsageError
from citewise.core.files import make_private
from citewise.core.network import LOOPBACK_HOSTS
from citewise.core.settings import Settings, saved_settings_file

if TYPE_CHECKING:
    from citewise.library.library import Library

_JOBS = 8
_NO_CALL_OUTS = {
    "LANGGRAPH_CLI_NO_ANALYTICS": "1",
    "LANGGRAPH_NO_VERSION_CHECK": "true",
    # Otherwise a LangSmith key lying around turns on tracing and usage reports.
    "LANGSMITH_CONTROL_PLANE_API_KEY": "",
}


def check_can_serve(library: "Library", host: str, port: int) -> None:
    refuse_if_served(library.settings.home, "Stop it, or set CITEWISE_HOME to another folder.")
    if not library.people.are_checked() and host not in LOOPBACK_HOSTS:
        raise UsageError(
            f"On {host}, other machines could read and change the documents. First run `citewise "
            "people add NAME --role owner`, or set CITEWISE_API_KEYS. Or leave out --host."
        )
    with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
        if sys.platform != "win32":  # There the option would let us share a busy port.
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((host, port))
        except OSError as error:  # The platform would pick another port, and only warn.
            raise ServerError(
                f"Cannot listen on {host}:{port}: {error.strerror}. Choose another with --port."
            ) from error


def launch(settings: Settings, host: str, port: int, verbose: bool) -> NoReturn:
    """Become the server. It takes a new interpreter, as UTF-8 mode is set only at start."""
    # The platform keeps its threads in the current folder, so the paths must be absolute.
    folder = settings.home / "server"
    try:
        make_private(settings.home)
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise unwritable(settings.home, error) from error
    paths = settings.model_dump(include={"home", "cache", "embedder", "reranker", "collection"})
    paths["docs"] = os.pathsep.join(map(str, settings.docs))
    environment = (
        {"LOG_LEVEL": "INFO" if verbose else "WARNING", "LOG_COLOR": str(sys.stdout.isatty())}
        | {"OTEL_ENABLED": "false"}  # Another program's collector address would switch it on.
        | dict(os.environ)
        | {f"CITEWISE_{name.upper()}": str(path) for name, path in paths.items() if path}
        | {
            "CITEWISE_TOOLS": ",".join(settings.tools),
            "CITEWISE_CONFIG": str(saved_settings_file().absolute()),
        }
        | _NO_CALL_OUTS
        | {"PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1"}
    )
    command = [sys.executable, "-P", "-m", __name__, str(folder), host, str(port)]
    _show_addresses(settings, host, port)
    if sys.platform == "win32":  # Its exec returns to the shell while the server still runs.
        sys.exit(subprocess.call(command, env=environment))
    os.execve(sys.executable, command, environment)


def _show_addresses(settings: Settings, host: str, port: int) -> None:
    name = "127.0.0.1" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    own = f"http://{name}:{port}"
    print(f"citewise is starting at {settings.public_url or own}")
    print(f"  API:    {own}/docs\n  Studio: https://smith.langchain.com/studio/?baseUrl={own}")
    sys.stdout.flush()


def _run(folder: Path, host: str, port: int) -> None:
    from langgraph_api.cli import run_server

    os.chdir(folder)
    # One short line a step; the platform's own format adds ten fields to each.
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%H:%M:%S"))
    ours = logging.getLogger("citewise")
    ours.addHandler(handler)
    ours.setLevel(logging.INFO)
    ours.propagate = False
    logging.getLogger("langgraph_api.cli").setLevel(logging.WARNING)  # Its banner is not ours.
    # It warns that checkpoints will pile up, but our checkpointer prunes them as it writes.
    logging.getLogger("langgraph_api._checkpointer._adapter").setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", "`durability` has no effect")  # On each run with no thread.
    run_server(
        host=host,
        port=port,
        graphs={"agent": "citewise.server.graph:graph"},
        http={"app": "citewise.server.app:app"},
        auth={"path": "citewise.server.auth:auth", "disable_studio_auth": True},
        n_jobs_per_worker=_JOBS,
    )


if __name__ == "__main__":
    _run(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
