"""Dense vectors from a local sentence-embedding model."""

import hashlib
import json
import re
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Protocol

import numpy as np

from citewise.core.errors import ModelError, SettingsError
from citewise.core.progress import Progress
from citewise.core.settings import DEFAULT_EMBEDDER, Settings
from citewise.models.encoder import Encoder, Vectors
from citewise.models.scales import EMBEDDER_MEANS, Scale

_SPECIAL_TOKENS = 2
# The prefixes that each family's card asks for, by its names on Hugging Face and in Ollama.
_REPRESENT = "Represent this sentence for searching relevant passages: "
_INSTRUCT = (
    "Instruct: Given a web search query, retrieve relevant passages that answer the query\nQuery:"
)
_FAMILY_PREFIXES = {
    r"\be5-\w+(?:-7b)?-instruct": (f"{_INSTRUCT} ", ""),
    r"\be5-(?:small|base|large)": ("query: ", "passage: "),
    r"\bbge-\w+-zh\b": ("为这个句子生成表示以用于检索相关文章：", ""),
    r"\bbge-\w+-en\b|\bbge-large(?::|$)|mxbai-embed-large": (_REPRESENT, ""),
    r"arctic-embed(?:2|-\w+-v2)": ("query: ", ""),
    r"arctic-embed": (_REPRESENT, ""),
    r"nomic-embed-text|nomic-ai/modernbert-embed": ("search_query: ", "search_document: "),
    r"qwen3-embedding": (_INSTRUCT, ""),
    r"embeddinggemma": ("task: search result | query: ", "title: none | text: "),
}


def family_prefixes(model: str) -> tuple[str, str]:
    # Three parts reach the model's name in a Hugging Face cache's snapshot path.
    name = "/".join(Path(model).parts[-3:]).lower().replace("_", " ")
    return next((p for key, p in _FAMILY_PREFIXES.items() if re.search(key, name)), ("", ""))


def chosen_prefixes(settings: Settings, usual: tuple[str, str]) -> tuple[str, str]:
    """An empty setting switches a prefix off."""
    query, passage = settings.query_prefix, settings.passage_prefix
    return usual[0] if query is None else query, usual[1] if passage is None else passage


class Embedder(Protocol):
    name: str

    def __hash__(self) -> int: ...

    @property
    def fingerprint(self) -> str:
        """Two embedders give comparable vectors when this matches, whatever their names."""

    @property
    def dimensions(self) -> int: ...

    @property
    def max_passage_tokens(self) -> int:
        """The longest text that is embedded whole."""

    def count_tokens(self, text: str) -> int: ...

    def embed_documents(self, texts: list[str]) -> list[list[float]]: ...

    def embed_query(self, text: str) -> list[float]: ...


@lru_cache(maxsize=4)
def scale_of(embedder: Embedder) -> Scale:
    """From its cosines to the default embedder's."""

    def cosines(question: str, texts: list[str]) -> list[float]:
        vectors = np.array([embedder.embed_query(question), *embedder.embed_documents(texts)])
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return list(vectors[1:] @ vectors[0])

    with suppress(ValueError):
        return (
            Scale()
            if embedder.name == DEFAULT_EMBEDDER
            else Scale.measured(cosines, EMBEDDER_MEANS)
        )
    return Scale(slope=0.0, offset=EMBEDDER_MEANS[0])  # Its cosines say nothing.


class LocalEmbedder:
    def __init__(self, settings: Settings, progress: Progress) -> None:
        self.name = settings.embedder
        self._encoder = Encoder(settings.embedder, settings, progress)
        self._settings = settings
        self._last_query: tuple[str | None, list[float]] = None, []
        self._reranker = (
            None if settings.reranker_url else Encoder(settings.reranker, settings, progress)
        )

    @cached_property
    def fingerprint(self) -> str:
        card, name = self._encoder.card, self._encoder.name
        if card.is_reranker:
            raise ModelError(f"{name} is a reranker. Set CITEWISE_EMBEDDER to an embedding model.")
        recipe = json.dumps([card.weights_sha256, self._pooling, *self.prefixes])
        return hashlib.sha256(recipe.encode()).hexdigest()

    @property
    def dimensions(self) -> int:
        return self._encoder.card.dimensions

    @property
    def prefixes(self) -> tuple[str, str]:
        """For queries and for passages: the user's, else the model's own, else its family's."""
        card = self._encoder.card
        family = family_prefixes(self._encoder.name)
        own = card.query_prefix or family[0], card.passage_prefix or family[1]
        return chosen_prefixes(self._settings, own)

    @property
    def max_passage_tokens(self) -> int:
        prefix = self.count_tokens(self.prefixes[1])
        card = self._encoder.card
        # Another tokenizer does the counting there, and its tokens may be larger.
        window = card.max_tokens // 4 if card.is_modernbert else card.max_tokens
        return window - _SPECIAL_TOKENS - prefix

    def count_tokens(self, text: str) -> int:
        # With so long a window, a passage need only suit the reranker. Its tokenizer loads faster.
        if self._reranker and self._encoder.card.is_modernbert:
            return self._reranker.count_tokens(text)
        return self._encoder.count_tokens(self._cased(text))

    @property
    def _pooling(self) -> str:
        if pooling := self._encoder.card.pooling or self._settings.pooling:
            return pooling
        raise SettingsError(
            f"{self.name} has no 1_Pooling/config.json, which says how to pool its vectors. "
            "Copy that file from its publisher, or set CITEWISE_POOLING to cls, mean or max."
        )

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return self._embed(self.prefixes[1], texts)

    def embed_query(self, text: str) -> list[float]:
        asked, vector = self._last_query
        if asked != text:  # A survey asks the same of one document after another.
            vector = self._embed(self.prefixes[0], [text])[0]
            self._last_query = text, vector
        return vector

    def _embed(self, prefix: str, texts: list[str]) -> list[list[float]]:
        encoded = self._encoder.encode([self._cased(prefix + text) for text in texts])
        vectors = {index: self._pool(tokens) for index, tokens in encoded}
        return [vectors[index] for index in range(len(texts))]

    def _cased(self, text: str) -> str:
        return text.lower() if self._encoder.card.lower_case else text

    def _pool(self, tokens: Vectors) -> list[float]:
        match self._pooling:
            case "cls":
                vector = tokens[0]
            case "max":
                vector = tokens.max(axis=0)
            case _:
                vector = tokens.mean(axis=0)
        unit: list[float] = (vector / np.linalg.norm(vector)).tolist()
        return unit
