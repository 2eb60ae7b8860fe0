import json

import pytest

from citewise.core.settings import DEFAULT_EMBEDDER
from citewise.models import cache
from tests.support.loopback import refusing, serving
from tests.support.paths import write
from tests.support.provider import scripted_provider


def test_quick_then_list_then_finish_then_remove(run, docs):
    write(docs / "a.md", "The kettle is red.")
    write(docs / "sub/b.docx", "broken")
    result = run("ingest", "docs", "--quick", "-c", "home")
    assert (result.exit_code, "keywords only" in result.stderr) == (3, True)
    listed = run("list", "-c", "home").stdout
    assert "keywords  a.md  1 passage, 1 without dense vectors" in listed
    assert "failed    sub/b.docx" in listed
    assert "Collections: home" in run("list").stderr
    assert json.loads(run("ingest", "docs/a.md", "-c", "home", "--json").stdout)["embedded"] == 1
    assert (
        "red" in run("ask", "What colour is the kettle?", "-c", "home", "--in", "docs/a.md").stdout
    )
    assert run("ask", "What colour is the kettle?", "-c", "home", "--in", "typo").exit_code == 2
    assert run("remove", "docs/sub", "a.md", "-c", "home").stdout.count("Removed") == 2
    assert json.loads(run("list", "-c", "home", "--json").stdout)["documents"] == []
    assert (docs / "a.md").exists()


def states(result):
    return {check["part"]: check["state"] for check in json.loads(result.stdout)["checks"]}


def test_doctor_passes_a_sound_setup(run, docs, monkeypatch):
    run("ingest", write(docs / "a.md", "Text."))
    with scripted_provider() as provider, serving(lambda request: request.reply(200, b"[]")) as url:
        provider.script(other="OK")
        tracing = {"LANGSMITH_TRACING": "true", "LANGSMITH_API_KEY": "k", "LANGSMITH_ENDPOINT": url}
        for name, value in (provider.environment | tracing).items():
            monkeypatch.setenv(name, value)
        result = run("doctor", "--json")
    assert (result.exit_code, set(states(result).values())) == (0, {"ok"}), result.stdout


@pytest.mark.parametrize(
    ("part", "address", "also"),
    [
        ("store", "QDRANT_URL", {}),
        ("models", "HF_ENDPOINT", {"CITEWISE_RERANKER": "nobody/nothing"}),
        ("chat model", "OPENAI_BASE_URL", {"CITEWISE_MODEL": "any"}),
        ("tracing", "LANGSMITH_ENDPOINT", {"LANGSMITH_TRACING": "true", "LANGSMITH_API_KEY": "k"}),
    ],
)
def test_doctor_names_the_part_that_fails_and_the_setting(run, monkeypatch, part, address, also):
    with refusing() as url:
        for name, value in (also | {address: url}).items():
            monkeypatch.setenv(name, value)
        result = run("doctor", "--json")
    assert result.exit_code == 1
    assert [name for name, state in states(result).items() if state == "problem"] == [part]
    assert address in result.stdout


def test_doctor_says_that_tools_need_a_chat_model(run, monkeypatch):
    monkeypatch.setenv("CITEWISE_TOOLS", "tests.support.own_tools:tools")
    result = run("doctor", "--json")
    assert states(result)["chat model"] == "problem"
    assert "CITEWISE_TOOLS" in result.stdout


def test_doctor_needs_no_download_after_an_upgrade(run, monkeypatch):
    monkeypatch.setattr(cache, "is_at_hand", lambda name, settings: name != DEFAULT_EMBEDDER)
    with refusing() as url:
        monkeypatch.setenv("HF_ENDPOINT", url)
        result = run("doctor", "--json")
    assert states(result)["models"] == "note"
    assert "citewise rebuild" in result.stdout
