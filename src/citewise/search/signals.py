"""What a grade is made of, and the weight of each part."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from citewise.core.passage import StoredPassage
from citewise.search.candidates import Hit
from citewise.search.question_words import QuestionWords


class Signals(NamedTuple):
    # From the reranker.
    logit: float
    foreign_logit: float  # The same again if the passage is in another language.
    sentence: float  # How much higher it scores the best sentence.
    usual_logit: float  # The median for the leading hits. Some questions lift every passage.
    # From the search.
    standout: float
    rank: float
    support: float
    # From the words of the passage and of its neighbours in the section.
    wording: float  # The share of the question's words that they have, less a half.
    small_library_wording: float  # The same again where few passages could match by chance.
    heading: float
    names_lacking: float
    identifiers_lacking: float
    only_the_subject: float
    missed_word: float
    # The reranker's scale differs for these.
    small_library: float
    foreign: float
    chinese: float
    chatty: float
    constant: float = 1.0


# From benchmarks/fit_grade.py.
WEIGHTS = Signals(
    logit=0.41,
    foreign_logit=0.37,
    sentence=0.45,
    usual_logit=-0.15,
    standout=0.22,
    rank=-0.48,
    support=0.35,
    wording=0.43,
    small_library_wording=0.27,
    heading=1.05,
    names_lacking=-1.27,
    identifiers_lacking=-1.06,
    only_the_subject=-0.59,
    missed_word=-1.2,
    small_library=0.88,
    foreign=0.4,
    chinese=0.96,
    chatty=0.55,
    constant=-0.77,
)


class Baseline(NamedTuple):
    """What the leading hits say about a question, which holds for every passage."""

    usual_logit: float
    missed_word: float  # How much the reranker misses a word that none of them has, in logits.


def signals_of(
    asked: QuestionWords, hit: Hit, near: Sequence[StoredPassage], logit: float, base: Baseline
) -> Signals:
    """`near` is the passage with its neighbours, or two passages that answer together."""
    foreign, lacking = asked.is_foreign(hit.passage), asked.lacking(*near)
    wording = 0.0 if foreign else 0.5 - asked.share_of(lacking)
    return Signals(
        logit=logit,
        foreign_logit=logit if foreign else 0.0,
        sentence=0.0,
        usual_logit=base.usual_logit,
        standout=max(0, hit.standout),
        rank=math.log(1 + hit.rank),
        support=math.sqrt(hit.support),
        wording=wording,
        small_library_wording=wording if asked.few_hits else 0.0,
        heading=asked.in_heading(hit.passage),
        names_lacking=asked.names_lacking(*near),
        identifiers_lacking=len(asked.identifiers & lacking) / (len(asked.identifiers) or 1),
        only_the_subject=not foreign and asked.matches_only_the_title(near),
        missed_word=base.missed_word,
        small_library=asked.few_hits,
        foreign=foreign,
        chinese=asked.language == "zh" and not foreign,
        chatty=asked.question.is_chatty,
    )
