"""The real servers and the real command, as child processes."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests.support.loopback import eventually, free_port
from tests.support.paths import EXAMPLES, PROJECT
from tests.support.pdfs import pdf
from tests.support.provider import Provider
from tests.support.traces import Traces, receiving_traces

CITEWISE = [sys.executable, "-m", "citewise"]
SECRETS = {"QDRANT_API_KEY": "secret-for-qdrant", "OPENAI_API_KEY": "sk-secret-lying-around"}
KEYS = {name: f"{name}-secret-key-{n}" for n, name in enumerate(("ada", "bob", "rita", "cook"))}
# rita and cook may use one collection only, and rita may only read it.
TEAM = {
    "CITEWISE_API_KEYS": ",".join(f"{name}:{key}" for name, key in KEYS.items()),
    "CITEWISE_READ_ONLY": "rita",
    "CITEWISE_KEY_COLLECTIONS": "rita:kitchen,cook:kitchen",
    "CITEWISE_MAX_WAITING_RUNS": "6",
}
FIELD_TRIAL = pdf(
    ["# Field Trial", "This report describes one season of measurements in an orchard."],
    ["## Method", "We buried forty probes between the rows of apple trees."],
    ["## Results", "Irrigating by sensor cut the orchard's water use by 31 percent."],
)


@dataclass
class Server:
    url: str
    process: subprocess.Popen
    log: Path
    home: Path | None = None
    traces: Traces | None = None
    provider: Provider | None = None

    def output(self):
        return self.log.read_text(encoding="utf-8")


def citewise(*arguments, cwd, command=CITEWISE, **environment):
    return subprocess.run(
        [*command, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        capture_output=True,
        encoding="utf-8",
        timeout=600,
        check=False,
    )


@contextmanager
def running(command, cwd, environment, health="/ok", port=None):
    port, log = port or free_port(), cwd / "server.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            [*map(str, command), "--port", str(port)],
            cwd=cwd,
            env=os.environ | environment,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    server = Server(f"http://127.0.0.1:{port}", process, log)
    try:
        eventually(lambda: _is_up(server, health))
        yield server
    finally:
        process.terminate()
        process.wait(60)


@contextmanager
def langgraph_dev(folder):
    """`langgraph dev` in a copy of the checkout that has no .env, tracing to a receiver."""
    shutil.copy(PROJECT / "langgraph.json", folder)
    shutil.copytree(PROJECT / "src", folder / "src", dirs_exist_ok=True)
    docs = shutil.copytree(EXAMPLES, folder / "docs", dirs_exist_ok=True)
    (docs / "field-trial.pdf").write_bytes(FIELD_TRIAL)
    command = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", "--no-reload"]
    with receiving_traces() as traces:
        environment = {
            "CITEWISE_HOME": str(folder / "home"),
            "CITEWISE_DOCS": "docs",
            "LANGGRAPH_CLI_NO_ANALYTICS": "1",
            "LANGGRAPH_NO_VERSION_CHECK": "true",
            "LANGSMITH_CONTROL_PLANE_API_KEY": "",
            "PYTHONUTF8": "1",
        }
        with running(command, folder, environment | traces.environment | SECRETS) as server:
            server.home, server.traces = folder / "home", traces
            yield server


def _is_up(server, health):
    assert server.process.poll() is None, server.output()
    try:
        return httpx.get(server.url + health).is_success
    except httpx.TransportError:
        return False


def wheel(folder):
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, PROJECT], check=True)
    return next(folder.glob("*.whl"))


def installed(folder, source):
    """The command, in a new virtual environment."""
    venv.create(folder / "env", with_pip=True)
    scripts = Path(sysconfig.get_path("scripts", "venv", {"base": folder / "env"}))
    subprocess.run([scripts / "pip", "install", "--quiet", source], check=True)
    return [scripts / "citewise"]
