"""citewise beside Haystack, in one run: the same passages, questions and two models.

python benchmarks/speed.py DATA_FOLDER PEER_PYTHON
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from processes import measured
from sets import Question, documents_of, questions_of

from citewise import Library, Settings
from citewise.core.passage import StoredPassage

QUESTIONS = 100
ASK_EACH = """
import json, sys, time, citewise
with citewise.connect() as client:
    for question in json.load(open(sys.argv[1], encoding="utf-8"))["questions"]:
        began = time.perf_counter()
        best = [[p.source, p.text] for p in client.ask(question).passages]
        print(json.dumps({"seconds": time.perf_counter() - began, "best": best}))
"""


def write_job(work: Path, questions: list[Question]) -> list[StoredPassage]:
    settings = Settings(home=work)
    with Library(settings) as library:
        scope = library.scope()
        passages = [
            passage for entry in scope.documents() for passage in scope.passages_of(entry.version)
        ]
    job = settings.model_dump(include={"embedder", "reranker"}) | {
        "passages": [passage.labelled_text for passage in passages],
        "questions": [question.case.question for question in questions],
    }
    (work / "job.json").write_text(json.dumps(job), encoding="utf-8")
    return passages


def found(questions: list[Question], results: list[list[tuple[str, str]]]) -> float:
    return 100 * statistics.mean(
        any(question.is_evidence(*passage) for passage in best)
        for question, best in zip(questions, results, strict=True)
        if not question.case.unanswerable
    )


def compare(data: Path, work: Path, pythons: tuple[str, str]) -> dict[str, tuple[float, float]]:
    questions = questions_of(data)[:QUESTIONS]
    peer = [pythons[1], str(Path(__file__).with_name("peer.py"))]
    ingest = measured(["ingest", str(documents_of(data, work))], work)
    passages = write_job(work, questions)
    measured(["ingest", str(work), "1"], work, peer)  # Its first runs download the models.
    measured(["ask", str(work), "1"], work, peer)
    peer_ingest = measured(["ingest", str(work), str(len(passages))], work, peer)
    cold = (
        measured(["ask", questions[0].case.question], work),
        measured(["ask", str(work), "1"], work, peer),
    )
    warm = (
        measured([str(work / "job.json")], work, [pythons[0], "-c", ASK_EACH]),
        measured(["ask", str(work), str(QUESTIONS)], work, peer),
    )
    ours, theirs = ([json.loads(line) for line in run.output.splitlines()] for run in warm)
    their_best = [[(passages[n].source, passages[n].text) for n in each["best"]] for each in theirs]
    return {
        "Median seconds a question, warm": (
            statistics.median(each["seconds"] for each in ours[1:]),
            statistics.median(each["seconds"] for each in theirs[1:]),
        ),
        "Found, %": (
            found(questions, [each["best"] for each in ours]),
            found(questions, their_best),
        ),
        "Passages ingested a second": (
            len(passages) / ingest.seconds,
            len(passages) / peer_ingest.seconds,
        ),
        "Seconds from a cold start to an answer": (cold[0].seconds, cold[1].seconds),
        "Peak MB while answering": (warm[0].megabytes, warm[1].megabytes),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("peer_python", help="of an environment with benchmarks/peer.txt installed")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        results = compare(arguments.folder, Path(work), (sys.executable, arguments.peer_python))
    print("| | citewise | Haystack | Ratio |")
    for name, (ours, theirs) in results.items():
        print(f"| {name} | {ours:.4g} | {theirs:.4g} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main()
