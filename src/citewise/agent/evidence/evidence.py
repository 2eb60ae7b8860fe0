"""Evidence: the passages found so far, and how well each answers the question."""

from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel

from citewise.library.ranking.grading import Grader, penalty, signals_of
from citewise.library.ranking.question_words import QuestionWords
from citewise.library.search.hybrid import Hit
from citewise.library.storage.records import StoredPassage

# Added to a hop's grade, for each `Lead.firmness`. Loose links are marked down, because among many
# loose pairs one scores well by chance.
_LINK_GRADES = (-0.5, -0.5, 0.5, 0.5)
_LESSER_HOP = 1.0


class Lead(BaseModel):
    """The first passage of a hop, and its sentence that leads to the second."""

    passage: StoredPassage
    sentence: str
    # 0: they share a name. 1: the second names the first's title. 2: the question names both
    # titles. 3: the first names the second's title.
    firmness: int = 0

    @property
    def text(self) -> str:
        return f"{self.passage.named_label}\n{self.sentence}"


class Query(BaseModel):
    text: str
    after: StoredPassage | None = None  # For a second hop: the first passage.


class Evidence(Hit):
    lead: Lead | None = None
    # The best result of its own search. It may answer a part of the question, and grade low.
    pinned: bool = False
    grade: float | None = None
    passed_over: bool = False  # Never graded, as others were good enough or came first.

    @property
    def key(self) -> tuple[str, str | None]:
        return self.passage.id, self.lead.passage.id if self.lead else None

    @property
    def awaits_grade(self) -> bool:
        return self.grade is None and not self.passed_over

    def ungraded(self) -> "Evidence":
        return self.model_copy(update={"grade": None, "standout": 0, "passed_over": False})

    @property
    def passages(self) -> list[StoredPassage]:
        return [self.lead.passage, self.passage] if self.lead else [self.passage]

    @property
    def text(self) -> str:
        """A second hop answers the question only together with the sentence that led to it."""
        own = self.passage.labelled_text
        return f"{self.lead.text}\n{own}" if self.lead else own


def untried(queries: Iterable[Query], searched: list[str]) -> list[Query]:
    """Without repeats, empty queries, or any that this turn has searched for."""
    fresh: dict[str, Query] = {}
    for query in queries:
        fresh.setdefault(_folded(query.text), query)
    seen = {"", *map(_folded, searched)}
    return [query for text, query in fresh.items() if text not in seen]


def _folded(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def words_of(question: str, evidence: list[Evidence]) -> QuestionWords:
    return QuestionWords(
        question, list({item.passage.id: item.passage for item in evidence}.values())
    )


def direct_evidence(question: str, query: Query, hits: list[Hit]) -> list[Evidence]:
    # Standing out among a rewrite's hits says nothing about the question.
    own = query.text == question
    return [
        Evidence(passage=hit.passage, standout=hit.standout if own else 0, pinned=rank == 0)
        for rank, hit in enumerate(hits)
    ]


def accumulate(known: list[Evidence], found: Iterable[Evidence]) -> list[Evidence]:
    merged = {item.key: item for item in known}
    for item in found:
        kept = merged.setdefault(item.key, item)
        again = {"pinned": kept.pinned or item.pinned, "passed_over": False}
        merged[item.key] = kept.model_copy(update=again)
    return list(merged.values())


def graded(
    asked: QuestionWords, evidence: list[Evidence], grader: Grader, at_least: int, enough: float
) -> list[Evidence]:
    """All the evidence, best first. What has a grade already keeps it."""
    waiting = [item for item in evidence if item.awaits_grade]
    direct = sorted((item for item in waiting if not item.lead), key=lambda item: not item.pinned)
    at_least = max(at_least, sum(item.pinned for item in direct))
    found = grader.grade_hits(asked, direct, at_least, enough)
    grades = {item.key: grade for item, grade in zip(direct, found, strict=False)}
    standouts = {item.passage.id: item.standout for item in evidence if not item.lead}
    hops = [item for item in waiting if item.lead]
    for hop, logit in zip(hops, grader.logits(asked.text, [hop.text for hop in hops]), strict=True):
        standout = max(standouts.get(passage.id, 0) for passage in hop.passages)
        grades[hop.key] = (
            grader.weighed(signals_of(asked, hop.passages, logit, standout))
            + max(penalty(asked, passage) for passage in hop.passages)
            + _LINK_GRADES[hop.lead.firmness if hop.lead else 0]
        )
    for hop in sorted(hops, key=lambda hop: -grades[hop.key])[1:]:
        grades[hop.key] -= _LESSER_HOP  # They all share the credit for the same first passage.
    done = (
        item.model_copy(
            update={"grade": grades.get(item.key), "passed_over": item.key not in grades}
        )
        if item.awaits_grade
        else item
        for item in evidence
    )
    return sorted(done, key=grade_of, reverse=True)


def grade_of(item: Evidence) -> float:
    return float("-inf") if item.grade is None else item.grade


def best_passages(evidence: list[Evidence], limit: int) -> list[tuple[StoredPassage, float]]:
    """Each passage once, with its best grade. The two passages of a hop share theirs."""
    best: dict[str, tuple[StoredPassage, float]] = {}
    for item in evidence:
        for passage in () if item.passed_over else item.passages:
            best.setdefault(passage.id, (passage, grade_of(item)))
    return list(best.values())[:limit]


def for_writing(evidence: list[Evidence], top_k: int) -> list[StoredPassage]:
    """What a chat model is shown: tool results, then the best passages, then the pinned ones."""
    pinned = [item.passage for item in evidence if item.pinned]
    best = [passage for passage, _ in best_passages(evidence, top_k)]
    ordered = [*(passage for passage in pinned if passage.kind == "tool"), *best, *pinned]
    return list({passage.id: passage for passage in ordered}.values())


def load(stored: list[dict[str, Any]]) -> list[Evidence]:
    return [Evidence.model_validate(item) for item in stored]


def dump(evidence: Iterable[Evidence]) -> list[dict[str, Any]]:
    return [item.model_dump() for item in evidence]
