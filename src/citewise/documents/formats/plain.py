"""Plain text and reStructuredText: paragraphs between blank lines, and underlined headings."""

import re

from citewise.documents.decoding import decode
from citewise.documents.document import Block, Document, Heading, Part

_BLANK_LINE = re.compile(r"\n\s*\n")
_RULE = r"[-=~^*#+\"'`]"
_UNDERLINED = re.compile(
    rf"(?P<over>{_RULE}{{3,}}[ \t]*\n)?(?P<text>[^\n]{{1,100}})\n"
    rf"(?P<mark>{_RULE})(?P=mark){{2,}}[ \t]*(?:\n|$)"
)
_LINK_TARGET = re.compile(r"\.\. _[^\n]+:")


def read(data: bytes) -> Document:
    parts: list[Part] = []
    styles: dict[tuple[bool, str], int] = {}  # Levels go by order of first use.
    for paragraph in _BLANK_LINE.split(decode(data)):
        text = paragraph.strip()
        heading = _UNDERLINED.match(text)
        if heading and any(map(str.isalnum, heading["text"])):
            level = styles.setdefault((bool(heading["over"]), heading["mark"]), len(styles) + 1)
            parts.append(Heading(heading["text"].strip(), level))
            text = text[heading.end() :]
        if text and not _LINK_TARGET.fullmatch(text):
            parts.append(Block(text))
    return Document(parts)
