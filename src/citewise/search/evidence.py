"""Evidence: the passages found so far, and how well each answers the question."""

from collections.abc import Iterable
from itertools import zip_longest
from typing import Any

from pydantic import BaseModel

from citewise.core.passage import StoredPassage, labelled
from citewise.language.names import names_in
from citewise.language.question import parsed
from citewise.search.candidates import Hit
from citewise.search.grading import Grader, doubted, penalty
from citewise.search.question_words import QuestionWords
from citewise.search.sections import Stretches
from citewise.search.signals import Baseline, signals_of

# Added to a hop's grade, for each `Lead.firmness`. Loose links are marked down, because among many
# loose pairs one scores well by chance.
_LINK_GRADES = (-0.5, -0.5, 1.0, 1.0)
_LESSER_HOP = 1.0
# A passage found by another wording must also suit the question as it was asked. Otherwise a new
# topic would be answered with whatever answered the turn before.
_SHARE_OF_WORDING = 0.6
_SHARE_WITHOUT_PREAMBLE = 0.85
_MOST_GRADED_PER_WORDING = 5


Key = tuple[str, str | None, str]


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
    is_wording: bool = False  # It puts the question another way, so its hits are graded against it.
    nudge: float = 0.0  # Added to their grades.


class Evidence(Hit):
    lead: Lead | None = None
    wording: str = ""  # The query that found it, if that put the question another way.
    nudge: float = 0.0
    opens_section: bool = False  # The question asks for its whole section.
    stretch: StoredPassage | None = None  # The passage within its section, for the best few.
    # The best result of its own search. It may answer a part of the question, and grade low.
    pinned: bool = False
    grade: float | None = None
    passed_over: bool = False  # Never graded, as others were good enough or came first.

    @property
    def key(self) -> Key:
        return self.passage.id, self.lead.passage.id if self.lead else None, self.wording

    @property
    def awaits_grade(self) -> bool:
        return self.grade is None and not self.passed_over

    def ungraded(self) -> "Evidence":
        return Evidence(passage=self.passage, lead=self.lead, pinned=self.pinned)

    @property
    def whole(self) -> StoredPassage:
        return self.stretch or self.passage

    @property
    def passages(self) -> list[StoredPassage]:
        return [self.lead.passage, self.passage] if self.lead else [self.passage]

    @property
    def text(self) -> str:
        """A second hop answers the question only together with the sentence that led to it."""
        own = labelled(self.passage.named_label, self.passage.content.as_prose())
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
        parsed(question), list({item.passage.id: item.passage for item in evidence}.values())
    )


def direct_evidence(question: str, query: Query, hits: list[Hit]) -> list[Evidence]:
    # Standing out among a rewrite's hits says nothing about the question.
    if query.text != question and not query.is_wording:
        return [Evidence(passage=hit.passage, pinned=rank == 0) for rank, hit in enumerate(hits)]
    wording = query.text if query.is_wording else ""
    return [
        Evidence(**dict(hit), wording=wording, nudge=query.nudge, pinned=rank == 0)
        for rank, hit in enumerate(hits)
    ]


def accumulate(known: list[Evidence], found: Iterable[Evidence]) -> list[Evidence]:
    merged = {item.key: item for item in known}
    for item in found:
        kept = merged.setdefault(item.key, item)
        again: dict[str, Any] = {"pinned": kept.pinned or item.pinned, "passed_over": False}
        if item.nudge > max(0, kept.nudge):  # It is graded again, with the nudge.
            again |= {"nudge": item.nudge, "grade": None}
        merged[item.key] = kept.model_copy(update=again)
    return list(merged.values())


def graded(
    asked: QuestionWords, evidence: list[Evidence], grader: Grader, at_least: int, enough: float
) -> list[Evidence]:
    """All the evidence, best first. What has a grade already keeps it."""
    waiting = [item for item in evidence if item.awaits_grade]
    direct = [item for item in waiting if not item.lead and not item.wording]
    direct.sort(key=lambda item: not (item.pinned or asked.names_the_heading(item.passage)))
    at_least = max(at_least + _neighbours_among(direct[:at_least]), sum(i.pinned for i in direct))
    base = grader.baseline(asked, [item for item in evidence if not item.wording])
    found = grader.grade_hits(asked, direct, at_least, enough, base)
    grades = {item.key: grade + item.nudge for item, grade in zip(direct, found, strict=False)}
    for wording in dict.fromkeys(item.wording for item in waiting if item.wording):
        reworded = [item for item in waiting if item.wording == wording]
        grades |= _reworded_grades(asked, words_of(wording, evidence), reworded, grader, base)
    grades |= _hop_grades(asked, [item for item in waiting if item.lead], evidence, grader, base)
    done = (
        item.model_copy(
            update={"grade": grades.get(item.key), "passed_over": item.key not in grades}
        )
        if item.awaits_grade
        else item
        for item in evidence
    )
    return sorted(done, key=grade_of, reverse=True)


def _neighbours_among(items: list[Evidence]) -> int:
    """They will share a stretch, so as many more passages are needed to fill the list."""
    passages = [item.passage for item in items]
    return sum(
        any(p.shares_section_with(q) and abs(p.position - q.position) <= 2 for q in passages[:at])
        for at, p in enumerate(passages)
    )


def _reworded_grades(
    asked: QuestionWords,
    other: QuestionWords,
    items: list[Evidence],
    grader: Grader,
    base: Baseline,
) -> dict[Key, float]:
    items = items[:_MOST_GRADED_PER_WORDING]
    theirs = grader.grade_hits(other, items, len(items))
    ours = grader.grade_hits(asked, items, len(items), base=base)
    # A preamble that names nothing is only noise to the reranker.
    rest = asked.text.replace(other.text, " ")
    is_noise = rest != asked.text and not (asked.identifiers - other.identifiers or names_in(rest))
    share = _SHARE_WITHOUT_PREAMBLE if is_noise else _SHARE_OF_WORDING
    mixed = (a * share + b * (1 - share) for a, b in zip(theirs, ours, strict=True))
    return {
        item.key: doubted(asked, item.passage, grade + item.nudge)
        for item, grade in zip(items, mixed, strict=True)
    }


def _hop_grades(
    asked: QuestionWords,
    hops: list[Evidence],
    evidence: list[Evidence],
    grader: Grader,
    base: Baseline,
) -> dict[Key, float]:
    direct = {item.passage.id: item for item in evidence if not item.lead}
    grades = {}
    for hop, logit in zip(hops, grader.logits(asked.text, [hop.text for hop in hops]), strict=True):
        hit = min((direct.get(p.id, hop) for p in hop.passages), key=lambda hit: hit.rank)
        grade = (
            grader.weighed(signals_of(asked, hit, hop.passages, logit, base))
            + max(penalty(asked, passage) for passage in hop.passages)
            + _LINK_GRADES[hop.lead.firmness if hop.lead else 0]
        )
        grades[hop.key] = max(doubted(asked, passage, grade) for passage in hop.passages)
    for hop in sorted(hops, key=lambda hop: -grades[hop.key])[1:]:
        grades[hop.key] -= _LESSER_HOP  # They all share the credit for the same first passage.
    return grades


def with_stretches(
    asked: QuestionWords, evidence: list[Evidence], stretches: Stretches, most: int
) -> list[Evidence]:
    """`evidence` is graded, best first."""
    best = evidence[0]
    if not best.lead and asked.asks_for_the_section(best.passage):
        opening = {"passage": stretches.opening(best.passage), "opens_section": True}
        best = best.model_copy(update=opening)
        # The opening may be there already, with a lower grade that must not replace this one.
        evidence = [best, *(item for item in evidence[1:] if item.key != best.key)]
    found = stretches.around([item.passage for item in evidence if not item.passed_over], most)
    pairs = zip_longest(evidence, found)
    return [item.model_copy(update={"stretch": stretch}) for item, stretch in pairs]


def grade_of(item: Evidence) -> float:
    return float("-inf") if item.grade is None else item.grade


def best_passages(evidence: list[Evidence], limit: int) -> list[tuple[StoredPassage, float]]:
    """Each stretch once, with its best grade. The two passages of a hop share theirs."""
    best: dict[str, tuple[StoredPassage, float]] = {}
    wholes = {item.passage.id: item.stretch for item in reversed(evidence) if item.stretch}
    for item in evidence:
        for passage in () if item.passed_over else item.passages:
            whole = wholes.get(passage.id, passage)
            best.setdefault(whole.id, (whole, grade_of(item)))
    return list(best.values())[:limit]


def for_writing(evidence: list[Evidence], top_k: int) -> list[StoredPassage]:
    """What a chat model is shown: tool results, then the best passages, then the pinned ones."""
    pinned = [item.whole for item in evidence if item.pinned]
    best = [passage for passage, _ in best_passages(evidence, top_k)]
    ordered = [*(passage for passage in pinned if passage.kind == "tool"), *best, *pinned]
    return list({passage.id: passage for passage in ordered}.values())
