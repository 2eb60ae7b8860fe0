"""Words with their places on a page, whether from a text layer or from OCR."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from operator import attrgetter

from citewise.language.language import without_wrap_spaces

_TOUCHING = 0.12  # In line heights.
_SAME_LINE = 0.4
_FAR_APART = 3
_EDGES = attrgetter("left", "top", "right", "bottom")


# Not frozen, and with its middle stored, because a long PDF makes and compares millions.
@dataclass(slots=True)
class Box:
    left: float
    top: float
    right: float
    bottom: float
    x: float = field(init=False, compare=False)
    y: float = field(init=False, compare=False)
    height: float = field(init=False, compare=False)

    def __post_init__(self) -> None:
        self.x, self.y = (self.left + self.right) / 2, (self.top + self.bottom) / 2
        self.height = self.bottom - self.top

    def __hash__(self) -> int:
        return hash((self.x, self.y))

    def holds(self, other: "Box") -> bool:
        return self.top <= other.y <= self.bottom and self.left <= other.x <= self.right


@dataclass(slots=True)
class Word(Box):
    text: str
    size: float = 0.0
    is_monospaced: bool = False
    follows_a_space: bool = False  # Even if its letters touch the word before, as after an f.

    __hash__ = Box.__hash__


Line = list[Word]


def around(boxes: Sequence[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*map(_EDGES, boxes), strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def as_one(line: Line) -> Word:
    box = around(line)
    return Word(box.left, box.top, box.right, box.bottom, line_text(line))


def lines_of(words: Iterable[Word]) -> list[Line]:
    lines: list[Line] = []
    y, reach = -math.inf, 0.0
    for word in sorted(words, key=attrgetter("y")):
        if word.y - y <= reach or word.y - y <= _SAME_LINE * word.height:
            lines[-1].append(word)
        else:
            lines.append([word])
            y, reach = word.y, _SAME_LINE * word.height
    return [sorted(line, key=attrgetter("left")) for line in lines]


def runs_of(words: Iterable[Word]) -> list[Line]:
    """Words that are already in reading order, parted wherever a line ends."""
    runs: list[Line] = []
    for word in words:
        last = runs[-1][-1] if runs else None
        is_level = last and abs(word.y - last.y) <= _SAME_LINE * max(word.height, last.height)
        if last and is_level and word.right > last.left and gap(last, word) < _FAR_APART:
            runs[-1].append(word)
        else:
            runs.append([word])
    return runs


def gap(first: Word, second: Word) -> float:
    """In line heights."""
    return (second.left - first.right) / max(first.height, second.height, 1)


def line_text(line: Line) -> str:
    apart = ((b.follows_a_space or gap(a, b) >= _TOUCHING, b) for a, b in pairwise(line))
    spaced = (" " * is_apart + word.text for is_apart, word in apart)
    return "".join([line[0].text, *spaced])


def text_of(words: Iterable[Word]) -> str:
    text = ""
    for line in map(line_text, lines_of(words)):
        text = joined(text, line)
    return text


def letters_in(text: str) -> Counter[str]:
    return Counter(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def joined(first: str, second: str) -> str:
    """Two lines as one, with a word that was hyphenated between them made whole."""
    if first[-2:-1].isalpha() and first.endswith("-") and second[:1].isalnum():
        return (
            first[:-1] + second if first[-2].islower() and second[0].islower() else first + second
        )
    seam = without_wrap_spaces(f"{first[-1:]} {second[:1]}")
    return f"{first[:-1]}{seam}{second[1:]}".strip()
