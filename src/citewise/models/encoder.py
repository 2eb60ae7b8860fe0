"""Run a converted transformer: text in, one vector per token out."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, TypeVar, cast

import ctranslate2
import numpy as np
from numpy.typing import NDArray

from citewise.core.errors import ModelError
from citewise.core.progress import Progress
from citewise.core.settings import Settings
from citewise.models import cache
from citewise.models.checkpoint import ModelCard
from citewise.models.modernbert import ModernBert
from citewise.models.tokenizing import Text, Tokenizer, load_tokenizer

Vectors = NDArray[np.float32]
ModelPart = TypeVar("ModelPart")

# Small batches, each on one core, beat large ones shared between cores by about a quarter.
_BATCH_TOKENS = 160
_REMEMBERED_WORDS, _LONGEST_MEAN_WORD = 200_000, 30
_GPU_BATCH_TOKENS = 8192
_GPU_CURE = "Install NVIDIA's driver and CUDA 12, or unset CITEWISE_DEVICE."
_THREADS = min(8, os.cpu_count() or 1)

_workers = ThreadPoolExecutor(_THREADS, "model")  # One for all models, so that none fights another.
_load_locks: dict[str, threading.Lock] = {}
_loaded: dict[str, Any] = {}


class Encoder:
    """Downloads and loads each part on first use. Safe to share between threads."""

    def __init__(self, name: str, settings: Settings, progress: Progress) -> None:
        self.name = name
        self._settings, self._progress = settings, progress
        self._lock = threading.Lock()
        self._tokens_in_word = lru_cache(maxsize=_REMEMBERED_WORDS)(self._count)
        self._prepared: tuple[Path, ModelCard] | None = None

    @property
    def folder(self) -> Path:
        return self._prepare()[0]

    @property
    def card(self) -> ModelCard:
        return self._prepare()[1]

    @cached_property
    def _loaded_tokenizer(self) -> Tokenizer:
        return self._load(_tokenizer)

    def count_tokens(self, text: str) -> int:
        """Both families cut text at white space first, so each word is counted once."""
        words = text.split()
        if len(text) > _LONGEST_MEAN_WORD * len(words):  # As in Chinese.
            return self._count(text)
        return sum(map(self._tokens_in_word, words))

    def load_ahead(self) -> None:
        """Parts that fail to load now fail again, and are reported, when they are needed."""
        with suppress(ModelError):
            if cache.is_at_hand(self.name, self._settings):
                self._load(_tokenizer)
                self._load(_model)

    def _count(self, text: str) -> int:
        return self._loaded_tokenizer.count(text)

    def encode(self, inputs: Sequence[Text]) -> Iterator[tuple[int, Vectors]]:
        """Each input's index and token vectors, in any order."""
        tokenizer, model = self._loaded_tokenizer, self._load(_model)
        encodings = tokenizer.encode(inputs, self.card.max_tokens)
        if isinstance(model, ModernBert):
            yield from enumerate(_workers.map(model.forward, (each.ids for each in encodings)))
            return

        def forward(batch: list[int]) -> Vectors:
            ids, types = [encodings[i].ids for i in batch], [encodings[i].type_ids for i in batch]
            return _on_the_cpu(model.forward_batch(ids, token_type_ids=types).last_hidden_state)

        lengths = [len(encoding.ids) for encoding in encodings]
        # A few short texts are still shared between the cores.
        on_the_cpu = min(_BATCH_TOKENS, sum(lengths) // _THREADS + max(lengths, default=0))
        most = on_the_cpu if self._settings.device == "cpu" else _GPU_BATCH_TOKENS
        batches = list(_batches(lengths, most))
        for batch, states in zip(batches, _workers.map(forward, batches), strict=True):
            for index, padded in zip(batch, states, strict=True):
                yield index, padded[: lengths[index]]

    def _prepare(self) -> tuple[Path, ModelCard]:
        with self._lock:
            if self._prepared is None:
                self._prepared = cache.prepare(self.name, self._settings, self._progress)
            return self._prepared

    def _load(self, loader: Callable[[Path, str], ModelPart]) -> ModelPart:
        """Each part takes hundreds of megabytes, so the process keeps one copy of it.

        Models with the same tokenizer share it.
        """
        folder, card = self._prepare()
        device = self._settings.device
        key = card.tokenizer_sha256 if loader is _tokenizer else f"{folder} {device}"
        if key not in _loaded:
            try:
                with _load_locks.setdefault(key, threading.Lock()):
                    _loaded[key] = _loaded.get(key) or loader(folder, device)
            except ModelError:
                raise
            except Exception as error:  # ONNX Runtime's errors have no other base.
                raise cache.load_failure(self.name, folder, error) from error
        return cast(ModelPart, _loaded[key])


def _tokenizer(folder: Path, device: str) -> Tokenizer:
    return load_tokenizer(folder)


def _model(folder: Path, device: str) -> Any:
    if ModernBert.is_in(folder):
        return ModernBert(folder)
    if device == "cpu":
        return ctranslate2.Encoder(str(folder), inter_threads=_THREADS, intra_threads=1)
    if not ctranslate2.get_cuda_device_count():
        raise ModelError(f"CITEWISE_DEVICE is cuda, but no NVIDIA GPU was found. {_GPU_CURE}")
    try:
        model = ctranslate2.Encoder(str(folder), device=device, compute_type="auto")
        model.forward_batch([[0]])  # CUDA's libraries are loaded only now.
    except RuntimeError as error:
        raise ModelError(f"The GPU cannot be used: {error}. {_GPU_CURE}") from error
    return model


def _on_the_cpu(states: Any) -> Vectors:
    if states.device != "cpu":
        states = states.to(ctranslate2.DataType.float32).to_device(ctranslate2.Device.cpu)
    return np.array(states)


def _batches(lengths: list[int], most_tokens: int) -> Iterator[list[int]]:
    """Indices grouped by length, so that little time goes on padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        if batch and lengths[batch[0]] * (len(batch) + 1) > most_tokens:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
