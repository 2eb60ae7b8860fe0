"""Time per question at 20,000 passages and at 200,000.

python benchmarks/scale.py DATA_FOLDER

The set's own documents are padded with synthetic passages: words drawn from it at random, and
random dense vectors.
"""

import argparse
import random
import statistics
import tempfile
import time
import uuid
from pathlib import Path

import numpy as np
from sets import indexed, questions_of

from citewise import Library, connect
from citewise.core.passage import Entry, StoredPassage

SIZES = (20_000, 200_000)
QUESTIONS = 60
PER_DOCUMENT = 200
WORDS = 60


def words_of(library: Library) -> list[str]:
    scope = library.scope()
    passages = (each for entry in scope.documents() for each in scope.passages_of(entry.version))
    return [word for passage in passages for word in passage.text.split()]


def pad(library: Library, words: list[str], size: int) -> None:
    store, chance, numbers = library.store(), random.Random(size), np.random.default_rng(size)
    for number in range(store.passages.count(), size, PER_DOCUMENT):
        entry = Entry(root="synthetic", source=f"{number}.md", version=str(uuid.uuid4()))
        entry.passages = PER_DOCUMENT
        shared = entry.model_dump(include={"version", "source", "revision", "title"})
        texts = (" ".join(chance.choices(words, k=WORDS)) for _ in range(PER_DOCUMENT))
        passages = [
            StoredPassage(**shared, document=entry.id, position=n, headings=[], label="", text=text)
            for n, text in enumerate(texts)
        ]
        vectors = numbers.normal(size=(PER_DOCUMENT, store.collection.embedder.dimensions)).tolist()
        dense = dict(zip((passage.id for passage in passages), vectors, strict=True))
        store.passages.add(passages, store.passages.keywords_of(passages), dense)
        store.catalogue.save([entry])


def median_seconds(library: Library, questions: list[str]) -> float:
    times = []
    with (
        Library(library.settings) as fresh,
        connect(library=fresh) as client,
    ):  # Nothing remembered.
        for question in questions:
            began = time.perf_counter()
            client.ask(question)
            times.append(time.perf_counter() - began)
    return statistics.median(times[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    data = parser.parse_args().folder
    questions = [question.case.question for question in questions_of(data)[:QUESTIONS]]
    with tempfile.TemporaryDirectory() as work, indexed(data, Path(work)) as library:
        words, medians = words_of(library), []
        for size in SIZES:
            pad(library, words, size)
            library.close()
            medians.append(median_seconds(library, questions))
            stored = sum(f.stat().st_size for f in library.settings.home.rglob("*") if f.is_file())
            print(f"{size:,} passages: {medians[-1]:.3f} s a question, {stored // size} bytes each")
    print(f"ratio {medians[1] / medians[0]:.2f}")


if __name__ == "__main__":
    main()
