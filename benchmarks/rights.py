"""What rights add to a question, among 20,000 documents in 100 folders.

python benchmarks/rights.py DATA_FOLDER

The set's own documents are padded with synthetic ones. Half of the folders are closed to the
reader, which is the dearest share. Each question is asked by the reader and by an owner, in turns.
"""

import argparse
import asyncio
import random
import statistics
import tempfile
import time
import uuid
from pathlib import Path

import numpy as np
from langchain_core.messages import HumanMessage
from scale import words_of
from sets import indexed, questions_of

from citewise import Library, build_graph
from citewise.core.access import Caller, acting_for
from citewise.core.passage import Entry, StoredPassage
from citewise.models.embedder import LocalEmbedder
from citewise.models.reranker import LocalReranker
from citewise.search.scoring import FITTED
from citewise.team.restricting import restrict

DOCUMENTS, FOLDERS, WORDS, QUESTIONS = 20_000, 100, 60, 50
CALLERS = {"an owner": Caller(), "a reader": Caller("reader", "reader", frozenset({"even"}))}


def pad(library: Library) -> None:
    store, words = library.store(), words_of(library)
    chance, numbers = random.Random(0), np.random.default_rng(0)
    for folder in range(FOLDERS):
        entries = [
            Entry(
                root="/synthetic", source=f"{folder}/{n}.md", version=str(uuid.uuid4()), passages=1
            )
            for n in range(DOCUMENTS // FOLDERS)
        ]
        passages = [
            StoredPassage(
                **entry.model_dump(include={"version", "source", "revision", "title"}),
                document=entry.id,
                position=0,
                headings=[],
                label="",
                text=" ".join(chance.choices(words, k=WORDS)),
            )
            for entry in entries
        ]
        vectors = numbers.normal(
            size=(len(passages), store.collection.embedder.dimensions)
        ).tolist()
        dense = dict(zip((passage.id for passage in passages), vectors, strict=True))
        store.passages.add(passages, store.passages.keywords_of(passages), dense)
        store.catalogue.save(entries)
        restrict(store, f"/synthetic/{folder}", ["odd" if folder % 2 else "even"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--work", type=Path, help="keeps the index")
    arguments = parser.parse_args()
    questions = [each.case.question for each in questions_of(arguments.folder)[:QUESTIONS]]
    times: dict[str, list[float]] = {name: [] for name in CALLERS}
    with (
        tempfile.TemporaryDirectory() as work,
        indexed(arguments.folder, arguments.work or Path(work)) as library,
    ):
        if len(library.documents()) < DOCUMENTS:
            pad(library)
        graph = build_graph(library=library)
        for number, question in enumerate(questions):
            for name in sorted(CALLERS, reverse=bool(number % 2)):
                given = library.settings, library.progress  # So that no score is remembered.
                library.use_models(LocalEmbedder(*given), LocalReranker(*given), FITTED)
                began = time.perf_counter()
                with acting_for(CALLERS[name]):
                    asyncio.run(graph.ainvoke({"messages": [HumanMessage(question)]}))
                times[name].append(time.perf_counter() - began)
    owner, reader = times.values()
    ratio = statistics.median(r / o for r, o in zip(reader, owner, strict=True))
    print(f"an owner's median is {statistics.median(owner):.3f} s; the median ratio {ratio:.2f}")


if __name__ == "__main__":
    main()
