"""What the reranker, the search and the wording say of a passage. A grade is their weighted sum."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from citewise.core.passage import StoredPassage
from citewise.search.hybrid import Hit
from citewise.search.question_words import QuestionWords

USUAL_COSINE, _COSINE_STEP = 0.85, 0.05


class Signals(NamedTuple):
    # From the reranker, which counts for more when the question has the document's words.
    logit: float
    trusted_logit: float
    foreign_logit: float  # The same again if the passage is in another language.
    sentence: float  # How much higher it scores the best sentence.
    median_logit: float  # The median for the leading hits. Some questions lift every passage.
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


def cosine_of(hit: Hit) -> float:
    return 0.0 if hit.cosine is None else (hit.cosine - USUAL_COSINE) / _COSINE_STEP


def signals_of(
    asked: QuestionWords, hit: Hit, near: Sequence[StoredPassage], logit: float, median: float
) -> Signals:
    """`near` is the passage with its neighbours, or two passages that answer together."""
    foreign, lacking = asked.is_foreign(hit.passage), asked.lacking(*near)
    no_vector = hit.cosine is None
    return Signals(
        logit=logit,
        trusted_logit=logit * hit.trust,
        foreign_logit=logit if foreign else 0.0,
        sentence=0.0,
        median_logit=median,
        cosine=cosine_of(hit),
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
