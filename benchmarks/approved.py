"""Approve an answer to each question, and ask it again in other words, with no chat model.

python benchmarks/approved.py DATA_FOLDER... [--work FOLDER]

A folder's `variants.json` gives, by question id, the same need in other words (`again`), in the
other language (`other_language`), and another need in similar words (`near`).
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from sets import Question, cached, questions_of

from citewise import Client, Library, connect
from citewise.library.teaching import Lesson, taught, teach, withdraw
from citewise.search.sections import as_sources


def lesson_for(library: Library, question: Question) -> Lesson:
    """The first section that holds the labelled answer, as an owner would pick it."""
    scope = library.scope()
    passages = (
        p for entry in scope.documents() for p in as_sources(scope.passages_of(entry.version))
    )
    section = next(each for each in passages if question.is_evidence(each.source, each.text))
    own = (p for p in scope.passages_of(section.version) if p.shares_section_with(section))
    holding = (p for p in own if any(words in p.text for words in question.must[0]))
    place = next(holding, section)
    where = {"source": place.document, "heading": place.heading, "position": place.position}
    return Lesson.model_validate(where | {"questions": [question.case.question]})


def marks(client: Client, question: Question, variants: dict[str, str]) -> Counter[str]:
    asked = question.case.question
    counts = Counter(taught=1, right=int(question.marks(client.ask(asked))["correct"]))
    for kind in ("again", "other_language"):
        answer = client.ask(variants[kind])
        # Two questions may share a section, and then either leads to it.
        is_offered = any(question.marks(client.ask(s))["correct"] for s in answer.suggestions)
        counts[f"{kind} suggested"] += is_offered
        counts[f"{kind} reached"] += is_offered or question.marks(answer)["reached"] > 0
    counts["near given it"] += client.ask(variants["near"]).approved is not None
    return counts


def measure(data: Path, work: Path) -> Counter[str]:
    variants = json.loads((data / "variants.json").read_bytes())
    questions = [each for each in questions_of(data) if each.case.id in variants]
    with cached(data, work) as library, connect(library=library) as client:
        try:
            for question in questions:
                teach(library.scope(), lesson_for(library, question))
            counts: Counter[str] = Counter()
            for question in questions:
                counts.update(marks(client, question, variants[question.case.id]))
            others = [q for q in questions_of(data) if q.case.unanswerable and not q.case.history]
            counts["unanswerable"] = len(others)
            counts["of those, with a suggestion"] = sum(
                bool(client.ask(each.case.question).suggestions) for each in others
            )
            return counts
        finally:  # The other benchmarks use the same index.
            for answer in taught(library.scope()):
                withdraw(library.scope(), answer.id)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--work", type=Path, default=Path(".bench"))
    arguments = parser.parse_args()
    for data in arguments.folders:
        print(data.name, dict(measure(data, arguments.work)), flush=True)


if __name__ == "__main__":
    main()
