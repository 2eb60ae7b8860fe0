"""Evidence: the passages found so far, and how well each answers the question."""

import math
from collections.abc import Iterable
from itertools import zip_longest
from typing import Any

from pydantic import BaseModel

from citewise.core.passage import StoredPassage, labelled
from citewise.core.rules import feature
from citewise.language.question import parsed
from citewise.language.terms import content_words, unmatched_words
from citewise.language.wanted import has_wanted, wanted_by
from citewise.search.grading import Grader, enough_for_sections
from citewise.search.hybrid import Hit
from citewise.search.question_words import QuestionWords
from citewise.search.scoring import Features
from citewise.search.sections import ContextWindows
from citewise.search.signals import USUAL_COSINE, cosine_of, signals_of
from citewise.search.tuning import TUNING

Key = tuple[str, str | None, str]

_NEXT_BEST = 4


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
    in_full: str = ""  # The whole message, if `text` had to be shortened for the reranker.
    after: StoredPassage | None = None  # For a second hop: the first passage.
    # For a rewording of the question: the share of its hits' grades that is against the rewording.
    share: float = 0.0
    score_bias: float = 0.0  # Added to their grades.
    document: str = ""  # The id of the only one to search.


class Evidence(Hit):
    lead: Lead | None = None
    wording: str = ""  # The query that found it, if that put the question another way.
    share: float = 0.0
    score_bias: float = 0.0
    context_window: StoredPassage | None = None  # The text around it, for the best few.
    # The best result of its own search. It may answer a part of the question, and grade low.
    pinned: bool = False
    grade: float | None = None
    chance: float = 0.0  # That an answer from it is right.
    passed_over: bool = False  # Never graded, as others were good enough or came first.

    @property
    def key(self) -> Key:
        return self.passage.id, self.lead.passage.id if self.lead else None, self.wording

    @property
    def part(self) -> str:
        """Which of a message's separate questions it is for, if there are several."""
        return self.wording if self.share == 1 else ""

    @property
    def awaits_grade(self) -> bool:
        return self.grade is None and not self.passed_over

    @property
    def whole(self) -> StoredPassage:
        return self.context_window or self.passage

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


def words_of(
    question: str, evidence: list[Evidence], topic: str = "", sought: str = ""
) -> QuestionWords:
    pool = list({item.passage.id: item.passage for item in evidence}.values())
    return QuestionWords(parsed(question), pool, topic, sought)


def direct_evidence(question: str, query: Query, hits: list[Hit]) -> list[Evidence]:
    # Standing out among the hits of some other search says nothing about the question.
    if query.text != question and not query.share:
        return [unranked(hit, pinned=rank == 0) for rank, hit in enumerate(hits)]
    wording = query.text if query.share else ""
    return [
        Evidence(
            **dict(hit),
            wording=wording,
            share=query.share,
            score_bias=query.score_bias,
            pinned=rank == 0,
        )
        for rank, hit in enumerate(hits)
    ]


def unranked(hit: Hit, **fields: Any) -> Evidence:
    """As a middling hit of the question's own search."""
    cosine = None if hit.cosine is None else min(hit.cosine, USUAL_COSINE)
    return Evidence(passage=hit.passage, cosine=cosine, **fields)


def accumulate(known: list[Evidence], found: Iterable[Evidence]) -> list[Evidence]:
    merged = {item.key: item for item in known}
    for item in found:
        kept = merged.setdefault(item.key, item)
        again: dict[str, Any] = {"pinned": kept.pinned or item.pinned, "passed_over": False}
        is_better_known = kept.grade is None and item.rank < kept.rank
        merged[item.key] = (item if is_better_known else kept).model_copy(update=again)
    return list(merged.values())


def graded(
    asked: QuestionWords, evidence: list[Evidence], grader: Grader, sections: int
) -> list[Evidence]:
    """All the evidence, best first. What has a grade already keeps it."""
    waiting = [item for item in evidence if item.awaits_grade]
    direct = [item for item in waiting if not item.lead and not item.wording]
    direct.sort(key=lambda item: (not _goes_first(asked, item), item.rank))
    at_least = max(enough_for_sections(direct, sections), sum(i.pinned for i in direct))
    median = grader.median_logit(asked, [i for i in evidence if not (i.wording or i.passed_over)])
    found = grader.grade_hits(asked, direct, at_least, median)
    grades = {item.key: grade + item.score_bias for item, grade in zip(direct, found, strict=False)}
    for wording in dict.fromkeys(item.wording for item in waiting if item.wording):
        reworded = [item for item in waiting if item.wording == wording]
        grades |= _reworded_grades(asked, words_of(wording, evidence), reworded, evidence, grader)
    grades |= _hop_grades(asked, [item for item in waiting if item.lead], evidence, grader, median)
    done = (
        item.model_copy(
            update={"grade": grades.get(item.key), "passed_over": item.key not in grades}
        )
        if item.awaits_grade
        else item
        for item in evidence
    )
    return _with_chances(asked, sorted(done, key=grade_of, reverse=True), grader)


def _goes_first(asked: QuestionWords, item: Evidence) -> bool:
    passage = item.passage
    return (
        item.pinned or asked.names_the_heading(passage) or bool(asked.holds_a_literal(passage.text))
    )


def _with_chances(asked: QuestionWords, evidence: list[Evidence], grader: Grader) -> list[Evidence]:
    """`evidence` is best first. Each separate question of a message has a best of its own."""
    ceilings: dict[str, float] = {}
    for item in (item for item in evidence if item.grade is not None):
        chance = grader.scoring.chance(features_of(asked, item, evidence, grader))
        item.chance = ceilings[item.part] = min(chance, ceilings.get(item.part, 1.0))
    return evidence


def features_of(
    asked: QuestionWords, item: Evidence, evidence: list[Evidence], grader: Grader
) -> Features:
    passage, own = item.passage, {passage.id for passage in item.passages}
    others = [e for e in evidence if e.part == item.part and e.passage.id not in own]
    rivals = (grade_of(e) for e in others if not e.passage.shares_section_with(passage))
    lead = grade_of(item) - max([*rivals, TUNING.usual_rival])
    near = [*item.passages, *grader.neighbours([passage])[0]]
    question = asked.text if asked.text in item.wording else item.wording or asked.text
    spent = asked.documents.words_spent(passage.document, question)
    words = content_words(question)
    is_of_a_fact = wanted_by(question) is not None
    there = " ".join(each.searchable_text for each in near)
    lacking = unmatched_words(question, there)
    is_its_point = is_of_a_fact or len(words) - len(spent) == 1
    by_name = len(spent) / len(words) if lacking and is_its_point else 0
    lacks_it = is_of_a_fact and not any(has_wanted(question, each.text) for each in near)
    # A cell's nearest amount is seldom the one asked for, if none of the words are there.
    lacks_it |= is_of_a_fact and asked.is_for_a_cell and lacking == words
    is_a_match, is_foreign = grade_of(item) > TUNING.usual_rival, asked.is_foreign(passage)
    is_half = asked.question.is_chained and bool(lacking) and not item.lead
    elsewhere = (each.passage.document != passage.document for each in others[:_NEXT_BEST])
    return Features(
        section=1,
        grade=grade_of(item),
        lead=max(-TUNING.widest_lead, min(TUNING.widest_lead, lead)),
        high_grade=max(0, grade_of(item) - TUNING.high_grade),
        cosine=cosine_of(item),
        agreement=1 - sum(elsewhere) / _NEXT_BEST,
        lacks_the_fact=feature("lacks_the_fact", lacks_it),
        fact_by_name=feature("fact_by_name", by_name),
        other_variant=feature("other_variant", asked.names_another_variant(passage)),
        foreign=is_foreign and is_a_match,
        follow_up=bool(item.wording and not item.part),
        small_library=asked.few_hits and not asked.is_for_a_cell and is_a_match,
        cell=asked.is_for_a_cell,
        hop=item.lead is not None,
        half_a_chain=feature("half_a_chain", is_half and not is_foreign),
        which_document=feature("which_document", _fit_of_its_document(asked, item, evidence)),
    )


def _fit_of_its_document(asked: QuestionWords, item: Evidence, evidence: list[Evidence]) -> float:
    """For "which form?". If none fits, the sisters tie, each with some of the question's words."""
    if item.lead or not asked.documents.are_asked_for(asked.question):
        return 0
    others = (grade_of(e) for e in evidence if e.passage.document != item.passage.document)
    lead = grade_of(item) - max(others, default=-math.inf)
    return max(0, min(1, lead / TUNING.document_margin)) if asked.lacking(item.passage) else 1


def _reworded_grades(
    asked: QuestionWords,
    other: QuestionWords,
    items: list[Evidence],
    evidence: list[Evidence],
    grader: Grader,
) -> dict[Key, float]:
    items = items[: TUNING.most_graded_per_wording]
    if not items[0].part:
        other.look_alikes.follow(asked.look_alikes)
    theirs = grader.grade_hits(other, items, len(items))
    if items[0].part:
        return {item.key: grade for item, grade in zip(items, theirs, strict=True)}
    found = {item.passage.id: item for item in evidence if not item.wording and not item.lead}
    as_asked = [found.get(item.passage.id) or unranked(item) for item in items]
    ours = grader.grade_hits(
        asked, as_asked, len(items), grader.median_logit(asked, [*found.values()])
    )
    return {
        item.key: a * item.share + b * (1 - item.share) + item.score_bias
        for item, a, b in zip(items, theirs, ours, strict=True)
    }


def _hop_grades(
    asked: QuestionWords,
    hops: list[Evidence],
    evidence: list[Evidence],
    grader: Grader,
    median: float,
) -> dict[Key, float]:
    direct = {item.passage.id: item for item in evidence if not item.lead}
    grades = {}
    for hop, logit in zip(hops, grader.logits(asked.text, [hop.text for hop in hops]), strict=True):
        hit = min((direct.get(p.id, hop) for p in hop.passages), key=lambda hit: hit.rank)
        signals = signals_of(asked, hit, hop.passages, logit, median)
        # The rules judge the first passage. The second may well be about another year or firm.
        grade = grader.grade(asked, hop.passages[0], signals)
        grades[hop.key] = grade + TUNING.link_grades[hop.lead.firmness if hop.lead else 0]
    for hop in sorted(hops, key=lambda hop: -grades[hop.key])[1:]:
        grades[hop.key] -= TUNING.lesser_hop
    return grades


def with_context_windows(
    evidence: list[Evidence], context_windows: ContextWindows, most: int
) -> list[Evidence]:
    """`evidence` is graded, best first."""
    found = context_windows.around(
        [item.passage for item in evidence if not item.passed_over], most
    )
    pairs = zip_longest(evidence, found)
    return [item.model_copy(update={"context_window": window}) for item, window in pairs]


def grade_of(item: Evidence) -> float:
    return float("-inf") if item.grade is None else item.grade


def best_passages(evidence: list[Evidence], limit: int) -> list[tuple[StoredPassage, float]]:
    """Each context window once, with its best chance. The two passages of a hop share theirs."""
    best: dict[str, tuple[StoredPassage, float]] = {}
    wholes = {
        item.passage.id: item.context_window for item in reversed(evidence) if item.context_window
    }
    for item in evidence:
        for passage in () if item.passed_over else item.passages:
            whole = wholes.get(passage.id, passage)
            best.setdefault(whole.id, (whole, item.chance))
    return list(best.values())[:limit]


def one_for_each_section(evidence: list[Evidence]) -> list[tuple[StoredPassage, float]]:
    """What may be offered under the reply, best first."""
    best: dict[object, tuple[StoredPassage, float]] = {}
    for passage, chance in best_passages(evidence, len(evidence)):
        if passage.kind == "document":
            best.setdefault(passage.section_key, (passage, chance))
    return list(best.values())
