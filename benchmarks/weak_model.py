"""Run the agent on a real llama-server with a very weak model, and see what verification saves.

python benchmarks/weak_model.py DATA_FOLDER [--limit 100]   (needs llama-server on PATH)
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
from sets import Json, documents_of, read_records

from citewise import Library, Settings, build_graph
from citewise.evaluation.judging import contains

WORK = Path(".bench")
REPLY_TOKENS = 200
START_SECONDS = 60


@contextmanager
def llama_server() -> Iterator[str]:
    program = shutil.which("llama-server") or sys.exit(
        "Install llama.cpp: no llama-server on PATH."
    )
    weights = WORK / "smollm2.gguf"
    if not weights.exists():
        make_gguf.main(weights.with_suffix(".part"))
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


async def ask(graph: Any, question: str, **context: int) -> tuple[Json, str]:
    """The final state, and the model's first draft: the answer with verification off."""
    drafts = []
    request = {"messages": [("user", question)]}
    async for state in graph.astream(request, context=context, stream_mode="values"):
        if text := (state.get("draft") or {}).get("text"):
            drafts.append(text)
    return state, drafts[0] if drafts else ""


async def measure(graph: Any, questions: list[Json]) -> dict[str, dict[str, list[bool]]]:
    marks: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for question in questions:
        quoted, _ = await ask(graph, question["question"], max_llm_calls=0)
        checked, draft = await ask(graph, question["question"])
        for mode, status, text in (
            ("quote mode", quoted["status"], quoted["answer"]),
            ("verification on", checked["status"], checked["answer"]),
            (
                "verification off",
                "answered" if draft else checked["status"],
                draft or checked["answer"],
            ),
        ):
            if question["answerable"]:
                right = any(contains(text, gold) for gold in question["answers"])
                marks[mode]["correct"].append(status == "answered" and right)
            else:
                marks[mode]["refused"].append(status == "unknown")
        if checked["status"] == "answered":
            written = bool(draft) and not any("is quoted" in w for w in checked["warnings"])
            marks["verification on"]["fell back to quotations"].append(not written)
        marks["the model"]["gave a draft"].append(bool(draft))
        marks["the model"]["failed"].append(not checked["model_up"])
    return marks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--limit", type=int, default=100)
    arguments = parser.parse_args()
    questions = read_records(arguments.folder / "questions.jsonl")[: arguments.limit]
    with llama_server() as url:
        model = {"model": "smollm2", "openai_base_url": url, "openai_api_key": None}
        limits = {"reply_tokens": REPLY_TOKENS, "extra_body": {"temperature": 0}}
        with Library(
            Settings(home=WORK / arguments.folder.name / "home", **model, **limits)
        ) as library:
            library.ingest(documents_of(arguments.folder, WORK))
            marks = asyncio.run(measure(build_graph(library=library), questions))
    for mode, tallies in marks.items():
        shares = (f"{name} {sum(v) / len(v):.1%} of {len(v)}" for name, v in tallies.items())
        print(f"{mode}: {', '.join(shares)}")


if __name__ == "__main__":
    main()
