"""Turn text into token ids.

The `tokenizers` library takes seconds and about 300 MB to compile a multilingual vocabulary. Those
were all trained with SentencePiece, which loads them in a sixth of that, so it is used for them.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Protocol

from sentencepiece import SentencePieceProcessor

from citewise.core.answer import Json
from citewise.core.errors import UsageError
from citewise.core.files import write_output
from citewise.models import piece_model
from citewise.models.checkpoint import TOKENIZER

Text = str | tuple[str, str]

_PIECES, _TEMPLATES = "pieces.model", "templates.json"


class Tokens(NamedTuple):
    ids: list[int]
    type_ids: list[int]


class Tokenizer(Protocol):
    """A "</s>" in someone's text is text, not a separator."""

    def count(self, text: str) -> int: ...

    def encode(self, inputs: Sequence[Text], max_tokens: int) -> list[Tokens]: ...


def load_tokenizer(folder: Path) -> Tokenizer:
    if (folder / _PIECES).exists():
        return _Pieces((folder / _PIECES).read_bytes(), (folder / _TEMPLATES).read_bytes())
    converted = save_pieces(folder)
    return _Pieces(*converted) if converted else _Compiled(folder)


def save_pieces(folder: Path) -> tuple[bytes, bytes] | None:
    """The SentencePiece model and its templates, if the folder's tokenizer is of that kind."""
    recipe = json.loads((folder / TOKENIZER).read_bytes())
    if (model := piece_model.of_recipe(recipe)) is None:
        return None
    templates = json.dumps(recipe["post_processor"]).encode()
    with suppress(UsageError):  # The cache may be read-only.
        write_output(folder / _TEMPLATES, templates)
        write_output(folder / _PIECES, model)
    return model, templates


class _Pieces:
    def __init__(self, model: bytes, templates: bytes) -> None:
        self._processor = SentencePieceProcessor(model_proto=model)
        self._templates: Json = json.loads(templates)

    def count(self, text: str) -> int:
        return len(self._processor.encode(text))

    def encode(self, inputs: Sequence[Text], max_tokens: int) -> list[Tokens]:
        return [self._tokens([t] if isinstance(t, str) else t, max_tokens) for t in inputs]

    def _tokens(self, texts: Sequence[str], max_tokens: int) -> Tokens:
        template = self._templates["pair" if len(texts) == 2 else "single"]
        room = max_tokens - (len(template) - len(texts))
        parts = _longest_cut_first([self._processor.encode(text) for text in texts], room)
        named = dict(zip("AB", parts, strict=False))
        named |= {name: each["ids"] for name, each in self._templates["special_tokens"].items()}
        tokens = Tokens([], [])
        for (slot,) in map(dict.values, template):
            tokens.ids.extend(named[slot["id"]])
            tokens.type_ids.extend([slot["type_id"]] * len(named[slot["id"]]))
        return tokens


def _longest_cut_first(parts: list[list[int]], room: int) -> list[list[int]]:
    if len(parts) == 1:
        return [parts[0][:room]]
    first, second = parts
    half = (room + (len(first) > len(second))) // 2
    first = first[: max(half, room - len(second))]
    return [first, second[: room - len(first)]]


class _Compiled:
    def __init__(self, folder: Path) -> None:
        import tokenizers

        self._truncation = tokenizers.Truncation
        tokenizer = tokenizers.Tokenizer.from_file(folder / TOKENIZER)
        tokenizer.padding = tokenizer.truncation = None
        self._compiled = tokenizer.compile()

    def count(self, text: str) -> int:
        encode = self._compiled.encode
        return len(encode(text, add_special_tokens=False, encode_special_tokens=True))

    def encode(self, inputs: Sequence[Text], max_tokens: int) -> list[Tokens]:
        encodings = self._compiled.encode_batch(
            inputs, encode_special_tokens=True, truncation=self._truncation(max_tokens)
        )
        return [Tokens(each.ids, each.type_ids) for each in encodings]
