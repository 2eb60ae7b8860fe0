"""How well a passage answers a question, on one scale.

The reranker leads, but alone it marks down short, everyday questions and sentences that share a
passage with other matter. The weights below are in its logits.
"""

import math
from collections.abc import Callable, Sequence

from citewise.answer import Passage
from citewise.documents.chunking import labelled
from citewise.library.records import StoredPassage
from citewise.library.search import Hit
from citewise.text.excerpts import gist, likely_excerpts
from citewise.text.language import language_of
from citewise.text.terms import content_words, unmatched_words

Scorer = Callable[[str, Sequence[str]], list[float]]

_LENGTH = 1.7
_LENGTH_ACROSS_LANGUAGES = 1.0
_SHARE_OF_WORDS = 2.0
_EVERY_WORD = 3.0
_STANDOUT = 0.7
_BEST_SENTENCE = 0.5
_READ_CLOSELY = 3

_LOGITS_PER_STEP = 2.0
_OFFSET = math.log(0.6 / 0.4)  # A grade of zero scores 0.6, the default threshold.


def grade_hits(question: str, hits: Sequence[Hit], score: Scorer) -> list[float]:
    logits = score(
        question, [in_context(question, h.passage, gist(question, h.passage.text)) for h in hits]
    )
    grades = [
        logit + _wording(question, hit.passage) + _STANDOUT * hit.standout
        for logit, hit in zip(logits, hits, strict=True)
    ]
    for index in sorted(range(len(hits)), key=lambda i: -grades[i])[:_READ_CLOSELY]:
        passage = hits[index].passage
        parts = [
            in_context(question, passage, part.focus)
            for part in likely_excerpts(question, passage.text)
        ]
        grades[index] += _BEST_SENTENCE * (
            max([logits[index], *score(question, parts)]) - logits[index]
        )
    return grades


def in_context(question: str, passage: StoredPassage, text: str) -> str:
    """The text under its title and headings, unless the question makes no use of them.

    An unrelated label can cost a good sentence five logits.
    """
    unused = unmatched_words(question, passage.named_label) == content_words(question)
    comparable = language_of(question) == language_of(passage.named_label)
    return text if unused and comparable else labelled(passage.named_label, text)


def scored(passage: StoredPassage, grade: float) -> Passage:
    """The grade as 0 to 1, flattened so that good passages do not all read 1.00."""
    score = 0.5 + 0.5 * math.tanh((grade / _LOGITS_PER_STEP + _OFFSET) / 2)
    return Passage(**passage.location(passage.text), text=passage.text, score=round(score, 4))


def _wording(question: str, passage: StoredPassage) -> float:
    asked = len(content_words(question))
    if not asked:
        return 0.0
    share = 1 - len(unmatched_words(question, passage.searchable_text)) / asked
    grade = _EVERY_WORD if share == 1 else 0.0
    # The reranker's logits rise with the number of words that a question has to match.
    if language_of(question) != language_of(passage.text):
        return grade - _LENGTH_ACROSS_LANGUAGES * math.log(asked)
    return grade - _LENGTH * math.log(asked) + _SHARE_OF_WORDS * (share - 0.5)
