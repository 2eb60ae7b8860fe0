"""What a grade is made of, the weight of each part, and how a grade becomes a chance."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from citewise.core.passage import StoredPassage
from citewise.search.candidates import Hit
from citewise.search.question_words import QuestionWords

USUAL_COSINE, _COSINE_STEP = 0.85, 0.05


class Signals(NamedTuple):
    # From the reranker, which counts for more when the question has the document's words.
    logit: float
    trusted_logit: float
    foreign_logit: float  # The same again if the passage is in another language.
    sentence: float  # How much higher it scores the best sentence.
    usual_logit: float  # The median for the leading hits. Some questions lift every passage.
    # From the search.
    cosine: float
    standout: float
    keywords: float
    rank: float
    # From the words of the passage and of its neighbours in the section.
    wording: float  # The share of the question's words that they have, less a half.
    heading: float
    names_lacking: float
    identifiers_lacking: float
    # While a passage has no dense vector, the other signals must do more.
    no_vector: float
    logit_without_vector: float
    keywords_without_vector: float
    small_library: float  # Among few passages, the best stands out less and matches less by chance.
    constant: float = 1.0


class Confidence(NamedTuple):
    """What the log-odds that an answer is right are made of."""

    grade: float
    lead: float  # Over the best passage of any other section.
    hop: float
    constant: float = 1.0


class Scoring(NamedTuple):
    weights: Signals
    confidence: Confidence
    surest: float = 1.0


# From benchmarks/fit_grade.py.
FITTED = Scoring(
    Signals(
        logit=0.26,
        trusted_logit=0.34,
        foreign_logit=0.51,
        sentence=0.31,
        usual_logit=-0.31,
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
    Confidence(grade=0.4, lead=0.4, hop=-0.51, constant=-0.48),
)
# Other models' scores are put on the defaults' scale, but they will err in other places.
UNFITTED = FITTED._replace(surest=0.85)


def signals_of(
    asked: QuestionWords, hit: Hit, near: Sequence[StoredPassage], logit: float, usual: float
) -> Signals:
    """`near` is the passage with its neighbours, or two passages that answer together."""
    foreign, lacking = asked.is_foreign(hit.passage), asked.lacking(*near)
    no_vector = hit.cosine is None
    return Signals(
        logit=logit,
        trusted_logit=logit * hit.trust,
        foreign_logit=logit if foreign else 0.0,
        sentence=0.0,
        usual_logit=usual,
        cosine=0.0 if hit.cosine is None else (hit.cosine - USUAL_COSINE) / _COSINE_STEP,
        standout=max(0, hit.standout),
        keywords=hit.keywords,
        rank=math.log(1 + hit.rank),
        wording=0.0 if foreign else 0.5 - asked.share_of(lacking),
        heading=asked.in_heading(hit.passage),
        names_lacking=asked.names_lacking(*near),
        identifiers_lacking=len(asked.identifiers & lacking) / (len(asked.identifiers) or 1),
        no_vector=no_vector,
        logit_without_vector=logit if no_vector else 0.0,
        keywords_without_vector=hit.keywords if no_vector else 0.0,
        small_library=asked.few_hits,
    )
