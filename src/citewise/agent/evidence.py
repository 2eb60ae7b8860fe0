"""Evidence: the passages found so far, and how well each answers the question."""

from collections.abc import Callable, Iterable, Sequence

from pydantic import BaseModel

from citewise.library.records import StoredPassage
from citewise.text.names import mentions
from citewise.text.terms import unmatched_words

Scorer = Callable[[str, Sequence[str]], list[float]]

# Each pairing is one more draw from a noisy scorer, so it has more to prove than one passage.
_HOP_PENALTY = 1.0
_HITS_PER_LEAD = 2


class Lead(BaseModel):
    """A name, and the sentence that ties it to the question."""

    name: str
    passage: StoredPassage
    sentence: str

    @property
    def text(self) -> str:
        return f"{self.passage.label}\n{self.sentence}"


class Query(BaseModel):
    text: str
    lead: Lead | None = None


class Evidence(BaseModel):
    passage: StoredPassage
    lead: Lead | None = None
    logit: float | None = None

    @property
    def key(self) -> tuple[str, str | None]:
        return self.passage.id, self.lead.passage.id if self.lead else None

    @property
    def text(self) -> str:
        """A second hop answers the question only together with the sentence that led to it."""
        own = self.passage.labelled_text
        return f"{self.lead.text}\n{own}" if self.lead else own


def evidence_from(question: str, query: Query, hits: list[StoredPassage]) -> list[Evidence]:
    if query.lead is None:
        return [Evidence(passage=hit) for hit in hits]
    lead = query.lead
    missing = set(unmatched_words(question, lead.text))
    linked = [
        hit
        for hit in hits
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
        merged.setdefault(item.key, item)
    return list(merged.values())


def graded(question: str, evidence: list[Evidence], score: Scorer) -> list[Evidence]:
    """All the evidence, best first. What has a grade already keeps it."""
    fresh = [item for item in evidence if item.logit is None]
    logits = score(question, [item.text for item in fresh])
    done = [item for item in evidence if item.logit is not None] + [
        item.model_copy(update={"logit": logit - (_HOP_PENALTY if item.lead else 0)})
        for item, logit in zip(fresh, logits, strict=True)
    ]
    return sorted(done, key=logit_of, reverse=True)


def logit_of(item: Evidence) -> float:
    return float("-inf") if item.logit is None else item.logit


def best_passages(evidence: list[Evidence], limit: int) -> list[tuple[StoredPassage, float]]:
    """Each passage once, with its best grade. The two passages of a hop share theirs."""
    best: dict[str, tuple[StoredPassage, float]] = {}
    for item in evidence:
        for passage in (item.lead.passage, item.passage) if item.lead else (item.passage,):
            best.setdefault(passage.id, (passage, logit_of(item)))
    return list(best.values())[:limit]
