"""Rerank the hits: give each a grade for how well it answers the question."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from citewise.core.answer import Passage
from citewise.core.items import Content
from citewise.core.passage import StoredPassage, labelled
from citewise.core.rules import is_on
from citewise.language.language import language_of
from citewise.language.terms import content_words, unmatched_words
from citewise.search.corrections import corrections_of
from citewise.search.excerpts import gist, likely_excerpts
from citewise.search.hybrid import Hit
from citewise.search.question_words import QuestionWords
from citewise.search.scoring import Scoring
from citewise.search.signals import Signals, signals_of
from citewise.search.tuning import TUNING

Scorer = Callable[[str, Sequence[str]], list[float]]
Neighbours = Callable[[Sequence[StoredPassage]], list[list[StoredPassage]]]


@dataclass(frozen=True)
class Grader:
    logits: Scorer
    neighbours: Neighbours
    scoring: Scoring

    def median_logit(self, asked: QuestionWords, hits: Sequence[Hit]) -> float:
        """`hits` are those of the question's own search."""
        logits = self._logits(asked, [hit for hit in hits if hit.rank < TUNING.grading_step])
        return max(TUNING.lowest_median_logit, statistics.median(logits or [0]))

    def grade_hits(
        self, asked: QuestionWords, hits: Sequence[Hit], at_least: int, median: float | None = None
    ) -> list[float]:
        """Grades for the first few hits. It goes further only while none clearly wins."""
        median = self.median_logit(asked, hits) if median is None else median
        found = zip(hits, self.read_hits(asked, hits, at_least, median), strict=False)
        return [self.grade(asked, hit.passage, signals) for hit, signals in found]

    def read_hits(
        self, asked: QuestionWords, hits: Sequence[Hit], at_least: int, median: float
    ) -> list[Signals]:
        signals: list[Signals] = []
        grades: list[float] = []
        most = min(len(hits), max(at_least, TUNING.most_graded))
        while len(signals) < most and max(grades, default=-math.inf) < TUNING.clear_winner:
            step = hits[len(signals) : most][: TUNING.grading_step if signals else at_least]
            around = self.neighbours([hit.passage for hit in step])
            for hit, near, logit in zip(step, around, self._logits(asked, step), strict=True):
                signals.append(signals_of(asked, hit, near, logit, median))
                grades.append(self.grade(asked, hit.passage, signals[-1]))
        leading = sorted(range(len(grades)), key=lambda i: -grades[i])[: TUNING.read_closely]
        close = [index for index in leading if grades[index] >= max(grades) - TUNING.worth_reading]
        passages = [hits[index].passage for index in close]
        for index, best in zip(close, self._best_sentences(asked.text, passages), strict=True):
            signals[index] = signals[index]._replace(sentence=max(0, best - signals[index].logit))
        return signals

    def grade(self, asked: QuestionWords, passage: StoredPassage, signals: Signals) -> float:
        return self.scoring.grade(signals, corrections_of(asked, passage))

    def _logits(self, asked: QuestionWords, hits: Sequence[Hit]) -> list[float]:
        question, passages = asked.text, (hit.passage for hit in hits)
        return self.logits(
            question, [in_context(question, p, gist(question, p.content)) for p in passages]
        )

    def _best_sentences(self, question: str, passages: list[StoredPassage]) -> list[float]:
        texts = [
            [in_context(question, p, part.focus) for part in likely_excerpts(question, p.content)]
            for p in passages
        ]
        logits = iter(self.logits(question, list(chain(*texts))))
        return [max(islice(logits, len(own)), default=-math.inf) for own in texts]


def enough_for_sections(hits: Sequence[Hit], wanted: int) -> int:
    """How many hits to grade, for the answer and what is offered under it."""
    sections = set()
    for count, hit in enumerate(hits[: max(wanted, TUNING.most_graded_at_first)], start=1):
        sections.add(hit.passage.section_key)
        if len(sections) >= wanted:
            return count
    return max(wanted, TUNING.most_graded_at_first)


def in_context(question: str, passage: StoredPassage, part: Content) -> str:
    """The text under its title and headings, unless the question makes no use of them.

    An unrelated label can cost a good sentence five logits. Folder and file names are the
    outermost headings, and are added where the question has a word that only they have.
    """
    label, text = passage.named_label, part.as_prose()
    text = "\n".join([text, *(item.description for item in part.items if item.description)])
    path = passage.source.rpartition(".")[0].split("/") if passage.kind == "document" else []
    lacking = unmatched_words(question, label)
    named = [name for name in path if unmatched_words(question, f"{label} {name}") != lacking]
    label = (
        " > ".join(filter(None, [*named, label])) if named and is_on("path_as_heading") else label
    )
    unused = unmatched_words(question, label) == content_words(question)
    return text if unused and language_of(question) == language_of(label) else labelled(label, text)


def scored(passage: StoredPassage, chance: float) -> Passage:
    place = passage.location(passage.text)
    place["page"] = passage.page  # That of the match. Its context window may begin a page earlier.
    return Passage(**place, text=passage.text, score=chance)
