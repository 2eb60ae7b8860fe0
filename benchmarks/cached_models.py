"""The default models, with what they have worked out kept on disk between runs."""

import pickle
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from citewise import Settings
from citewise.core.progress import LoggedProgress
from citewise.models.embedder import LocalEmbedder
from citewise.models.reranker import LocalReranker


class Cache:
    def __init__(self, file: Path) -> None:
        self._file = file
        self.values: dict[tuple[str, str], Any] = self._stored()

    def save(self) -> None:
        """Another run may have saved meanwhile, so its values are kept too."""
        partial = self._file.with_suffix(".partial")
        partial.write_bytes(pickle.dumps(self._stored() | self.values))
        partial.replace(self._file)

    def _stored(self) -> dict[tuple[str, str], Any]:
        return pickle.loads(self._file.read_bytes()) if self._file.exists() else {}


class CachedEmbedder(LocalEmbedder):
    """Only queries are cached. The index keeps the passages' vectors."""

    def __init__(self, settings: Settings, cache: Cache) -> None:
        super().__init__(settings, LoggedProgress())
        self._known = cache.values

    def embed_query(self, text: str) -> list[float]:
        if (key := ("", text)) not in self._known:
            self._known[key] = super().embed_query(text)
        return list(self._known[key])


class CachedReranker(LocalReranker):
    def __init__(self, settings: Settings, cache: Cache) -> None:
        super().__init__(settings, LoggedProgress())
        self._known = cache.values

    def logits(self, question: str, texts: Sequence[str]) -> list[float]:
        if new := [text for text in texts if (question, text) not in self._known]:
            keys = ((question, text) for text in new)
            self._known.update(zip(keys, super().logits(question, new), strict=True))
        return [self._known[question, text] for text in texts]
