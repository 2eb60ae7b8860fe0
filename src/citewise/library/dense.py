"""Dense vectors that stand for the whole of each passage."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from citewise.documents.chunking import labelled, windows
from citewise.library.records import StoredPassage
from citewise.models.embedder import Embedder


def dense_vectors(embedder: Embedder, passages: Sequence[StoredPassage]) -> list[list[float]]:
    """A sentence too long for the embedder is read in parts and averaged, not cut short."""
    count, limit = embedder.count_tokens, embedder.max_passage_tokens
    parts = [
        [labelled(p.label, text) for text in windows(p.text, count, limit - count(p.label))]
        for p in passages
    ]
    vectors = iter(embedder.embed_documents([text for texts in parts for text in texts]))
    return [np.mean(list(islice(vectors, len(texts))), axis=0).tolist() for texts in parts]
