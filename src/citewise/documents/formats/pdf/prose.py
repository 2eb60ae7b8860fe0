"""Headings and paragraphs, where the parser has them wrong."""

import re
from collections import defaultdict
from dataclasses import replace

from citewise.documents.formats.pdf.layout import Piece
from citewise.documents.formats.pdf.text_layer import FORMULA
from citewise.documents.grids.words import joined
from citewise.language.labels import opening_label
from citewise.language.language import HAN
from citewise.language.sentences import sentence_spans
from citewise.language.sizes import display_width

_WIDEST_HEADING = 90
_SCALES = {1: 2.0, 2: 1.5, 3: 1.3}  # A heading level, and its least size against the body text.
_WORD = re.compile(rf"[A-Za-z]{{3}}|[{HAN}]")
_PROSE = re.compile(r"[，。；=]|[a-z]{2}\. [A-Z]|[-,.]$")
_EQUALS = re.compile(r"[=≈≤≥←]|\\(?:leftarrow|leq|geq)")
_UNFINISHED = re.compile(r"[\w,，、-]$")
_CONTINUATION = re.compile(rf"[a-z{HAN}]")
_OPENS_A_PARAGRAPH = re.compile(r"[一二三四五六七八九十]+、|[表图] ?\d|单位[:：]")
_SHORTEST_WRAPPED_LINE = 40
_MOST_PIECES_BETWEEN = 25
_FEWEST_NUMBERED = 3
_NEVER_LAST = ("a", "an", "the", "of", "in", "to", "by", "with", "for", "on", "from", "than")
_NEVER_WRAPPED = ("choices", "code", "note")


def with_true_headings(pieces: list[Piece], body_size: float) -> list[Piece]:
    """A large line with nothing under it, such as a list of authors, is text worth keeping."""
    result: list[Piece] = []
    next_level: int | None = 0
    pieces = _whole_headings(pieces)
    found = [
        None if _runs_on(piece, following, body_size) else _heading_level(piece, body_size)
        for piece, following in zip(pieces, [*pieces[1:], *pieces[-1:]], strict=True)
    ]
    levels = _by_size(pieces, found, body_size)
    levels = _by_numbering(pieces, levels, body_size)
    for piece, level in zip(reversed(pieces), reversed(levels), strict=True):
        heads_something = level is not None and (next_level is None or next_level > level)
        next_level = level if heads_something else None
        result.append(replace(piece, level=next_level))
    return result[::-1]


def title_of(pieces: list[Piece], body_size: float) -> str:
    first_page = (piece for piece in pieces if piece.page == 1)
    return next((p.text for p in first_page if _heading_level(p, body_size) == 1), "")


def rejoined(pieces: list[Piece]) -> list[Piece]:
    """Paragraphs that end in mid-sentence. Across pages, only the rest of that sentence moves."""
    result: list[Piece] = []
    for piece in pieces:
        start = _start_of(piece, result)
        if result and _labels(result[-1], piece):
            result[-1] = replace(piece, text=f"{result[-1].text} {piece.text}")
        elif start is None:
            result.append(piece)
        else:
            first = result[start]
            adjoins = first.page == piece.page and first is result[-1]
            end = len(piece.text) if adjoins else sentence_spans(piece.text)[0][1]
            result[start] = replace(
                first, text=joined(first.text, piece.text[:end]), areas=first.areas + piece.areas
            )
            if rest := piece.text[end:].strip():
                result.append(replace(piece, text=rest))
    return result


def _start_of(piece: Piece, before: list[Piece]) -> int | None:
    """Footnotes, figures and tables come between one column's last words and the next's first."""
    if piece.level or not piece.text or piece.kind in _NEVER_WRAPPED:
        return None
    reach = _MOST_PIECES_BETWEEN if re.match("[a-z]", piece.text) else 1
    for index in range(len(before) - 1, max(-1, len(before) - 1 - reach), -1):
        earlier = before[index]
        if earlier.level or earlier.kind == "code" or _is_an_equation(earlier):
            break
        if (reach == 1 or earlier.size == piece.size or earlier is before[-1]) and _continues(
            earlier, piece
        ):
            return index
        is_long = display_width(earlier.text) >= _SHORTEST_WRAPPED_LINE
        is_body = earlier.size == piece.size and not _is_a_caption(earlier)
        if is_body and (is_long or earlier.kind == "list_item"):
            break
    return None


def _is_a_caption(piece: Piece) -> bool:
    label = opening_label(piece.text)
    return label is not None and label.kind in ("figure", "table")


def _is_an_equation(piece: Piece) -> bool:
    """It is part of the sentence around it, which must not be closed up without it."""
    return len(_WORD.findall(FORMULA.sub("", piece.text))) < 3 and bool(_EQUALS.search(piece.text))


def _whole_headings(pieces: list[Piece]) -> list[Piece]:
    result: list[Piece] = []
    for piece in pieces:
        last = result[-1] if result else piece
        alike = (last.kind, last.level, last.page) == ("heading", piece.level, piece.page)
        if result and alike and piece.text[0].islower():
            result[-1] = replace(last, text=joined(last.text, piece.text))
        else:
            result.append(piece)
    return result


def _heading_level(piece: Piece, body_size: float) -> int | None:
    """The parser takes prose in a second font for a heading, and misses headings in a rare size."""
    plausible = display_width(piece.text) <= _WIDEST_HEADING and not _PROSE.search(piece.text)
    if piece.kind == "heading":
        return piece.level if plausible or piece.level == 1 else None
    if piece.kind == "note":
        return None
    if plausible and piece.text.isupper() and _is_capital_heading(piece.text):
        return 2
    if piece.kind != "paragraph" or not plausible or not _WORD.search(piece.text):
        return None
    scale = piece.size / (body_size or 1)
    return next((level for level, least in _SCALES.items() if scale >= least), None)


def _runs_on(piece: Piece, following: Piece, body_size: float) -> bool:
    """A long line in the body's size, whose sentence goes on in the next."""
    is_a_line = len(piece.text) >= _SHORTEST_WRAPPED_LINE and piece.size <= body_size
    return is_a_line and following.kind == "paragraph" and following.text[:1].islower()


def _is_capital_heading(text: str) -> bool:
    """Many papers set "II. METHOD" in small capitals, no larger than the text."""
    label, words = opening_label(text), text.split()
    if len(words) == 1:
        return text in ("ABSTRACT", "REFERENCES")
    worded = all(word.isalpha() for word in words[1:]) and bool(_WORD.search(words[-1]))
    return label is not None and label.kind == "section" and worded


def _by_size(pieces: list[Piece], levels: list[int | None], body_size: float) -> list[int | None]:
    """Unnumbered headings in one large size are siblings, whatever follows each."""
    alike: dict[float, list[int]] = defaultdict(list)
    sizes = [p.size * (p.size > body_size and not _is_numbered(p.text)) for p in pieces]
    for size, level in zip(sizes, levels, strict=True):
        alike[size] += [level] if level else []
    shared: dict[tuple[float, int], int] = {}
    for size, found in alike.items():  # One heading at the top level is the title.
        top = [level for level in found if level > 1] if found.count(1) == 1 else found
        shared |= {(size, level): min(top) for level in top if size}
    return [
        level and shared.get((size, level), level)
        for size, level in zip(sizes, levels, strict=True)
    ]


def _by_numbering(
    pieces: list[Piece], levels: list[int | None], body_size: float
) -> list[int | None]:
    """Where the headings are numbered, a bold line with no number and no larger type is text."""
    headed = [(piece, level) for piece, level in zip(pieces, levels, strict=True) if level]
    numbered = [level for piece, level in headed if _is_numbered(piece.text)]
    if len(numbered) < max(_FEWEST_NUMBERED, len(headed) / 3):
        return levels
    top = min(numbered)
    return [
        None
        if level
        and not _is_numbered(piece.text)
        and level >= top
        and _is_plain(piece, body_size)
        and (level > top or display_width(piece.text) >= _SHORTEST_WRAPPED_LINE)
        else level
        for piece, level in zip(pieces, levels, strict=True)
    ]


def _is_numbered(text: str) -> bool:
    return bool(opening_label(text) or _OPENS_A_PARAGRAPH.match(text) or text[:1] in "(（")


def _is_plain(piece: Piece, body_size: float) -> bool:
    return piece.size <= body_size and not piece.text.isupper()


def _labels(question: Piece, choices: Piece) -> bool:
    is_text = bool(question.text) and not question.level and question.kind != "choices"
    return is_text and choices.kind == "choices" and not choices.text[0].isalnum()


def _cannot_end(first: Piece, second: Piece) -> bool:
    """No paragraph ends in "the", so what follows in the same type is its rest, capital or not."""
    is_prose = second.kind == "paragraph" and second.size == first.size
    is_long = len(second.text) >= _SHORTEST_WRAPPED_LINE and not opening_label(second.text)
    return is_prose and is_long and first.text.rpartition(" ")[2] in _NEVER_LAST


def _continues(first: Piece, second: Piece) -> bool:
    return (
        first.kind not in _NEVER_WRAPPED
        and second.kind not in _NEVER_WRAPPED
        and display_width(first.text) >= _SHORTEST_WRAPPED_LINE
        and bool(_UNFINISHED.search(first.text))
        and not (second.margin == "bottom" and second.size < first.size)  # A footer.
        and bool(_CONTINUATION.match(second.text) or _cannot_end(first, second))
        and not _OPENS_A_PARAGRAPH.match(second.text)
    )
