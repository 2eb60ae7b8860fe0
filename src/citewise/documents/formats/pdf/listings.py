"""Code in a PDF, known by its typewriter font and laid out again from its words' places."""

import statistics
from collections.abc import Iterator
from itertools import groupby

from citewise.documents.grids.words import Line, Word, lines_of

_MOSTLY = 0.9


def _share_of_code(words: list[Word]) -> float:
    letters = sum(len(word.text) for word in words)
    return sum(len(word.text) for word in words if word.is_monospaced) / (letters or 1)


def is_mostly_code(words: list[Word]) -> bool:
    """By its lines. A table of options, or prose that names them, mixes fonts within a line."""
    if not any(word.is_monospaced for word in words):
        return False
    lines = lines_of(words)
    return 2 * sum(_share_of_code(line) >= _MOSTLY for line in lines) > len(lines)


def is_typewritten(page: list[Word]) -> bool:
    """Then the font marks nothing out."""
    return all(word.is_monospaced for word in page)


def code_and_prose(words: list[Word]) -> Iterator[tuple[str, list[Word]]]:
    """Runs of lines, each with its words. The text is empty for prose."""
    for is_code, run in groupby(lines_of(words), lambda line: _share_of_code(line) >= _MOSTLY):
        lines = list(run)
        yield _laid_out(lines) if is_code else "", [word for line in lines for word in line]


def _laid_out(lines: list[Line]) -> str:
    width = statistics.median((w.right - w.left) / len(w.text) for line in lines for w in line) or 1
    left, texts = min(line[0].left for line in lines), []
    for line in lines:
        ends = [left, *(word.right for word in line)]
        spaces = (
            max(0, round((word.left - end) / width)) for word, end in zip(line, ends, strict=False)
        )
        texts.append(
            "".join(" " * count + word.text for count, word in zip(spaces, line, strict=True))
        )
    return "\n".join(texts)
