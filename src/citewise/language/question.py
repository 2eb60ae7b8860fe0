"""What counts as a question, and what its wording says that it is for."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from citewise.core.errors import QuestionError
from citewise.core.messages import notice
from citewise.language.comparisons import Side, sides_of
from citewise.language.cues import (
    CATALOGUE,
    DENIAL,
    EACH_ONE,
    HOW_MANY_DOCUMENTS,
    IS_ABOUT,
    PLEASANTRY,
    SUMMARY_FILLER,
    WHICH_ONES,
    Cue,
    cue,
)
from citewise.language.dates import dates_in, periods_in
from citewise.language.labels import Label, labels_in
from citewise.language.language import Language, language_of, well_formed
from citewise.language.names import names_in
from citewise.language.sentences import clauses, sentences
from citewise.language.sizes import display_width
from citewise.language.terms import content_words, unmatched_words

MAX_QUESTION_CHARACTERS = 2000

# The longer a question grows beyond this, the higher a reranker scores any text at all.
_WIDEST_QUESTION = 320

_DOTTED_NUMBER = re.compile(r"(?<![\w.](?<=[ -~]))[1-9]\d?(?:\.\d{1,2}){1,4}(?![\d%]|\.\d)")
_MOST_WORDS_BESIDE_A_BARE_NUMBER = 5

_MOST_WORDS_BEFORE_A_PRONOUN = 3
_WORDS_IN_A_NOUN = 2
_LITERAL = re.compile(
    r"""(?<![A-Za-z\d])(['"`])(\S[^'"`\n]{2,200})\1(?![A-Za-z\d])|[“「]([^”」\n]{3,200})[”」]"""
)


def checked_question(question: str) -> str:
    text = question.strip()
    if not any(map(str.isalnum, text)):
        raise QuestionError(notice("empty_question"))
    if len(text) > MAX_QUESTION_CHARACTERS:
        length, limit = f"{len(text):,}", f"{MAX_QUESTION_CHARACTERS:,}"
        raise QuestionError(
            f"问题有 {length} 个字符，上限是 {limit}。请缩短问题；长文本请作为文档导入。"
            if language_of(text) == "zh"
            else f"The question has {length} characters, and the limit is {limit}. "
            "Shorten it, and ingest long text as a document."
        )
    return well_formed(text)


def shortened(message: str) -> str:
    """The sentences that ask, and as many of those nearest to them as a reranker can take."""
    if display_width(message) <= _WIDEST_QUESTION:
        return message
    parts = sentences(message)
    asking = [i for i, part in enumerate(parts) if part.endswith(("?", "？"))] or [len(parts) - 1]
    kept: list[int] = []
    for index in sorted(range(len(parts)), key=lambda i: (i not in asking, abs(asking[-1] - i))):
        if kept and sum(display_width(parts[i]) for i in (*kept, index)) > _WIDEST_QUESTION:
            break
        kept.append(index)
    return " ".join(parts[index] for index in sorted(kept))[-_WIDEST_QUESTION:]


class Place(NamedTuple):
    """A page, a numbered section or article, a table or a figure that a question names."""

    label: Label | None  # None for the front of a document, where its authors are named.
    rest: str  # What else the question says.
    is_certain: bool = True  # False for a bare number, which need not be a section's.


class Survey(NamedTuple):
    """As in "what does each paper use?" and "which contracts renew in May?"."""

    noun: str
    question: str  # For one of them.
    is_of_each: bool
    is_denied: bool = False  # It asks for those that lack something.


@lru_cache(maxsize=256)
def parsed(text: str) -> "Question":
    """Every step of a turn gets the same Question, so each part of it is worked out once."""
    return Question(text)


@dataclass(frozen=True)
class Question:
    """What a message means, as far as its wording tells. Make one with `parsed`."""

    text: str

    @cached_property
    def language(self) -> Language:
        return language_of(self.text)

    @cached_property
    def small_talk(self) -> str | None:
        """The kind of pleasantry, if that is all there is: "Hi, what is X?" is a question."""
        words = " ".join(re.findall(r"\w+", unicodedata.normalize("NFKC", self.text).casefold()))
        kind, position = None, 0
        while match := PLEASANTRY.match(words, position):
            kind, position = match.lastgroup or kind, match.end()
        return kind if position == len(words) else None

    @cached_property
    def asks_for_the_catalogue(self) -> bool:
        return CATALOGUE.fullmatch(self.text) is not None

    @cached_property
    def asks_for_a_summary(self) -> bool:
        """Not "How do I summarise data in a pivot table?", which only has the word."""
        return self._has("summary") and not self.is_how_to

    @cached_property
    def is_how_to(self) -> bool:
        return self._has("how to")

    @cached_property
    def has_question_word(self) -> bool:
        return self._has("asks")

    @cached_property
    def is_chained(self) -> bool:
        """It describes its subject by another fact, as in "the town where the firm began"."""
        return self._has("relative clause") and not self._has("asker")

    @cached_property
    def which_noun(self) -> str | None:
        """The word or two after its last "which". They are empty in 选哪种."""
        found = (cue("which").split(each)[1:] for each in reversed(clauses(self.text)))
        after = next(filter(None, found), None)
        return " ".join(re.findall(r"\w+", after[-1])[:_WORDS_IN_A_NOUN]) if after else None

    @cached_property
    def wants_the_latest(self) -> bool:
        return self._has("latest") and not self.periods

    @cached_property
    def asks_to_go_on(self) -> bool:
        rest, count = cue("go on").subn(" ", self.text)
        return count > 0 and not content_words(rest)

    @cached_property
    def refers_back(self) -> bool:
        """It has a pronoun or the like, and nothing before it that the pronoun could stand for."""
        if not (found := cue("refers back").search(self.text)):
            return False
        before = self.text[: found.start()]
        is_early = len(content_words(before)) <= _MOST_WORDS_BEFORE_A_PRONOUN
        return is_early and (self._has("likewise") or not names_in(before))

    @cached_property
    def sides(self) -> list[Side]:
        """Empty unless it is a comparison."""
        return sides_of(self.text)

    @cached_property
    def periods(self) -> dict[str, set[int]]:
        """Those that it asks about, which the year in "I joined in 2021" is not."""
        parts = [part for clause in clauses(self.text) for part in cue("condition").split(clause)]
        last = cue("condition").split("".join(clauses(self.text)[-1:]))
        main = next((part for part in last if part.strip()), self.text)
        return periods_in(" ".join(p for p in parts if p == main or not cue("asker").search(p)))

    @cached_property
    def place(self) -> Place | None:
        labels = list(labels_in(self.text))
        if len(labels) == 1 or (labels and labels[0][0].kind == "page"):
            label, words = labels[0]
            return Place(label, self.text.replace(words, " "))
        if len(numbers := _DOTTED_NUMBER.findall(self.text)) == 1:
            rest = self.text.replace(numbers[0], " ")
            if len(content_words(rest)) <= _MOST_WORDS_BESIDE_A_BARE_NUMBER:
                return Place(Label("section", numbers[0]), rest, is_certain=False)
        rest, count = cue("authors").subn(" ", self.text)
        return Place(None, rest) if count else None

    @cached_property
    def topic(self) -> str:
        """What is left of a request once "summarise this paper" is taken out."""
        rest = cue("document").sub(" ", cue("summary").sub(" ", self.text))
        return " ".join(content_words(SUMMARY_FILLER.sub(" ", rest)))

    def _has(self, name: Cue) -> bool:
        return cue(name).search(self.text) is not None

    @cached_property
    def literals(self) -> list[str]:
        """What it puts in quotation marks or backticks, which is meant letter for letter."""
        return [match[match.lastindex or 0] for match in _LITERAL.finditer(self.text)]

    @cached_property
    def is_pasted(self) -> bool:
        """It asks nothing and quotes something, as an error message does."""
        asks = self.has_question_word or self.text.endswith(("?", "？"))
        return bool(self.literals) and not asks

    @cached_property
    def parts(self) -> list[str]:
        """The separate questions in the message; none unless there are several.

        One that follows up another, or shares a word with it, is asked together with it.
        """
        parts: list[str] = []
        for text in (each for each in sentences(self.text) if each.endswith(("?", "？"))):
            words = content_words(text)
            is_new = len(words) > 1 and unmatched_words(text, " ".join(parts)) == words
            if not parts or (is_new and not parsed(text).refers_back):
                parts.append(text)
            else:
                parts[-1] += f" {text}"
        return parts if len(parts) > 1 else []

    @cached_property
    def survey(self) -> Survey | None:
        if match := EACH_ONE.search(self.text):
            noun = match["noun"] or match["han"]
            alone = self.text.replace(match[0], f"the {noun}" if match["noun"] else "")
            return Survey(noun, alone, is_of_each=True)
        match = WHICH_ONES.match(self.text)
        if match and (match["han"] or content_words(match["noun"])):  # "Was" is no plural.
            rest, denials = DENIAL.subn(" ", self.text[match.end() :], count=1)
            words = content_words(rest)
            condition = " ".join(word for word in words if not IS_ABOUT.fullmatch(word))
            return Survey(
                match["noun"] or match["han"], condition or self.text, False, bool(denials)
            )
        return None

    @property
    def condition(self) -> str:
        """What a single document is asked, in a survey."""
        return self.survey.question if self.survey else self.text

    @cached_property
    def sought(self) -> str:
        """What it looks for in one document, without the words that only refer to the document."""
        words = content_words(cue("says").sub(" ", cue("document").sub(" ", self.condition)))
        noun = self.survey.noun if self.survey else ""
        return " ".join(word for word in words if word != noun and not IS_ABOUT.fullmatch(word))

    @cached_property
    def folder_to_count(self) -> str:
        match = HOW_MANY_DOCUMENTS.search(self.text)
        return (match["name"] or match["han"]).strip(" “”\"'") if match else ""

    @cached_property
    def day(self) -> tuple[str, str] | None:
        """The one day that it names, in ISO 8601 but for any year left out; and the rest of it."""
        periods = dates_in(self.text.lower())
        if (
            len(periods) != 1
            or (period := periods[0]).bound
            or period.is_unclear
            or period.first != period.last
        ):
            return None
        start, end = period.span
        return (
            f"{period.year or ''}-{period.first[0]:02}-{period.first[1]:02}",
            f"{self.text[:start]} {self.text[end:]}",
        )
