"""Fit the weights in library/ranking/signals.py, and check them on sets left out of the fit.

python benchmarks/fit_grade.py DATA_FOLDER... [--work FOLDER]

For each question the model chooses among its ten leading passages and "none of them", by softmax.
Of a large set only every third question is used, so the rest stay unseen.
"""

import argparse
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sets import Question, indexed, questions_of

from citewise.language.question import parsed
from citewise.search.excerpts import widened
from citewise.search.grading import doubted
from citewise.search.question_words import CANDIDATES, QuestionWords
from citewise.search.scope import Scope
from citewise.search.sections import joined
from citewise.search.signals import Signals

Array = NDArray[np.float64]

RIDGE = 0.004
LARGE_SET = 100
LEADING = 10
QUOTED_BYTES = 900
# The fit makes zero an even chance. A quotation that misses shows itself for what it is, so we
# answer from somewhat under that.
LEANING = 1.0
# Set by hand, as the sets have few questions that are on the subject and have no answer.
MISSED_WORD = -1.2
# Labels miss passages that also answer, so "none" is surer for an unanswerable question.
UNANSWERABLE_WEIGHT, NOT_FOUND_WEIGHT = 1.5, 0.4


class Example(NamedTuple):
    signals: Array  # A row for each passage.
    right: Array
    weight: float


def example(scope: Scope, question: Question) -> Example:
    text = question.case.question
    text = scope.respelled(text, scope.hits(text, CANDIDATES))
    hits = scope.hits(text, CANDIDATES)
    asked = QuestionWords(parsed(text), [hit.passage for hit in hits])
    base = scope.grader.baseline(asked, hits)
    hits = [hit for hit in hits[:LEADING] if doubted(asked, hit.passage, 1) > 0]
    signals = scope.grader.read_hits(asked, hits, LEADING, math.inf, base)
    right = []
    for hit, near in zip(hits, scope.stretches.neighbours([h.passage for h in hits]), strict=True):
        whole, spans = joined(near)
        span = widened(whole.content, spans[near.index(hit.passage)], QUOTED_BYTES)
        right.append(question.is_evidence(whole.source, whole.text[slice(*span)]))
    missed = UNANSWERABLE_WEIGHT if question.case.unanswerable else NOT_FOUND_WEIGHT
    return Example(np.array(signals, dtype=float), np.array(right), 1 if any(right) else missed)


def examples(data: Path, work: Path) -> list[Example]:
    """Each set weighs the same."""
    questions = questions_of(data)
    chosen = questions[1::3] if len(questions) > LARGE_SET else questions
    with indexed(data, work) as library:
        found = [example(library.scope(), each) for each in chosen if not each.case.history]
    return [each._replace(weight=each.weight / len(found)) for each in found if len(each.right)]


def fit(found: list[Example]) -> Array:
    size, total = len(Signals._fields), sum(each.weight for each in found)
    ridge = RIDGE * total * np.diag([*np.ones(size - 1), 0.01])
    fitted = np.zeros(size)
    for _ in range(25):  # Newton's method.
        slope, curve = ridge @ fitted, ridge.copy()
        for signals, right, weight in found:
            odds = np.exp(signals @ fitted)
            chance, wanted = odds / (1 + odds.sum()), odds * right / ((odds * right).sum() or 1)
            mean = chance @ signals
            slope += weight * (chance - wanted) @ signals
            curve += weight * ((signals.T * chance) @ signals - np.outer(mean, mean))
        fitted -= 0.8 * np.linalg.solve(curve, slope)
    return fitted


def separation(found: list[Example], weights: Array) -> str:
    """The area under the ROC curve, between answerable questions and unanswerable ones."""
    best = np.array([(each.signals @ weights).max() for each in found])
    heaviest = max(each.weight for each in found)
    yes = best[[each.right.any() for each in found]]
    no = best[[each.weight == heaviest and not each.right.any() for each in found]]
    return f"{np.mean(yes[:, None] > no):.3f}" if len(no) else "-"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--work", type=Path, default=Path(".bench"))
    arguments = parser.parse_args()
    sets = {data.name: examples(data, arguments.work) for data in arguments.folders}
    logit_alone = np.eye(len(Signals._fields))[0]
    print(f"{'AUC on':20} reranker  fitted without it")
    for name, found in sets.items():
        others = fit([each for other in sets if other != name for each in sets[other]])
        print(f"{name:20} {separation(found, logit_alone):9} {separation(found, others)}")
    weights = fit([each for found in sets.values() for each in found])
    weights[-1] += LEANING
    weights[Signals._fields.index("missed_word")] = MISSED_WORD
    print(Signals(*weights.round(2).tolist()))


if __name__ == "__main__":
    main()
