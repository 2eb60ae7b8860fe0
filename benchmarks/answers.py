"""Measure answers on labelled question sets, and what each hand-written rule gains.

python benchmarks/answers.py DATA_FOLDER... [--limit N] [--ablation]
python benchmarks/answers.py DATA_FOLDER... --without NAME [--without NAME]...

`--without` asks again with that rule switched off, and compares the two runs question by question.
`--without each` does so for every rule in turn, and `--without a+b` for two at once. Embeddings and
scores are cached in `--work`, and only the questions that a rule touched are asked again.
"""

import argparse
import random
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from sets import Question, cached, questions_of

from citewise import Answer, Client, connect
from citewise.core import rules
from citewise.core.passage import StoredPassage
from citewise.search.grading import scored

Marks = dict[str, float]

MARKS = ("found", "reached", "correct", "wrong", "refused")
CHANGES = ("touched", "right with it", "right without", "wrong with it", "wrong without")


class Outcome(NamedTuple):
    marks: Marks
    rules: frozenset[str]  # Those that touched it.


def ask(client: Client, question: Question, **context: int) -> Outcome:
    rules.applied.clear()
    case = question.case
    answer = client.ask(case.question, history=case.history, context=question.context | context)
    return Outcome(question.marks(answer), frozenset(rules.applied))


def print_shares(name: str, parts: str, marks: Iterable[Marks]) -> None:
    lists = defaultdict(list)
    for each in marks:
        for key, mark in each.items():
            lists[key].append(mark)
    cells = (f"{100 * statistics.mean(lists[key]):.1f}" if key in lists else "" for key in MARKS)
    print(f"| {name} | {parts} | {' | '.join(cells)} |", flush=True)


def searched(questions: list[Question], find: Callable[[str], list[StoredPassage]]) -> list[Marks]:
    """Search alone neither quotes nor refuses."""

    def found(question: Question) -> Marks:
        passages = [scored(passage, 0) for passage in find(question.case.question)]
        marks = question.marks(Answer(status="unknown", answer="", passages=passages))
        return {"found": marks["found"]}

    return [found(q) for q in questions if not (q.case.unanswerable or q.is_aggregate)]


def print_ablation(data: Path, work: Path, questions: list[Question]) -> None:
    with cached(data, work, quick=True) as library, connect(library=library) as client:
        print_shares(data.name, "keywords only", (ask(client, q).marks for q in questions))
    with cached(data, work) as library, connect(library=library) as client:
        nearest, hits = library.store().passages.nearest, library.scope().hits
        searches: dict[str, Callable[[str], list[StoredPassage]]] = {
            "dense only": lambda text: [p for p, _ in nearest(text, "meaning", 5)],
            "+ keywords": lambda text: [hit.passage for hit in hits(text, 5)],
        }
        for parts, find in searches.items():
            print_shares(data.name, parts, searched(questions, find))
        one_pass = (ask(client, each, max_retries=0).marks for each in questions)
        print_shares(data.name, "+ reranking", one_pass)


def changes_without(
    client: Client, names: set[str], asked: Iterable[tuple[Question, Outcome]]
) -> Counter[str]:
    """Only the questions whose mark differs between the two runs are counted."""
    counts: Counter[str] = Counter()
    rules.switched_off.update(names)
    for question, (before, applied) in asked:
        if names & applied:
            after = ask(client, question).marks
            counts["touched"] += 1
            for mark, word in (("correct", "right"), ("wrong", "wrong")):
                if before.get(mark) != after.get(mark):
                    counts[f"{word} {'with it' if before.get(mark) else 'without'}"] += 1
    rules.switched_off.clear()
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--limit", type=int, help="a seeded sample of a larger set")
    parser.add_argument("--ablation", action="store_true", help="add the search's parts in turn")
    parser.add_argument("--without", action="append", default=[], metavar="NAME")
    parser.add_argument("--work", type=Path, default=Path(".bench"), help="keeps the indexes")
    arguments = parser.parse_args()
    changes: dict[str, Counter[str]] = defaultdict(Counter)
    print(f"| Set | Parts | {' | '.join(MARKS)} |")
    for data in arguments.folders:
        questions = questions_of(data)
        size = min(arguments.limit or len(questions), len(questions))
        questions = random.Random(0).sample(questions, size)
        if arguments.ablation:
            print_ablation(data, arguments.work, questions)
        with cached(data, arguments.work) as library, connect(library=library) as client:
            outcomes = [ask(client, question) for question in questions]
            print_shares(data.name, "all", (each.marks for each in outcomes))
            applied = sorted({rule for each in outcomes for rule in each.rules})
            for name in applied if "each" in arguments.without else arguments.without:
                pairs = zip(questions, outcomes, strict=True)
                changes[name].update(changes_without(client, set(name.split("+")), pairs))
    if changes:
        print(f"\n| Rule | {' | '.join(CHANGES)} |")
    for name, counts in sorted(changes.items()):
        print(f"| {name} | {' | '.join(str(counts[each]) for each in CHANGES)} |")


if __name__ == "__main__":
    main()
