import json

import pytest

from citewise.evaluation.cases import Case
from citewise.evaluation.report import Comparison, Report
from citewise.evaluation.scoring import Outcome
from tests.support.loopback import serving
from tests.support.paths import write
from tests.support.provider import scripted_provider

QUESTIONS = """question,answer,source
How long is the warranty?,two years,terms.md
What does a repair cost?,nine euros,terms.md
How long does the warranty last?,repair,terms.md
Who won the World Cup?,unanswerable,
"""


@pytest.fixture
def evaluate(run, docs, tmp_path):
    write(
        docs / "terms.md", "The warranty lasts two years.\n\n# Repairs\n\nA repair costs 25 euros."
    )
    file = write(tmp_path / "questions.csv", QUESTIONS)
    return lambda *options: run("eval", file, "--docs", docs, *options)


def test_it_reports_figures_and_the_step_that_lost_each_question(evaluate):
    report = json.loads(evaluate("--json").stdout)
    assert [o["lost_at"] for o in report["outcomes"]] == [None, "retrieve", "generate", None]
    shares = {name: report["metrics"][name] for name in ("found", "correct", "refused", "cited")}
    assert shares == {"found": 66.7, "correct": 33.3, "refused": 100, "cited": 100}
    strict = json.loads(evaluate("--json", "--score-threshold", "1").stdout)
    assert strict["outcomes"][0]["lost_at"] == "grade"
    assert strict["trade_off"][0]["correct"] == 33.3, "the curve covers thresholds below the run's"


def test_it_compares_with_a_saved_run_and_fails_below_a_floor(evaluate):
    assert evaluate("--save", "run.json", "--min", "correct=30").exit_code == 0
    result = evaluate("--compare", "run.json", "--score-threshold", "1", "--min", "correct=30")
    assert (result.exit_code, "correct is 0.0%" in result.stderr) == (1, True)
    assert "(-33.3)" in result.stdout
    assert "0 fixed and 1 broken. That could be noise" in result.stdout
    assert "How long is the warranty?" in result.stdout.partition("Broken since")[2]


@pytest.mark.parametrize(
    "options",
    [
        ["--min", "speed=3"],
        ["--min", "correct=0.8"],
        ["--compare", "questions.csv"],
        ["--langsmith"],
        ["--save", "no/run.json"],
    ],
)
def test_a_wrong_option_stops_it_before_any_question(evaluate, options):
    result = evaluate(*options)
    assert (result.exit_code, result.stdout, "added" in result.stderr) == (2, "", False)


def test_it_records_an_experiment_only_when_asked(evaluate, monkeypatch):
    received = []

    def langsmith(request):
        received.append((request.path, request.headers["x-api-key"], json.loads(request.body())))
        request.reply(200, b"{}")

    with serving(langsmith) as url:
        monkeypatch.setenv("LANGSMITH_ENDPOINT", url)
        monkeypatch.setenv("LANGSMITH_API_KEY", "k")
        assert (evaluate().exit_code, received) == (0, [])
        assert evaluate("--langsmith").exit_code == 0
    [(path, key, body)] = received
    assert (path, key) == ("/api/v1/datasets/upload-experiment", "k")
    assert body["results"][3]["evaluation_scores"] == [{"key": "refused", "score": 1}]
    assert body["results"][-1]["end_time"] <= body["experiment_end_time"]


def test_the_suggested_threshold_parts_the_two_kinds():
    def outcome(score, unanswerable):
        case = Case(id="1", question="?", unanswerable=unanswerable)
        fixed = {"status": "unknown", "answer": "", "llm_calls": 0, "seconds": 0}
        return Outcome(case=case, score=score, correct_if_answered=not unanswerable, **fixed)

    outcomes = [outcome(0.42, False)] * 5 + [outcome(0.31, True)] * 5
    assert Report.of(outcomes, 0.6).suggested_threshold == 0.4
    assert Report.of(outcomes[:-1], 0.6).suggested_threshold is None


def test_a_chat_model_judges_free_form_answers_and_tokens_are_counted(run, docs, monkeypatch):
    def marking(request):
        return {"correct": "a couple of years" in request.json["messages"][1]["content"]}

    write(docs / "terms.md", "The warranty lasts two years.")
    rows = ["question,answer", "How long is the warranty?,a couple of years", "Warranty?,two years"]
    questions = write(docs.parent / "free.csv", "\n".join(rows))
    with scripted_provider() as provider:
        for name in ("CITEWISE_MODEL", "OPENAI_BASE_URL"):
            monkeypatch.setenv(name, provider.environment[name])
        provider.script(plan="The warranty lasts two years [1].", other=marking)
        judged, by_words = (
            json.loads(run("eval", questions, "--docs", docs, "--json", option).stdout)
            for option in ("--judge", "--no-judge")
        )
    assert [[o["correct"] for o in r["outcomes"]] for r in (judged, by_words)] == [[1, 0], [0, 1]]
    assert (judged["metrics"]["tokens"], judged["judge_tokens"], by_words["judge_tokens"]) == (
        110,
        220,
        0,
    )


@pytest.mark.parametrize(
    ("fixed", "broken", "p"), [(0, 0, 1), (5, 0, 0.0625), (0, 6, 0.03125), (9, 1, 22 / 1024)]
)
def test_a_difference_is_more_than_noise_by_the_sign_test(fixed, broken, p):
    compared = Comparison.of(fixed, broken)
    assert (compared.p_value, compared.is_more_than_noise) == (p, p < 0.05)
