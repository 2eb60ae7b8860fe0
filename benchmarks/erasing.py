"""What a one-line edit writes to the disk, and how long a question waits meanwhile.

python benchmarks/erasing.py DATA_FOLDER

The set's documents are padded as in scale.py. Each edit is ingested, which erases the old line
from the index's files. It needs Linux, which counts a whole cached page of up to 2 MB as written
for one changed byte. So the blocks that really changed are counted too.
"""

import argparse
import statistics
import tempfile
import threading
import time
import uuid
from functools import partial
from pathlib import Path

import psutil
from scale import pad, words_of
from sets import indexed, questions_of

from citewise import Library, connect

SIZES = (6_000, 60_000)
EDITS = 10
BLOCK = 4096
QUESTIONS = 30


def edit(library: Library, file: Path) -> None:
    file.write_text(f"# Gate\n\nThe gate's code is {uuid.uuid4().hex}.\n", encoding="utf-8")
    library.ingest(file)


def bytes_written() -> int:
    own = psutil.Process()
    return sum(each.io_counters().write_bytes for each in (own, *own.children(recursive=True)))


def blocks_of(folder: Path) -> set[tuple[int, int, int]]:
    """Each block that is not blank: its file's inode, its place, and a hash of its bytes."""
    found = set()
    for file in (each for each in folder.rglob("*") if each.is_file()):
        inode, blank = file.stat().st_ino, bytes(BLOCK)
        with file.open("rb") as opened:
            blocks = enumerate(iter(partial(opened.read, BLOCK), b""))
            found |= {(inode, at, hash(block)) for at, block in blocks if block != blank}
    return found


def bytes_changed(library: Library, file: Path) -> int:
    before = blocks_of(library.settings.home)
    edit(library, file)
    changed = before ^ blocks_of(library.settings.home)
    return BLOCK * len({(inode, at) for inode, at, _ in changed})


def cost_of_an_edit(library: Library, file: Path) -> tuple[float, float]:
    """The median bytes and seconds."""
    sizes, times = [], []
    for _ in range(EDITS):
        before, began = bytes_written(), time.perf_counter()
        edit(library, file)
        times.append(time.perf_counter() - began)
        sizes.append(bytes_written() - before)
    return statistics.median(sizes), statistics.median(times)


def question_times(library: Library, questions: list[str], edited: Path | None) -> list[float]:
    """With `edited`, that file is edited and ingested without a pause."""
    times, finished = [], threading.Event()
    with Library(library.settings) as fresh, connect(library=fresh) as client:  # No cached scores.

        def keep_editing() -> None:
            while edited and not finished.is_set():
                edit(fresh, edited)

        client.ask("Load the models.")
        editor = threading.Thread(target=keep_editing)
        editor.start()
        for question in questions:
            time.sleep(0.3)  # Edits give way to questions, and would otherwise never run.
            began = time.perf_counter()
            client.ask(question)
            times.append(time.perf_counter() - began)
        finished.set()
        editor.join()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    data = parser.parse_args().folder
    questions = [question.case.question for question in questions_of(data)[:QUESTIONS]]
    with tempfile.TemporaryDirectory() as work, indexed(data, Path(work)) as library:
        words, file, costs = words_of(library), Path(work) / "gate.md", []
        for size in SIZES:
            pad(library, words, size)
            edit(library, file)
            written, seconds = cost_of_an_edit(library, file)
            costs.append((written, changed := bytes_changed(library, file)))
            library.close()
            idle, busy = (question_times(library, questions, each) for each in (None, file))
            print(f"{size:,} passages: an edit writes {written / 1e6:.2f} MB in {seconds:.2f} s")
            print(f"  it changes {changed / 1e6:.2f} MB of blocks")
            for name, pick in (("median", statistics.median), ("slowest", max)):
                print(
                    f"  {name} question: {pick(idle):.2f} s idle, {pick(busy):.2f} s during edits,"
                    f" ratio {pick(busy) / pick(idle):.2f}"
                )
    for name, small, large in zip(("written", "changed"), *costs, strict=True):
        print(f"bytes {name}, ratio {large / small:.2f}")


if __name__ == "__main__":
    main()
