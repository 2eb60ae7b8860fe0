"""How much sooner keywords-first indexing answers than waiting for every vector would.

python benchmarks/first_answer.py FOLDER "a question that the folder answers"
"""

import argparse
import json
import shutil
import tempfile
import time
from pathlib import Path

import httpx
from processes import measured, serving

from citewise import connect

SAMPLE_SECONDS = 40


def first_answer(docs: Path, home: Path, question: str) -> tuple[float, int]:
    ingest = measured(["ingest", str(docs), "--quick", "--json"], home)
    ask = measured(["ask", question, "--json"], home)
    passages = json.loads(ingest.output)["passages"]
    print(
        f"{docs.name}: {passages:,} passages; keywords {ingest.seconds:.1f} s, then "
        f"{json.loads(ask.output)['status']} in {ask.seconds:.1f} s; "
        f"peak {max(ingest.megabytes, ask.megabytes):.0f} MB over all processes"
    )
    return ingest.seconds + ask.seconds, passages


def while_embedding(home: Path, question: str) -> float:
    """Passages a second. They are embedded in the order of their random ids: a fair sample."""
    with serving(home) as server, connect(server.url) as client:
        client.embed(5)
        began, slowest = time.monotonic(), 0.0
        before = client.embed(0).without_vectors
        with httpx.Client() as http:
            while time.monotonic() - began < SAMPLE_SECONDS:
                slowest = max(slowest, http.get(f"{server.url}/ok").elapsed.total_seconds())
                time.sleep(0.2)
        rate = (before - client.embed(0).without_vectors) / (time.monotonic() - began)
        asked = time.monotonic()
        status = client.ask(question).status
        print(
            f"while embedding {rate:.1f} passages a second: slowest /ok {slowest:.2f} s, "
            f"{status} in {time.monotonic() - asked:.1f} s, peak {server.megabytes:.0f} MB"
        )
    return rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("question")
    arguments = parser.parse_args()
    files = sorted(path for path in arguments.folder.rglob("*") if path.is_file())
    with tempfile.TemporaryDirectory() as work:
        tenth = Path(work, "a tenth")
        tenth.mkdir()
        for number, file in enumerate(files[::10]):
            shutil.copy(file, tenth / f"{number}-{file.name}")
        small, few = first_answer(tenth, Path(work, "small"), arguments.question)
        whole, passages = first_answer(arguments.folder, Path(work, "whole"), arguments.question)
        rate = while_embedding(Path(work, "whole"), arguments.question)
    print(f"{passages / few:.1f} times the passages took {whole / small:.1f} times as long")
    print(f"the first answer came {(whole + passages / rate) / whole:.0f} times sooner")


if __name__ == "__main__":
    main()
