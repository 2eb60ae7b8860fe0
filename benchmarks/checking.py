"""How many written sentences code alone passes, stops or leaves to the judge.

python benchmarks/checking.py DRAFTS.jsonl...   (docs/quality.md gives the format and the sources)
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from sets import Json, read_records

from citewise.answering.checking.claims import Finding, examine
from citewise.answering.checking.drafts import take_apart
from citewise.answering.checking.support import Verdict
from citewise.core.passage import StoredPassage


def findings(records: list[Json]) -> Iterator[tuple[Json, Finding]]:
    """The records are one answer's sentences, in order. A figure may follow from earlier ones."""
    blank = dict.fromkeys(("document", "source", "revision", "title", "label", "version"), "")
    texts = [record.get("sentence") or record["draft"] for record in records]
    passages = dict.fromkeys(text for record in records for text in record["sources"])
    sources = [
        StoredPassage.model_validate(blank | {"position": n, "headings": [], "text": text})
        for n, text in enumerate(passages)
    ]
    earlier: list[Finding] = []
    for record, text in zip(records, texts, strict=True):
        for claim in (claim for row in take_apart(text) for claim in row.claims):
            earlier.append(examine(claim, sources, record["question"], " ".join(texts), earlier))
            yield record, earlier[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true", help="print the mistakes")
    arguments = parser.parse_args()
    tallies: dict[str, Counter[Verdict]] = defaultdict(Counter)
    for file in arguments.files:
        for _, answer in groupby(read_records(file), lambda each: each.get("answer", each)):
            for record, finding in findings(list(answer)):
                is_true = record.get("supported", True)
                tallies[f"{file.stem}, {'true' if is_true else 'false'}"][finding.verdict] += 1
                if arguments.show and finding.verdict == (Verdict.NO if is_true else Verdict.YES):
                    print(f"{finding.reason}: {finding.claim.text}")
    print(f"{'':20}{'cases':>6}{'yes':>8}{'judge':>8}{'no':>8}")
    for name, tally in tallies.items():
        yes, doubtful, no = (tally[verdict] / tally.total() for verdict in reversed(Verdict))
        print(f"{name:20}{tally.total():6}{yes:8.1%}{doubtful:8.1%}{no:8.1%}")


if __name__ == "__main__":
    main()
