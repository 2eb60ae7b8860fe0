"""Spell out a question's acronyms as the library itself does."""

import re
from collections.abc import Callable, Sequence

from citewise.core.passage import StoredPassage
from citewise.language.names import mentions
from citewise.language.terms import content_words, unmatched_words

_ACRONYM = re.compile(r"(?<![A-Za-z\d])[A-Z]{2,6}(?![A-Za-z\d])")
_WORD = re.compile(r"[A-Za-z]+")
_WIDEST_MEANING = 60
_ASKING_FOR_A_MEANING = "mean stand short 意思 指 缩写"


def spelt_out(
    question: str, found: Sequence[StoredPassage], search: Callable[[str], list[StoredPassage]]
) -> str:
    """An acronym that only its definition uses gives way to the words that the rest uses."""

    def in_full(match: re.Match[str]) -> str:
        acronym = match[0]
        using = [each for each in found if acronym in _ACRONYM.findall(each.searchable_text)]
        words = _meaning(acronym, using[0]) if len(using) == 1 else ""
        # A question about the acronym itself is answered by the definition.
        asks_more = unmatched_words(question, f"{acronym} {words} {_ASKING_FOR_A_MEANING}")
        if not words or not asks_more or mentions(question, words):
            return acronym
        others = (each for each in search(words) if each.id != using[0].id)
        return words if any(mentions(each.searchable_text, words) for each in others) else acronym

    return _ACRONYM.sub(in_full, question)


def _meaning(acronym: str, passage: StoredPassage) -> str:
    """Words on its line whose initials spell it; or else the other cell of its row."""
    for line in (line for line in passage.text.split("\n") if acronym in _ACRONYM.findall(line)):
        words = [word for word in _WORD.findall(line) if word != acronym]
        for start in range(len(words)):
            if length := _spelling(acronym, words[start:]):
                return " ".join(words[start : start + length])
    for row in passage.content.of_kind("row"):
        if row.cells[0] == acronym and len(row.cells) == 2 and len(row.cells[1]) <= _WIDEST_MEANING:
            return row.cells[1]
    return ""


def _spelling(acronym: str, words: list[str]) -> int:
    """How many of the first words spell it. A word such as "of" may be skipped."""
    left = acronym.casefold()
    for count, word in enumerate(words, start=1):
        if word[0].casefold() == left[0]:
            left = left[1:]
        elif count == 1 or content_words(word):
            return 0
        if not left:
            return count
    return 0
