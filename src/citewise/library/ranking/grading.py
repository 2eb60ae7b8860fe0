"""How well passages answer a question, on one scale in every language.

The reranker leads, but alone it marks down short questions and those in another language, and
cannot tell look-alike documents apart. A grade is in log-odds, and zero is just enough.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from citewise.answer import Passage
from citewise.documents.chunking import labelled
from citewise.library.ranking.bibliography import is_bibliography_or_contents
from citewise.library.ranking.question_words import QuestionWords
from citewise.library.search.hybrid import Hit
from citewise.library.storage.records import StoredPassage
from citewise.text.excerpts import gist, likely_excerpts, named_columns
from citewise.text.language import language_of
from citewise.text.tables import top_of_table
from citewise.text.terms import content_words, unmatched_words

Scorer = Callable[[str, Sequence[str]], list[float]]


class Signals(NamedTuple):
    logit: float  # The reranker's, for the passage.
    foreign_logit: float  # The same again if the passage is in another language.
    sentence: float  # How much higher it scores the best sentence.
    standout: float  # Among the hits, by cosine.
    wording: float  # The share of the question's words that it has, less a half; in one language.
    every_word: float
    length: float  # The log of the number of those words.
    names_lacking: float
    few_hits: float  # In a small library, few passages can score well by chance.
    constant: float = 1.0


# From benchmarks/fit_grade.py.
WEIGHTS = Signals(0.25, 0.29, 0.53, 0.47, 1.01, 0.66, -0.14, -1.08, 0.81, -1.13)

CLEAR_WINNER = 1.1
_LESS_CLEAR_ACROSS_LANGUAGES = 1.5
_MATCHING_ROW = 1.5
_LOOK_ALIKE = -8.0
_STRANGER = -2.5
_BIBLIOGRAPHY = -2.0
_READ_CLOSELY = 2
_WORTH_READING = 1.2  # How far behind the best a passage may be.
_STEP = 5
_MOST_GRADED = 15
_MOST_GRADED_ACROSS_LANGUAGES = 30  # Keywords are no help there, so the right one lies deeper.
_OFFSET = math.log(0.6 / 0.4)  # A grade of zero scores 0.6, the default threshold.


@dataclass(frozen=True)
class Grader:
    logits: Scorer
    weights: Signals = WEIGHTS

    def grade_hits(
        self, asked: QuestionWords, hits: Sequence[Hit], at_least: int, enough: float = CLEAR_WINNER
    ) -> list[float]:
        """Grades for the first few hits. It goes further only while none has `enough`."""
        found = self.read_hits(asked, hits, at_least, enough)
        return [self.weighed(signals) + corrected for signals, corrected in found]

    def read_hits(
        self, asked: QuestionWords, hits: Sequence[Hit], at_least: int, enough: float
    ) -> list[tuple[Signals, float]]:
        """Each hit's signals, and the correction to their weighted sum."""
        foreign = sum(asked.is_foreign(hit.passage) for hit in hits) > len(hits) / 2
        most = max(at_least, _MOST_GRADED_ACROSS_LANGUAGES if foreign else _MOST_GRADED)
        enough += _LESS_CLEAR_ACROSS_LANGUAGES * foreign
        signals: list[Signals] = []
        corrections: list[float] = []
        grades: list[float] = []
        while len(signals) < min(most, len(hits)) and (not grades or max(grades) < enough):
            step = hits[len(signals) : len(signals) + (_STEP if signals else at_least)]
            texts = [
                in_context(asked.text, h.passage, gist(asked.text, h.passage.text)) for h in step
            ]
            for hit, logit in zip(step, self.logits(asked.text, texts), strict=True):
                signals.append(signals_of(asked, [hit.passage], logit, hit.standout))
                corrections.append(correction(asked, hit.passage))
                grades.append(self.weighed(signals[-1]) + corrections[-1])
        for index in sorted(range(len(grades)), key=lambda i: -grades[i])[:_READ_CLOSELY]:
            if grades[index] >= max(grades) - _WORTH_READING:
                best = self._best_sentence(asked.text, hits[index].passage)
                gain = max(0, best - signals[index].logit)
                signals[index] = signals[index]._replace(sentence=gain)
        return list(zip(signals, corrections, strict=True))

    def weighed(self, signals: Signals) -> float:
        return sum(weight * signal for weight, signal in zip(self.weights, signals, strict=True))

    def _best_sentence(self, question: str, passage: StoredPassage) -> float:
        parts = likely_excerpts(question, passage.text)
        texts = [in_context(question, passage, part.focus) for part in parts]
        return max(self.logits(question, texts), default=-math.inf)


def signals_of(
    asked: QuestionWords, passages: Sequence[StoredPassage], logit: float, standout: float
) -> Signals:
    """For one passage, or for two that answer together."""
    foreign, lacking = any(map(asked.is_foreign, passages)), asked.lacking(*passages)
    return Signals(
        logit=logit,
        foreign_logit=logit * foreign,
        sentence=0.0,
        standout=max(0, standout),
        wording=0.0 if foreign and lacking else 0.5 - asked.share_of(lacking),
        every_word=bool(asked.words) and not lacking,
        length=math.log(len(asked.words) or 1),
        names_lacking=asked.names_lacking(*passages),
        few_hits=asked.few_hits,
    )


def correction(asked: QuestionWords, passage: StoredPassage) -> float:
    """The weights were fitted on prose, and the reranker marks a table's row far too low."""
    in_a_row = 0.0
    if top_of_table(passage.text):
        row = (
            f"{passage.searchable_text.removesuffix(passage.text)}{gist(asked.text, passage.text)}"
        )
        in_a_row = max(0, 1 - 2 * asked.share_of(asked.not_in(row)))
    return penalty(asked, passage) + _MATCHING_ROW * in_a_row


def penalty(asked: QuestionWords, passage: StoredPassage) -> float:
    look_alike = _LOOK_ALIKE * asked.is_about_another(passage)
    stranger = _STRANGER * (asked.names_only_strangers and not asked.is_foreign(passage))
    return look_alike + stranger + _BIBLIOGRAPHY * is_bibliography_or_contents(asked.text, passage)


def in_context(question: str, passage: StoredPassage, text: str) -> str:
    """The text under its title and headings, unless the question makes no use of them.

    An unrelated label can cost a good sentence five logits.
    """
    label, text = passage.named_label, named_columns(question, text)
    unused = unmatched_words(question, label) == content_words(question)
    return text if unused and language_of(question) == language_of(label) else labelled(label, text)


def score_of(grade: float) -> float:
    return round(0.5 + 0.5 * math.tanh((grade + _OFFSET) / 2), 4)


def grade_for(score: float) -> float:
    return math.log(max(score, 1e-9) / max(1 - score, 1e-9)) - _OFFSET


def scored(passage: StoredPassage, grade: float) -> Passage:
    return Passage(**passage.location(passage.text), text=passage.text, score=score_of(grade))
