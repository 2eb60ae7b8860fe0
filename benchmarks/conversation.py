"""Compare the late turns of a long conversation with the first turns of new ones.

python benchmarks/conversation.py DOCUMENTS_FOLDER "A QUESTION" [--turns 200]
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from citewise import Client, Library, Settings, connect

SAMPLES = 10


def seconds(client: Client, question: str, session: str) -> float:
    started = time.perf_counter()
    client.ask(question, session=session)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("question")
    parser.add_argument("--turns", type=int, default=200)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, Library(Settings(home=home, model=None)) as library:
        library.ingest(arguments.folder)
        for half in (1, 2):
            with connect(library=library) as client:
                for _ in range(arguments.turns // 2):
                    client.ask(arguments.question, session="long")
            size = (Path(home) / "conversations.sqlite").stat().st_size
            print(f"{half * (arguments.turns // 2)} turns: {size / 1e6:.1f} MB")
        with connect(library=library) as client:
            # Each is worded anew, as the reranker remembers its recent scores.
            pairs = [
                [
                    seconds(client, f"{arguments.question} {2 * n + i}", name)
                    for i, name in enumerate(("long", f"new {n}"))
                ]
                for n in range(SAMPLES)
            ]
    long, new = map(statistics.median, zip(*pairs, strict=True))
    print(f"a late turn takes {long / new:.2f} times as long as a first one")


if __name__ == "__main__":
    main()
