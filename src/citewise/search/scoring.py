"""The fitted model: how a passage is graded, and the chance that any candidate answer is right."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from citewise.search.corrections import Corrections
from citewise.search.signals import Signals


class Features(NamedTuple):
    """What the log-odds that a candidate is right are made of. Each kind sets only its own."""

    section: float = 0.0
    grade: float = 0.0
    lead: float = 0.0  # Over the best passage of any other section.
    high_grade: float = 0.0  # The part of the grade above a clear win, which adds little.
    cosine: float = 0.0
    agreement: float = 0.0  # The share of the next best passages that are from its document.
    words_lacking: float = 0.0  # Of the question's, besides those that name its document.
    lacks_the_fact: float = 0.0  # A price, a time or an amount is asked for, and it has none.
    fact_by_name: float = 0.0  # For such a question, the share of its words in the document's name.
    follow_up: float = 0.0
    cell: float = 0.0  # It is asked of one document, for a grid.
    hop: float = 0.0
    part_of_a_sum: float = 0.0  # It has a few rows, and the question is about many.
    has_a_rival: float = 0.0  # Another kind of candidate reads the same place, or was asked for.
    place: float = 0.0  # A page, a numbered section, or the notes of a day.
    bare_number: float = 0.0  # "3.11" may be a version as well as a section.
    unexplained_words: float = 0.0  # The share of the question's other words that the place lacks.
    table: float = 0.0
    odd_result: float = 0.0  # Such as no row, where the asker takes it that there is one.
    survey: float = 0.0  # The best passage of each document.
    request: float = 0.0  # The catalogue, a summary, or what follows the last answer.


class Scoring(NamedTuple):
    signals: Signals
    corrections: Corrections
    features: Features
    surest: float = 1.0

    def grade(self, signals: Signals, corrections: Corrections) -> float:
        """In log-odds, against "none of these passages answers"."""
        return _dot(self.signals, signals) + _dot(self.corrections, corrections)

    def chance(self, features: Features) -> float:
        return round((0.5 + 0.5 * math.tanh(_dot(self.features, features) / 2)) * self.surest, 4)


def _dot(weights: Sequence[float], values: Sequence[float]) -> float:
    return sum(weight * value for weight, value in zip(weights, values, strict=True))


# From benchmarks/fit_grade.py, but for three that are set by hand. The sets hardly touch `literal`.
# Their labels do not see what `has_a_rival` is for: one section is less complete than a survey.
# `part_of_a_sum` is sterner than its fit, as a few rows are easily mistaken for the whole.
FITTED = Scoring(
    Signals(
        logit=0.26,
        trusted_logit=0.34,
        foreign_logit=0.51,
        sentence=0.31,
        median_logit=-0.31,
        cosine=0.96,
        standout=0.26,
        keywords=0.78,
        rank=-0.36,
        wording=0.61,
        heading=0.23,
        names_lacking=-0.31,
        identifiers_lacking=-0.49,
        no_vector=0.36,
        logit_without_vector=0.17,
        keywords_without_vector=0.44,
        small_library=0.12,
        constant=-1.97,
    ),
    Corrections(
        other_subject=-6.66,
        unknown_identifier=-1.12,
        superseded=-2.66,
        named_section=2.29,
        literal=2.5,
        word_match=3.92,
        named_document=0.0,
        other_document=-2.0,
    ),
    Features(
        section=-0.9,
        grade=0.67,
        lead=0.0,
        high_grade=-0.5,
        cosine=0.4,
        agreement=0.9,
        words_lacking=-0.5,
        lacks_the_fact=-1.0,
        fact_by_name=-1.9,
        follow_up=0.9,
        hop=0.5,
        part_of_a_sum=-4.0,
        has_a_rival=-2.0,
        place=3.83,
        bare_number=-1.6,
        unexplained_words=-9.22,
        table=2.92,
        odd_result=-5.46,
        survey=1.99,
        request=3.81,
    ),
)
# Other models' scores are put on the defaults' scale, but they will err in other places.
UNFITTED = FITTED._replace(surest=0.85)
