"""Write a question set of the kinds that public sets seldom have, for fitting the rules' weights.

python benchmarks/generated_set.py NEW_FOLDER [--seed N]

It has sister products, editions, numbered places, dated notes, sheets and surveys. Its questions
come from templates, so a figure measured on it says little about real ones.
"""

import argparse
import json
import random
from pathlib import Path

from sets import Json

FIRMS = ["Orvane", "Teskel", "Lumbra", "Quarvin", "Belmith", "Dravo", "Nymera", "Kostal"]
PEOPLE = ["Ada", "Bruno", "Chen", "Dara", "Emil", "Fay"]
CHINESE_FIRMS = ["云杉科技", "临川物流", "白石制药", "东篱食品"]
CLAUSES = {
    "a late fee": "A late fee of {} euros is charged on any overdue invoice.",
    "subletting": "Subletting needs written consent, given {} days ahead.",
    "insurance": "The tenant keeps insurance, which may cost {} euros.",
    "parking": "Parking is included for up to {} cars.",
}


class SetWriter:
    def __init__(self, seed: int) -> None:
        self.chance = random.Random(seed)
        self.files: dict[str, str] = {}
        self.questions: list[Json] = []
        self._figures = iter(self.chance.sample(range(101, 999), 400))

    def figure(self) -> str:
        return str(next(self._figures))

    def ask(self, question: str, *answers: tuple[str, str], **more: object) -> None:
        """Each answer is a file and the words that must come from it. With none, it has none."""
        self.questions.append(
            {
                "id": f"q{len(self.questions)}",
                "question": question,
                "answerable": bool(answers),
                "evidence": [{"doc": name, "text": None} for name, _ in answers],
                "must": [[words] for _, words in answers],
                **more,
            }
        )

    def manuals(self) -> None:
        for family, thing in (("RX", "dehumidifier"), ("VK", "label printer"), ("TM", "kiln")):
            *models, absent = (f"{family}-{n}" for n in self.chance.sample(range(20, 90), 3))
            for model in models:
                name, watts, grams, code = f"manuals/{model}.md", *(self.figure() for _ in "abc")
                error = f"Sensor link lost on port {code}"
                self.files[name] = (
                    f"# {model} {thing}\n\n## 1 Setting up\n\nIt draws {watts} watts. "
                    "It works with firmware 2.1 and later.\n\n## 2 Care\n\n### 2.1 Cleaning\n\n"
                    f"Wipe it with {grams} ml of water.\n\n### 2.2 Faults\n\n`{error}` means that "
                    "the cable is loose. "
                    "Set retry_delay to 5.\n\n## References\n\nHale, R. How many watts a "
                    f"{thing} draws. In Proceedings of Appliances, pages 1-9."
                )
                self.ask(f"How many watts does the {model} draw?", (name, watts))
                self.ask(f"What does section 2.1 of the {model} manual say?", (name, grams))
                self.ask(f"Does the {model} work with firmware 2.1?", (name, "firmware 2.1"))
                self.ask(f'Error "{error}"', (name, "cable is loose"))
            self.ask(f"{model} 2.1", (name, grams))
            self.ask(f"{model} faults", (name, "cable is loose"))
            self.ask(f"Summarise the {model} manual", (name, watts))
            asked = [{"role": "user", "content": f"How many watts does the {model} draw?"}]
            self.ask("And how do I clean it?", (name, grams), history=asked)
            self.ask(f"How many watts does the {absent} draw?")
            self.ask(f"What should max_delay be set to on the {model}?")
            self.ask(f"Is the {thing} safe for a child who weighs 2.2 stone?")
        self.ask("How many files are in manuals?", ("catalogue", "6"))
        self.ask("What documents do you have?", ("catalogue", "dehumidifier"))

    def reports(self) -> None:
        firms, chinese = self.chance.sample(FIRMS, 5), self.chance.sample(CHINESE_FIRMS, 4)
        for firm, year in ((firm, year) for firm in firms[:2] for year in (2028, 2029)):
            name, revenue = f"reports/{firm}-{year}.md", self.figure()
            self.files[name] = (
                f"# {firm} annual report {year}\n\nRevenue was {revenue} million euros."
            )
            self.ask(f"What was {firm}'s revenue in {year}?", (name, revenue))
            if year == 2029:
                self.ask(f"What is the revenue in {firm}'s latest report?", (name, revenue))
                self.ask(f"What was {firm}'s revenue in 2025?")
        for firm in firms[2:]:
            self.ask(f"What revenue is in the 2029 annual report of {firm}?")
        for firm in chinese[:2]:
            name, revenue = f"reports/{firm}.md", self.figure()
            self.files[name] = f"# {firm}2029年第一季度报告\n\n营业收入为{revenue}万元。"
            self.ask(f"{firm}2029年第一季度的营业收入是多少？", (name, revenue))
            self.ask(f"{firm}2029年第三季度的营业收入是多少？")
        for firm in chinese[2:]:
            self.ask(f"{firm}2029年第一季度的营业收入是多少？")

    def leases(self) -> None:
        holders: dict[str, list[tuple[str, str]]] = {topic: [] for topic in CLAUSES}
        for person in PEOPLE[:4]:
            name, topics = f"leases/{person}.md", self.chance.sample(sorted(CLAUSES), 3)
            figures = {topic: self.figure() for topic in topics}
            lines = (
                f"Article {n}. {CLAUSES[t].format(figures[t])}" for n, t in enumerate(topics, 1)
            )
            self.files[name] = "\n\n".join([f"# Lease for {person}", *lines])
            self.ask(
                f"What does article 2 of the lease for {person} say?", (name, figures[topics[1]])
            )
            for topic in CLAUSES:
                answers = [(name, figures[topic])] if topic in figures else []
                holders[topic] += answers
                self.ask(f"Does it mention {topic}?", *answers, within=name, kind="cell")
        for topic, answers in holders.items():
            self.ask(f"Which leases mention {topic}?", *answers)
            self.ask(f"What does each lease say about {topic}?", *answers)
        self.ask("Which leases mention swimming pools?")

    def notes(self) -> None:
        for day in self.chance.sample(range(10, 28), 3):
            name, count = f"notes/2029-04-{day}.md", self.figure()
            self.files[name] = f"Counted the stock, and found {count} crates. Repainted the gate."
            self.ask(f"What was done on {day} April 2029?", (name, count))
        self.ask(f"Who won the football match on {day} April 2029?")

    def sheets(self) -> None:
        for name, noun, groups in (
            ("orders.csv", "orders", ["North", "South", "West"]),
            ("claims.csv", "claims", ["Travel", "Meals", "Books"]),
        ):
            rows = [
                (f"{noun[0].upper()}{n}", self.chance.choice(PEOPLE), group, int(self.figure()))
                for n, group in enumerate(groups * 13, 1)
            ]
            lines = (",".join(map(str, row)) for row in rows)
            self.files[name] = "\n".join([f"{noun[:-1].title()},Person,Group,Amount", *lines])
            asked = {f"How many {noun} are there?": len(rows)}
            for group in groups:
                own = [amount for *_, its, amount in rows if its == group]
                asked[f"What is the total amount for {group}?"] = sum(own)
                asked[f"What is the highest amount in {group}?"] = max(own)
                asked[f"How many {noun} are in {group}?"] = len(own)
            for question, figure in asked.items():
                self.ask(question, (name, f"{figure:,}"), kind="table-aggregate")
            self.ask(f"What is the amount of {rows[7][0]}?", (name, str(rows[7][3])))
            for missing in ("profit margin", "discount", "delivery time"):
                self.ask(f"What is the average {missing} of the {noun} in {groups[0]}?")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    writer = SetWriter(arguments.seed)
    for write in (writer.manuals, writer.reports, writer.leases, writer.notes, writer.sheets):
        write()
    for name, text in writer.files.items():
        (file := arguments.folder / "docs" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text + "\n", encoding="utf-8")
    lines = (json.dumps(each, ensure_ascii=False) + "\n" for each in writer.questions)
    (arguments.folder / "questions.jsonl").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
