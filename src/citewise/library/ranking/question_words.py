"""What a question asks for, weighed against the passages that its search found."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from citewise.library.storage.records import StoredPassage
from citewise.text.language import HAN_CHARACTER, language_of
from citewise.text.names import mentions, names_in
from citewise.text.periods import parts_of_year, periods_in
from citewise.text.tables import top_of_table
from citewise.text.terms import content_words, normalise, unmatched_words

CANDIDATES = 30

# Letters and then digits, as in a model number: the family, and which of the family.
_CODE = re.compile(r"(?<![A-Za-z\d])([A-Za-z]{1,8})[-_ ]?(\d{1,8}[A-Za-z]?)(?![A-Za-z\d])")
_QUALIFIER = re.compile(r"\s*[(（].*")
_SHORTEST_TITLE = 2


class QuestionWords:
    def __init__(self, question: str, pool: Sequence[StoredPassage]) -> None:
        self.text, self.language = question, language_of(question)
        self.words = content_words(question)
        self._parts, self._periods = parts_of_year(question), periods_in(question)
        self._lacking: dict[str, set[str]] = {}
        self._pool = [passage for passage in pool if passage.kind != "tool"]
        self._in_document: dict[str, set[str]] = defaultdict(set)
        for passage in self._pool:
            self._in_document[passage.document] |= set(self.words) - self.lacking(passage)
        found_in = {w: sum(w not in self.lacking(p) for p in self._pool) for w in self.words}
        # A word that few of the hits have tells them apart.
        self._weights = {w: math.log(1 + (len(pool) + 1) / (n + 1)) for w, n in found_in.items()}
        self.few_hits = len(pool) < CANDIDATES
        names = names_in(question)
        self._named = {word for name in names for word in content_words(name)}
        self._named &= set(self.words)
        # A company or product that the library lacks. An abbreviation may be spelt out there.
        firsts = [name.split()[0] for name in names]
        self.names_only_strangers = bool(firsts) and all(
            word.isascii() and word.istitle() and found_in.get(word) == 0 for word in firsts
        )

    def lacking(self, *passages: StoredPassage) -> set[str]:
        """The question's words that none of these has."""
        for passage in passages:
            if passage.id not in self._lacking:
                self._lacking[passage.id] = self.not_in(passage.searchable_text)
        return set.intersection(*(self._lacking[passage.id] for passage in passages))

    def not_in(self, text: str) -> set[str]:
        """A period counts as there in any spelling, such as January-June for the first half."""
        same = (words for part, words in self._parts.items() if part in parts_of_year(text))
        return set(unmatched_words(self.text, " ".join([text, *same])))

    def share_of(self, words: Iterable[str]) -> float:
        return sum(self._weights[word] for word in words) / (sum(self._weights.values()) or 1)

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

    def names_the_title(self, passage: StoredPassage) -> bool:
        subject = subject_of(passage)
        return bool(subject) and not unmatched_words(subject, self.text)

    def is_about_another(self, passage: StoredPassage) -> bool:
        """A look-alike: the same report for another period, or the manual of a sister model."""
        # The nearest label that names a period decides: last year's table in this year's report.
        labels = top_of_table(passage.text), passage.heading, f"{passage.title} {passage.source}"
        for kind, wanted in self._periods.items():
            label = next((label for label in labels if kind in periods_in(label)), None)
            if label and not wanted & periods_in(f"{label}\n{passage.text}")[kind]:
                return True
        own = _codes(passage.searchable_text, loosely=True)
        return any(
            family in own and not numbers & own[family]
            for family, numbers in _codes(self.text, loosely=False).items()
        )


def subject_of(passage: StoredPassage) -> str:
    """The title, without what tells it from its namesakes."""
    subject = _QUALIFIER.sub("", passage.title)
    return subject if len(subject) >= _SHORTEST_TITLE and content_words(subject) else ""


def is_subject_of(text: str, passage: StoredPassage) -> str:
    """The passage's title or last heading, if the text mentions it."""
    names = (subject_of(passage), *passage.headings[-1:])
    return next((name for name in names if len(name) > 2 and mentions(text, name)), "")


def _codes(text: str, loosely: bool) -> dict[str, set[str]]:
    """With a space in it, only capitals make a code: "in 200" is none."""
    codes: dict[str, set[str]] = defaultdict(set)
    for match in _CODE.finditer(normalise(text)):
        if " " not in match[0] or (loosely and match[1].isupper()):
            codes[match[1].lower()].add(match[2].lower())
    return {family: numbers for family, numbers in codes.items() if family not in ("q", "h")}
