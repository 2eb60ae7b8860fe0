"""Questions and ingests, in this checkout and in another, taking turns.

python benchmarks/against_release.py OTHER_CHECKOUT FOLDER_OF_TEXT DATA_FOLDER
"""

import argparse
import compileall
import json
import statistics
import sys
import tempfile
from pathlib import Path

from processes import measured
from sets import documents_of, questions_of
from speed import ASK_EACH

Homes = dict[Path, Path]  # By each checkout's source folder, this one first.

PROJECT = Path(__file__).parents[1]
QUESTION = "Where is Brackwater Radio?"
COLD_STARTS, KEYWORD_PASSES = 5, 3
WARM_QUESTIONS = 50


def cold_seconds(homes: Homes) -> list[float]:
    for source, home in homes.items():
        compileall.compile_dir(source, quiet=1)  # As an installation does.
        measured(["ingest", str(PROJECT / "examples" / "docs")], home, source=source)
    rounds = [
        [measured(["ask", QUESTION], home, source=s).seconds for s, home in homes.items()]
        for _ in range(COLD_STARTS)
    ]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def ingest_seconds(homes: Homes, data: Path, work: Path) -> list[float]:
    ingest = ["ingest", str(documents_of(data, work))]
    return [measured(ingest, home / "warm", source=s).seconds for s, home in homes.items()]


def warm_seconds(homes: Homes, data: Path, work: Path) -> list[float]:
    """On what `ingest_seconds` has indexed."""
    questions = [each.case.question for each in questions_of(data)[:WARM_QUESTIONS]]
    (job := work / "job.json").write_text(json.dumps({"questions": questions}), encoding="utf-8")
    runs = (
        measured([str(job)], home / "warm", [sys.executable, "-c", ASK_EACH], source)
        for source, home in homes.items()
    )
    return [
        statistics.median(json.loads(line)["seconds"] for line in run.output.splitlines()[1:])
        for run in runs
    ]


def keyword_seconds(homes: Homes, folder: Path) -> list[float]:
    ingest = ["ingest", str(folder), "--quick"]
    rounds = [
        [measured(ingest, home / str(n), source=s).seconds for s, home in homes.items()]
        for n in range(KEYWORD_PASSES)
    ]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("data", type=Path)
    arguments = parser.parse_args()
    sources = [checkout.absolute() / "src" for checkout in (PROJECT, arguments.other)]
    with tempfile.TemporaryDirectory() as work:
        homes = {source: Path(work, str(number)) for number, source in enumerate(sources)}
        results = {
            "A cold question": cold_seconds(homes),
            "A whole ingest": ingest_seconds(homes, arguments.data, Path(work)),
            "A warm question": warm_seconds(homes, arguments.data, Path(work)),
            "The keyword pass": keyword_seconds(homes, arguments.folder),
        }
    print("| Seconds | This checkout | The other | Ratio |")
    for name, (ours, theirs) in results.items():
        print(f"| {name} | {ours:.2f} | {theirs:.2f} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main()
