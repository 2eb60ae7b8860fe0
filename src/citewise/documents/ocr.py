"""Text from pictures, with the `ocr` extra. Its models come in its wheel."""

import functools
import os
import statistics
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import groupby
from typing import Any

from citewise.documents.aligned import Rows, aligned_rows, is_spread_out
from citewise.documents.words import Line, Word, around, joined, line_text, lines_of

WAS_MISSING = "for OCR"  # Stored warnings with these words have their files read again.
HOW_TO_INSTALL = (
    f'{WAS_MISSING}, run `pip install ".[ocr]"` in a citewise checkout and ingest again'
)

_FEWEST_COLUMN_LINES = 5


def is_installed() -> bool:
    return all(find_spec(name) for name in ("rapidocr", "onnxruntime"))


def read_picture(picture: bytes) -> Iterator[str | Rows]:
    """Paragraphs and tables, in reading order."""
    result = _engine()(picture)
    words = []
    for corners, text in zip(result.boxes, result.txts, strict=True) if result.txts else ():
        (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
        words += [Word(left, top, right, bottom, text.strip())] if text.strip() else []
    for column in _columns(words):
        for spread_out, group in groupby(lines_of(column), key=is_spread_out):
            lines = list(group)
            rows = aligned_rows([word for line in lines for word in line]) if spread_out else None
            yield from [rows] if rows else _paragraphs(lines)


@functools.cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "critical"})


def _columns(words: list[Word]) -> list[list[Word]]:
    """Two, if long lines stand on both sides of the middle and few cross it."""
    if not words:
        return []
    page = around(words)
    across = [word for word in words if word.left < page.x < word.right]
    left = [word for word in words if word.right <= page.x]
    right = [word for word in words if word.left >= page.x]
    third = (page.right - page.left) / 3
    long_lines = min(sum(word.right - word.left > third for word in side) for side in (left, right))
    return (
        [across, left, right] if long_lines >= max(_FEWEST_COLUMN_LINES, len(across)) else [words]
    )


def _paragraphs(lines: list[Line]) -> Iterator[str]:
    """A line that stops short of the right edge ends its paragraph."""
    edge = statistics.median_high(line[-1].right for line in lines)
    text = ""
    for line in lines:
        text = joined(text, line_text(line))
        if line is lines[-1] or line[-1].right < edge - 3 * line[-1].height:
            yield text
            text = ""
