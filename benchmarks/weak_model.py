"""Run the agent on a real llama-server with a weak model, beside quote mode.

python benchmarks/weak_model.py DATA_FOLDER... [--size 360M] [--every 5]
 (needs llama-server on PATH)
"""

import argparse
import asyncio
import shutil
import socket
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
import make_gguf
from sets import Question, documents_of, questions_of

from citewise import Answer, Library, Settings, build_graph

Marks = dict[str, dict[str, list[float]]]

WORK = Path(".bench")
REPLY_TOKENS = 200
START_SECONDS = 60


@contextmanager
def llama_server(size: str) -> Iterator[str]:
    program = shutil.which("llama-server") or sys.exit(
        "Install llama.cpp: no llama-server on PATH."
    )
    weights = WORK / f"smollm2-{size}.gguf"
    if not weights.exists():
        WORK.mkdir(exist_ok=True)
        make_gguf.main(size, weights.with_suffix(".part"))
        weights.with_suffix(".part").rename(weights)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--jinja --host 127.0.0.1 --port {port} --ctx-size 4096 --parallel 1 --log-disable"
    with subprocess.Popen([program, "--model", weights, *options.split()]) as server:
        try:
            for _ in range(START_SECONDS):
                time.sleep(1)
                with suppress(httpx.TransportError):
                    if httpx.get(f"http://127.0.0.1:{port}/health").is_success:
                        break
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


async def ask(graph: Any, question: Question, **context: int) -> Answer:
    messages = [*(each.model_dump(include={"role", "content"}) for each in question.case.history)]
    request = {"messages": [*messages, ("user", question.case.question)]}
    return Answer.model_validate(await graph.ainvoke(request, context=context))


async def measure(graph: Any, questions: list[Question], marks: Marks) -> None:
    for question in questions:
        quoted = await ask(graph, question, max_llm_calls=0)
        written = await ask(graph, question, deadline_seconds=600)
        for mode, answer in (("quote mode", quoted), ("with the model", written)):
            found = question.marks(answer)
            found["wrong"] = answer.status == "answered" and not found.get("correct")
            for name in ("correct", "wrong", "refused"):
                marks[mode][name] += [found[name]] if name in found else []
        if written.status == "answered":
            fell_back = any("quoted" in each or "failed" in each for each in written.warnings)
            marks["with the model"]["fell back to quotations"].append(fell_back)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--size", choices=("135M", "360M", "1.7B"), default="360M")
    parser.add_argument("--every", type=int, default=5, help="ask every Nth question")
    arguments = parser.parse_args()
    marks: Marks = defaultdict(lambda: defaultdict(list))
    with llama_server(arguments.size) as url:
        model = {"model": "smollm2", "openai_base_url": url, "openai_api_key": None}
        limits = {"reply_tokens": REPLY_TOKENS, "model_timeout": 300}
        for folder in arguments.folders:
            home = WORK / folder.name / "home"
            settings = Settings(home=home, **model, **limits, extra_body={"temperature": 0})
            with Library(settings) as library:
                library.ingest(documents_of(folder, WORK))
                sample = questions_of(folder)[:: arguments.every]
                asyncio.run(measure(build_graph(library=library), sample, marks))
    for mode, tallies in marks.items():
        shares = (f"{name} {sum(v):.0f} of {len(v)}" for name, v in tallies.items())
        print(f"{mode}: {', '.join(shares)}")


if __name__ == "__main__":
    main()
