"""Check the digits that the parser read against the text layer, which a second reader gives."""

import unicodedata
from collections import Counter
from typing import Any

from liteparse.types import ParsedPage, TextItem

from citewise.documents.formats.pdf.pages import angle_of


def has_changed_digits(page: ParsedPage, pdfium_page: Any, layer: Any) -> bool:
    """Whether a line has another character where the layer has a digit.

    Digits that one reader merely lacks, as in a watermark, are left to the check for lost text.
    """
    if not _digits(layer.get_text_range()) - _digits(page.text):
        return False
    left, _, _, top = pdfium_page.get_bbox()
    is_upright = not pdfium_page.get_rotation()
    lines = (item for item in page.text_items if is_upright and not angle_of(item))
    return any(_differ(item.text, _layer_text(item, layer, left, top)) for item in lines)


def _layer_text(item: TextItem, layer: Any, left: float, top: float) -> str:
    """Through the middle of the line, so that the lines above and below stay out."""
    middle, start = top - item.y - item.height / 2, left + item.x
    reach = item.height / 4
    return str(layer.get_text_bounded(start, middle - reach, start + item.width, middle + reach))


def _differ(parsed: str, plain: str) -> bool:
    ours, theirs = ("".join(unicodedata.normalize("NFKC", t).split()) for t in (parsed, plain))
    if len(ours) != len(theirs) or not _digits(theirs) - _digits(ours):
        return False
    return any(a != b and b.isdecimal() for a, b in zip(ours, theirs, strict=True))


def _digits(text: str) -> Counter[str]:
    return Counter(filter(str.isdecimal, unicodedata.normalize("NFKC", text)))
