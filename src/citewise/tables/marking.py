"""A question whose words are crossed off as they are understood."""

import re
from collections.abc import Iterator
from functools import lru_cache

from citewise.core.items import Span
from citewise.language.language import HAN
from citewise.language.terms import normalise, stem
from citewise.tables.vocabulary import words

_TOKEN = re.compile(rf"[{HAN}]|[^\W_{HAN}]+(?:\.\d+)?[+#]*")
_TAKEN = "\0"


@lru_cache(maxsize=4096)
def tokens(text: str) -> tuple[str, ...]:
    """Stems, numbers and single Chinese characters."""
    return tuple(map(stem, _TOKEN.findall(normalise(text).lower())))


class Marked:
    def __init__(self, question: str) -> None:
        self.written = " ".join(normalise(question).split())
        self.text = self.rest = "".join(c.lower()[0] for c in self.written)

    def tokens_left(self) -> list[tuple[str, Span]]:
        return [(stem(match[0]), match.span()) for match in _TOKEN.finditer(self.rest)]

    def is_free(self, span: Span) -> bool:
        return _TAKEN not in self.rest[slice(*span)]

    def cross_off(self, span: Span) -> None:
        self.rest = self.rest[: span[0]] + _TAKEN * (span[1] - span[0]) + self.rest[span[1] :]

    def take_all(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        for match in list(pattern.finditer(self.rest)):
            self.cross_off(match.span())
            yield match

    def take(self, name: str) -> list[Span]:
        return [match.span() for match in self.take_all(words(name))]

    def take_before(self, name: str, position: int, skipping: str = "") -> bool:
        """Cross off the words if only `skipping`, or what is crossed off already, follows them."""
        between = re.compile(rf"(?:[ {_TAKEN}]|{skipping or ' '})*")
        for match in words(name).finditer(self.rest, 0, position):
            if between.fullmatch(self.rest, match.end(), position):
                self.cross_off(match.span())
                return True
        return False

    def are_close(self, one: Span, other: Span, most: int = 4) -> bool:
        """No more than a short word such as "is" or 为 lies between them."""
        first, second = sorted([one, other])
        between = self.text[first[1] : second[0]].replace("the ", "").strip()
        return len(between.encode("utf-8")) <= most and "," not in between
