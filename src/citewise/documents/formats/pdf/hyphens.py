"""A hyphen at the end of a line: the typesetter's, which goes, or the word's own, which stays."""

import re

from citewise.language.english import is_english_word

_LINE_END_HYPHEN = "\ufffe"  # As PDFium reports one.
_AROUND_A_WORD = ".,;:!?()[]<>\"'‘’“”，。（）"
_SHORTEST_HALF = 3


class Hyphens:
    def __init__(self) -> None:
        self._whole: set[str] = set()
        self._cut: dict[int, list[str]] = {}

    def note(self, page: int, text: str) -> None:
        words = [word.strip(_AROUND_A_WORD) for word in text.split()]
        self._cut[page] = [word for word in words if _LINE_END_HYPHEN in word]
        self._whole.update(map(str.lower, words))

    def mended(self, page: int, text: str) -> str:
        """The parser joins every such word. Call this once all the pages are noted."""
        for word in self._cut.get(page, ()):
            joined = word.replace(_LINE_END_HYPHEN, "")
            if joined in text and self._is_its_own(word):
                meant = word.replace(_LINE_END_HYPHEN, "-")
                text = re.sub(
                    rf"(?<!\w){re.escape(joined)}(?!\w)", meant.replace("\\", "\\\\"), text
                )
        return text

    def _is_its_own(self, word: str) -> bool:
        """By the document's own spelling elsewhere, or else by an English dictionary."""
        # An option, address or path is never hyphenated to fit.
        if word.startswith(("-", "/")) or any(mark in word for mark in ("@", "_", "://", "=")):
            return True
        first, _, second = word.lower().partition(_LINE_END_HYPHEN)
        if first + second in self._whole:
            return False
        if f"{first}-{second}" in self._whole:
            return True
        halves = first.rpartition("-")[2], second.partition("-")[0]
        if is_english_word("".join(halves)):
            return False
        return all(len(half) >= _SHORTEST_HALF and is_english_word(half) for half in halves)
