"""The time of a grid's cell against a warm question, and a grid's time and memory at two sizes.

python benchmarks/comparing.py DATA_FOLDER [--documents 4 40] [--work FOLDER]
"""

import argparse
import statistics
import time
from pathlib import Path

import psutil
from sets import indexed, questions_of

from citewise import connect

WARM_QUESTIONS = 20
COLUMNS = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--documents", nargs=2, type=int, default=[4, 40])
    parser.add_argument("--work", type=Path, default=Path(".bench"))
    arguments = parser.parse_args()
    # Each is asked once, as the reranker remembers what it has scored.
    questions = (each.case.question for each in questions_of(arguments.data))
    with indexed(arguments.data, arguments.work) as library, connect(library=library) as client:
        times = []
        for _ in range(WARM_QUESTIONS):
            began = time.perf_counter()
            client.ask(next(questions))
            times.append(time.perf_counter() - began)
        warm = statistics.median(times)
        print(f"A warm question: {warm:.2f} s")
        for count in arguments.documents:
            names = [each.source for each in client.documents()[:count]]
            began = time.perf_counter()
            client.compare(*(next(questions) for _ in range(COLUMNS)), within=names)
            seconds, memory = time.perf_counter() - began, psutil.Process().memory_info().rss / 1e6
            share = seconds / (len(names) * COLUMNS) / warm
            print(
                f"{len(names)} documents: {seconds:.1f} s, {memory:.0f} MB; a cell is "
                f"{share:.2f} of a question"
            )


if __name__ == "__main__":
    main()
