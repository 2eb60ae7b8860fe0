"""How long a text is: in tokens, in bytes and on a screen."""

import math

from citewise.language.language import HAN_CHARACTER

_ASCII_PER_TOKEN = 3.5


def estimate_tokens(text: str) -> int:
    """On the high side: a token for each digit and each character outside ASCII."""
    dense = sum(not character.isascii() or character.isdigit() for character in text)
    return dense + math.ceil((len(text) - dense) / _ASCII_PER_TOKEN)


def cut_to_tokens(text: str, limit: int) -> str:
    while (size := estimate_tokens(text)) > limit and text:
        text = text[: len(text) * max(0, limit) // size]
    return text


def display_width(text: str) -> int:
    return len(text) if text.isascii() else len(text) + len(HAN_CHARACTER.findall(text))


def size_of(text: str) -> int:
    return len(text.encode("utf-8"))
