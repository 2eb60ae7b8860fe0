"""16 clients ask questions through /ask on loopback, while documents are being ingested.

python benchmarks/load.py DATA_FOLDER FOLDER_TO_INGEST [--questions 80]
"""

import argparse
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import httpx
from processes import Usage, serving
from sets import documents_of, questions_of

from citewise import connect

CLIENTS, TURNS_PER_SESSION = 16, 5


@dataclass(frozen=True)
class Sample:
    seconds: float
    queued: float
    megabytes: float
    ended: float
    failed: bool


def converse(server: Usage, session: str, questions: list[str]) -> tuple[list[Sample], bool]:
    """Also whether the session holds its own turns, in order, and no other."""
    samples, said = [], []
    with httpx.Client(base_url=server.url, timeout=600) as http:
        for question in questions:
            sent = time.time()
            reply = http.post("/ask", json={"session_id": session, "question": question})
            ended, answer = time.time(), reply.json()
            thread = f"/threads/{answer['thread_id']}"
            # The turn's first checkpoint is written as the run leaves the queue.
            history = http.post(
                f"{thread}/history", json={"limit": 1, "metadata": {"source": "input"}}
            )
            queued = datetime.fromisoformat(history.json()[0]["created_at"]).timestamp() - sent
            samples.append(
                Sample(ended - sent, queued, server.megabytes_now, ended, reply.is_error)
            )
            said += [question, answer["answer"]]
        stored = http.get(f"{thread}/state").json()["values"]["messages"]
    texts = [message["content"] for message in stored]  # An answer's has its sources after it.
    return samples, len(texts) == len(said) and all(map(str.startswith, texts, said))


def spread(values: list[float]) -> str:
    return (
        f"p50 {statistics.median(values):.2f} s, p95 {statistics.quantiles(values, n=20)[-1]:.2f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("to_ingest", type=Path, help="large enough to last the whole run")
    parser.add_argument("--questions", type=int, default=80)
    arguments = parser.parse_args()
    count = arguments.questions
    texts = [question.case.question for question in questions_of(arguments.folder)]
    asked = [texts[n % len(texts)] for n in range(count)]
    with (
        tempfile.TemporaryDirectory() as work,
        serving(Path(work)) as server,
        connect(server.url) as client,
    ):
        client.ingest(documents_of(arguments.folder, Path(work)))
        alone, _ = converse(server, "alone", texts[-20:])
        with ThreadPoolExecutor(CLIENTS + 1) as pool:
            ingest = pool.submit(client.ingest, arguments.to_ingest, quick=True)
            sessions = [
                pool.submit(converse, server, f"load/{n}", asked[n : n + TURNS_PER_SESSION])
                for n in range(0, count, TURNS_PER_SESSION)
            ]
        left = client.embed(0).without_vectors
    samples = sorted(
        (s for session in sessions for s in session.result()[0]), key=lambda s: s.ended
    )
    print(f"{ingest.result().passages:,} passages ingested; {left:,} not yet embedded")
    print(f"{sum(s.failed for s in samples)} errors in {len(samples)} questions")
    print(f"{sum(not session.result()[1] for session in sessions)} sessions held a wrong turn")
    print(f"{len(samples) / (samples[-1].ended - samples[0].ended):.1f} questions a second")
    for name, some in (("one client", alone), (f"{CLIENTS} clients", samples)):
        print(f"{name}: in all {spread([s.seconds for s in some])}")
        print(f"  in the server's queue {spread([s.queued for s in some])}")
        print(f"  in the graph {spread([s.seconds - s.queued for s in some])}")
    fifths = (samples[n : n + count // 5] for n in range(0, count, count // 5))
    print(
        "MB by fifths of the run:",
        *(f"{statistics.median(s.megabytes for s in f):.0f}" for f in fifths),
    )


if __name__ == "__main__":
    main()
