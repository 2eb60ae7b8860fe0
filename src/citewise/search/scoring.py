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


# From benchmarks/fit_grade.py.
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
        other_subject=-7.0,
        unknown_identifier=-3.5,
        superseded=-2.5,
        named_section=2.5,
        literal=2.5,
        word_match=5.0,
    ),
    Features(
        section=-0.48,
        grade=0.4,
        lead=0.4,
        hop=-0.51,
        part_of_a_sum=-4.0,
        has_a_rival=-2.0,
        place=3.0,
        bare_number=-1.5,
        unexplained_words=-4.0,
        table=2.6,
        odd_result=-3.0,
        survey=2.5,
        request=3.0,
    ),
)
# Other models' scores are put on the defaults' scale, but they will err in other places.
UNFITTED = FITTED._replace(surest=0.85)
