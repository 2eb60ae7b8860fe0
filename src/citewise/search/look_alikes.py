"""Passages that have a question's words without its answer: a report for another period, the manual
of a sister model, a bibliography or a contents page.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import permutations, takewhile

from citewise.core.passage import StoredPassage
from citewise.core.rules import is_on
from citewise.language.cues import cue
from citewise.language.dates import periods_in
from citewise.language.english import is_english_word
from citewise.language.names import is_chinese_noun, mentions, names_in
from citewise.language.question import Question
from citewise.language.terms import content_words, normalise, unmatched_words

# Letters and then digits, as in a model number: the family, and which of the family.
_CODE = re.compile(r"(?<![A-Za-z\d])([A-Za-z]{1,8})[-_ ]?(\d{1,8}(?:-?[A-Za-z])?)(?![A-Za-z\d])")
_NUMBER = re.compile(r"\d+")
_SHORTEST_NAME = 3

_CONTENTS = re.compile(r"[\d.\s]*(?:(?:table of )?contents|目 ?录)", re.I)
_BIBLIOGRAPHY = re.compile(r"[\d.\s]*(?:references|bibliography|works cited|参考文献)", re.I)
_LEADER = re.compile(r"(?:\. ?){6,}|…{3,}|·{6,}")
_PAGE_AFTER_LEADER = re.compile(r"[.…·] ?(\d{1,4})$", re.M)
_REFERENCE = re.compile(
    r"In Proc|Proceedings of|arXiv|\bpp\. ?\d|\bpages \d+[-–]|\[[JMCD]\]|\bdoi:"
)


class LookAlikes:
    def __init__(self, question: Question, pool: Sequence[StoredPassage], topic: str = "") -> None:
        """`topic` is the question that this one may follow up."""
        subject = question.text if names_in(question.text) else f"{topic}\n{question.text}"
        self._meant = _sisters_meant(subject, pool)
        self._question, self._periods = question, question.periods
        self._unknown = unmatched_words(question.text, "\n".join(p.searchable_text for p in pool))
        self._codes = _codes(question.text, loosely=False) or _codes(subject, loosely=False)
        self._newest: dict[str, list[int]] = {}
        if question.wants_the_latest:
            for series, numbers in sorted(map(_edition, pool)):
                self._newest[series] = numbers

    def follow(self, later: "LookAlikes") -> None:
        """A follow-up's model number or period replaces the one that it was joined to."""
        self._codes = self._codes | later._codes
        self._periods = self._periods | later._periods

    def is_superseded(self, passage: StoredPassage) -> bool:
        """The question asks for the latest, and a document of the same name has a higher number."""
        series, numbers = _edition(passage)
        return numbers < self._newest.get(series, [])

    def is_about_another(self, passage: StoredPassage) -> bool:
        """Whether it is about another firm, product or period than the question."""
        return (
            (self._is_a_sister(passage) and is_on("sister_title"))
            or (self._names_another(passage) and is_on("unknown_name"))
            or (self._is_of_another_period(passage) and is_on("other_period"))
            or (self._has_another_code(passage) and is_on("other_model_number"))
        )

    def _is_a_sister(self, passage: StoredPassage) -> bool:
        names = self._meant.get(passage.document)
        return names is not None and all(
            unmatched_words(name, passage.searchable_text) for name in names
        )

    def _names_another(self, passage: StoredPassage) -> bool:
        """No hit has the firm or product that is asked about, and its title has another name.

        Chinese has no capitals, so there the name is the unknown nouns that open the question.
        """
        text, unknown = self._question.text, self._unknown
        if self._question.language == "zh":
            opening = "".join(takewhile(unknown.__contains__, content_words(text)))
            after = text.removeprefix(opening)[:_SHORTEST_NAME]
            is_name = len(opening) >= _SHORTEST_NAME and is_chinese_noun(opening)
            return is_name and text.startswith(opening) and passage.title.find(after) > 0
        names = [name.partition(" ") for name in names_in(text)]
        if not names or not all(first in unknown and _is_coined(first) for first, _, _ in names):
            return False
        differs_in_front = any(rest and passage.title.find(rest) > 0 for _, _, rest in names)
        return differs_in_front or any(map(_is_coined, content_words(passage.title)))

    def _is_of_another_period(self, passage: StoredPassage) -> bool:
        # The nearest label that names a period decides: last year's table in this year's report.
        labels = passage.content.top, passage.heading, f"{passage.title} {passage.source}"
        for kind, wanted in self._periods.items():
            label = next((label for label in labels if kind in periods_in(label)), None)
            if label and not wanted & periods_in(f"{label}\n{passage.text}")[kind]:
                return True
        return False

    def _has_another_code(self, passage: StoredPassage) -> bool:
        own = _codes(passage.searchable_text, loosely=True) if self._codes else {}
        # KT-88 takes in KT-88-A.
        stems = {
            family: {*each, *(n.partition("-")[0] for n in each)} for family, each in own.items()
        }
        return any(f in own and not numbers & stems[f] for f, numbers in self._codes.items())


def _is_coined(word: str) -> bool:
    """A name that is no ordinary word, as "Friday" is."""
    return word.isascii() and word.istitle() and word.isalpha() and not is_english_word(word)


def _edition(passage: StoredPassage) -> tuple[str, list[int]]:
    name = passage.title if _NUMBER.search(passage.title) else f"{passage.title} {passage.source}"
    return _NUMBER.sub("", name).casefold(), [int(n[:9]) for n in _NUMBER.findall(name)]


def _codes(text: str, loosely: bool) -> dict[str, set[str]]:
    """With a space in it, only capitals make a code: "in 200" is none."""
    codes: dict[str, set[str]] = defaultdict(set)
    for match in _CODE.finditer(normalise(text)):
        if " " not in match[0] or (loosely and match[1].isupper()):
            codes[match[1].lower()].add(match[2].lower())
    return {family: numbers for family, numbers in codes.items() if family not in ("q", "h")}


def _sisters_meant(question: str, pool: Sequence[StoredPassage]) -> dict[str, list[str]]:
    """For each document that has a sister which the question names better: the words that do so.

    Sisters' titles differ in a word, as "Gale Mini fan" and "Gale Pro fan" do. The list is empty
    where the question names the plain "Gale fan".
    """
    titles = {p.document: set(content_words(p.title.casefold())) for p in pool if p.title}
    said = {
        key: {w for w in words if not unmatched_words(w, question)} for key, words in titles.items()
    }
    names = set(content_words(" ".join(names_in(question)).casefold()))
    meant: dict[str, list[str]] = {}
    for one, other in permutations((key for key in titles if said[key]), 2):
        shared, extra = titles[one] & titles[other], said[other] - said[one]
        if max(len(titles[one] - shared), len(titles[other] - shared)) > 1 or said[one] - shared:
            continue
        if extra and shared and (len(shared) > 1 or extra <= names):
            meant.setdefault(one, []).extend(extra)
        elif titles[other] < titles[one] and len(shared - said[other]) > 1 and said[other] & names:
            meant.setdefault(one, [])
    return meant


def is_contents(passage: StoredPassage) -> bool:
    if len(_LEADER.findall(passage.text)) > 1:  # A price list has leaders too, but not in order.
        pages = list(map(int, _PAGE_AFTER_LEADER.findall(passage.text)))
        return len(pages) > 2 and pages == sorted(pages)
    is_headed = any(map(_CONTENTS.fullmatch, passage.headings[-1:]))
    return (
        is_headed
        and not passage.is_table
        and not any(mark in passage.text for mark in ("。", ". "))
    )


def is_bibliography(passage: StoredPassage) -> bool:
    is_headed = any(map(_BIBLIOGRAPHY.fullmatch, passage.headings[-1:]))
    return is_headed or len(_REFERENCE.findall(passage.text)) > 1


def is_out_of_sight(passage: StoredPassage, question: str) -> bool:
    """A hidden sheet is used only if it is asked for by name, and not for an ordinary word."""
    name = passage.sheet or ""
    if not passage.is_hidden or cue("hidden").search(question):
        return False
    is_as_written = question == name or (name != name.lower() and name in question[1:])
    return not (mentions(question, name) and (is_as_written or cue("sheet").search(question)))
