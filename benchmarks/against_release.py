"""A cold question and the keyword pass, in this checkout and in another, taking turns.

python benchmarks/against_release.py OTHER_CHECKOUT FOLDER_OF_TEXT
"""

import argparse
import compileall
import statistics
import tempfile
from pathlib import Path

from processes import measured

PROJECT = Path(__file__).parents[1]
QUESTION = "Where is Brackwater Radio?"
COLD_STARTS = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    sources = [checkout.absolute() / "src" for checkout in (PROJECT, arguments.other)]
    with tempfile.TemporaryDirectory() as work:
        homes = {source: Path(work, str(number)) for number, source in enumerate(sources)}
        for source, home in homes.items():
            compileall.compile_dir(source, quiet=1)  # As an installation does.
            measured(["ingest", str(PROJECT / "examples" / "docs")], home, source=source)
        rounds = [
            [measured(["ask", QUESTION], home, source=s).seconds for s, home in homes.items()]
            for _ in range(COLD_STARTS)
        ]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        print(
            f"A cold question: {ours:.1f} s against {theirs:.1f}, {ours / theirs:.2f} of the time"
        )
        ingest = ["ingest", str(arguments.folder), "--quick", "--collection", "large"]
        ours, theirs = (measured(ingest, home, source=s).seconds for s, home in homes.items())
        print(f"The keyword pass: {ours:.1f} s against {theirs:.1f}, {theirs / ours:.2f} as fast")


if __name__ == "__main__":
    main()
