"""Text from pictures, with the `ocr` extra. Its models come in its wheel."""

import functools
import os
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

from citewise.core.messages import notice
from citewise.documents.grids.aligned_columns import Rows
from citewise.documents.grids.reading_order import in_reading_order
from citewise.documents.grids.words import Word

HOW_TO_INSTALL = notice("install_ocr", '`pip install ".[ocr]"`')


def is_installed() -> bool:
    return all(find_spec(name) for name in ("rapidocr", "onnxruntime"))


def read_picture(
    picture: bytes, is_upright: bool = False
) -> Iterator[tuple[str | Rows, list[Word]]]:
    """Paragraphs and tables, in reading order, each with its words. Their places are in pixels."""
    result = _engine()(picture, use_cls=not is_upright)  # Its test for upside-down lines can err.
    words = []
    for corners, text in zip(result.boxes, result.txts, strict=True) if result.txts else ():
        (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
        words += [Word(left, top, right, bottom, text.strip())] if text.strip() else []
    return in_reading_order(words)


@functools.cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "critical"})
