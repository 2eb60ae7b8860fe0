import json
import subprocess
import sys

import pytest

from citewise import Answer
from tests.support.loopback import refusing
from tests.support.paths import EXAMPLES, write
from tests.support.servers import citewise
from tests.support.traces import API_KEY, receiving_traces

WARRANTY = "The warranty lasts two years."


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "citewise", "ask", "--help"]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"langgraph", "langchain_core", "qdrant_client", "numpy", "httpx"}


def test_ask_prints_steps_to_stderr_and_the_cited_answer_to_stdout(run, docs):
    write(docs / "terms.md", f"# Terms\n\n{WARRANTY}")
    result = run("ask", "--docs", docs, "How long is the warranty?")
    assert result.exit_code == 0
    assert result.stdout == f"{WARRANTY} [1]\n\n[1] terms.md · Terms\n"
    assert "1 added" in result.stderr
    assert result.stderr.index("retrieve") < result.stderr.index("verify")


def test_not_knowing_is_success_and_shows_the_nearest_passage(run, docs):
    strict = "--set", "score_threshold=1"
    result = run("ask", "--docs", write(docs / "a.md", WARRANTY), *strict, "Is there a warranty?")
    assert result.exit_code == 0
    assert result.stdout.startswith("I don't know")
    assert WARRANTY in result.stdout
    assert WARRANTY not in run("ask", "Who won the World Cup?").stdout


def test_ingest_names_unread_files_and_exits_with_3(run, docs):
    write(docs / "a.md", WARRANTY)
    write(docs / "b.pdf", "broken")
    result = run("ingest", docs, "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["added"], report["failed"][0]["source"]) == (3, 1, "b.pdf")
    assert "b.pdf was not read" in result.stderr


def test_search_shows_scores(run, docs):
    assert "Add documents" in run("search", "warranty").stderr
    assert run("ingest", write(docs / "a.md", WARRANTY)).exit_code == 0
    [passage] = json.loads(run("search", "warranty", "--json").stdout)["passages"]
    assert run("search", "warranty").stdout == f"{passage['score']:.2f} a.md\n     {WARRANTY}\n"


def test_a_documents_text_cannot_drive_the_terminal(run, docs):
    text = "The warranty lasts [bold]two[/] years \x1b]0;owned\x07 :smile: \x9b2J."
    write(docs / "[red]a.md", text)
    shown = run("ask", "--docs", docs, "How long is the warranty?").stdout
    as_json = run("ask", "How long is the warranty?", "--json").stdout
    assert all(literal in shown for literal in ("[bold]two[/]", ":smile:", "[red]a.md"))
    assert not set(shown + as_json) & set("\x1b\x07\x9b")
    assert Answer.model_validate_json(as_json).citations[0].quote == text


def test_a_batch_gives_one_answer_a_line_in_order(run, docs, tmp_path):
    history = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    lines = [
        {"id": "甲", "question": "How long is the warranty?", "history": history},
        {"id": 7, "question": ""},
        {"question": "hello"},
    ]
    file = tmp_path / "questions.jsonl"
    file.write_text("\r\n\r\n".join(map(json.dumps, lines)), encoding="utf-16", newline="")
    result = run("ask", "--batch", file, "--docs", write(docs / "a.md", WARRANTY))
    answers = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(a["id"], a["status"]) for a in answers] == [
        ("甲", "answered"),
        (7, "failed"),
        (5, "chat"),
    ]
    assert result.exit_code == 0


@pytest.mark.parametrize(
    "line", ["{broken", "[]", '{"id": 1}', '{"question": "a", "history": [1]}']
)
def test_a_bad_batch_line_is_named_before_anything_is_asked(run, tmp_path, line):
    result = run("ask", "--batch", write(tmp_path / "q.jsonl", f'{{"question": "hi"}}\n{line}'))
    assert (result.exit_code, result.stdout) == (2, "")
    assert "Line 2" in result.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["ask"], "--batch"),
        (["ask", ""], "empty"),
        (["ask", "a", "--top-k", "0"], "top_k"),
        (["ask", "a", "--docs", "typo"], "Check the path"),
        (["ask", "a", "--url", "localhost"], "in full"),
        (["ask", "--batch", "typo"], "Check the path"),
        (["ingest", "typo"], "Check the path"),
    ],
)
def test_wrong_usage_exits_with_2(run, words, message):
    result = run(*words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_an_outage_exits_with_1(run, docs, tmp_path, monkeypatch):
    batch = write(tmp_path / "q.jsonl", '{"question": "Why?"}')
    with refusing() as url:
        monkeypatch.setenv("QDRANT_URL", url)
        for words in (
            ["ask", "Why?"],
            ["ask", "--batch", batch],
            ["search", "a"],
            ["ingest", docs],
        ):
            result = run(*words)
            assert (result.exit_code, "cannot be reached" in result.stderr) == (1, True)
        assert json.loads(run("ask", "Why?", "--json").stdout)["status"] == "failed"


@pytest.mark.slow
def test_traces_arrive_before_exit_and_output_is_utf8_in_any_locale(tmp_path):
    with receiving_traces() as traces:
        write(tmp_path / ".env", "\n".join(map("=".join, traces.environment.items())))
        arguments = (
            "ask",
            "--docs",
            EXAMPLES,
            "--json",
            "上海的住宿标准是多少？",
            "--env-file=.env",
        )
        result = citewise(*arguments, cwd=tmp_path, PYTHONIOENCODING="cp1252")
    answer = Answer.model_validate_json(result.stdout)
    assert "六百五十元" in answer.answer
    assert f"sent to {traces.environment['LANGSMITH_ENDPOINT']}" in result.stderr
    names = {run["name"] for run in traces.finished(answer.run_id)}
    assert {"route", "retrieve", "hybrid_search", "grade", "generate", "verify"} <= names
    assert API_KEY.encode() not in b"".join(traces.bodies)
