"""Fit the weights in search/signals.py, and judge them on sets that were left out of the fit.

python benchmarks/fit_grade.py DATA_FOLDER... [--work FOLDER] [--chart FILE.svg]

The grade is fitted first: for each question it chooses among the leading passages and "none of
them", by softmax. The chance is then fitted on whole answers, by logistic regression. Every set
weighs the same, and each is judged with weights that were fitted on the others.
"""

import argparse
import asyncio
import math
import pickle
import random
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from chart import reliability_chart
from numpy.typing import NDArray
from sets import Question, folder_name, indexed, questions_of

from citewise import Answer, Library, build_graph
from citewise.agent.context import Context
from citewise.agent.state import Records
from citewise.core.answer import Json, Sources
from citewise.evaluation.scoring import is_source
from citewise.language.question import parsed, shortened
from citewise.search.evidence import Evidence, confidence_of
from citewise.search.grading import doubted
from citewise.search.question_words import QuestionWords
from citewise.search.scope import Scope
from citewise.search.signals import FITTED, Confidence, Signals
from citewise.search.tuning import TUNING

Array = NDArray[np.float64]

RIDGE = 0.006
MOST_QUESTIONS = 150
# How many of a set's questions are asked in each, and their weight.
CONDITIONS = {"whole": (MOST_QUESTIONS, 1), "keywords": (25, 0.25), "small": (16, 0.3)}
QUOTED_BYTES = 1200
# Labels miss passages that also answer, so "none" is surer for an unanswerable question.
UNANSWERABLE_WEIGHT, NOT_FOUND_WEIGHT = 1.0, 0.5
THRESHOLD = 0.5
BANDS = (0, 0.2, 0.4, 0.6, 0.8, 0.9, 1.01)


class Example(NamedTuple):
    """A choice among rows of values, of which some or none are right."""

    values: Array
    right: Array
    weight: float


def fit(found: list[Example]) -> Array:
    size, total = found[0].values.shape[1], sum(each.weight for each in found)
    ridge = RIDGE * total * np.diag([*np.ones(size - 1), 0.01])
    fitted = np.zeros(size)
    for _ in range(15):  # Newton's method.
        slope, curve = ridge @ fitted, ridge.copy()
        for values, right, weight in found:
            odds = np.exp(values @ fitted)
            chance, wanted = odds / (1 + odds.sum()), odds * right / ((odds * right).sum() or 1)
            mean = chance @ values
            slope += weight * (chance - wanted) @ values
            curve += weight * ((values.T * chance) @ values - np.outer(mean, mean))
        fitted -= 0.8 * np.linalg.solve(curve, slope)
    return fitted


def fit_without(name: str, sets: dict[str, list[Example]]) -> Array:
    """Two samples of one source, in folders of one name, are left out together."""
    others = (found for key, found in sets.items() if Path(key).name != Path(name).name)
    return fit([each for found in others for each in found])


def sample(data: Path, most: int) -> list[Question]:
    questions = questions_of(data)
    return random.Random(0).sample(questions, min(most, len(questions)))


def passage_example(scope: Scope, question: Question) -> Example:
    whole = question.case.question
    text = scope.respelled(shortened(whole), hits := scope.hits(whole, TUNING.candidates))
    hits = hits if text == shortened(whole) != whole else scope.hits(text, TUNING.candidates)
    asked = QuestionWords(parsed(text), [hit.passage for hit in hits])
    usual = scope.grader.usual_logit(asked, hits)
    hits = [hit for hit in hits[: TUNING.most_graded] if doubted(asked, hit.passage, 1) > 0]
    signals = scope.grader.read_hits(asked, hits, len(hits), usual)
    stretches = (scope.stretches.around([hit.passage], 1, QUOTED_BYTES)[0] for hit in hits)
    right = [question.is_evidence(each.source, each.text) for each in stretches]
    missed = UNANSWERABLE_WEIGHT if question.case.unanswerable else NOT_FOUND_WEIGHT
    return Example(np.array(signals, dtype=float), np.array(right), 1 if any(right) else missed)


def passage_examples(data: Path, work: Path) -> list[Example]:
    """Kept in `work`, as reading them takes most of the time."""
    found = []
    for condition, (most, weight) in CONDITIONS.items():
        saved = work / folder_name(data) / f"{condition}-{len(Signals._fields)}.pickle"
        if not saved.exists():
            chosen = [q for q in sample(data, most) if not (q.case.history or q.is_reckoned)]
            with indexed(data, work, quick=condition == "keywords") as library:
                scopes = [(scope, q) for q in chosen for scope in scopes_for(library, q, condition)]
                examples = [passage_example(*each) for each in scopes]
            shares = [(v, r, w * weight / len(examples)) for v, r, w in examples if len(r)]
            saved.write_bytes(pickle.dumps(shares))
        found += [Example(*each) for each in pickle.loads(saved.read_bytes())]
    return found


def scopes_for(library: Library, question: Question, condition: str) -> list[Scope]:
    """A small library is a few documents: once with the one that answers, and once without."""
    if condition != "small":
        return [library.scope()]
    documents = library.scope().documents()
    others = [each.id for each in documents if not is_source(question.case, each.source)]
    chance = random.Random(question.case.question)
    some = chance.sample(others, min(len(others), chance.choice([1, 3])))
    own = [each.id for each in documents if each.id not in others][:1]
    nearest = [hit.passage.document for hit in library.scope().hits(question.case.question, 30)]
    wrong = [key for key in nearest if key in others][:1]
    names = (own + some[1:], wrong + some[1:]) if question.case.sources else ()
    return [library.scope(sources=Sources(within=each)) for each in names if each]


async def answer_example(library: Library, question: Question) -> Example | None:
    """The answer that would be given however unsure. None if it is not the search's."""
    history = [(each.role, each.content) for each in question.case.history]
    request: Any = {"messages": [*history, ("user", question.case.question)]}
    context, state, evidence = Context(score_threshold=0), Json(), list[Evidence]()
    async for update in build_graph(library=library).astream(
        request, context=context, stream_mode="updates"
    ):
        state |= next(iter(update.values()))
        if "grade" in update:
            records = Records.load(state)
            evidence = records.search.evidence if records.request.coverage == "passages" else []
    marks = question.marks(Answer.model_validate(state))
    if not evidence or state["status"] != "answered" or not marks.keys() & {"correct", "refused"}:
        return None
    confidence = np.array([confidence_of(evidence[0], evidence)], dtype=float)
    return Example(confidence, np.array([marks.get("correct", False)]), 1)


def answer_examples(data: Path, work: Path, weights: Array) -> list[Example]:
    with indexed(data, work) as library:
        library.use_scoring(FITTED._replace(weights=Signals(*weights.tolist())))
        asked = (asyncio.run(answer_example(library, q)) for q in sample(data, MOST_QUESTIONS))
        found = list(filter(None, asked))
    return [each._replace(weight=1 / len(found)) for each in found]


def report(answers: dict[str, list[Example]], chart: Path | None) -> None:
    judged = []
    for name, found in answers.items():
        weights = fit_without(name, answers)
        own = [(1 / (1 + math.exp(-each.values[0] @ weights)), each.right[0]) for each in found]
        given = [right for chance, right in own if chance >= THRESHOLD]
        print(f"{Path(name).name:20} {sum(given):3} right of {len(given):3} given, of {len(own):3}")
        judged += own
    chances, right = np.array(judged).T
    bands = [(chances >= low) & (chances < high) for low, high in pairwise(BANDS)]
    points = [
        (chances[band].mean(), right[band].mean(), int(band.sum())) for band in bands if band.any()
    ]
    for chance, share, count in points:
        print(f"mean score {chance:.2f}: {share:.0%} of {count} are right")
    print(
        f"{right[chances >= THRESHOLD].mean():.1%} of the answers at {THRESHOLD} or more are right"
    )
    if chart:
        chart.write_text(reliability_chart(points), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--work", type=Path, default=Path(".bench"))
    parser.add_argument("--chart", type=Path)
    arguments = parser.parse_args()
    passages = {str(data): passage_examples(data, arguments.work) for data in arguments.folders}
    print(Signals(*fit_without("", passages).round(2).tolist()), flush=True)
    answers = {
        name: answer_examples(Path(name), arguments.work, fit_without(name, passages))
        for name in passages
    }
    print(Confidence(*fit_without("", answers).round(2).tolist()))
    report(answers, arguments.chart)


if __name__ == "__main__":
    main()
