"""What a grade is made of, the weight of each part, and how a grade becomes a chance."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from citewise.core.passage import StoredPassage
from citewise.language.sizes import size_of
from citewise.search.candidates import Hit
from citewise.search.excerpts import gist
from citewise.search.question_words import QuestionWords
from citewise.search.tuning import TUNING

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
    trusted_keywords: float
    trust: float
    rank: float
    support: float
    # From the words of the passage and of its neighbours in the section.
    wording: float  # The share of the question's words that they have, less a half.
    heading: float
    names_lacking: float
    identifiers_lacking: float
    only_the_subject: float
    matching_row: float  # The reranker learned from prose, and marks a table's row too low.
    shortness: float  # A line or two may echo the question, and seldom answers it.
    # While a passage has no dense vector, the other signals must do more.
    no_vector: float
    logit_without_vector: float
    keywords_without_vector: float
    # The models' scales differ for these.
    small_library: float
    foreign: float
    chinese: float
    question_length: float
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
    Signals(**dict.fromkeys(Signals._fields, 0.0))._replace(
        logit=0.25, standout=0.5, cosine=0.5, rank=-0.5, keywords=0.5, wording=0.5, constant=-1.0
    ),
    Confidence(grade=1.0, lead=0.0, hop=0.0, constant=0.0),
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
        trusted_keywords=hit.keywords * hit.trust,
        trust=hit.trust,
        rank=math.log(1 + hit.rank),
        support=math.sqrt(hit.support),
        wording=0.0 if foreign else 0.5 - asked.share_of(lacking),
        heading=asked.in_heading(hit.passage),
        names_lacking=asked.names_lacking(*near),
        identifiers_lacking=len(asked.identifiers & lacking) / (len(asked.identifiers) or 1),
        only_the_subject=not foreign and asked.matches_only_the_title(near),
        matching_row=_matching_row(asked, hit.passage),
        shortness=max(0, 1 - sum(size_of(each.text) for each in near) / TUNING.short_rest),
        no_vector=no_vector,
        logit_without_vector=logit if no_vector else 0.0,
        keywords_without_vector=hit.keywords if no_vector else 0.0,
        small_library=asked.few_hits,
        foreign=foreign,
        chinese=asked.language == "zh" and not foreign,
        question_length=math.log((1 + len(asked.words)) / 8),
    )


def _matching_row(asked: QuestionWords, passage: StoredPassage) -> float:
    if not passage.content.top:
        return 0.0
    row = (
        passage.searchable_text.removesuffix(passage.text) + gist(asked.text, passage.content).text
    )
    return max(0, 1 - 2 * asked.share_of(asked.not_in(row)))
