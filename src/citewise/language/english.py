"""Whether a word is English, by the list that comes with pyspellchecker."""

from collections.abc import Container
from functools import cache


def is_english_word(word: str) -> bool:
    return word.lower() in _words()


@cache
def _words() -> Container[str]:
    from spellchecker import SpellChecker  # Its list takes a third of a second to load.

    return SpellChecker()
