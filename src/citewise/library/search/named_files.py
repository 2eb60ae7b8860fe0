"""A name in a question that a file's path has too says where to look, not what to look for."""

import re
from collections.abc import Sequence

from citewise.library.storage.records import StoredPassage
from citewise.text.language import HAN, HAN_CHARACTER
from citewise.text.names import names_in
from citewise.text.terms import content_words, unmatched_words

_WHOLE_WORD = rf"(?<![^\W{HAN}]){{}}(?![^\W{HAN}])"


class NamedFiles:
    """Among the passages that a search found."""

    def __init__(self, query: str, passages: Sequence[StoredPassage]) -> None:
        self._query, self._passages = query, passages
        paths = " ".join({passage.source for passage in passages})
        names = " ".join(names_in(f"of {query}"))  # So that its first word can be a name too.
        self._name = " ".join(
            word
            for word in content_words(names)
            if not unmatched_words(word, paths) and not any(map(str.isdigit, word))
        )

    def documents(self) -> list[str]:
        """Those whose path has the whole name."""
        inside = (p for p in self._passages if not unmatched_words(self._name, p.source))
        return sorted({passage.document for passage in inside}) if self._name else []

    def elsewhere(self) -> set[str]:
        """The passages that have no word of the name, in their path or their text."""
        words = content_words(self._name)
        return {
            passage.id
            for passage in self._passages
            if words and unmatched_words(self._name, passage.searchable_text) == words
        }

    def rest_of_query(self) -> str:
        rest = self._query
        for word in self._name.split():
            whole = word if HAN_CHARACTER.match(word) else _WHOLE_WORD.format(re.escape(word))
            rest = re.sub(rf"{whole}(?:['’]s|:)?", "", rest)
        return " ".join(rest.split())
