"""Run the agent on a real small model in the `quote` style, beside no model at all.

python benchmarks/weak_model.py DATA_FOLDER... [--size 360M] [--every 5] [--chooses]
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import make_gguf
from sets import Question, documents_of, folder_name, questions_of

from citewise import Client, Library, Settings, connect

Marks = dict[str, dict[str, list[float]]]


def model_file(size: str, work: Path) -> Path:
    weights = work / f"smollm2-{size}.gguf"
    if not weights.exists():
        work.mkdir(exist_ok=True)
        make_gguf.main(size, weights.with_suffix(".part"))
        weights.with_suffix(".part").rename(weights)
    return weights


def measure(client: Client, question: Question, marks: Marks) -> None:
    for mode, context in ("no model", {"max_llm_calls": 0}), ("with the model", {}):
        began = time.monotonic()
        answer = client.ask(question.case.question, history=question.case.history, context=context)
        found = question.marks(answer) | {"seconds": time.monotonic() - began}
        for name in found.keys() - {"found"}:
            marks[mode][name].append(found[name])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--size", choices=("135M", "360M", "1.7B"), default="360M")
    parser.add_argument("--every", type=int, default=5, help="ask every Nth question")
    parser.add_argument("--chooses", action="store_true", help="let it choose, not only reword")
    parser.add_argument("--work", type=Path, default=Path(".bench"))
    arguments = parser.parse_args()
    marks: Marks = defaultdict(lambda: defaultdict(list))
    model = {"model": None, "local_model": model_file(arguments.size, arguments.work)}
    style = {"answer_style": "quote", "model_chooses": arguments.chooses}
    for folder in arguments.folders:
        settings = Settings(home=arguments.work / folder_name(folder) / "home", **model, **style)
        with Library(settings) as library, connect(library=library) as client:
            client.ingest(documents_of(folder, arguments.work))
            for question in questions_of(folder)[:: arguments.every]:
                measure(client, question, marks)
        for mode, tallies in marks.items():
            sums = (f"{name} {sum(v):.0f} of {len(v)}" for name, v in sorted(tallies.items()))
            print(f"up to {folder.name}, {mode}: {', '.join(sums)}", flush=True)


if __name__ == "__main__":
    main()
