"""Measure the code that checks sentences, on reference answers and on altered copies of them.

python benchmarks/checking.py DATA_FOLDER...   (docs/quality.md gives the format and the sources)
"""

import argparse
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from sets import read_records

from citewise import Settings
from citewise.checking.layout import take_apart
from citewise.checking.support import Support, Verdict, check, firmest
from citewise.documents.chunking import Chunk, chunk
from citewise.documents.readers import read_document
from citewise.models.embedder import LocalEmbedder
from citewise.progress import LoggedProgress

# The alterations use patterns of their own, so that they also hit what the checker cannot parse.
NUMBER = re.compile(r"(?<![\w.,-])\d+(?:[.,]\d+)*(?![\w-])")
NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}(?: [A-Z][a-z]{2,})*\b")
UNIT_SWAPS = (
    "days weeks months years hours minutes seconds|miles kilometers feet meters|million billion"
)
AUXILIARY = re.compile(r"\b(?:is|are|was|were|can|will|has|have|should|must|does|did)\b(?! n[eo])")
CLAUSES = ("which critics later condemned", "despite heavy rain", "as required by a secret treaty")


@dataclass
class Case:
    sentence: str
    question: str
    passages: list[Chunk]
    elsewhere: str  # The text of other documents.

    @property
    def document(self) -> str:
        return " ".join(passage.text for passage in self.passages)

    def verdict(self, sentence: str) -> Support:
        supports = [check(sentence, p.text, p.label, self.question) for p in self.passages]
        return supports[firmest(supports)]


Alteration = Callable[[Case, random.Random], str | None]


def replaced(pattern: re.Pattern[str], inside: bool) -> Alteration:
    def alter(case: Case, chance: random.Random) -> str | None:
        taken = case.sentence if inside else f"{case.sentence} {case.document} {case.question}"
        pool: list[str] = pattern.findall(case.document if inside else case.elsewhere)
        others = sorted({other for other in pool if other not in taken})
        targets = list(pattern.finditer(case.sentence))
        if not (others and targets):
            return None
        start, end = chance.choice(targets).span()
        return case.sentence[:start] + chance.choice(others) + case.sentence[end:]

    return alter


def changed_unit(case: Case, chance: random.Random) -> str | None:
    for family in map(str.split, UNIT_SWAPS.split("|")):
        if match := re.search(rf"(?<=\d )({'|'.join(family)})\b", case.sentence):
            other = chance.choice([unit for unit in family if unit != match[0]])
            return case.sentence[: match.start()] + other + case.sentence[match.end() :]
    return None


def flipped_negation(case: Case, chance: random.Random) -> str | None:
    if " not " in case.sentence:
        return None if "not only" in case.sentence else case.sentence.replace(" not ", " ", 1)
    flipped, count = AUXILIARY.subn(r"\g<0> not", case.sentence, count=1)
    return flipped if count else None


def swapped(case: Case, chance: random.Random) -> str | None:
    for pattern in (NUMBER, NAME):
        found = list(pattern.finditer(case.sentence))
        if len(found) > 1 and found[0][0] != found[-1][0]:
            a, b, s = found[0], found[-1], case.sentence
            return s[: a.start()] + b[0] + s[a.end() : b.start()] + a[0] + s[b.end() :]
    return None


def invented_clause(case: Case, chance: random.Random) -> str:
    return f"{case.sentence.rstrip('. ')}, {chance.choice(CLAUSES)}."


ALTERATIONS: dict[str, Alteration] = {
    "outside number": replaced(NUMBER, inside=False),
    "outside name": replaced(NAME, inside=False),
    "changed unit": changed_unit,
    "flipped negation": flipped_negation,
    "number from the document": replaced(NUMBER, inside=True),
    "name from the document": replaced(NAME, inside=True),
    "two swapped": swapped,
    "invented clause": invented_clause,
}


def cases(data: Path, written: dict[str, str]) -> Iterator[Case]:
    embedder = LocalEmbedder(Settings(), LoggedProgress())
    corpus = {record["id"]: record for record in read_records(data / "corpus.jsonl")}
    elsewhere = " ".join(record["text"] for record in list(corpus.values())[:40])
    for question in read_records(data / "questions.jsonl"):
        if written and question["id"] not in written:
            continue
        passages = []
        for name in dict.fromkeys(evidence["doc"] for evidence in question["evidence"]):
            text = f"# {corpus[name]['title']}\n\n{corpus[name]['text']}"
            document = read_document(f"{name}.md", text.encode())
            passages += chunk(document, embedder.count_tokens, embedder.max_passage_tokens)
        for row in (
            take_apart(written.get(question["id"]) or question["answers"][0]) if passages else []
        ):
            for claim in (claim for claim in row.claims if claim.kind == "sentence"):
                yield Case(claim.text, question["question"], passages, elsewhere)


def table_cases(chance: random.Random) -> Iterator[tuple[str, Verdict]]:
    """Generated statements, each read for the right period and for the wrong one."""
    layouts = (
        ("Item|2023|2022", "Revenue|Net profit|Staff costs", "{row} in {period} was {figure}."),
        ("项目|本期|上年同期", "营业收入|净利润|管理费用", "{period}{row}为{figure}元。"),
    )
    for header, rows, sentence in layouts * 25:
        periods = header.split("|")[1:]
        figures = {
            row: [f"{n:,}" for n in chance.sample(range(3000, 10**7), 2)] for row in rows.split("|")
        }
        body = [f"|{row}|{'|'.join(pair)}|" for row, pair in figures.items()]
        table = "\n".join([f"|{header}|", "|---|---|---|", *body])
        row, column = chance.choice(list(figures)), chance.randrange(2)
        for name, taken in (("right cell", column), ("wrong period", 1 - column)):
            claim = sentence.format(row=row, period=periods[column], figure=figures[row][taken])
            yield name, check(claim, table).verdict


def report(title: str, tallies: dict[str, Counter[Verdict]]) -> None:
    print(f"{title:28}{'cases':>6}{'yes':>8}{'doubtful':>10}{'no':>8}")
    for name, tally in tallies.items():
        yes, doubtful, no = (tally[verdict] / tally.total() for verdict in reversed(Verdict))
        print(f"  {name:26}{tally.total():6}{yes:8.1%}{doubtful:10.1%}{no:8.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--written", type=Path, help="JSON from question id to an answer to check")
    arguments = parser.parse_args()
    written = json.loads(arguments.written.read_bytes()) if arguments.written else {}
    for data in arguments.folders:
        chance = random.Random(0)
        tallies: dict[str, Counter[Verdict]] = defaultdict(Counter)
        for case in cases(data, written):
            verdict = case.verdict(case.sentence).verdict
            tallies["as written"][verdict] += 1
            # Altering a sentence that was stopped anyway would flatter the figures.
            for name, alter in ALTERATIONS.items() if verdict != Verdict.NO else ():
                if (altered := alter(case, chance)) is not None:
                    tallies[name][case.verdict(altered).verdict] += 1
        report(
            data.name,
            {name: tallies[name] for name in ("as written", *ALTERATIONS) if tallies[name]},
        )
    tallies = defaultdict(Counter)
    for name, verdict in table_cases(random.Random(0)):
        tallies[name][verdict] += 1
    report("generated tables", tallies)


if __name__ == "__main__":
    main()
