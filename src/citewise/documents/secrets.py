"""Blank out private keys and access tokens, so that they are never indexed or quoted."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from langsmith.anonymizer import DEFAULT_SECRET_RULES, SECRET_PLACEHOLDER

from citewise.core.items import SECRETS_WARNING, Span
from citewise.documents.document import Document, Figure, Heading, Part, Row, Table
from citewise.documents.markup import cells_in

BLANK = "(secret removed)"


# LangSmith's rules for whole tokens. Its others go by a name such as "password", and would blank
# the examples in a manual. Its rule for private keys needs the last line and all the dashes.
_TOKENS = [
    *(
        re.compile(rule["pattern"].pattern, re.ASCII)  # Chinese has no spaces around a token.
        for rule in DEFAULT_SECRET_RULES
        if rule["replace"] == SECRET_PLACEHOLDER and "PRIVATE KEY" not in str(rule["pattern"])
    ),
    re.compile(r"hf_[A-Za-z0-9]{34,}"),  # Hugging Face
    re.compile(r"tvly-(?:[a-z]+-)?[A-Za-z0-9]{32,}"),  # Tavily
    re.compile(r"sk-or-v1-[0-9a-f]{64}"),  # OpenRouter
    re.compile(r"LTAI[A-Za-z0-9]{12,20}"),  # Alibaba Cloud
    re.compile(r"AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    re.compile(r"AccountKey=(?P<secret>[A-Za-z0-9+/]{86}==)"),  # Azure
    re.compile(r"(?i)secret[_ ]?access[_ ]?key\W{1,8}(?P<secret>[A-Z0-9+/]{40})"),  # AWS
]
_STAND_IN = "xxxxxxxx"  # What a manual writes in place of a token.

_KEY_BEGINS = re.compile(r"BEGIN\s[A-Z0-9 ]{0,20}PRIVATE\sKEY|Private-Lines: \d+")
_KEY_ENDS = re.compile(r"END\s[A-Z0-9 ]{0,20}PRIVATE\sKEY|Private-MAC:")
_KEY_LINE = re.compile(r"[A-Za-z0-9+/]{30,}=*")
_LAST_KEY_LINE = re.compile(r"\s+[A-Za-z0-9+/]+=*$", re.M)
_KEY_TEXT = re.compile(r"[\w+/=](?:.*[\w+/=])?", re.S)
# Room between a key's lines for its headers, a log's prefix or a page's footer.
_LONGEST_GAP = 300


def blank_secrets(document: Document) -> Document:
    """A key may run over several paragraphs or rows, so the texts are searched as one."""
    texts = [document.title, *(text for part in document.parts for text in _texts_of(part))]
    blanked = _blanked(texts)
    if blanked == texts:
        return document
    title, rest = blanked[0], iter(blanked[1:])
    parts = [_with_texts(part, rest) for part in document.parts]
    # A picture may show what was blanked out beside it or read from it.
    parts = [replace(p, picture=b"", number=0) if isinstance(p, Figure) else p for p in parts]
    return replace(
        document, parts=parts, title=title, warnings=[*document.warnings, SECRETS_WARNING]
    )


def _blanked(texts: list[str]) -> list[str]:
    whole = "\n".join(texts)
    starts = list(accumulate((len(text) + 1 for text in texts), initial=0))
    hidden: dict[int, list[Span]] = {}
    for start, end in sorted([*_private_keys(whole), *_tokens(whole)]):
        for index in range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1)):
            offset = starts[index]
            # A listing's fence and a row's outer bars stay.
            if found := _KEY_TEXT.search(texts[index], max(0, start - offset), end - offset):
                hidden.setdefault(index, []).append(found.span())
    return [_without(text, hidden[n]) if n in hidden else text for n, text in enumerate(texts)]


def _without(text: str, spans: list[Span]) -> str:
    kept, done = [], 0
    for start, end in spans:
        if start >= done:
            kept += [text[done:start], BLANK]
        done = max(done, end)
    return "".join([*kept, text[done:]])


def _tokens(text: str) -> Iterator[Span]:
    for pattern in _TOKENS:
        for found in pattern.finditer(text):
            start, end = found.span(found.lastgroup or 0)
            before = text[start - 1 : start]
            is_inside_a_word = before.isascii() and before.isalnum()  # As sk- is in task-.
            is_escape = text[start - 2 : start] in (r"\n", r"\t")
            if _STAND_IN not in text[start:end].lower() and (is_escape or not is_inside_a_word):
                yield start, end


def _private_keys(text: str) -> Iterator[Span]:
    """From the first line of each key's body to the last. Prose about keys has no such lines."""
    end = 0
    for opening in _KEY_BEGINS.finditer(text):
        if opening.start() < end:
            continue
        start, end = None, opening.end()
        while True:
            line = _KEY_LINE.search(text, end, end + _LONGEST_GAP)
            closing = _KEY_ENDS.search(text, end, line.start() if line else end + _LONGEST_GAP)
            if closing or not line:
                break
            start = start or line.start()
            end = (_KEY_LINE.match(text, line.start()) or line).end()
        if start and closing:
            yield start, closing.start()
        elif start:
            short_line = _LAST_KEY_LINE.match(text, end)
            yield start, short_line.end() if short_line else end


def _texts_of(part: Part) -> list[str]:
    if isinstance(part, Table):
        return [part.caption, part.header, *(row.text for row in part.rows)]
    return [part.text, part.anchor] if isinstance(part, Heading) else [part.text]


def _with_texts(part: Part, texts: Iterator[str]) -> Part:
    if isinstance(part, Table):
        caption, header = next(texts), next(texts)
        if header != part.header:
            part = replace(part, names=cells_in(header.partition("\n")[0]), written_header=header)
        return replace(part, caption=caption, rows=[_row_as(row, next(texts)) for row in part.rows])
    if isinstance(part, Heading):
        return replace(part, text=next(texts), anchor=next(texts))
    return replace(part, text=next(texts))


def _row_as(row: Row, text: str) -> Row:
    if text == row.text:
        return row
    return replace(row, cells=cells_in(text) if row.cells else (), written=text)
