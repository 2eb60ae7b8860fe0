"""Measure answers on labelled question sets. docs/quality.md gives the format and the sources.

python benchmarks/answers.py DATA_FOLDER... [--limit 100]
"""

import argparse
import json
import re
import statistics
import tempfile
import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import Any

from citewise import Answer, Library, Settings, connect

Json = dict[str, Any]


def read_records(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def contains(text: str, wanted: str) -> bool:
    """Whole words only, whatever the case, width and punctuation."""

    def spaced(value: str) -> str:
        folded = unicodedata.normalize("NFKC", value).casefold()
        words = re.findall(r"[0-9]+|[a-z]+|[^\W_]", folded)
        return f" {' '.join(words)} "

    return spaced(wanted) in spaced(text)


def judge(question: Json, answer: Answer, texts: dict[str, str]) -> dict[str, bool]:
    marks = {}
    if answer.citations:
        marks["verbatim"] = all(c.quote in texts[c.source] for c in answer.citations)
    if not question["answerable"]:
        return marks | {"refused": answer.status == "unknown"}
    sources = {f"{evidence['doc']}.md" for evidence in question["evidence"]}
    retrieved = [p.text for p in answer.passages if p.source in sources]
    quoted = [c.quote for c in answer.citations if c.source in sources]
    return marks | {
        name: any(contains(text, gold) for text in found for gold in question["answers"])
        for name, found in (("found", retrieved), ("correct", quoted))
    }


def write_corpus(data: Path, folder: Path) -> dict[str, str]:
    corpus = read_records(data / "corpus.jsonl")
    texts = {f"{d['id']}.md": f"# {d['title']}\n\n{d['text']}\n" for d in corpus}
    folder.mkdir(exist_ok=True)
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    return texts


def summary(name: str, marks: dict[str, list[bool]]) -> str:
    shares = (f"{k} {statistics.mean(v):.1%} of {len(v)}" for k, v in sorted(marks.items()))
    return f"{name}: {', '.join(shares)}"


def measure(data: Path, work: Path, limit: int | None) -> dict[str, list[bool]]:
    texts = write_corpus(data, work / "docs")
    marks: dict[str, list[bool]] = defaultdict(list)
    with (
        Library(Settings(home=work / "home", model=None)) as library,
        connect(library=library) as client,
    ):
        library.ingest(work / "docs")
        for question in read_records(data / "questions.jsonl")[:limit]:
            answer = client.ask(question["question"], history=question.get("history", ()))
            for name, mark in judge(question, answer, texts).items():
                marks[name].append(mark)
    return marks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--limit", type=int, help="ask only the first questions of each set")
    arguments = parser.parse_args()
    for data in arguments.folders:
        with tempfile.TemporaryDirectory() as work:
            marks = measure(data, Path(work), arguments.limit)
        print(summary(data.name, marks), flush=True)


if __name__ == "__main__":
    main()
