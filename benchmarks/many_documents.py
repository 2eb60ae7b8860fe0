"""What a server's everyday requests cost at 2,000 documents and at 20,000.

python benchmarks/many_documents.py
"""

import random
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import httpx
from processes import measured, serving

SIZES = (2_000, 20_000)
REPEATS = 7


def median_seconds(request: Callable[[int], httpx.Response]) -> float:
    times = []
    for number in range(REPEATS):
        began = time.perf_counter()
        request(number).raise_for_status()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def costs(docs: Path, home: Path) -> dict[str, float]:
    measured(["ingest", str(docs), "--quick"], home)
    found = {"citewise list, with no server": measured(["list", "--json"], home).seconds}
    with serving(home) as server, httpx.Client(base_url=server.url, timeout=300) as http:

        def ask(number: int, **context: str) -> httpx.Response:
            question = f"What does part {number} weigh?"
            body = {"session_id": f"{number}{context}", "question": question, "context": context}
            return http.post("/ask", json=body)

        return found | {
            "A question": median_seconds(ask),
            "A question within one file": median_seconds(lambda n: ask(n, within=f"{n}.md")),
            "A page of GET /documents": median_seconds(lambda _: http.get("/documents?limit=200")),
            "All of GET /documents": median_seconds(lambda _: http.get("/documents")),
        }


def main() -> None:
    chance, results = random.Random(0), []
    with tempfile.TemporaryDirectory() as work:
        (docs := Path(work, "docs")).mkdir()
        for size in SIZES:
            for number in range(size):
                text = f"# Part {number}\n\nPart {number} weighs {chance.randrange(900)} grams."
                (docs / f"{number}.md").write_text(text, encoding="utf-8")
            results.append(costs(docs, Path(work, str(size))))
    for name, small in results[0].items():
        print(f"| {name} | {small:.2f} | {results[1][name]:.2f} | {results[1][name] / small:.1f} |")


if __name__ == "__main__":
    main()
