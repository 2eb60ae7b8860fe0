"""How well passages answer a question, on one scale in every language.

The reranker leads, but alone it marks down short questions and those in another language, and
cannot tell look-alike documents apart. A grade is in log-odds, and zero is just enough.
"""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from citewise.core.answer import Passage
from citewise.core.items import Content
from citewise.core.passage import StoredPassage, labelled
from citewise.language.cues import cue
from citewise.language.language import language_of
from citewise.language.terms import content_words, unmatched_words
from citewise.search.candidates import Hit
from citewise.search.excerpts import gist, likely_excerpts, named_columns
from citewise.search.look_alikes import is_bibliography_or_contents
from citewise.search.question_words import QuestionWords
from citewise.search.signals import WEIGHTS, Baseline, Signals, signals_of

Scorer = Callable[[str, Sequence[str]], list[float]]
Neighbours = Callable[[Sequence[StoredPassage]], list[list[StoredPassage]]]


CLEAR_WINNER = 2.0
_LESS_CLEAR_ACROSS_LANGUAGES = 1.5
_MATCHING_ROW = 1.0
_NAMED_SECTION = 2.0
_SUPERSEDED = -2.5
_UNSURE = -0.8
_BIBLIOGRAPHY = -2.0
_READ_CLOSELY = 2
_WORTH_READING = 1.2  # How far behind the best a passage may be.
_STEP = 5
_CHANCE_GAIN, _MOST_MISSED = 1.0, 2.2
_MOST_UNKNOWN = 2  # With more, the question is simply in other words than the library.
_LOWEST_USUAL_LOGIT = -5.0  # Lower only means that the library has little on the subject.
_MOST_GRADED = 15
_MOST_GRADED_ACROSS_LANGUAGES = 30  # Keywords are no help there, so the right one lies deeper.
_OFFSET = math.log(0.6 / 0.4)  # A grade of zero scores 0.6, the default threshold.


@dataclass(frozen=True)
class Grader:
    logits: Scorer
    neighbours: Neighbours
    weights: Signals = WEIGHTS

    def baseline(self, asked: QuestionWords, hits: Sequence[Hit]) -> Baseline:
        """`hits` are those of the question's own search."""
        leading = [hit for hit in hits if hit.rank < _STEP]
        if not (logits := self._logits(asked, leading)):
            return Baseline(0.0, 0.0)
        logit, best = max(zip(logits, leading, strict=True), key=lambda p: p[0] - p[1].rank)
        missed = self._without_unknown_word(asked, best.passage) - logit - _CHANCE_GAIN
        usual = max(_LOWEST_USUAL_LOGIT, statistics.median(logits))
        return Baseline(usual, min(max(0, missed), _MOST_MISSED))

    def grade_hits(
        self,
        asked: QuestionWords,
        hits: Sequence[Hit],
        at_least: int,
        enough: float = CLEAR_WINNER,
        base: Baseline | None = None,
    ) -> list[float]:
        """Grades for the first few hits. It goes further only while none has `enough`."""
        base = base or self.baseline(asked, hits)
        found = zip(hits, self.read_hits(asked, hits, at_least, enough, base), strict=False)
        return [self._grade(asked, hit, signals) for hit, signals in found]

    def read_hits(
        self,
        asked: QuestionWords,
        hits: Sequence[Hit],
        at_least: int,
        enough: float,
        base: Baseline,
    ) -> list[Signals]:
        foreign = sum(asked.is_foreign(hit.passage) for hit in hits) > len(hits) / 2
        most = max(at_least, _MOST_GRADED_ACROSS_LANGUAGES if foreign else _MOST_GRADED)
        if foreign:
            enough += _LESS_CLEAR_ACROSS_LANGUAGES
        signals: list[Signals] = []
        grades: list[float] = []
        while len(signals) < min(most, len(hits)) and (not grades or max(grades) < enough):
            step = hits[len(signals) : len(signals) + (_STEP if signals else at_least)]
            around = self.neighbours([hit.passage for hit in step])
            for hit, near, logit in zip(step, around, self._logits(asked, step), strict=True):
                signals.append(signals_of(asked, hit, near, logit, base))
                grades.append(self._grade(asked, hit, signals[-1]))
        leading = sorted(range(len(grades)), key=lambda i: -grades[i])[:_READ_CLOSELY]
        close = [index for index in leading if grades[index] >= max(grades) - _WORTH_READING]
        passages = [hits[index].passage for index in close]
        for index, best in zip(close, self._best_sentences(asked.text, passages), strict=True):
            signals[index] = signals[index]._replace(sentence=max(0, best - signals[index].logit))
        return signals

    def weighed(self, signals: Signals) -> float:
        return sum(weight * signal for weight, signal in zip(self.weights, signals, strict=True))

    def _grade(self, asked: QuestionWords, hit: Hit, signals: Signals) -> float:
        return doubted(asked, hit.passage, self.weighed(signals) + correction(asked, hit.passage))

    def _logits(self, asked: QuestionWords, hits: Sequence[Hit]) -> list[float]:
        question, passages = asked.text, (hit.passage for hit in hits)
        return self.logits(
            question, [in_context(question, p, gist(question, p.content)) for p in passages]
        )

    def _without_unknown_word(self, asked: QuestionWords, passage: StoredPassage) -> float:
        """The logit if a word that the library lacks is left out of the question.

        It falls if the passage has a synonym. It rises if the passage is only on the subject.
        """
        has_catch_all = cue("otherwise").search(passage.text)
        if len(asked.unknown) > _MOST_UNKNOWN or asked.is_foreign(passage) or has_catch_all:
            return -math.inf
        text = in_context(asked.text, passage, gist(asked.text, passage.content))
        shorter = (" ".join(asked.text.replace(word, "").split()) for word in asked.unknown)
        return max((self.logits(question, [text])[0] for question in shorter), default=-math.inf)

    def _best_sentences(self, question: str, passages: list[StoredPassage]) -> list[float]:
        texts = [
            [in_context(question, p, part.focus) for part in likely_excerpts(question, p.content)]
            for p in passages
        ]
        logits = iter(self.logits(question, list(chain(*texts))))
        return [max(islice(logits, len(own)), default=-math.inf) for own in texts]


def correction(asked: QuestionWords, passage: StoredPassage) -> float:
    """The weights were fitted on prose, and the reranker marks a table's row far too low."""
    in_a_row = 0.0
    if passage.content.top:
        above = passage.searchable_text.removesuffix(passage.text)
        row = above + gist(asked.text, passage.content).text
        in_a_row = max(0, 1 - 2 * asked.share_of(asked.not_in(row)))
    named = _NAMED_SECTION if asked.names_the_heading(passage) else 0
    return penalty(asked, passage) + _MATCHING_ROW * in_a_row + named


def penalty(asked: QuestionWords, passage: StoredPassage) -> float:
    superseded = _SUPERSEDED if asked.editions.is_superseded(passage) else 0
    is_unwanted = is_bibliography_or_contents(passage) and not asked.question.wants_a_bibliography
    return superseded + (_BIBLIOGRAPHY if is_unwanted else 0)


def doubted(asked: QuestionWords, passage: StoredPassage, grade: float) -> float:
    """A passage about another product, year or firm is shown as close, but is never the answer."""
    if asked.asks_about_an_unknown_name(passage) or asked.editions.is_about_another(passage):
        return min(grade + _UNSURE, _UNSURE + grade / 100)
    return grade


def in_context(question: str, passage: StoredPassage, part: Content) -> str:
    """The text under its title and headings, unless the question makes no use of them.

    An unrelated label can cost a good sentence five logits. Folder and file names are the
    outermost headings, and are added where the question has a word that only they have.
    """
    label, text = passage.named_label, named_columns(question, part).as_prose()
    path = passage.source.rpartition(".")[0].split("/") if passage.kind == "document" else []
    lacking = unmatched_words(question, label)
    named = [name for name in path if unmatched_words(question, f"{label} {name}") != lacking]
    label = " > ".join(filter(None, [*named, label]))
    unused = unmatched_words(question, label) == content_words(question)
    return text if unused and language_of(question) == language_of(label) else labelled(label, text)


def score_of(grade: float) -> float:
    return round(0.5 + 0.5 * math.tanh((grade + _OFFSET) / 2), 4)


def grade_for(score: float) -> float:
    return math.log(max(score, 1e-9) / max(1 - score, 1e-9)) - _OFFSET


def scored(passage: StoredPassage, grade: float) -> Passage:
    place = passage.location(passage.text)
    place["page"] = passage.page  # That of the match, as a stretch may begin a page earlier.
    return Passage(**place, text=passage.text, score=score_of(grade))
