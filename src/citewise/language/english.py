"""Whether a word is English, by the list that comes with pyspellchecker."""

from functools import cache
from typing import Any


def is_english_word(word: str) -> bool:
    return word.lower() in _words()


@cache
def _words() -> Any:
    from spellchecker import SpellChecker  # Its list takes a third of a second to load.

    return SpellChecker()
