"""PDF, through liteparse's layout blocks."""

import re
import threading
from collections import Counter

from liteparse import LiteParse, ParseError
from liteparse.types import LayoutBlock, ParsedPage, TextItem

from citewise.documents.document import Block, Document, Heading
from citewise.errors import UnreadableFileError
from citewise.text.language import HAN
from citewise.text.sentences import display_width

MAX_PAGES = 5000

_WIDEST_HEADING = 90
_SCALES = {1: 2.0, 2: 1.5, 3: 1.3}  # A heading level, and its least size against the body text.
_WORD = re.compile(rf"[A-Za-z]{{3}}|[{HAN}]")
_CHINESE = rf"[{HAN}，。；：、！？（）《》“”]"
_WRAP_SPACE = re.compile(rf"(?<={_CHINESE}) (?={_CHINESE})")
_EMPHASIS_OR_ESCAPE = re.compile(r"\\([\\*_`])|\*+")
_PROSE = re.compile(r"[，。；=]|[a-z]{2}\. [A-Z]|[-,.]$")
_UNFINISHED = re.compile(r"[\w,，、-]$")
_CONTINUATION = re.compile(rf"[a-z{HAN}]")
_SHORTEST_WRAPPED_LINE = 40

# A block, and its level if it is a heading.
_Part = tuple[Block, int | None]

# PDFium is not thread-safe.
_pdfium_lock = threading.Lock()


def read_pdf(data: bytes) -> Document:
    pages = _parse(data)
    parts = _parts(pages)
    if not parts:
        raise UnreadableFileError("it has no text layer, as with a scan; run OCR on it first")
    unread = [str(page.page_num) for page in pages if not page.text.strip()]
    warnings = [f"no text was found on page {', '.join(unread)}"] if unread else []
    title = next((block.text for block, level in parts if level == 1 and block.page == 1), "")
    return Document(_rejoin_wrapped(_demote_empty_headings(parts)), title, warnings)


def _parse(data: bytes) -> list[ParsedPage]:
    # liteparse would hand anything else to an office converter.
    if b"%PDF-" not in data[:1024]:
        raise UnreadableFileError("it is not a PDF, despite its name; export it again")
    parser = LiteParse(
        ocr_enabled=False,  # It would download language data.
        output_format="markdown",
        extract_blocks=True,
        extract_links=False,
        keep_headers_footers=True,
        max_pages=MAX_PAGES,
        quiet=True,
    )
    try:
        with _pdfium_lock:
            result = parser.parse(data[data.index(b"%PDF-") :])
    except ParseError as error:
        if "password" in str(error):
            raise UnreadableFileError("it needs a password; save a copy without one") from error
        raise UnreadableFileError(f"it is damaged ({error}); export it again") from error
    if result.total_pages > MAX_PAGES:
        raise UnreadableFileError(f"it has over {MAX_PAGES:,} pages; split it")
    return list(result.pages)


def _parts(pages: list[ParsedPage]) -> list[_Part]:
    body_size = _commonest_size([item for page in pages for item in page.text_items])
    blocks = ((page, block, _text_of(block)) for page in pages for block in page.blocks or [])
    return [
        (Block(text, page.page_num), _heading_level(block, text, page, body_size))
        for page, block, text in blocks
        if text.strip()
    ]


def _heading_level(block: LayoutBlock, text: str, page: ParsedPage, body_size: float) -> int | None:
    """The parser takes prose in a second font for a heading, and misses headings in a rare size."""
    plausible = display_width(text) <= _WIDEST_HEADING and not _PROSE.search(text)
    if block.kind == "heading":
        return block.level if plausible or block.level == 1 else None
    if block.kind != "paragraph" or not plausible or not _WORD.search(text):
        return None
    scale = _commonest_size(_items_in(block, page)) / (body_size or 1)
    return next((level for level, least in _SCALES.items() if scale >= least), None)


def _items_in(block: LayoutBlock, page: ParsedPage) -> list[TextItem]:
    box = block.bbox
    return [
        item
        for item in page.text_items
        if box
        and box.x <= item.x + item.width / 2 <= box.x + box.width
        and box.y <= item.y + item.height / 2 <= box.y + box.height
    ]


def _commonest_size(items: list[TextItem]) -> float:
    characters: Counter[float] = Counter()
    for item in items:
        characters[round(item.font_size or item.height)] += len(item.text)
    return max(characters, key=characters.__getitem__, default=0.0)


def _text_of(block: LayoutBlock) -> str:
    if block.kind == "table":
        rows = [[_clean(c.text) for c in row] for row in (block.header or [], *(block.rows or []))]
        if any(rows[0]):
            rows.insert(1, ["---"] * len(rows[0]))
        return "\n".join(f"| {' | '.join(row)} |" for row in rows if any(row))
    if block.lines:
        return "\n".join(block.lines)
    if block.kind == "list_item":
        # The marker may be an unticked box, and the label means the opposite without it.
        marker = block.marker or "-"
        return f"{marker if marker.isprintable() else '-'} {_clean(block.text or '')}"
    return _clean(block.text or "")


def _clean(text: str) -> str:
    plain = _EMPHASIS_OR_ESCAPE.sub(lambda match: match[1] or "", text)
    return _WRAP_SPACE.sub("", " ".join(plain.split()))


def _demote_empty_headings(parts: list[_Part]) -> list[Heading | Block]:
    """A large line with nothing under it, such as a list of authors, is text worth keeping."""
    result: list[Heading | Block] = []
    next_level: int | None = 0
    for block, level in reversed(parts):
        heads_something = level is not None and (next_level is None or next_level > level)
        result.append(Heading(block.text, level) if level and heads_something else block)
        next_level = level if heads_something else None
    return result[::-1]


def _rejoin_wrapped(parts: list[Heading | Block]) -> list[Heading | Block]:
    """The parser also ends paragraphs in mid-sentence."""
    joined: list[Heading | Block] = []
    for part in parts:
        last = joined[-1] if joined else None
        if isinstance(last, Block) and isinstance(part, Block) and _continues(last, part):
            joined[-1] = Block(_WRAP_SPACE.sub("", f"{last.text} {part.text}"), last.page)
        else:
            joined.append(part)
    return joined


def _continues(first: Block, second: Block) -> bool:
    return (
        first.page == second.page
        and display_width(first.text) >= _SHORTEST_WRAPPED_LINE
        and bool(_UNFINISHED.search(first.text) and _CONTINUATION.match(second.text))
    )
