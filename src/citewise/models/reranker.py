"""A local cross-encoder, which reads a question and a text together."""

from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

import numpy as np

from citewise.core.errors import ModelError
from citewise.core.progress import Progress
from citewise.core.settings import DEFAULT_RERANKER, Settings
from citewise.models.checkpoint import HEAD
from citewise.models.encoder import Encoder, Vectors
from citewise.models.scales import RERANKER_MEANS, Scale

_REMEMBERED_PAIRS = 2048


class Reranker(Protocol):
    def logits(self, question: str, texts: Sequence[str]) -> list[float]:
        """Above zero, a text more likely answers the question than not."""


class LocalReranker:
    def __init__(self, settings: Settings, progress: Progress) -> None:
        self._encoder = Encoder(settings.reranker, settings, progress)
        # Grading and quoting read the same sentences, one step apart.
        self._recent: dict[tuple[str, str], float] = {}

    @cached_property
    def _head(self) -> dict[str, Vectors]:
        if not self._encoder.card.is_reranker:
            raise ModelError(
                f"{self._encoder.name} is not a reranker. Set CITEWISE_RERANKER to a cross-encoder."
            )
        with np.load(self._encoder.folder / HEAD) as head:
            return dict(head)

    def logits(self, question: str, texts: Sequence[str]) -> list[float]:
        return list(map(self._scale, self._scores(question, texts)))

    @cached_property
    def _scale(self) -> Scale:
        if self._encoder.name == DEFAULT_RERANKER:
            return Scale()
        try:
            return Scale.measured(self._scores, RERANKER_MEANS)
        except ValueError as error:
            raise ModelError(
                f"{self._encoder.name} is of no use: {error}. Set CITEWISE_RERANKER to another."
            ) from None

    def _scores(self, question: str, texts: Sequence[str]) -> list[float]:
        if len(self._recent) > _REMEMBERED_PAIRS:
            self._recent = {}
        known = self._recent
        if fresh := [
            (question, text) for text in dict.fromkeys(texts) if (question, text) not in known
        ]:
            head = self._head
            for index, tokens in self._encoder.encode(fresh):
                known[fresh[index]] = _classify(head, tokens[0])
        return [known[question, text] for text in texts]


def _classify(head: dict[str, Vectors], first_token: Vectors) -> float:
    # einsum stays off BLAS, whose idle threads would spin against the model's.
    hidden = np.einsum("ij,j", head["hidden_weight"], first_token) + head["hidden_bias"]
    output = np.einsum("ij,j", head["output_weight"], np.tanh(hidden)) + head["output_bias"]
    return float(output[0])
