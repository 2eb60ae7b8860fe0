import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from citewise import Settings, connect
from citewise.cli.app import app
from citewise.core.settings import revealed, saved_settings_file
from tests.support.loopback import serving
from tests.support.paths import EXAMPLES, PROJECT
from tests.support.provider import call, scripted_provider


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*words, typed=()):
        lines = "".join(f"{line}\n" for line in typed)
        return CliRunner().invoke(app, list(map(str, words)), input=lines, catch_exceptions=False)

    return run


@pytest.fixture
def provider():
    with scripted_provider() as provider:
        yield provider


def test_chat_remembers_across_restarts_until_cleared(run):
    assert "Tampere" in run("chat", "--docs", EXAMPLES, typed=["Where is Brackwater Radio?"]).stdout
    second = run("chat", typed=["When was it founded?", "/resume", "/clear", "/quit", "ignored"])
    assert ("Earlier turns: 1" in second.stderr, "2004" in second.stdout) == (True, True)
    assert "no turn to resume" in second.stderr
    assert "Earlier turns: 0" in run("chat").stderr


def test_ask_and_chat_save_an_answer(run, tmp_path):
    asked = "Where is Brackwater Radio?"
    run("ask", "--docs", EXAMPLES, asked, "--save", tmp_path / "a.md")
    run("chat", typed=[asked, f"/answer {tmp_path / 'b.md'}", f"/save {tmp_path / 'c.html'}"])
    for name in ("a.md", "b.md", "c.html"):
        said, notes = (tmp_path / name).read_text("utf-8").split("Sources")
        assert ("Tampere" in said, "suppliers.txt" in notes) == (True, True)
    assert "End its name in .docx" in run("ask", asked, "--save", tmp_path / "a.pdf").stderr


def test_chat_asks_before_a_tool_runs_and_takes_an_edit(run, provider, monkeypatch):
    for name, value in provider.environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("CITEWISE_TOOLS", f"{PROJECT}/tests/support/own_tools.py:place_order")
    monkeypatch.setenv("CITEWISE_APPROVE_TOOLS", "place_order")
    provider.script(plan=([call("place_order", part="nuts", count=5)], 401))
    typed = ["Order nuts", "what?", "e", "oops", "e", '{"part": "nuts", "count": 2}']
    assert "An order for 2 nuts was placed. [1]" in run("chat", typed=typed).stdout


@pytest.mark.parametrize(("reply", "status"), [("OK", 0), (401, 1)])
def test_init_saves_only_what_it_has_tried(run, provider, reply, status):
    provider.script(other=reply, judge="?", choose="?")
    with serving(lambda request: request.reply(200)) as mirror:
        result = run("init", typed=["nonsense", "DeepSeek", provider.url, "", "my-key", mirror])
    assert (result.exit_code, provider.requests["other"][0]["key"]) == (status, "Bearer my-key")
    assert "my-key" not in result.output
    if status:
        assert ("key was refused" in result.stderr, Settings().model) == (True, None)
    else:
        assert (Settings().model, Settings().hf_endpoint) == ("deepseek-flash", mirror)
        assert sys.platform == "win32" or saved_settings_file().stat().st_mode & 0o077 == 0


def good_writer(request):
    question = request.json["messages"][-1]["content"].rpartition("Question: ")[2]
    drafts = {"bike": "A bicycle is carried for 3 euros [2].", "船": "开船后不予退票[4]。"}
    return next((draft for word, draft in drafts.items() if word in question), "NONE")


@pytest.fixture
def init(run, provider, monkeypatch):
    monkeypatch.setattr("citewise.agent.model_setup._PAUSES", (0, 0, 0, 0))
    with serving(lambda request: request.reply(200)) as mirror:
        yield lambda: run("init", typed=["gemini", provider.url, "", "my-key", mirror])


def test_init_waits_out_a_rate_limit_and_an_outage(init, provider):
    verdicts = {"1": False, "2": True, "3": False, "4": True}
    provider.script(other=(503, "OK"), judge=(429, 429, 503, verdicts), answer=(429, good_writer))
    assert (init().exit_code, Settings().answer_style) == (0, "write")


@pytest.mark.parametrize(("status", "cause"), [(429, "rate limit"), (503, "503"), (402, "credit")])
def test_init_saves_no_verdict_when_the_provider_keeps_failing(init, provider, status, cause):
    provider.script(other="OK", judge=status, answer=status, choose=status)
    result = init()
    assert (result.exit_code, saved_settings_file().exists()) == (1, False)
    assert cause in " ".join(result.stderr.split()).rpartition("stopped answering")[2]


def test_a_key_goes_only_to_the_address_that_it_belongs_with(monkeypatch):
    saved = '{"model": "m", "openai_base_url": "https://saved.example", "openai_api_key": "saved"}'
    saved_settings_file().write_text(saved, encoding="utf-8")

    def pair():
        return Settings().openai_base_url, revealed(Settings().openai_api_key)

    monkeypatch.setenv("OPENAI_API_KEY", "lying-around")
    assert pair() == ("https://saved.example", "saved")
    monkeypatch.setenv("CITEWISE_MODEL", "other")
    assert pair() == ("https://api.openai.com/v1", "lying-around")
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.setenv("OPENAI_BASE_URL", "https://new.example")
    assert pair() == ("https://new.example", None)


def test_a_key_alone_does_not_switch_a_model_on(provider, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
    monkeypatch.setenv("OPENAI_API_KEY", "lying-around")
    with connect() as client:
        assert client.ask("Who won?").llm_calls == 0
    assert provider.steps == []


def test_init_offers_the_servers_models_and_tries_a_tool(run, provider):
    provider.pages = {"/models": {"data": [{"id": "small"}, {"id": "large"}]}}
    round_trip = [call("calculator", expression="37*41")], "It is 1,517."
    provider.script(other=("OK", *round_trip), judge="?", choose="?")
    with serving(lambda request: request.reply(200)) as mirror:
        result = run("init", typed=["ollama", provider.url, "", mirror])
    assert all(words in result.stderr for words in ("small, large", "It can call tools."))
    assert Settings().model == "small"


@pytest.mark.slow
def test_doctor_knows_langsmiths_older_names():
    with serving(lambda request: request.reply(200)) as url:
        older = {
            "LANGCHAIN_TRACING_V2": "true",
            "LANGCHAIN_ENDPOINT": url,
            "LANGCHAIN_API_KEY": "k",
        }
        code = "from citewise.cli.doctor import _tracing; print(_tracing())"
        said = subprocess.check_output([sys.executable, "-c", code], env=os.environ | older)
    assert f"{url} accepts the key" in said.decode()
