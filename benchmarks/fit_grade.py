"""Fit the weights in library/ranking/grading.py, and check them on sets left out of the fit.

python benchmarks/fit_grade.py DATA_FOLDER... [--work FOLDER]

It is a logistic regression on each question's best passages: is each the labelled evidence? Of a
large set only every second question is used, so the rest stay unseen.
"""

import argparse
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sets import indexed, questions_of

from citewise.library.ranking import grading
from citewise.library.ranking.question_words import CANDIDATES, QuestionWords

Array = NDArray[np.float64]

RIDGE = 0.002
LARGE_SET = 100
RUNNERS_UP, RUNNER_UP_WEIGHT = 4, 0.1
# The fit makes zero an even chance. A quotation that misses shows itself for what it is, so we
# answer from a little under that.
LEANING = 0.45
# Labels miss passages that also answer, so a wrong one is weaker proof than an unanswerable one.
WRONG_PASSAGE_WEIGHT = 0.25


def examples(data: Path, work: Path) -> Array:
    """A row for each passage: its signals, its label and its weight. Each set weighs the same."""
    rows = []
    with indexed(data, work) as library:
        scope = library.scope()
        questions = questions_of(data)
        for question in questions[1::2] if len(questions) > LARGE_SET else questions:
            text = question.case.question
            hits = scope.hits(text, CANDIDATES)
            asked = QuestionWords(text, [hit.passage for hit in hits])
            signals = [s for s, _ in scope.grader.read_hits(asked, hits, 5, grading.CLEAR_WINNER)]
            pairs = zip(signals, (hit.passage for hit in hits), strict=False)
            allowed = [pair for pair in pairs if not grading.penalty(asked, pair[1])]
            allowed.sort(key=lambda pair: -scope.grader.weighed(pair[0]))
            for rank, (found, passage) in enumerate(allowed[: 1 + RUNNERS_UP]):
                right = question.is_evidence(passage.source, passage.text)
                weight = 1 if right or question.case.unanswerable else WRONG_PASSAGE_WEIGHT
                rows.append([*found, right, RUNNER_UP_WEIGHT if rank else weight])
    table = np.array(rows, dtype=float)
    table[:, -1] /= table[:, -1].sum()
    return table


def fit(table: Array) -> Array:
    signals, labels, weights = table[:, :-2], table[:, -2], table[:, -1] / table[:, -1].sum()
    ridge = RIDGE * np.diag([*np.ones(signals.shape[1] - 1), 0])
    fitted = np.zeros(signals.shape[1])
    for _ in range(30):  # Newton's method.
        chance = 1 / (1 + np.exp(-signals @ fitted))
        slope = signals.T @ (weights * (chance - labels)) + ridge @ fitted
        curve = (signals.T * weights * chance * (1 - chance)) @ signals + ridge
        fitted -= np.linalg.solve(curve, slope)
    return fitted


def separation(grades: Array, table: Array) -> str:
    """The area under the ROC curve, between right passages and unanswerable questions."""
    sure = table[:, -1] == table[:, -1].max()
    right, other = grades[(table[:, -2] == 1) & sure], grades[(table[:, -2] == 0) & sure]
    return f"{np.mean(right[:, None] > other):.3f}" if len(other) else "-"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--work", type=Path, default=Path(".bench"))
    arguments = parser.parse_args()
    tables = {data.name: examples(data, arguments.work) for data in arguments.folders}
    print(f"{'AUC on':20} reranker  fitted without it")
    for name, table in tables.items():
        others = fit(np.vstack([rows for other, rows in tables.items() if other != name]))
        alone, fitted = separation(table[:, 0], table), separation(table[:, :-2] @ others, table)
        print(f"{name:20} {alone:9} {fitted}")
    weights = fit(np.vstack(list(tables.values())))
    weights[-1] += LEANING
    print(grading.Signals(*weights.round(2).tolist()))


if __name__ == "__main__":
    main()
