"""`citewise serve`."""

import shutil
import socket
import sys
from pathlib import Path

import httpx
import pytest

from citewise import connect
from citewise.client.discovery import find_server
from tests.support.loopback import refusing
from tests.support.paths import EXAMPLES, PROJECT, write
from tests.support.servers import CITEWISE, citewise, running
from tests.support.traces import receiving_traces


@pytest.mark.slow
def test_it_serves_a_folder_from_anywhere_and_calls_nobody(tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "我的 文档")
    write(tmp_path / ".env", "CITEWISE_HOME=data\nCITEWISE_ALLOWED_HOSTS=Desk.example")
    with receiving_traces() as traces:
        del traces.environment["LANGSMITH_TRACING"]  # A key alone must not switch anything on.
        legacy = {"PYTHONUTF8": "0", "LC_ALL": "C", "CITEWISE_HOME": "data"}
        with running(
            [*CITEWISE, "serve", "我的 文档", "--env-file", ".env"],
            tmp_path,
            legacy | traces.environment,
        ) as server:
            assert find_server(tmp_path / "data") == server.url
            with connect(server.url) as client:
                assert "六百五十元" in client.ask("上海的住宿标准是多少？").answer
            metrics = httpx.get(f"{server.url}/metrics", params={"format": "json"}).json()
            assert metrics["workers"]["max"] > 1
            assert httpx.get(f"{server.url}/info", headers={"Host": "desk.example"}).is_success
            assert httpx.get(f"{server.url}/info", headers={"Host": "other.example"}).is_error
    assert traces.paths == []
    assert f"studio/?baseUrl={server.url}" in server.output()
    assert "grade: " in server.output()
    assert "Traceback" not in server.output()
    assert {path.name for path in tmp_path.iterdir()} == {".env", "data", "server.log", "我的 文档"}
    assert find_server(tmp_path / "data") is None


@pytest.mark.slow
def test_a_killed_server_leaves_the_folder_usable(tmp_path):
    with running([*CITEWISE, "serve", EXAMPLES], tmp_path, {}) as server:
        with connect() as client:
            assert client.ask("How long is the warranty?").status == "answered"
        server.process.kill()
        server.process.wait()
    with connect() as client:
        assert client.ask("How long is the warranty?").status == "answered"


@pytest.mark.slow
def test_a_busy_port_is_an_error(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = citewise("serve", "--port", taken.getsockname()[1], cwd=tmp_path)
    assert result.returncode == 1
    assert "Choose another with --port" in result.stderr


def test_a_missing_folder_stops_it_before_it_starts(tmp_path):
    result = citewise("serve", "typo", cwd=tmp_path)
    assert (result.returncode, "typo" in result.stderr) == (2, True)


@pytest.mark.slow
def test_langgraph_dev_reads_a_dotenv_and_reports_an_outage(tmp_path):
    shutil.copy(PROJECT / "langgraph.json", tmp_path)
    shutil.copytree(PROJECT / "src", tmp_path / "src")
    example = (PROJECT / ".env.example").read_text(encoding="utf-8")
    command = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser"]
    quiet = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true"}
    with refusing() as qdrant:
        write(tmp_path / ".env", f"{example}\nQDRANT_URL={qdrant}\n")
        with running(command, tmp_path, quiet) as server, connect(server.url) as client:
            answer = client.ask("How long is the warranty?")
    assert (answer.status, answer.error.code) == ("failed", "store_unavailable")
    assert qdrant in answer.error.message
