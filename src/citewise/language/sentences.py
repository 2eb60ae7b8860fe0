"""Split text into sentences, as offsets, so that quotations stay verbatim."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import pairwise

from citewise.core.items import GRID_LINES, Item, Span
from citewise.language.language import HAN_CHARACTER
from citewise.language.sizes import display_width

_CLOSERS = "\"'”’」』）)\\]】*_"
_NOTE_MARKS = r"(?:\[\d{1,3}\])*"
_ENDING = re.compile(
    rf"[。！？]+[{_CLOSERS}]*{_NOTE_MARKS}"
    rf"|(?<![.!?])(?P<latin>[.!?]+)[{_CLOSERS}]*{_NOTE_MARKS}(?=\s|{HAN_CHARACTER.pattern})"
)
_TITLE_OF_WORK = re.compile(r"《[^《》\n]{1,60}》")
_WORD_BEFORE = re.compile(r"[\w.]*$")
_ITEM_NUMBER = re.compile(r"[.:!?] +\d\d?$")  # As in "Steps: 1. Open it. 2. Close it."
_NEXT_CHARACTER = re.compile(r"\s*(\S?)")
_ABBREVIATION = re.compile(
    r"[A-Z]|(?:[A-Za-z]{1,2}\.)+[A-Za-z]|Mrs?|Ms|Dr|Prof|St|Mt|Ft|Jr|Sr|Rev|Hon|Gen|Col|Lt|Sgt|Capt"
    r"|vs?|cf|ca?|approx"
)
_ABBREVIATION_BEFORE_NUMBER = re.compile(
    r"Nos?|(?i:figs?|eqs?|sec|ch|art|vol|pp?|al|tab|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)"
)
_LINE_BREAK = re.compile(r"\n\s*")
WRAPPED_LINE_WIDTH = 50

_CLAUSE_END = re.compile(r"[,;.!?]\s+|[，；。！？\n]")


def sentence_spans(text: str, items: Sequence[Item] = ()) -> list[Span]:
    """Spans that cover all but the white space. List items and table rows count as sentences."""
    rows = {item.start for item in items if item.kind in GRID_LINES}
    markers = {item.start: len(item.marker) for item in items if item.kind == "list item"}
    spans: list[Span] = []
    for edges in pairwise([0, *_hard_breaks(text, rows, markers), len(text)]):
        start, end = trim(text, edges)
        ends = () if start in rows else _sentence_ends(text[start:end], markers.get(start, 0))
        spans += (trim(text, span) for span in pairwise([start, *(start + n for n in ends), end]))
    return [(start, end) for start, end in spans if start < end]


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def trim(text: str, span: Span) -> Span:
    piece = text[span[0] : span[1]]
    start = span[0] + len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())


def _hard_breaks(text: str, rows: Container[int], markers: Container[int]) -> Iterator[int]:
    """Line breaks that end something, unlike those where an editor wrapped a long line."""
    line_start = 0
    for match in _LINE_BREAK.finditer(text):
        line, following = text[line_start : match.start()], text[match.end() : match.end() + 1]
        # The text may be an excerpt that begins in the middle of a line.
        short = line_start > 0 and display_width(line) < WRAPPED_LINE_WIDTH
        is_row, line_start = line_start in rows, match.end()
        if (
            match[0].count("\n") > 1
            or is_row
            or line_start in rows
            or line_start in markers
            or (short and not _runs_on(line, following))
        ):
            yield match.start()


def _runs_on(line: str, following: str) -> bool:
    return following[:1].islower() or line.rstrip().endswith((",", "，", "、"))


def _sentence_ends(line: str, after_marker: int) -> Iterator[int]:
    masked = _TITLE_OF_WORK.sub(lambda title: "x" * len(title[0]), line)
    for match in _ENDING.finditer(masked, after_marker):
        if not match["latin"] or _ends_latin_sentence(masked, match):
            yield match.end()


def _ends_latin_sentence(text: str, ending: re.Match[str]) -> bool:
    after = _NEXT_CHARACTER.match(text, ending.end())
    following = after[1] if after else ""
    if following.islower() or following in (",", ";", ")"):
        return False
    if ending[0] != ".":
        return True
    before = _WORD_BEFORE.search(text[max(0, ending.start() - 12) : ending.start()])
    word = before[0] if before else ""
    if _ABBREVIATION.fullmatch(word) or _ITEM_NUMBER.search(
        text[max(0, ending.start() - 6) : ending.start()]
    ):
        return False
    numbered = following.isdigit() or following in "(["
    return not (numbered and _ABBREVIATION_BEFORE_NUMBER.fullmatch(word))


def clauses(message: str) -> list[str]:
    return [part.strip() for part in _CLAUSE_END.split(message) if any(map(str.isalnum, part))]
