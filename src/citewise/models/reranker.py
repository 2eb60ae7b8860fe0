"""A local cross-encoder, which reads a question and a text together."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from citewise.errors import ModelError
from citewise.models.checkpoint import HEAD
from citewise.models.encoder import Encoder, Vectors
from citewise.progress import Progress
from citewise.settings import Settings


class LocalReranker:
    def __init__(self, settings: Settings, progress: Progress) -> None:
        self._encoder = Encoder(settings.reranker, settings.cache, progress)

    def logits(self, question: str, texts: Sequence[str]) -> list[float]:
        """Above zero, a text more likely answers the question than not."""
        if not texts:
            return []
        head = self._head
        scores = [0.0] * len(texts)
        for index, tokens in self._encoder.encode([(question, text) for text in texts]):
            # einsum stays off BLAS, whose idle threads would spin against the model's.
            hidden = np.einsum("ij,j", head["hidden_weight"], tokens[0]) + head["hidden_bias"]
            output = np.einsum("ij,j", head["output_weight"], np.tanh(hidden))
            scores[index] = float(output[0] + head["output_bias"][0])
        return scores

    @cached_property
    def _head(self) -> dict[str, Vectors]:
        if not self._encoder.card.is_reranker:
            raise ModelError(
                f"{self._encoder.name} is not a reranker. Set CITEWISE_RERANKER to a cross-encoder."
            )
        with np.load(self._encoder.folder / HEAD) as head:
            return dict(head)
