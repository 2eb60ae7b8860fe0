"""Plain text: paragraphs between blank lines."""

import re

from citewise.documents.decoding import decode
from citewise.documents.document import Block, Document, Heading

_BLANK_LINE = re.compile(r"\n\s*\n")
_UNDERLINED = re.compile(r"([^\n]{1,100})\n(={3,}|-{3,})[ \t]*(?:\n|$)")


def read_plain(data: bytes) -> Document:
    parts: list[Heading | Block] = []
    for paragraph in _BLANK_LINE.split(decode(data)):
        text = paragraph.strip()
        if underlined := _UNDERLINED.match(text):
            parts.append(Heading(underlined[1].strip(), level=1 if "=" in underlined[2] else 2))
            text = text[underlined.end() :]
        if text:
            parts.append(Block(text))
    return Document(parts)
