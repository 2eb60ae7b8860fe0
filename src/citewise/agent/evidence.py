"""Evidence: the passages found so far, and how well each answers the question."""

from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel

from citewise.library.grading import Scorer, grade_hits
from citewise.library.records import StoredPassage
from citewise.library.search import Hit
from citewise.text.names import mentions
from citewise.text.terms import unmatched_words

# Each pairing is one more draw from a noisy scorer, so it has more to prove than one passage.
_HOP_PENALTY = 1.5
_HITS_PER_LEAD = 2


class Lead(BaseModel):
    """A name, and the sentence that ties it to the question."""

    name: str
    passage: StoredPassage
    sentence: str

    @property
    def text(self) -> str:
        return f"{self.passage.named_label}\n{self.sentence}"


class Query(BaseModel):
    text: str
    lead: Lead | None = None


class Evidence(Hit):
    lead: Lead | None = None
    # The best result of its own search. It may answer a part of the question, and grade low.
    pinned: bool = False
    grade: float | None = None

    @property
    def key(self) -> tuple[str, str | None]:
        return self.passage.id, self.lead.passage.id if self.lead else None

    @property
    def text(self) -> str:
        """A second hop answers the question only together with the sentence that led to it."""
        own = self.passage.labelled_text
        return f"{self.lead.text}\n{own}" if self.lead else own


def evidence_from(question: str, query: Query, hits: list[Hit]) -> list[Evidence]:
    if query.lead is None:
        # Standing out among a rewrite's hits says nothing about the question.
        own = query.text == question
        return [
            Evidence(passage=hit.passage, standout=hit.standout if own else 0, pinned=rank == 0)
            for rank, hit in enumerate(hits)
        ]
    lead = query.lead
    missing = set(unmatched_words(question, lead.text))
    linked = [
        hit
        for hit in (found.passage for found in hits)
        if hit.id != lead.passage.id
        and mentions(hit.searchable_text, lead.name)
        and missing - set(unmatched_words(question, hit.searchable_text))
    ]
    # A passage under that name's own title is about it, where another only mentions it.
    linked.sort(key=lambda hit: not mentions(f"{hit.title}\n{hit.heading}", lead.name))
    return [Evidence(passage=hit, lead=lead) for hit in linked[:_HITS_PER_LEAD]]


def accumulate(known: list[Evidence], found: Iterable[Evidence]) -> list[Evidence]:
    merged = {item.key: item for item in known}
    for item in found:
        kept = merged.setdefault(item.key, item)
        merged[item.key] = kept.model_copy(update={"pinned": kept.pinned or item.pinned})
    return list(merged.values())


def graded(question: str, evidence: list[Evidence], score: Scorer) -> list[Evidence]:
    """All the evidence, best first. What has a grade already keeps it."""
    done = [item for item in evidence if item.grade is not None]
    direct = [item for item in evidence if item.grade is None and item.lead is None]
    hops = [item for item in evidence if item.grade is None and item.lead is not None]
    grades = grade_hits(question, direct, score)
    # A hop was searched for by the question's words, so it earns nothing for having them.
    grades += (logit - _HOP_PENALTY for logit in score(question, [hop.text for hop in hops]))
    for item, grade in zip(direct + hops, grades, strict=True):
        done.append(item.model_copy(update={"grade": grade}))
    return sorted(done, key=grade_of, reverse=True)


def grade_of(item: Evidence) -> float:
    return float("-inf") if item.grade is None else item.grade


def best_passages(evidence: list[Evidence], limit: int) -> list[tuple[StoredPassage, float]]:
    """Each passage once, with its best grade. The two passages of a hop share theirs."""
    best: dict[str, tuple[StoredPassage, float]] = {}
    for item in evidence:
        for passage in (item.lead.passage, item.passage) if item.lead else (item.passage,):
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
