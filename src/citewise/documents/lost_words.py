"""Check a structured reading against the plain text, so that no words are lost silently."""

import re
import unicodedata
from collections.abc import Iterable

from citewise.documents.document import Block, Heading, Part, Table
from citewise.language.language import HAN

_TOKEN = re.compile(rf"[{HAN}]|\d+|[^\W\d_{HAN}]+")
_MOST_LOST = 0.25


def tokens_in(text: str) -> list[str]:
    """Words, numbers and Chinese characters."""
    return _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold())


def text_of_part(part: Part) -> str:
    if isinstance(part, Table):
        return "\n".join(filter(None, [part.caption, part.header, *(r.text for r in part.rows)]))
    return part.text


def lost_from(parts: Iterable[Part], paragraphs: Iterable[str]) -> list[str]:
    """The paragraphs of which the parts lack many words."""
    kept = {token for part in parts for token in tokens_in(text_of_part(part))}

    def is_lost(paragraph: str) -> bool:
        tokens = tokens_in(paragraph)
        return sum(token not in kept for token in tokens) > _MOST_LOST * len(tokens)

    return list(filter(is_lost, paragraphs))


def with_lost_words(parts: list[Part], paragraphs: Iterable[str]) -> list[Part]:
    """What the reading lost follows it, under no heading, as its place is not known."""
    lost = [
        text for text in dict.fromkeys(lost_from(parts, paragraphs)) if len(tokens_in(text)) > 1
    ]
    return [*parts, Heading("", 1), *map(Block, lost)] if lost else parts
