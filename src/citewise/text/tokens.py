"""Token counts for remote models, whose tokenizers we do not have."""

import math

_ASCII_PER_TOKEN = 3.5


def estimate_tokens(text: str) -> int:
    """On the high side: a token for each digit and each character outside ASCII."""
    dense = sum(not character.isascii() or character.isdigit() for character in text)
    return dense + math.ceil((len(text) - dense) / _ASCII_PER_TOKEN)


def cut_to_tokens(text: str, limit: int) -> str:
    while (size := estimate_tokens(text)) > limit and text:
        text = text[: len(text) * max(0, limit) // size]
    return text
