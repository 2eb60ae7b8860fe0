"""Give each of the parser's blocks its words, and rebuild those that it has torn or spliced.

The parser goes by position alone, so it may run a caption into the column beside it, or box only
a heading's first line. The order in which the page is drawn tells such text apart.
"""

import statistics
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise
from typing import NamedTuple

from liteparse.types import AnnotationRect, LayoutBlock

from citewise.documents.formats.pdf.annotations import as_markup, box_of
from citewise.documents.formats.pdf.text_layer import FORMULA, DrawingOrder, printed_letters
from citewise.documents.grids.reading_order import columns_of, paragraphs_of, phrases_in
from citewise.documents.grids.words import Box, Line, Word, around, lines_of, runs_of

_PROSE = ("paragraph", "heading", "list_item")
_MOST_ASTRAY = 0.03  # Of a block's letters.
_WIDEST_LEADING = 1.2  # Between two lines of a paragraph, in their height.
_SHORTEST_LINE = 12  # Of wrapped prose, in its height.
_MOSTLY = 0.6
_WIDER, _LARGER = 1.3, 1.15
_FEWEST_LINES = 3
_LONGEST_SYMBOL = 3


class Worded(NamedTuple):
    block: LayoutBlock
    words: list[Word]


def with_their_words(
    blocks: list[LayoutBlock], words: list[Word], framed: set[Word], order: DrawingOrder | None
) -> list[Worded]:
    """`framed` are the words of ruled tables, which stay where they are."""
    found = _by_position(blocks, words)
    if order is None or _is_whole(found, words, framed, order):
        return found
    ranks = order.of(words)
    found = _with_true_boxes(found, ranks, framed, order)
    if _is_whole(found, words, framed, order):
        return found
    # Where the parser has mixed columns up, its other paragraphs are often single lines.
    kept = [Worded(each.block, _words_kept(each, framed, order)) for each in found]
    taken = framed.union(*(each.words for each in kept))
    loose = [word for word in words if word not in taken]
    flows = _flows(sorted(loose, key=lambda word: (ranks.get(word, 0), word.left)))
    if not ranks or not _are_mostly_prose(flows):  # A form is drawn in any order.
        return found
    result = [each for each in kept if each.words]
    for paragraph in (each for flow in flows for each in _paragraphs(flow)):
        rank = ranks.get(paragraph.words[0], 0)
        others = ((ranks.get(each.words[0], rank), at + 1) for at, each in enumerate(result))
        _, place = max((each for each in others if each[0] < rank), default=(0, 0))
        result.insert(place, paragraph)
    return result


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


def _text_of(block: LayoutBlock) -> str:
    return f"{block.marker or ''} {block.text or ''}"


def _is_whole(
    found: list[Worded], words: list[Word], framed: set[Word], order: DrawingOrder
) -> bool:
    taken = framed.union(*(each.words for each in found))
    strays = sum(len(printed_letters(word.text)) for word in words if word not in taken)
    return strays <= _LONGEST_SYMBOL and all(_is_sound(each, framed, order) for each in found)


def _is_sound(each: Worded, framed: set[Word], order: DrawingOrder) -> bool:
    """Its text has its own words and no others, as they are drawn."""
    block, words = each
    if not framed.isdisjoint(words):
        return len(lines_of(word for word in words if word not in framed)) < _FEWEST_LINES
    if block.kind == "table":
        return len(columns_of(phrases_in(words))) < 2
    if block.kind not in _PROSE:
        return True
    if FORMULA.search(text := block.text or ""):  # Its symbols are written as TeX.
        long_words = (w.text for w in words if w.text.isalpha() and len(w.text) > _LONGEST_SYMBOL)
        has_all = all(map(printed_letters(text).__contains__, map(printed_letters, long_words)))
        return has_all and all(map(order.has, FORMULA.split(text)))
    texts = _text_of(block), " ".join(word.text for word in words)
    read, there = (Counter(printed_letters(text)) for text in texts)
    astray = (read - there).total() + (there - read).total()
    return astray <= _MOST_ASTRAY * there.total() and order.has(text)


def _words_kept(each: Worded, framed: set[Word], order: DrawingOrder) -> list[Word]:
    is_plain = each.block.kind == "paragraph" and not FORMULA.search(each.block.text or "")
    is_kept = not is_plain and _is_sound(each, framed, order)
    return [word for word in each.words if is_kept or word in framed]


def _with_true_boxes(
    found: list[Worded],
    ranks: dict[Word, int],
    framed: set[Word],
    order: DrawingOrder,
) -> list[Worded]:
    """A block whose text is drawn in one piece takes just those words, from whoever had them."""
    drawn = sorted(ranks, key=lambda word: (ranks[word], word.left))
    letters = [printed_letters(word.text) for word in drawn]
    text, owners = "".join(letters), [at for at, own in enumerate(letters) for _ in own]
    mended: dict[int, Worded] = {}
    for at, each in enumerate(found):
        wanted = printed_letters(_text_of(each.block))
        if wanted and not _is_sound(each, framed, order) and text.count(wanted) == 1:
            start = text.index(wanted)
            own = drawn[owners[start] : owners[start + len(wanted) - 1] + 1]
            own += (w for w in each.words if w not in own and not printed_letters(w.text))
            mended[at] = Worded(replace(each.block, bbox=rectangle_around(own)), own)
    taken = {word for each in mended.values() for word in each.words}
    return [
        mended.get(at) or Worded(block, [word for word in own if word not in taken])
        for at, (block, own) in enumerate(found)
    ]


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
    """As after a raised or lowered mark."""
    return abs(line.y - run.y) < 0.7 * line.height and abs(run.left - line.right) < line.height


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
        box = around(flow[len(flow) > 2])  # The first line may be a short heading.
        is_prose = len(flow) > 1 and box.right - box.left > _SHORTEST_LINE * box.height
        sizes[is_prose] += sum(len(word.text) for word in chain(*flow))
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
    for gap, (above, line) in zip(gaps, pairwise(flow), strict=True):
        sizes = [statistics.median(word.size for word in each) for each in (above, line)]
        groups += [[]] if gap > _WIDER * usual or max(sizes) > _LARGER * min(sizes) else []
        groups[-1].append(line)
    for text, own in chain.from_iterable(map(paragraphs_of, groups)):
        block = LayoutBlock("paragraph", text=as_markup(text), bbox=rectangle_around(own))
        yield Worded(block, own)
