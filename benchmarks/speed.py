"""citewise beside Haystack, in one run: the same passages, questions and two models.

python benchmarks/speed.py DATA_FOLDER PEER_PYTHON [--questions 100] [--numbers int8|float32]
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from processes import Usage, measured
from sets import Question, documents_of, questions_of

from citewise import Library, Settings
from citewise.core.passage import StoredPassage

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


def figures(
    ingest: Usage, cold: Usage, warm: Usage, passages: int, share_found: float
) -> dict[str, float]:
    return {
        "Median seconds a question, warm": statistics.median(
            each["seconds"] for each in results_of(warm)[1:]
        ),
        "Found, %": share_found,
        "Passages ingested a second": passages / ingest.seconds,
        "Seconds from a cold start to an answer": cold.seconds,
        "Peak MB while answering": warm.megabytes,
    }


def results_of(warm: Usage) -> list[dict[str, Any]]:
    return [json.loads(line) for line in warm.output.splitlines()]


def compare(
    data: Path, work: Path, peer_python: str, asked: int, numbers: str
) -> dict[str, dict[str, float]]:
    questions = questions_of(data)[:asked]
    ingest = measured(["ingest", str(documents_of(data, work))], work)
    passages = write_job(work, questions)
    cold = measured(["ask", questions[0].case.question], work)
    warm = measured([str(work / "job.json")], work, [sys.executable, "-c", ASK_EACH])
    share = found(questions, [each["best"] for each in results_of(warm)])
    sides = {"citewise": figures(ingest, cold, warm, len(passages), share)}

    def peer(job: str, count: int) -> Usage:
        script = [peer_python, str(Path(__file__).with_name("peer.py"))]
        return measured([job, str(work), str(count), numbers], work, script)

    peer("ingest", 1)  # Its first runs download the models.
    peer("ask", 1)
    ingest, cold, warm = peer("ingest", len(passages)), peer("ask", 1), peer("ask", asked)
    best = [[(passages[n].source, passages[n].text) for n in r["best"]] for r in results_of(warm)]
    sides["Haystack"] = figures(ingest, cold, warm, len(passages), found(questions, best))
    return sides


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("peer_python", help="of an environment with benchmarks/peer.txt installed")
    parser.add_argument("--questions", type=int, default=100)
    parser.add_argument("--numbers", choices=("int8", "float32"), default="int8", help="the peer's")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        sides = compare(
            arguments.folder,
            Path(work),
            arguments.peer_python,
            arguments.questions,
            arguments.numbers,
        )
    print(f"| | {' | '.join(sides)} |")
    ours = sides.pop("citewise")
    for name, own in ours.items():
        cells = (f"{side[name]:.4g} (ratio {own / side[name]:.2f})" for side in sides.values())
        print(f"| {name} | {own:.4g} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
