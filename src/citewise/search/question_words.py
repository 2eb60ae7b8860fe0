"""What a question asks for, weighed against the passages that its search found."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from citewise.core.passage import StoredPassage
from citewise.language.cues import cue
from citewise.language.dates import parts_of_year
from citewise.language.language import HAN_CHARACTER, language_of
from citewise.language.names import is_chinese_noun, mentions, names_in
from citewise.language.question import Question
from citewise.language.sentences import sentences
from citewise.language.terms import content_words, unmatched_words
from citewise.search.documents import DocumentNames
from citewise.search.look_alikes import LookAlikes, is_bibliography
from citewise.search.tuning import TUNING

_QUALIFIER = re.compile(r"\s*[(（].*")
_SHORTEST_TITLE = 2


class QuestionWords:
    def __init__(
        self, question: Question, pool: Sequence[StoredPassage], topic: str = "", sought: str = ""
    ) -> None:
        """`topic` is the question that this may follow up; `sought` its words, for one document."""
        self._sought, self.is_for_a_cell = sought, bool(sought)
        self.question, self.text, self.language = question, question.text, question.language
        # A passage that tells two things apart need not have the word "difference".
        plain = content_words(cue("comparison").sub(" ", self.text))
        self.words = [
            word for word in content_words(self.text) if word in plain or not word.isascii()
        ]
        self._parts, self.look_alikes = parts_of_year(self.text), LookAlikes(question, pool, topic)
        self._lacking: dict[str, set[str]] = {}
        self._pool = [passage for passage in pool if passage.kind != "tool"]
        self._in_document: dict[str, set[str]] = defaultdict(set)
        for passage in self._pool:
            self._in_document[passage.document] |= set(self.words) - self.lacking(passage)
        found_in = {w: sum(w not in self.lacking(p) for p in self._pool) for w in self.words}
        # A word that few of the hits have tells them apart.
        self._weights = {w: math.log(1 + (len(pool) + 1) / (n + 1)) for w, n in found_in.items()}
        self.identifiers = {word for word in self.words if self._is_identifier(word)}
        # Such as max_size or PostGIS. Capitals alone may be an acronym that the library spells out.
        coined = (
            w for w in self.identifiers if "_" in w or (w[1:] != w[1:].lower() and w != w.upper())
        )
        self.has_an_unknown_identifier = any(found_in[word] == 0 for word in coined)
        self._unknown = {word for word, count in found_in.items() if not count}
        self.few_hits = len(pool) < TUNING.candidates
        holders = {text: sum(text in p.text for p in self._pool) for text in question.literals}
        self._literals = [
            text for text, n in holders.items() if 0 < n <= TUNING.most_with_a_literal
        ]
        self._named = {word for name in names_in(self.text) for word in content_words(name)}
        self._named &= set(self.words)
        self.documents = DocumentNames(self._pool)
        self._said = {
            key: self.documents.share_said(key, self.text) for key in self.documents.names
        }

    def names_its_document(self, passage: StoredPassage) -> float:
        return self._said.get(passage.document, 0.0) if len(self._said) > 1 else 0.0

    def names_another_document(self, passage: StoredPassage) -> float:
        """How much better, by words that this passage lacks."""
        lacking, own = self.lacking(passage), self._said.get(passage.document, 0.0)
        better = (key for key, share in self._said.items() if share > own)
        others = (
            k for k in better if lacking.intersection(self.documents.words_spent(k, self.text))
        )
        return max((self._said[key] ** 2 - own**2 for key in others), default=0.0)

    def names_another_variant(self, passage: StoredPassage) -> bool:
        """By a word that no hit from this document has."""
        word = self.documents.other_variant(passage.document, self.text)
        return word in self.words and word not in self._in_document[passage.document]

    def lacks_only_the_topic(self, passage: StoredPassage) -> bool:
        """It has every word but the noun that a Chinese question opens with, which no hit has."""
        if cue("the rest").search(passage.text):
            return False  # A rule for "all others" covers what it does not name.
        topic = "".join(self.words[:1])
        is_missed = len(self.words) > 1 and self.lacking(passage) == {topic} <= self._unknown
        return is_missed and self.text.startswith(topic) and is_chinese_noun(topic)

    def _is_identifier(self, word: str) -> bool:
        """Such as max_size, GPU or HX40, or any Latin word amid Chinese. It has no synonyms."""
        if not word.isascii() or not any(map(str.isalpha, word)):
            return False
        has_digit = any(map(str.isdigit, word)) and word[0].isalpha()
        return self.language == "zh" or "_" in word or has_digit or word[1:] != word[1:].lower()

    def lacking(self, *passages: StoredPassage) -> set[str]:
        """The question's words that none of these has."""
        for passage in passages:
            if passage.id not in self._lacking:
                self._lacking[passage.id] = self.not_in(passage.searchable_text)
        return set.intersection(*(self._lacking[passage.id] for passage in passages))

    def not_in(self, text: str) -> set[str]:
        """A period counts as there in any spelling, such as January-June for the first half."""
        same = (words for part, words in self._parts.items() if part in parts_of_year(text))
        return set(unmatched_words(self.text, " ".join([text, *same]))).intersection(self.words)

    def share_of(self, words: Iterable[str]) -> float:
        return sum(self._weights[word] for word in words) / (sum(self._weights.values()) or 1)

    def holds_a_literal(self, text: str) -> bool | None:
        """None unless the question quotes words that only a few hits have, as an error does."""
        return any(each in text for each in self._literals) if self._literals else None

    def has_all_that_is_sought(self, passage: StoredPassage) -> bool:
        """The models judge answers to questions, and mark down what is wanted for a word alone."""
        if self.question.is_pasted and self.holds_a_literal(passage.text):
            return True
        found = (not unmatched_words(self._sought, each) for each in sentences(passage.text))
        return bool(self._sought) and any(found) and not is_bibliography(passage)

    def is_foreign(self, passage: StoredPassage) -> bool:
        return language_of(passage.text) != self.language

    def names_lacking(self, *passages: StoredPassage) -> float:
        """The share of the question's names that no hit from these passages' documents has."""
        named = self._named
        if any(map(self.is_foreign, passages)):  # Only a name in the other script would match.
            chinese = self.language == "zh"
            named = {word for word in named if bool(HAN_CHARACTER.match(word)) != chinese}
        seen = set().union(*(self._in_document[passage.document] for passage in passages))
        return len(named & self.lacking(*passages) - seen) / len(named) if named else 0.0

    def in_heading(self, passage: StoredPassage) -> float:
        """The share of the question's words that the nearest heading has, if it is no title."""
        heading = "".join(passage.headings[-1:])
        found = set(self.words) - self.not_in(heading) if heading != passage.title else set()
        return self.share_of(found)

    def names_the_title(self, passage: StoredPassage) -> bool:
        subject = subject_of(passage)
        return bool(subject) and not unmatched_words(subject, self.text)

    def names_the_heading(self, passage: StoredPassage) -> bool:
        """It asks for a section by name and for nothing else, as in "the report's conclusion"."""
        heading = _QUALIFIER.sub("", "".join(passage.headings[-1:]))
        name = " ".join(word for word in content_words(heading) if not _is_numbering(word))
        if not name or heading == passage.title or unmatched_words(name, self.text):
            return False
        if (
            " " in name
            and cue("document").search(self.text)
            and mentions(" ".join(self.words), name)
        ):
            return True  # As in: what does the section "Fire Doors" say?
        above = passage.searchable_text.removesuffix(passage.text)
        return not unmatched_words(cue("document").sub(" ", self.text), above)


def _is_numbering(word: str) -> bool:
    return not word.strip("0123456789.IVX")


def subject_of(passage: StoredPassage) -> str:
    """The title without any qualifier in brackets: "Mercury" for "Mercury (planet)"."""
    subject = _QUALIFIER.sub("", passage.title)
    return subject if len(subject) >= _SHORTEST_TITLE and content_words(subject) else ""


def is_subject_of(text: str, passage: StoredPassage) -> str:
    """The passage's title or last heading, if the text mentions it."""
    names = (subject_of(passage), *passage.headings[-1:])
    return next((name for name in names if len(name) > 2 and mentions(text, name)), "")
