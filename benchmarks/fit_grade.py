"""Fit the weights in search/scoring.py, and judge them on sets that were left out of the fit.

python benchmarks/fit_grade.py DATA_FOLDER... [--signals] [--work FOLDER] [--chart FILE.svg]

The grade is fitted first: for each question it chooses among the leading passages and "none of
them", by softmax. Only the corrections' weights are fitted, unless `--signals` is given, which
takes several times as long. The chance is then fitted on every candidate's whole answer, by
logistic regression. Each set is judged with a chance that was fitted on the others.
"""

import argparse
import asyncio
import math
import random
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from chart import reliability_chart
from langgraph.checkpoint.memory import InMemorySaver
from numpy.typing import NDArray
from sets import Question, cached, questions_of

from citewise import Answer, Library, build_graph
from citewise.agent.context import Context
from citewise.agent.state import Records
from citewise.core.answer import Sources
from citewise.evaluation.scoring import is_source
from citewise.language.question import parsed, shortened
from citewise.search.corrections import Corrections, corrections_of
from citewise.search.question_words import QuestionWords
from citewise.search.scope import Scope
from citewise.search.scoring import FITTED, Features, Scoring
from citewise.search.signals import Signals
from citewise.search.tuning import TUNING

Array = NDArray[np.float64]

# How far each weight is expected to lie from zero. A rule is seldom in play, and then says much.
SIGNAL_SPREAD, RULE_SPREAD = 0.3, 5.0
MOST_QUESTIONS = 150
# With `--signals`: how many of a set's questions are asked in each kind of library.
CONDITIONS = {"whole": MOST_QUESTIONS, "keywords": 25, "small": 16}
QUOTED_BYTES = 1200
# Labels miss passages that also answer, so "none" is surer for an unanswerable question.
UNANSWERABLE_WEIGHT, NOT_FOUND_WEIGHT = 1.0, 0.5
THRESHOLD = 0.5
BANDS = (0, 0.2, 0.4, 0.6, 0.8, 0.9, 1.01)


class Example(NamedTuple):
    """A choice among rows of values, of which some or none are right."""

    values: Array
    right: Array
    weight: float = 1
    offsets: Array | float = 0  # What the weights that are not being fitted give each row.


def fit(found: list[Example], spreads: list[float]) -> Array:
    ridge, fitted = np.diag(1 / np.square(spreads)), np.zeros(len(spreads))
    for _ in range(40):  # Newton's method, in steps that are short enough not to overshoot.
        slope, curve = ridge @ fitted, ridge.copy()
        for values, right, weight, offsets in found:
            odds = np.exp(values @ fitted + offsets)
            chance, wanted = odds / (1 + odds.sum()), odds * right / ((odds * right).sum() or 1)
            mean = chance @ values
            slope += weight * (chance - wanted) @ values
            curve += weight * ((values.T * chance) @ values - np.outer(mean, mean))
        fitted -= np.clip(np.linalg.solve(curve, slope), -0.5, 0.5)
    return fitted


def sample(data: Path, most: int) -> list[Question]:
    questions = questions_of(data)
    return random.Random(0).sample(questions, min(most, len(questions)))


def passage_example(scope: Scope, question: Question, with_signals: bool) -> Example | None:
    """None if nothing that is being fitted is in play."""
    whole = question.case.question
    hits = scope.hits(whole, TUNING.candidates)
    asked_as = parsed(shortened(whole))
    sought = asked_as.sought if question.is_a_cell else ""
    asked = QuestionWords(asked_as, [hit.passage for hit in hits], sought=sought)
    hits = hits[: TUNING.most_graded if with_signals else TUNING.most_graded_at_first]
    corrections = np.array([corrections_of(asked, hit.passage) for hit in hits], dtype=float)
    if not hits or not (with_signals or corrections.any()):
        return None
    median = scope.grader.median_logit(asked, hits)
    signals = np.array(scope.grader.read_hits(asked, hits, len(hits), median), dtype=float)
    windows = (scope.context_windows.around([hit.passage], 1, QUOTED_BYTES)[0] for hit in hits)
    right = np.array([question.is_evidence(each.source, each.text) for each in windows])
    missed = UNANSWERABLE_WEIGHT if question.case.unanswerable else NOT_FOUND_WEIGHT
    weight = 1 if right.any() else missed
    if with_signals:
        return Example(np.hstack([signals, corrections]), right, weight)
    return Example(corrections, right, weight, signals @ np.array(FITTED.signals))


def passage_examples(data: Path, work: Path, with_signals: bool) -> list[Example]:
    found = []
    for condition, most in [*CONDITIONS.items()][: None if with_signals else 1]:
        chosen = [q for q in sample(data, most) if not (q.case.history or q.is_aggregate)]
        with cached(data, work, quick=condition == "keywords") as library:
            scopes = [(scope, q) for q in chosen for scope in scopes_for(library, q, condition)]
            found += [passage_example(scope, each, with_signals) for scope, each in scopes]
    return list(filter(None, found))


def fit_grade(folders: list[Path], work: Path, with_signals: bool) -> Scoring:
    found = [each for data in folders for each in passage_examples(data, work, with_signals)]
    count = len(Signals._fields) * with_signals
    spreads = [SIGNAL_SPREAD] * count + [RULE_SPREAD] * len(Corrections._fields)
    weights = fit(found, spreads).round(2).tolist()
    signals = Signals(*weights[:count]) if with_signals else FITTED.signals
    return FITTED._replace(signals=signals, corrections=Corrections(*weights[count:]))


def scopes_for(library: Library, question: Question, condition: str) -> list[Scope]:
    """A small library is a few documents: once with the one that answers, and once without."""
    if condition != "small":
        return [library.scope(sources=Sources(within=question.within))]
    documents = library.scope().documents()
    others = [each.id for each in documents if not is_source(question.case, each.source)]
    chance = random.Random(question.case.question)
    some = chance.sample(others, min(len(others), chance.choice([1, 3])))
    own = [each.id for each in documents if each.id not in others][:1]
    nearest = [hit.passage.document for hit in library.scope().hits(question.case.question, 30)]
    wrong = [key for key in nearest if key in others][:1]
    names = (own + some[1:], wrong + some[1:]) if question.case.sources else ()
    return [library.scope(sources=Sources(within=each)) for each in names if each]


async def candidate_examples(library: Library, question: Question) -> list[Example]:
    """Each candidate's features, and whether its answer would be right, however unsure it is."""
    history = [(each.role, each.content) for each in question.case.history]
    request: Any = {"messages": [*history, ("user", question.case.question)]}
    graph = build_graph(library=library, checkpointer=InMemorySaver())
    thread: Any = {"configurable": {"thread_id": "fit"}}
    context, endings = Context(**question.context), ["generate", "abstain"]
    await graph.ainvoke(request, thread, context=context, interrupt_before=endings)
    graded, found = await graph.aget_state(thread), list[Example]()
    for candidate in Records.load(graded.values).search.candidates:
        records = Records.load(graded.values)
        records.search.candidates = [candidate.model_copy(update={"chance": 1})]
        thread = {"configurable": {"thread_id": candidate.kind + str(len(found))}}
        update = graded.values | records.dump() | {"next_node": "generate"}
        await graph.aupdate_state(thread, update, as_node="grade")
        state = await graph.ainvoke(None, thread)
        marks = question.marks(Answer.model_validate(state))
        if state["status"] == "answered" and "wrong" in marks:
            features = np.array([candidate.features], dtype=float)
            found.append(Example(features, np.array([not marks["wrong"]])))
    return found


def answer_examples(data: Path, work: Path, scoring: Scoring, most: int) -> list[Example]:
    with cached(data, work) as library:
        library.use_scoring(scoring)
        asked = (asyncio.run(candidate_examples(library, each)) for each in sample(data, most))
        return [example for examples in asked for example in examples]


def fit_chance(answers: dict[str, list[Example]], without: str = "") -> Array:
    found = [each for name, own in answers.items() if name != without for each in own]
    return fit(found, [RULE_SPREAD] * len(Features._fields))


def report(answers: dict[str, list[Example]], chart: Path | None) -> None:
    judged = []
    for name, found in answers.items():
        weights = fit_chance(answers, without=name)
        own = [(1 / (1 + math.exp(-each.values[0] @ weights)), each.right[0]) for each in found]
        given = [right for chance, right in own if chance >= THRESHOLD]
        print(f"{name:20} {sum(given):3} right of {len(given):3} given, of {len(own):3}")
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
    parser.add_argument("--signals", action="store_true", help="fit their weights too")
    parser.add_argument("--limit", type=int, default=MOST_QUESTIONS, help="questions of each set")
    arguments = parser.parse_args()
    scoring = fit_grade(arguments.folders, arguments.work, arguments.signals)
    print(scoring.signals, scoring.corrections, sep="\n", flush=True)
    answers = {
        data.name: answer_examples(data, arguments.work, scoring, arguments.limit)
        for data in arguments.folders
    }
    print(Features(*fit_chance(answers).round(2).tolist()))
    report(answers, arguments.chart)


if __name__ == "__main__":
    main()
