"""Ingest time, memory and query time for a table in one sheet and in many files, at two sizes.

python benchmarks/tables.py [--rows 10000 100000] [--files 100 1000]
"""

import argparse
import csv
import random
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path

import psutil

from citewise import Settings, connect

QUESTION = "total amount for the North region in May"
ROWS_IN_A_FILE = 10


def write_sheet(file: Path, first: int, count: int) -> None:
    chance = random.Random(first)
    with file.open("w", encoding="utf-8", newline="") as output:
        writer = csv.writer(output)
        writer.writerow(["Order ID", "Date", "Region", "Customer", "Amount (USD)"])
        for number in range(first, first + count):
            day = date(2030, 1, 1) + timedelta(chance.randrange(365))
            region, cents = chance.choice(["North", "South", "East"]), chance.randrange(10**6)
            writer.writerow([f"A{number}", day, region, f"Firm {number % 97}", cents / 100])


def measure(count: int, files: int) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        (docs := Path(folder, "docs")).mkdir()
        for first in range(0, count, count // files):
            write_sheet(docs / f"orders-{first}.csv", first, count // files)
        with connect(settings=Settings(home=Path(folder, "home"), model=None)) as client:
            clock = [time.perf_counter()]
            client.ingest(docs, quick=files > 1)  # Embedding grows in step with the files.
            clock.append(time.perf_counter())
            for _ in range(2):
                answer = client.ask(QUESTION)
                clock.append(time.perf_counter())
            assert f"of {count:,} rows" in answer.answer, answer.answer
            us = psutil.Process()
            memory = sum(each.memory_info().rss for each in (us, *us.children(recursive=True)))
    return [*(after - before for before, after in pairwise(clock)), memory / 1e6]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs=2, type=int, default=[10_000, 100_000])
    parser.add_argument("--files", nargs=2, type=int, default=[100, 1000])
    arguments = parser.parse_args()
    compare("rows", arguments.rows, [1, 1])
    compare("files", [ROWS_IN_A_FILE * count for count in arguments.files], arguments.files)


def compare(growing: str, rows: list[int], files: list[int]) -> None:
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        small, large = fresh.map(measure, rows, files)
    sizes = rows if growing == "rows" else files
    print(f"{growing:24}{sizes[0]:10,}{sizes[1]:10,}     ratio")
    names = ("ingest, s", "first question, s", "next question, s", "memory after, MB")
    for name, one, other in zip(names, small, large, strict=True):
        print(f"{name:24}{one:10.2f}{other:10.2f}{other / one:10.1f}")


if __name__ == "__main__":
    main()
