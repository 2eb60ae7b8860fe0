"""The fitted model: how a passage is graded, and the chance that any candidate answer is right."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from citewise.search.corrections import Corrections
from citewise.search.hybrid import Hit
from citewise.search.signals import Signals


class Features(NamedTuple):
    """What the log-odds that a candidate is right are made of. Each kind sets only its own."""

    section: float = 0.0
    grade: float = 0.0
    lead: float = 0.0  # Over the best passage of any other section.
    high_grade: float = 0.0  # The part of the grade above a clear win, which adds little.
    cosine: float = 0.0
    agreement: float = 0.0  # Few of the next best passages are from other documents.
    lacks_the_fact: float = 0.0  # A price, a time or an amount is asked for, and it has none.
    fact_by_name: float = 0.0  # It lacks what is asked, and other words name its document.
    other_variant: float = 0.0  # It asks for one of a family of documents, and not for this one.
    foreign: float = 0.0  # Across languages every signal is weaker, for right answers too.
    follow_up: float = 0.0
    small_library: float = 0.0  # Among few passages, a middling match is seldom by chance.
    cell: float = 0.0  # It is asked of one document, for a grid.
    hop: float = 0.0
    half_a_chain: float = 0.0  # The question rests on two facts, and this is a single passage.
    which_document: float = 0.0  # A document is asked for, and this one stands out.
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
    least_cosine: float = -math.inf

    def is_off_the_subject(self, hit: Hit) -> bool:
        """In a small library something always comes first, and its grade says little."""
        return not hit.keywords and hit.cosine is not None and hit.cosine < self.least_cosine

    def grade(self, signals: Signals, corrections: Corrections) -> float:
        """In log-odds, against "none of these passages answers"."""
        return _dot(self.signals, signals) + _dot(self.corrections, corrections)

    def chance(self, features: Features) -> float:
        return round((0.5 + 0.5 * math.tanh(_dot(self.features, features) / 2)) * self.surest, 4)


def _dot(weights: Sequence[float], values: Sequence[float]) -> float:
    return sum(weight * value for weight, value in zip(weights, values, strict=True))


# From benchmarks/fit_grade.py, but for some that are set by hand. The sets hardly touch `literal`,
# `survey`, `small_library` or `lacks_the_fact`. Their labels do not see what `has_a_rival` is for:
# one section is less complete than a survey. `part_of_a_sum` is sterner than its fit, as a few rows
# are easily mistaken for the whole, and `cell` is milder, as a person looks over a grid.
# `half_a_chain`, `other_variant`, `which_document` and `foreign` have few cases in the sets.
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
        other_subject=-5.81,
        unknown_identifier=-1.07,
        superseded=-2.62,
        named_section=2.26,
        literal=2.5,
        word_match=3.27,
        named_document=0.3,
        other_document=-1.47,
    ),
    Features(
        section=-0.91,
        grade=0.74,
        lead=-0.1,
        high_grade=-0.53,
        cosine=0.15,
        agreement=0.76,
        lacks_the_fact=-0.7,
        fact_by_name=-1.78,
        other_variant=-1.5,
        foreign=0.5,
        follow_up=0.88,
        small_library=0.5,
        cell=0.5,
        hop=0.37,
        half_a_chain=-1.5,
        which_document=1.3,
        part_of_a_sum=-4.0,
        has_a_rival=-2.0,
        place=3.31,
        bare_number=-1.07,
        unexplained_words=-8.05,
        table=2.82,
        odd_result=-5.01,
        survey=1.99,
        request=3.36,
    ),
    least_cosine=0.82,
)
# Other models' scores are put on the defaults' scale, but they will err in other places.
UNFITTED = FITTED._replace(surest=0.85)
