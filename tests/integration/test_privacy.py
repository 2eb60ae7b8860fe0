"""What leaves the machine, and what stays on its disk, with real commands and servers."""

import ipaddress
import json
import shutil
import sys
import time
from pathlib import Path

import httpx
import pytest

from citewise import connect
from tests.support.disk import canary, files_holding
from tests.support.loopback import eventually
from tests.support.paths import EXAMPLES, PROJECT, write
from tests.support.servers import CITEWISE, FIELD_TRIAL, citewise, running
from tests.support.traces import receiving_traces

pytestmark = pytest.mark.slow

QUESTION = "How long is the warranty?"
# Loaded by every Python process that a command starts. It notes each address, and blocks none.
WATCHER = """
import json, os, sys

def note(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    os.write(log, (json.dumps(os.fsdecode(host or "localhost")) + "\\n").encode())

log = os.open(os.environ["TEST_HOSTS"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
sys.addaudithook(note)
"""


def is_loopback(host):
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def test_with_no_service_configured_nothing_but_loopback_is_called(tmp_path, examples):
    examples.warm_up()  # So that the models are cached.
    write(tmp_path / "watcher/sitecustomize.py", WATCHER)
    write(shutil.copytree(EXAMPLES, tmp_path / "docs") / "trial.pdf", FIELD_TRIAL)
    watched = {"PYTHONPATH": str(tmp_path / "watcher"), "TEST_HOSTS": str(tmp_path / "hosts")}
    watched |= {"LANGSMITH_API_KEY": "lying-around", "OPENAI_API_KEY": "lying-around"}
    assert citewise("ingest", "docs", cwd=tmp_path, **watched).returncode == 0
    assert citewise("ask", QUESTION, cwd=tmp_path, **watched).returncode == 0
    with running([*CITEWISE, "serve", "docs"], tmp_path, watched) as server:
        assert citewise("ask", QUESTION, cwd=tmp_path, **watched).returncode == 0
    hosts = set(map(json.loads, (tmp_path / "hosts").read_text().splitlines()))
    assert "127.0.0.1" in hosts, "the watcher saw the command call the server"
    assert [host for host in hosts if not is_loopback(host)] == []
    assert "Tracing is off" in server.output()


STRAY = {"LANGSMITH_TRACING": "false", "LANGCHAIN_TRACING_V2": "true"}
PROGRAM = "import citewise\nwith citewise.connect() as c: print(c.ask('hello').status)"


@pytest.mark.parametrize("command", [[*CITEWISE, "ask", "hello"], [sys.executable, "-c", PROGRAM]])
def test_off_outranks_a_stray_switch(tmp_path, command):
    with receiving_traces() as traces:
        result = citewise(cwd=tmp_path, command=command, **(traces.environment | STRAY))
    assert (result.returncode, traces.paths) == (0, [])


@pytest.mark.parametrize(
    ("shell", "dotenv", "options", "is_traced"),
    [
        ({}, "", [], False),
        ({}, "", ["--no-reload"], False),
        ({}, "LANGSMITH_TRACING=true", [], True),
        ({}, "LANGSMITH_TRACING=true", ["--no-reload"], True),
        ({"LANGSMITH_TRACING": "true"}, "", [], True),
        (STRAY, "LANGSMITH_TRACING=true", [], False),
    ],
)
def test_langgraph_dev_traces_only_if_asked_to(tmp_path, shell, dotenv, options, is_traced):
    shutil.copy(PROJECT / "langgraph.json", tmp_path)
    shutil.copytree(PROJECT / "src", tmp_path / "src")
    write(tmp_path / ".env", dotenv)
    command = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", *options]
    with receiving_traces() as traces:
        url = traces.environment["LANGSMITH_ENDPOINT"]
        environment = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true"}
        environment |= {"LANGSMITH_API_KEY": "k", "LANGSMITH_ENDPOINT": url, **shell}
        environment["LANGSMITH_AUTH_ENDPOINT"] = url  # For the platform's own usage report.
        with running(command, tmp_path, environment) as server, connect(server.url) as client:
            run_id = client.ask("hello").run_id
            if is_traced:
                eventually(lambda: traces.finished(run_id))
            else:
                time.sleep(2)  # Traces are sent in the background.
    assert bool(traces.runs) == is_traced
    assert (f"sent to {url}" if is_traced else "Tracing is off") in server.output()


def test_the_compose_file_switches_tracing_off_unless_the_user_sets_it():
    compose = (PROJECT / "deploy/compose.yaml").read_text(encoding="utf-8")
    assert compose.index("- defaults.env") < compose.index("- path: ../.env")
    assert "\nLANGSMITH_TRACING=false" in (PROJECT / "deploy/defaults.env").read_text()


def test_a_server_erases_what_was_replaced_or_removed(model_server, tmp_path):
    first, second = canary(), canary()
    with connect(model_server.url, collection="erased") as client:
        for word in (first, second):
            client.ingest(write(tmp_path / "note.md", f"The code is {word}."), quick=True)
        eventually(lambda: not files_holding(model_server.home, first))
        eventually(lambda: files_holding(model_server.home, second))
        client.remove("note.md")
        eventually(lambda: not files_holding(model_server.home, second))
    httpx.delete(f"{model_server.url}/collections/erased").raise_for_status()


def test_a_server_keeps_and_gives_out_no_file_with_a_secret(model_server, tmp_path):
    token = f"ghp_{canary()}{canary()}"
    with connect(model_server.url, collection="secrets") as client:
        client.ingest(write(tmp_path / "note.md", f"Use {token}."), quick=True)
        [document] = client.documents()
        address = f"{model_server.url}/documents/{document.id}/original?collection=secrets"
        assert (httpx.get(address).status_code, files_holding(model_server.home, token)) == (
            403,
            [],
        )
        client.remove("note.md")
    httpx.delete(f"{model_server.url}/collections/secrets").raise_for_status()


def test_an_ingest_through_a_server_keeps_an_emptied_folder(model_server, docs):
    file = write(docs / "note.md", "Text.")
    with connect(model_server.url, collection="emptied") as client:
        client.ingest(docs, quick=True)
        file.unlink()
        assert (client.ingest(docs, quick=True).kept, len(client.documents())) == (1, 1)
        assert client.ingest(docs, quick=True, force=True).removed == 1
    httpx.delete(f"{model_server.url}/collections/emptied", timeout=60).raise_for_status()


def test_a_conversation_cleared_while_the_server_is_stopped_leaves_the_disk(tmp_path, home):
    cleared, kept = canary(), canary()
    with running([*CITEWISE, "serve"], tmp_path, {}) as server, connect(server.url) as client:
        threads = [client.ask(word, session=word).thread_id for word in (cleared, kept)]
    with connect() as client:
        client.delete_thread(threads[0])
    assert files_holding(home, cleared) == []
    assert files_holding(home / "server", kept)
