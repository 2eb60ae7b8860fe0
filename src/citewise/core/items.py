"""A text with its structure as types, so that nothing after the readers has to parse it."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

Span = tuple[int, int]
Area = tuple[int, float, float, float, float]  # A page; then left, top, width and height, 0 to 1.
# A table is its caption, header, the rule under that, rows, and notes between them.
ItemKind = Literal["list item", "listing", "caption", "header", "rule", "row", "note", "figure"]

GRID_LINES: tuple[ItemKind, ...] = ("header", "rule", "row")

# What readers note about a file. Without `passage` and its pydantic, they start twice as fast.
DatedBy = Literal["", "front matter", "mail header", "file name", "properties"]


@dataclass(frozen=True)
class Item:
    """Where in a text it lies. One that was cut starts before the text, or ends after it."""

    kind: ItemKind
    start: int
    end: int
    cells: tuple[str, ...] = ()  # Of a header or a row.
    number: int | None = None  # Of a row or a note, as a spreadsheet shows it.
    marker: str = ""  # Of a list item, such as "2. "; or a listing's fence.
    indent: int = 0
    areas: tuple[Area, ...] = ()  # Where a PDF draws a row.
    picture: int = 0  # A figure's, counted through the document from 1. With 0, none is stored.
    description: str = ""  # Of that picture, by a chat model.

    def moved(self, by: int) -> "Item":
        moved = object.__new__(
            Item
        )  # `replace` takes five times as long, and this is called often.
        vars(moved).update(vars(self), start=self.start + by, end=self.end + by)
        return moved


@dataclass(frozen=True)
class Content:
    """Text as models and people read it, with its items in order. The rest of it is paragraphs."""

    text: str
    items: tuple[Item, ...] = ()

    @classmethod
    def line(cls, kind: ItemKind, text: str, cells: Sequence[str] = (), **rest: Any) -> "Content":
        return cls(text, (Item(kind, 0, len(text), tuple(cells), **rest),) if text else ())

    @classmethod
    def joined(cls, parts: Iterable[tuple[str, "Content"]]) -> "Content":
        """Each part after its joint, but for the first. An item that was cut becomes whole."""
        texts: list[str] = []
        items: list[Item] = []
        size, cut = 0, dict[ItemKind, int]()
        for joint, part in parts:
            texts += [joint, part.text] if texts else [part.text]
            end, start = size, size + len(joint) if len(texts) > 1 else 0
            size, still_cut = start + len(part.text), {}
            for item in (each.moved(start) for each in part.items):
                if item.start < start and item.kind in cut:
                    at = cut.pop(item.kind)
                    items[at] = replace(items[at], end=item.end)
                else:
                    at = len(items)
                    items.append(replace(item, start=start) if 0 < start > item.start else item)
                if item.end > size:
                    still_cut[item.kind] = at
            for at in cut.values():  # Its rest did not follow.
                items[at] = replace(items[at], end=end)
            cut = still_cut
        return cls("".join(texts), tuple(items))

    def part(self, start: int, end: int | None = None) -> "Content":
        end = len(self.text) if end is None else end
        inside = (
            item.moved(-start) for item in self.items if item.start < end and start < item.end
        )
        return Content(self.text[start:end], tuple(inside))

    def find(self, words: str) -> "Content":
        """The part that has these words, or the words alone if none has."""
        start = self.text.find(words)
        return self.part(start, start + len(words)) if start >= 0 else Content(words)

    def with_inserted(self, at: int, text: str) -> "Content":
        def shifted(item: Item) -> Item:
            if item.start >= at:
                return item.moved(len(text))
            return replace(item, end=item.end + len(text)) if item.end >= at else item

        return Content(self.text[:at] + text + self.text[at:], tuple(map(shifted, self.items)))

    def of_kind(self, *kinds: ItemKind) -> list[Item]:
        return [item for item in self.items if item.kind in kinds]

    def text_of(self, item: Item) -> str:
        return self.text[max(0, item.start) : item.end]

    def opening(self, *kinds: ItemKind) -> Item | None:
        """The item that the text opens with, if it is of one of these kinds."""
        start = len(self.text) - len(self.text.lstrip())
        return next((i for i in self.items if i.start == start and i.kind in kinds), None)

    @property
    def listings(self) -> list[Span]:
        """With their indents, as far as they lie in the text."""
        found = self.of_kind("listing")
        return [(max(0, i.start - i.indent), min(i.end, len(self.text))) for i in found]

    @property
    def top(self) -> str:
        """The caption and header that its rows stand under. Empty unless it is all one table."""
        if not self.items or self.items[0].start or self.items[0].kind not in ("caption", "header"):
            return ""
        body = self.of_kind("row", "note")
        has_rows = any(item.kind == "row" for item in body)
        return self.text[: body[0].start] if has_rows and body[-1].end >= len(self.text) else ""

    @property
    def body(self) -> "Content":
        """A table's rows without their top. Any other text is all body."""
        return self.part(len(self.top))

    @property
    def column_names(self) -> tuple[str, ...]:
        """Empty unless it is a table with a header."""
        return next((item.cells for item in self.of_kind("header")), ()) if self.top else ()

    def under_top(self, parts: Iterable["Content"]) -> "Content":
        """These parts, one on each line, under this table's caption and header."""
        rows = Content.joined(("\n", part) for part in parts)
        return Content.joined([("", self.part(0, len(self.top))), ("", rows)]) if self.top else rows

    def as_prose(self) -> str:
        """Each cell named by its column. Rerankers learned from prose, and misjudge a grid."""
        texts, done = [], 0
        header, before = None, None
        for item in self.of_kind(*GRID_LINES):
            if item.kind == "header":
                header = item
            elif before is None or self.text[before.end : item.start].strip(" \t") != "\n":
                header = None
            elif header and item.kind == "row":
                texts += [self.text[done : header.start] if done <= header.start else "\n"]
                texts += [_row_as_prose(header.cells, item.cells)]
                done = item.end
            before = item
        return "".join([*texts, self.text[done:]])


class Cutter:
    """Cuts a long text from start to end, without going through all its items for each part."""

    def __init__(self, content: Content) -> None:
        self._text, self._waiting, self._reached = content.text, deque(content.items), list[Item]()

    def next(self, start: int, end: int) -> Content:
        self._reached = [item for item in self._reached if item.end > start]
        while self._waiting and self._waiting[0].start < end:
            self._reached.append(self._waiting.popleft())
        return Content(self._text, tuple(self._reached)).part(start, end)


def row_text(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def header_text(names: Sequence[str]) -> str:
    return f"{row_text(names)}\n|{'-|' * len(names)}"


def _row_as_prose(names: Sequence[str], cells: Sequence[str]) -> str:
    pairs = zip([*names, *[""] * len(cells)], cells, strict=False)
    return ", ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell) + "."


def fenced(code: str) -> str:
    """As a listing, with a fence that is longer than any run of backticks in it."""
    fence = "```"
    while fence in code:
        fence += "`"
    return f"{fence}\n{code}\n{fence}"
