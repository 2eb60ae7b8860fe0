"""Write a `tokenizer.json` as the SentencePiece model that it was made from.

The numbers are those of SentencePiece's `sentencepiece_model.proto`. Its own Python classes need a
later protobuf than LangGraph's server allows.
"""

import base64
import re
import struct
from collections.abc import Iterable

from citewise.core.answer import Json

_NORMAL, _UNKNOWN, _CONTROL, _USER_DEFINED, _BYTE = 1, 2, 3, 4, 6
_PIECES, _TRAINER, _NORMALIZER = 1, 2, 3
_MODEL_TYPE, _BPE, _BYTE_FALLBACK = 3, 2, 35
_CHARACTER_MAP, _ADDS_A_SPACE, _SQUEEZES_SPACES = 2, 3, 4
_A_BYTE = re.compile(r"<0x[0-9A-F]{2}>")
_SPACES_AS_PIECES = {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}


def of_recipe(recipe: Json) -> bytes | None:
    """None unless it is XLM-R's kind of tokenizer, or Gemma's."""
    model, normalizer = recipe["model"], recipe.get("normalizer") or {}
    cuts = recipe.get("pre_tokenizer") or {}
    steps = [step["type"] for step in cuts.get("pretokenizers", [])] or [cuts.get("type")]
    if (recipe.get("post_processor") or {}).get("type") != "TemplateProcessing":
        return None
    kind = model.get("type"), normalizer.get("type"), *steps
    has_bytes = model.get("byte_fallback")
    if kind == ("Unigram", "Precompiled", "WhitespaceSplit", "Metaspace") and not has_bytes:
        characters = base64.b64decode(normalizer["precompiled_charsmap"])
        pieces = _pieces(recipe, model["vocab"], model["vocab"][model["unk_id"]][0])
        return pieces + _field(_NORMALIZER, _field(_CHARACTER_MAP, characters))
    if kind == ("BPE", "Replace", "Split") and normalizer == _SPACES_AS_PIECES and has_bytes:
        # A merge's rank is the id of the piece that it makes.
        ranked = sorted(model["vocab"].items(), key=lambda piece: piece[1])
        pieces = _pieces(recipe, ((text, -rank) for text, rank in ranked), model["unk_token"])
        trainer = _field(_MODEL_TYPE, _BPE) + _field(_BYTE_FALLBACK, True)
        as_it_is = _field(_ADDS_A_SPACE, False) + _field(_SQUEEZES_SPACES, False)
        return pieces + _field(_TRAINER, trainer) + _field(_NORMALIZER, as_it_is)
    return None


def _pieces(recipe: Json, scores: Iterable[tuple[str, float]], unknown: str) -> bytes:
    kinds = {
        token["content"]: _CONTROL if token["special"] else _USER_DEFINED
        for token in recipe["added_tokens"]
    } | {unknown: _UNKNOWN}
    has_bytes, pieces = recipe["model"].get("byte_fallback"), []
    for text, score in scores:
        kind = _BYTE if has_bytes and _A_BYTE.fullmatch(text) else kinds.get(text, _NORMAL)
        piece = _field(1, text.encode()) + _field(2, float(score)) + _field(3, kind)
        pieces.append(_field(_PIECES, piece))
    return b"".join(pieces)


def _field(number: int, value: bytes | float | int) -> bytes:
    if isinstance(value, bytes):
        return _varint(number << 3 | 2) + _varint(len(value)) + value
    if isinstance(value, float):
        return _varint(number << 3 | 5) + struct.pack("<f", value)
    return _varint(number << 3) + _varint(value)


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
