"""`citewise init --local`, with a real small model."""

import hashlib
import json
import subprocess
import sys
from types import SimpleNamespace

import httpx
import psutil
import pytest

from citewise import Settings
from citewise.cli.setup import init_local
from citewise.core.errors import ChatError, CitewiseError
from citewise.models.local import LocalServer
from tests.support.loopback import eventually
from tests.support.paths import EXAMPLES, PROJECT
from tests.support.servers import citewise, installed, wheel

QUESTION = "How long is the warranty?"


@pytest.fixture(scope="module")
def gguf(tmp_path_factory):
    file = tmp_path_factory.mktemp("gguf") / "small.gguf"
    subprocess.run([sys.executable, PROJECT / "benchmarks/make_gguf.py", "135M", file], check=True)
    return file


def hosts():
    found = psutil.process_iter(["cmdline", "status"])
    return [each for each in found if "citewise.models.local" in (each.info["cmdline"] or ())]


@pytest.mark.slow
@pytest.mark.outside_ci
def test_from_a_wheel_it_is_set_up_and_answers(tmp_path, gguf):
    command = installed(tmp_path, f"{wheel(tmp_path)}[local]")
    done = citewise("init", "--local", "--model", gguf, cwd=tmp_path, command=command)
    assert (done.returncode, "GB of memory" in done.stderr) == (0, True), done.stderr
    assert json.loads((tmp_path / "settings.json").read_bytes())["answer_style"] == "quote"
    asked = citewise("ask", "--docs", EXAMPLES, "--json", QUESTION, cwd=tmp_path, command=command)
    assert "24 months" in json.loads(asked.stdout)["answer"]
    casual = citewise(
        "ask", "--json", "my gizmo conked out, now what", cwd=tmp_path, command=command
    )
    assert json.loads(casual.stdout)["llm_calls"] > 0
    eventually(lambda: not hosts())


@pytest.mark.slow
@pytest.mark.outside_ci
def test_it_needs_its_key_and_starts_again_after_a_kill(gguf):
    server = LocalServer(Settings(local_model=gguf))
    try:
        for _ in range(2):
            reached = server.started()
            address, request = (
                f"{reached.openai_base_url}/completions",
                {"prompt": "Hi", "max_tokens": 1},
            )
            key = {"authorization": f"Bearer {reached.openai_api_key.get_secret_value()}"}
            assert address.startswith("http://127.0.0.1:")
            assert [
                httpx.post(address, json=request, headers=h).status_code for h in ({}, key)
            ] == [401, 200]
            [child] = [each for each in hosts() if each.ppid() == psutil.Process().pid]
            child.kill()
            eventually(lambda: not server.is_running)
    finally:
        server.stop()


@pytest.mark.slow
@pytest.mark.outside_ci
def test_it_ends_when_its_parent_is_killed(gguf):
    code = (
        "import citewise, citewise.models.local as m; s = "
        f"m.LocalServer(citewise.Settings(local_model={str(gguf)!r})); s.started(); print(); "
        "input()"
    )
    with subprocess.Popen(
        [sys.executable, "-u", "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as parent:
        parent.stdout.readline()
        assert hosts()
        parent.kill()
    eventually(lambda: not hosts())


def test_too_little_memory_is_said_before_anything_starts(tmp_path, monkeypatch):
    (tmp_path / "a.gguf").write_bytes(bytes(1000))
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=10))
    server = LocalServer(Settings(local_model=tmp_path / "a.gguf"))
    with pytest.raises(ChatError, match="memory"):
        server.started()
    assert not server.is_running


def test_init_leaves_room_for_the_models_that_a_question_loads_first(tmp_path, monkeypatch):
    (tmp_path / "a.gguf").write_bytes(bytes(1000))
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=10**6))
    with pytest.raises(CitewiseError, match="memory"):
        init_local(str(tmp_path / "a.gguf"), yes=True)


def test_a_file_that_is_no_model_saves_nothing(tmp_path):
    (tmp_path / "a.gguf").write_bytes(hashlib.sha512().digest())
    done = citewise("init", "--local", "--model", tmp_path / "a.gguf", cwd=tmp_path)
    assert (done.returncode, "a.gguf" in done.stderr, "Traceback" in done.stderr) == (
        1,
        True,
        False,
    )
    assert not (tmp_path / "settings.json").exists()
    assert "magic" in done.stderr or "needs an extra" in done.stderr, "llama.cpp's own cause"
