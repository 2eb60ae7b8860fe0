"""Measure answers on labelled question sets, with each part of the pipeline added in turn.

python benchmarks/answers.py DATA_FOLDER... [--limit N] [--ablation]
"""

import argparse
import random
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from langchain_qdrant import RetrievalMode
from sets import Question, indexed, questions_of

from citewise import Answer, Library, connect
from citewise.core.passage import StoredPassage
from citewise.search.grading import scored

Shares = dict[str, float]

MARKS = ("found", "reached", "correct", "wrong", "refused")
ONE_PASS, DEFAULT = "+ reranking", "+ loop"


def shares(marks: Iterable[Shares]) -> Shares:
    lists = defaultdict(list)
    for each in marks:
        for name, mark in each.items():
            lists[name].append(mark)
    return {name: 100 * statistics.mean(values) for name, values in lists.items()}


def searched(questions: list[Question], find: Callable[[str], list[StoredPassage]]) -> Shares:
    """Search alone neither quotes nor refuses."""

    def found(question: Question) -> Shares:
        passages = [scored(passage, 0) for passage in find(question.case.question)]
        return {
            "found": question.marks(Answer(status="unknown", answer="", passages=passages))["found"]
        }

    return shares(found(q) for q in questions if not (q.case.unanswerable or q.is_reckoned))


def answered(questions: list[Question], library: Library, **context: int) -> Shares:
    with connect(library=library) as client:
        return shares(
            each.marks(
                client.ask(
                    each.case.question,
                    history=each.case.history,
                    context=context | {"within": each.within},
                )
            )
            for each in questions
        )


def measure(data: Path, work: Path, ablation: bool, limit: int | None) -> dict[str, Shares]:
    questions, results = questions_of(data), {}
    questions = random.Random(0).sample(questions, min(limit or len(questions), len(questions)))
    with indexed(data, work) as library:
        if ablation:
            nearest, hits = library.store().passages.nearest, library.scope().hits
            results["dense only"] = searched(
                questions, lambda text: [p for p, _ in nearest(text, RetrievalMode.DENSE, 5)]
            )
            results["+ keywords"] = searched(
                questions, lambda text: [h.passage for h in hits(text, 5)]
            )
            results[ONE_PASS] = answered(questions, library, max_retries=0)
        results[DEFAULT] = answered(questions, library)
    if ablation:
        with indexed(data, work, quick=True) as library:
            results["keywords only"] = answered(questions, library)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--limit", type=int, help="a seeded sample of a larger set")
    parser.add_argument("--ablation", action="store_true")
    parser.add_argument("--work", type=Path, default=Path(".bench"), help="keeps the indexes")
    arguments = parser.parse_args()
    print(f"| Set | Parts | {' | '.join(MARKS)} |")
    for data in arguments.folders:
        results = measure(data, arguments.work, arguments.ablation, arguments.limit)
        for parts, found in results.items():
            cells = (f"{found[mark]:.1f}" if mark in found else "" for mark in MARKS)
            print(f"| {data.name} | {parts} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
