"""What is drawn over a page's words or attached to them: strokes, links, comments and fields."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from liteparse.types import ParsedPage

from citewise.documents.formats.office.package import comment
from citewise.documents.formats.pdf.pages import holders_of_text, segments_on, words_on
from citewise.documents.grids.words import Box, Word, around, lines_of, text_of
from citewise.language.sizes import display_width

_MIDDLE = (0.38, 0.68)  # Of a line's height, from its top. An underline is lower.
_OVERHANG = 1.0  # In line heights. A rule or a chart's grid runs on past the words.
_THICKEST_STROKE = 2.0
_MARKUP = re.compile(r"[\\*_`]")
_MOST_LINKS = 10  # On a page. More are a bibliography's, and would drown its text.
_REMARKS = ("text", "freetext", "highlight", "underline", "squiggly", "strikeout", "caret")


def as_shown(page: ParsedPage) -> str:
    """Takes struck-out words off the page, and adds links' addresses. Returns what it took off."""
    strokes, links = _strokes(page), _links(page)
    if not strokes and not links:
        return ""
    placed = [
        (word, Box(word.x, item.y, word.x + word.width, item.y + item.height))
        for item in page.text_items
        for word in item.words or []
    ]
    boxes_of_words = [box for _, box in placed]
    strokes = [each for each in strokes if _keeps_to_its_words(each, boxes_of_words)]
    changed, struck = list[Box](), list[str]()
    for word, box in placed:
        if over := [stroke for stroke in strokes if _crosses(stroke, box)]:
            word.text, gone = _parted(word.text, box, over)
            changed.append(box)
            struck.append(gone)
    for address, boxes in links.items():
        linked = [
            (word, box)
            for word, box in placed
            if any(each.holds(box) or box.holds(each) for each in boxes)
        ]
        if linked and address.split("://")[-1].removeprefix("www.").rstrip("/") not in "".join(
            page.text.split()
        ):
            word, box = linked[-1]
            bare = word.text.strip().rstrip(".,;:。，")
            word.text = f"{bare} ({address}){word.text.strip()[len(bare) :]}"
            changed.append(box)
    rewrite_blocks(page, changed)
    return " ".join(struck)


def remarks_on(page: ParsedPage) -> Iterator[str]:
    """Comments, and the fields of a form that are filled in."""
    for each in page.annotations or ():
        if each.subtype.lower().replace("_", "") in _REMARKS and each.contents:
            boxes = list(map(box_of, each.quadpoint_rects or ()))
            about = text_of(
                word for word in words_on(page) if any(box.holds(word) for box in boxes)
            )
            yield comment(each.contents, each.title or "", about[:120])
    for field in page.form_fields or ():
        value = "☑" if field.checked else ", ".join(field.selected_options or ()) or field.value
        if value and value != "Off" and field.checked is not False:
            yield f"{field.alternate_name or field.name}: {value}"


def box_of(rect: Any) -> Box:
    return _box_at(rect.x, rect.y, rect.width, rect.height)


def _box_at(left: float, top: float, width: float, height: float) -> Box:
    return Box(left, top, left + width, top + height)


def _strokes(page: ParsedPage) -> list[Box]:
    shapes = page.vector_graphics.shapes if page.vector_graphics else []
    drawn = [*segments_on(page), *(_box_at(*shape.bbox) for shape in shapes if not shape.has_curve)]
    marked = (
        box_of(rect)
        for each in page.annotations or ()
        if each.subtype.lower().replace("_", "") == "strikeout"
        for rect in each.quadpoint_rects or filter(None, [each.rect])
    )
    level = {
        Box(b.left, round(b.y), b.right, round(b.y))
        for b in drawn
        if b.height <= _THICKEST_STROKE < b.right - b.left
    }
    level |= {Box(box.left, box.y, box.right, box.y) for box in marked}
    middles = {
        round(item.y + item.height * share)
        for item in page.text_items
        for share in (*_MIDDLE, 0.46, 0.54, 0.61)
    }
    return [stroke for stroke in level if round(stroke.y) in middles]


def _links(page: ParsedPage) -> dict[str, list[Box]]:
    found: dict[str, list[Box]] = {}
    for each in page.annotations or ():
        if each.rect and (each.uri or "").startswith(("http://", "https://", "mailto:")):
            found.setdefault(str(each.uri).removeprefix("mailto:"), []).append(box_of(each.rect))
    return found if len(found) <= _MOST_LINKS else {}


def _crosses(stroke: Box, word: Box) -> bool:
    depth = (stroke.y - word.top) / (word.height or 1)
    overlap = min(stroke.right, word.right) - max(stroke.left, word.left)
    return _MIDDLE[0] <= depth <= _MIDDLE[1] and overlap > word.height / 4


def _keeps_to_its_words(stroke: Box, words: list[Box]) -> bool:
    if not (crossed := [box for box in words if _crosses(stroke, box)]):
        return False
    text, reach = around(crossed), _OVERHANG * crossed[0].height
    return text.left - reach <= stroke.left and stroke.right <= text.right + reach


def _parted(text: str, box: Box, strokes: list[Box]) -> tuple[str, str]:
    """The characters beside the strokes, and those under them. A line of Chinese is one word."""
    widths = [max(1, display_width(letter)) for letter in text]
    scale = (box.right - box.left) / (sum(widths) or 1)
    middles = (
        box.left + (end - own / 2) * scale
        for end, own in zip(accumulate(widths), widths, strict=True)
    )
    under = [any(each.left <= middle <= each.right for each in strokes) for middle in middles]
    pairs = list(zip(text, under, strict=True))
    return "".join(c for c, is_under in pairs if not is_under), "".join(
        c for c, is_under in pairs if is_under
    )


def rewrite_blocks(page: ParsedPage, changed: list[Box]) -> None:
    words: list[Word] = words_on(page) if changed else []
    for holder in holders_of_text(page)[1]:
        if (
            holder.bbox
            and not getattr(holder, "rows", None)
            and any(map(box_of(holder.bbox).holds, changed))
        ):
            own = list(filter(box_of(holder.bbox).holds, words))
            if getattr(holder, "lines", None):
                holder.lines = [text_of(line) for line in lines_of(own)]
            else:
                text = text_of(own).removeprefix(getattr(holder, "marker", None) or "")
                holder.text = as_markup(text)


def as_markup(text: str) -> str:
    """As the parser writes a block's text."""
    return _MARKUP.sub(r"\\\g<0>", text)
