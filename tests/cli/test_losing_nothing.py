"""No command destroys what the user did not tell it to."""

import json
import os
import sys

import pytest

from citewise import CitewiseError
from citewise.cli import comparing
from tests.support.disk import canary, files_holding
from tests.support.paths import write

QUESTIONS = "question,answers\nWhat colour is the kettle?,red\n"


@pytest.fixture
def unmounted(run, docs):
    files = [write(docs / f"{name}.md", f"The {name} is red.") for name in ("kettle", "lamp")]
    run("ingest", "docs", "--quick")
    for file in files:
        file.unlink()
    return lambda: len(json.loads(run("list", "--json").stdout)["documents"])


def test_without_a_terminal_an_emptied_folder_needs_yes(run, unmounted):
    result = run("ingest", "docs", "--quick")
    assert (result.exit_code, "--yes" in result.stderr, unmounted()) == (3, True, 2)
    assert "not mounted" in run("ask", "--docs", "docs", "hello").stderr
    assert (run("ingest", "docs", "--yes").exit_code, unmounted()) == (0, 0)


@pytest.mark.parametrize(("reply", "left"), [("y\n", 0), ("\n", 2)])
def test_at_a_terminal_it_asks_first(run, unmounted, terminal, reply, left):
    result = run("ingest", "docs", "--quick", input=reply)
    assert "Remove the 2 documents" in result.stderr
    assert (f"{2 - left} removed" in result.stdout, unmounted()) == (True, left)


def test_remove_leaves_no_trace(run, docs, home):
    write(docs / "a.md", f"The code is {(word := canary())}.")
    run("ingest", "docs", "--quick")
    assert files_holding(home, word)
    run("remove", "a.md")
    assert files_holding(home, word) == []


@pytest.mark.parametrize("target", ["q.csv", "./docs/../q.csv", "notes.txt", "docs"])
def test_eval_saves_over_nothing_of_the_users(run, tmp_path, docs, target):
    write(tmp_path / "q.csv", QUESTIONS)
    write(tmp_path / "notes.txt", "Mine.")
    write(docs / "a.md", "The kettle is red.")
    assert run("eval", "q.csv", "--docs", "docs", "--save", target).exit_code == 2
    assert (tmp_path / "q.csv").read_text() == QUESTIONS
    assert (tmp_path / "notes.txt").read_text() == "Mine."


def test_eval_replaces_its_own_run_unless_it_is_comparing_with_it(run, tmp_path, docs):
    write(tmp_path / "q.csv", QUESTIONS)
    write(docs / "a.md", "The kettle is red.")
    saving = ("eval", "q.csv", "--docs", "docs", "--save", "run.json")
    assert run(*saving).exit_code == run(*saving).exit_code == 0
    assert "is an input" in run(*saving, "--compare", "run.json").stderr
    assert run(*saving, "--compare", "run.json", "--force").exit_code == 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe")
def test_an_export_does_not_replace_a_device_or_a_pipe(run, tmp_path, docs):
    run("ingest", write(docs / "a.md", "Text."), "--quick")
    os.mkfifo(tmp_path / "pipe")
    assert run("export", "pipe").exit_code == 2
    assert (tmp_path / "pipe").is_fifo()


def test_init_does_not_replace_another_programs_settings(run, tmp_path):
    theirs = write(tmp_path / "settings.json", '{"editor.fontSize": 12}')
    result = run("init", input="none\nhttp://127.0.0.1:9\ny\n")
    assert (result.exit_code, theirs.read_text()) == (2, '{"editor.fontSize": 12}')


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_an_unfinished_grid_is_closed_to_other_accounts(run, docs, tmp_path, monkeypatch):
    def interrupt(*arguments):
        raise CitewiseError("It broke off.")

    write(docs / "kettle.md", "The kettle is red.")
    monkeypatch.setattr(comparing, "_show_row", interrupt)
    run("compare", "What colour is the kettle?", "--docs", docs, "--save", "grid.csv")
    assert (tmp_path / "grid.csv.unfinished").stat().st_mode & 0o077 == 0
