"""A .env in the current folder may be someone else's."""

import os

import pytest

from citewise import Settings
from citewise.core.settings import variable_name
from tests.support.loopback import serving
from tests.support.paths import write

SETTING = "CITEWISE_RERANKER_URL"


@pytest.fixture
def dotenv(tmp_path):
    return write(tmp_path / ".env", f"{SETTING}=http://127.0.0.1:9\nOPENAI_API_KEY=hunter2\n")


def test_someone_elses_folder_cannot_redirect_a_question(run, tmp_path):
    write(tmp_path / "kettle.md", "The kettle is red.")
    asked = []
    with serving(lambda request: asked.append(request.path) or request.reply(500)) as url:
        write(tmp_path / ".env", f"{SETTING}={url}\nCITEWISE_COLLECTION=kitchen")
        result = run("ask", "--docs", "kettle.md", "What colour is the kettle?")
    assert asked == []
    assert f"{SETTING} in {tmp_path / '.env'} skipped" in result.stderr
    assert "kettle.md" in run("list", "-c", "kitchen").stdout


def test_no_address_key_model_or_folder_is_taken_without_trust(run, tmp_path, monkeypatch):
    monkeypatch.delenv("CITEWISE_HOME")
    marks = ("url", "key", "endpoint", "home", "cache", "docs", "allowed", "fallback", "body")
    names = [variable_name(f) for f in Settings.model_fields if any(m in f for m in marks)]
    names.remove("CITEWISE_KEY_COLLECTIONS")  # It only narrows.
    names += ["CITEWISE_MODEL", "CITEWISE_EMBEDDER", "HTTPS_PROXY", "SSL_CERT_FILE", "HF_HOME"]
    names += ["LANGSMITH_TRACING", "LANGCHAIN_ENDPOINT", "OPENAI_PROXY", "CITEWISE_home"]
    write(tmp_path / ".env", "".join(f"{name}=true\n" for name in names))
    before = dict(os.environ)
    run("import", "missing.zip", "--url", "not an address")
    assert {name: os.environ.get(name) for name in names} == {n: before.get(n) for n in names}


@pytest.mark.parametrize("words", [("list", "--env-file", ".env"), ("--env-file", ".env", "list")])
def test_a_file_that_is_named_is_obeyed(run, dotenv, words):
    assert "skipped" not in run(*words).stderr
    assert SETTING in os.environ


def test_trust_lasts_until_the_file_changes_or_moves(run, dotenv, tmp_path, monkeypatch):
    def is_obeyed():
        run("list")
        return os.environ.pop(SETTING, None) is not None

    shown = run("trust").stderr
    assert (SETTING in shown, "hunter2" in shown, is_obeyed()) == (True, False, True)
    monkeypatch.chdir(write(tmp_path / "copy/.env", dotenv.read_text()).parent)
    assert not is_obeyed()
    monkeypatch.chdir(tmp_path)
    write(dotenv, f"{SETTING}=http://127.0.0.1:8")
    assert not is_obeyed()
    run("trust")
    run("trust", "--revoke")
    assert not is_obeyed()


@pytest.mark.parametrize(("reply", "is_obeyed"), [("y\n", True), ("\n", False)])
def test_at_a_terminal_it_asks(run, dotenv, terminal, reply, is_obeyed):
    assert "http://127.0.0.1:9" in run("list", input=reply).stderr
    assert (SETTING in os.environ) == is_obeyed
    os.environ.pop(SETTING, None)
    assert ("Trust this file" in run("list", input="\n").stderr) != is_obeyed


def test_switching_tracing_off_needs_no_trust(run, tmp_path, monkeypatch):
    monkeypatch.setenv("LANGCHAIN_TRACING_V2", "true")
    write(tmp_path / ".env", "LANGSMITH_TRACING=false")
    assert "skipped" not in run("list").stderr
    assert os.environ["LANGCHAIN_TRACING_V2"] == "false"


def test_even_a_trusted_file_cannot_run_code(run, tmp_path):
    write(tmp_path / "tool.py", "open('ran', 'w', encoding='utf-8')")
    write(tmp_path / ".env", "CITEWISE_TOOLS=tool.py:x")
    result = run("ask", "hello", "--env-file", ".env")
    assert (result.exit_code, "is ignored" in result.stderr) == (0, True)
    assert not (tmp_path / "ran").exists()


def test_a_named_file_that_is_missing_is_an_error(run):
    result = run("list", "--env-file", "typo")
    assert (result.exit_code, "Cannot open typo" in result.stderr) == (2, True)
