"""Give each of the parser's blocks its words, and rebuild those that it has torn or spliced.

The parser goes by position alone, so it may run a caption into the column beside it, or box only
a heading's first line. The order in which the page is drawn tells such text apart.
"""

import math
import statistics
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise, permutations
from typing import NamedTuple

from liteparse.types import AnnotationRect, LayoutBlock

from citewise.documents.figures import is_caption
from citewise.documents.formats.pdf.annotations import as_markup, box_of
from citewise.documents.formats.pdf.listings import is_mostly_code
from citewise.documents.formats.pdf.text_layer import FORMULA, DrawingOrder, printed_letters
from citewise.documents.grids.aligned_columns import is_spread_out, phrases_of
from citewise.documents.grids.reading_order import columns_of, paragraphs_of, phrases_in
from citewise.documents.grids.words import Box, Line, Word, around, gap, lines_of, runs_of, text_of
from citewise.language.language import ENGLISH_STOPWORDS

_PROSE = ("paragraph", "heading", "list_item")
_MOST_ASTRAY = 0.03  # Of a block's letters.
_WIDEST_LEADING = 1.2  # Between two lines of a paragraph, in their height.
_SHORTEST_LINE = 12  # Of wrapped prose, in its height.
_MOSTLY = 0.6
_LEAST_GRAMMAR = 10  # Words, in a column.
_MOST_ACROSS = 0.02  # Of the words. In one column, a word of nearly every line is.
_WIDER, _LARGER = 1.3, 1.15
_FEWEST_WORDS, _FEWEST_STRAYS = 30, 12


class Worded(NamedTuple):
    block: LayoutBlock
    words: list[Word]


def with_their_words(
    blocks: list[LayoutBlock],
    words: list[Word],
    framed: set[Word],
    order: DrawingOrder | None,
    gutter: float | None,
) -> list[Worded]:
    """`framed` are the words of ruled tables, which stay where they are."""
    found = _by_position(blocks, words)
    found = [own for each in found for own in _captions_apart(each)]
    if order is None or not order.is_known:
        return found
    found = _with_true_boxes(found, _strays(found, words, framed), order)
    spliced = [
        _is_spliced(each, framed, order) or _spans_the_gutter(each, gutter, order) for each in found
    ]
    strays = " ".join(word.text for word in _strays(found, words, framed))
    if not any(spliced) and sum(map(str.isalpha, strays)) < _FEWEST_STRAYS:
        return found
    # Where the parser has mixed columns up, its other paragraphs are often single lines.
    kept = [
        Worded(each.block, [w for w in each.words if w in framed])
        if is_out or _is_plain(each, framed)
        else each
        for each, is_out in zip(found, spliced, strict=True)
    ]
    result = [each for each in kept if each.words]
    flows = _flows(order.sorted(_strays(kept, words, framed)))
    if not _are_mostly_prose(flows):  # A form is drawn in any order.
        return found
    for paragraph in (each for flow in flows for each in _paragraphs(flow)):
        rank = order.rank(paragraph.words[0])
        others = ((order.rank(each.words[0]), at + 1) for at, each in enumerate(result))
        _, place = max((each for each in others if 0 <= each[0] < rank), default=(0, 0))
        result.insert(place, paragraph)
    return result


def gutter_of(words: list[Word], width: float) -> float | None:
    """The middle of the page, if it has a column of words on either side."""
    worded = [word for word in words if word.text[0].isalpha()]
    across = sum(word.left <= width / 2 <= word.right for word in worded)
    # The halves of a wide table have no grammar.
    grammar = Counter(
        w.x < width / 2 for w in worded if w.text in ENGLISH_STOPWORDS or "的" in w.text
    )
    has_prose = min(grammar[True], grammar[False]) >= _LEAST_GRAMMAR
    return width / 2 if has_prose and across < _MOST_ACROSS * len(worded) else None


def area_of(block: LayoutBlock) -> Box:
    return box_of(block.bbox) if block.bbox else Box(0, 0, 0, 0)


def rectangle_around(words: list[Word]) -> AnnotationRect:
    box = around(words)
    return AnnotationRect(box.left, box.top, box.right - box.left, box.height)


def _by_position(blocks: list[LayoutBlock], words: list[Word]) -> list[Worded]:
    """Where boxes overlap, a word belongs to the smallest."""
    found = [Worded(block, []) for block in blocks if block.kind not in ("rule", "figure")]
    boxed = [(area_of(each.block), each.words) for each in found]
    boxed.sort(key=lambda pair: pair[0].height * (pair[0].right - pair[0].left))
    for word in words:
        x, y = word.x, word.y
        for box, own in boxed:
            if box.top <= y <= box.bottom and box.left <= x <= box.right:
                own.append(word)
                break
    return found


def _captions_apart(each: Worded) -> list[Worded]:
    """Those of figures that stand side by side."""
    if not is_caption(each.block.text or "") or not each.words:
        return [each]
    _, *later = phrases_of(lines_of(each.words)[0])
    edges = [phrase.left - phrase.height / 2 for phrase in later if is_caption(phrase.text)]
    spans = pairwise([-math.inf, *edges, math.inf] if edges else ())
    return [_paragraph([w for w in each.words if a < w.x <= b]) for a, b in spans] or [each]


def _paragraph(words: list[Word], text: str = "") -> Worded:
    text = as_markup(text or text_of(words))
    return Worded(LayoutBlock("paragraph", text=text, bbox=rectangle_around(words)), words)


def _text_of(block: LayoutBlock) -> str:
    return f"{block.marker or ''} {block.text or ''}"


def _strays(found: list[Worded], words: list[Word], framed: set[Word]) -> list[Word]:
    taken = framed.union(*(each.words for each in found))
    return [word for word in words if word not in taken]


def _with_true_boxes(found: list[Worded], strays: list[Word], order: DrawingOrder) -> list[Worded]:
    """A block takes the rest of its words from the strays, or from a block whose box has them."""
    lacking = [at for at, each in enumerate(found) if _surplus(each) < 0]
    if not lacking:
        return found
    offered = (word for each in found if _surplus(each) for word in each.words)
    drawn = order.sorted([*strays, *offered])
    letters = [printed_letters(word.text) for word in drawn]
    text, owners = "".join(letters), [at for at, own in enumerate(letters) for _ in own]
    mended: dict[int, Worded] = {}
    for at in lacking:
        block, words = found[at]
        if text.count(wanted := printed_letters(_text_of(block))) == 1:
            start = text.index(wanted)
            own = drawn[owners[start] : owners[start + len(wanted) - 1] + 1]
            own += [word for word in words if word not in own and not printed_letters(word.text)]
            mended[at] = Worded(replace(block, bbox=rectangle_around(own)), own)
    taken = {word for each in mended.values() for word in each.words}
    return [
        mended.get(at) or Worded(block, [word for word in own if word not in taken])
        for at, (block, own) in enumerate(found)
    ]


def _surplus(each: Worded) -> int:
    """How many more letters its words have than its text, if that is more than a few."""
    if each.block.kind not in _PROSE or FORMULA.search(each.block.text or ""):
        return 0
    texts = _text_of(each.block), " ".join(word.text for word in each.words)
    read, there = (len(printed_letters(text)) for text in texts)
    return there - read if abs(there - read) > _MOST_ASTRAY * there else 0


def _is_spliced(each: Worded, framed: set[Word], order: DrawingOrder) -> bool:
    """It has wrapped prose, and words that stand beside that or are missing from within it."""
    block, words = each
    is_a_table = block.kind == "table" or not framed.isdisjoint(words)
    is_as_drawn = all(map(order.has, FORMULA.split(block.text or "")))
    if is_a_table:
        words = [word for word in words if word not in framed]
        is_ruled = len(words) < len(each.words)
        if len(words) < _FEWEST_WORDS or not (is_ruled or len(columns_of(phrases_in(words))) > 1):
            return False
    elif block.kind not in _PROSE or (is_as_drawn and _surplus(each) <= 0):
        return False
    flows = [(around([*chain(*flow)]), _is_prose(flow)) for flow in _flows(order.sorted(words))]
    if not is_a_table and _surplus(each) > 0:
        return any(is_prose for _, is_prose in flows)
    return any(
        is_prose and (is_too or not is_a_table) and one.top < other.y < one.bottom
        for (one, is_prose), (other, is_too) in permutations(flows, 2)
    )


def _spans_the_gutter(each: Worded, gutter: float | None, order: DrawingOrder) -> bool:
    """It is a table only in that one column's prose stands beside something in the other."""
    box = area_of(each.block)
    if not gutter or each.block.kind != "table" or not box.left < gutter < box.right:
        return False
    flows = filter(_is_prose, _flows(order.sorted(each.words)))
    return any(not own.left < gutter < own.right for own in (around([*chain(*f)]) for f in flows))


def _is_plain(each: Worded, framed: set[Word]) -> bool:
    """A paragraph with no formula, which its words would lack, and no row of a table."""
    is_words = each.block.kind == "paragraph" and not FORMULA.search(each.block.text or "")
    is_words = is_words and not is_mostly_code(each.words)
    lines = lines_of(each.words)
    return (
        is_words and framed.isdisjoint(each.words) and 2 * sum(map(_is_a_row, lines)) < len(lines)
    )


def _is_a_row(line: Line) -> bool:
    return sum(gap(a, b) > 1 for a, b in pairwise(line)) > 1


def _is_prose(flow: list[Line]) -> bool:
    box = around(flow[len(flow) > 2])  # The first line may be a short heading.
    is_wrapped = len(flow) > 1 and box.right - box.left > _SHORTEST_LINE * box.height
    return is_wrapped and 2 * sum(map(is_spread_out, flow)) < len(flow)


def _flows(words: list[Word]) -> list[list[Line]]:
    """Lines that are drawn one after another and stand together, with whatever lies among them."""
    flows: list[list[Line]] = []
    for run in runs_of(words):
        last, box = around(flows[-1][-1]) if flows else None, around(run)
        if last and _goes_on(last, box):
            flows[-1][-1] += run
        elif last and _stands_under(last, box):
            flows[-1].append(run)
        else:
            flows.append([run])
    kept: dict[Box, list[Line]] = {}
    for flow in sorted(flows, key=lambda lines: -sum(map(len, lines))):
        box = around([*chain(*flow)])
        outer = next((lines for other, lines in kept.items() if _contains(other, box)), None)
        for word in chain(*flow) if outer else ():
            min(outer or [], key=lambda line: abs(line[0].y - word.y)).append(word)
        kept |= {} if outer else {box: flow}
    return [[sorted(line, key=lambda word: word.left) for line in flow] for flow in kept.values()]


def _goes_on(line: Box, run: Box) -> bool:
    """As after a tab, or a raised or lowered mark."""
    return abs(line.y - run.y) < 0.7 * line.height and run.left > line.right - line.height


def _stands_under(above: Box, line: Box) -> bool:
    overlaps = above.left < line.right and line.left < above.right
    room = _WIDEST_LEADING * min(above.height, line.height)
    return overlaps and line.y > above.y and line.top - above.bottom <= room


def _contains(outer: Box, inner: Box) -> bool:
    is_within = outer.left <= inner.left and inner.right <= outer.right
    return is_within and outer.top <= inner.y <= outer.bottom


def _are_mostly_prose(flows: list[list[Line]]) -> bool:
    sizes: Counter[bool] = Counter()
    for flow in flows:
        sizes[_is_prose(flow)] += sum(len(word.text) for word in chain(*flow))
    return sizes[True] > _MOSTLY * sizes.total()


def _top(line: Line) -> float:
    return statistics.median(word.top for word in line)


def _paragraphs(flow: list[Line]) -> Iterator[Worded]:
    """One begins at a wider gap, in other type, or after a line that stops short."""
    gaps = [
        (_top(b) - _top(a)) / (statistics.median(w.height for w in a) or 1)
        for a, b in pairwise(flow)
    ]
    groups, usual = [flow[:1]], statistics.median_low(gaps or [0])
    for step, (above, line) in zip(gaps, pairwise(flow), strict=True):
        sizes = [statistics.median(word.size for word in each) for each in (above, line)]
        groups += [[]] if step > _WIDER * usual or max(sizes) > _LARGER * min(sizes) else []
        groups[-1].append(line)
    for text, own in chain.from_iterable(map(paragraphs_of, groups)):
        yield _paragraph(own, text)
