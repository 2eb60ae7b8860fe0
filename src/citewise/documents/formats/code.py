"""Source code, configuration and logs: listings, cut where a definition or a setting begins."""

import re

from citewise.core.errors import UnreadableFileError
from citewise.core.items import fenced
from citewise.core.messages import notice
from citewise.documents.decoding import decode
from citewise.documents.document import Block, Document, Part

_TOP_LEVEL_GAP = re.compile(r"\n(?:[ \t]*\n)+(?=\S)")
_MOST_LINES = 20
_LONGEST_USUAL_LINE = 2000


def read(data: bytes) -> Document:
    text = decode(data)
    if len(text) > _LONGEST_USUAL_LINE * (text.count("\n") + 5):
        raise UnreadableFileError(notice("file_minified").then(notice("ignore_it")))
    return Document(listings(text), text=text)


def listings(text: str) -> list[Part]:
    parts: list[Part] = []
    for piece in _TOP_LEVEL_GAP.split(text):
        lines = piece.strip("\n").split("\n")
        groups = (
            "\n".join(lines[at : at + _MOST_LINES]) for at in range(0, len(lines), _MOST_LINES)
        )
        parts += (Block(fenced(code.strip("\n"))) for code in groups if code.strip())
    return parts
