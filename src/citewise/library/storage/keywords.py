"""BM25 as sparse vectors. The vectors hold term frequency, and Qdrant supplies the IDF."""

import zlib
from collections import Counter

from langchain_qdrant import SparseEmbeddings, SparseVector

from citewise.text.terms import terms

_K1 = 1.2
_B = 0.75
# Passages are cut to similar sizes, so a constant serves, and no vector depends on the others.
_AVERAGE_TERMS = 70


class Bm25(SparseEmbeddings):
    def embed_documents(self, texts: list[str]) -> list[SparseVector]:
        return [_weigh(_term_counts(text)) for text in texts]

    def embed_query(self, text: str) -> SparseVector:
        indices = sorted(_term_counts(text))
        return SparseVector(indices=indices, values=[1.0] * len(indices))


def _term_counts(text: str) -> Counter[int]:
    # Counted after hashing, so two terms that collide never give a repeated index.
    return Counter(map(zlib.crc32, map(str.encode, terms(text))))


def _weigh(counts: Counter[int]) -> SparseVector:
    saturation = _K1 * (1 - _B + _B * counts.total() / _AVERAGE_TERMS)
    indices = sorted(counts)
    weights = {n: round(n * (_K1 + 1) / (n + saturation), 4) for n in set(counts.values())}
    values = [weights[counts[index]] for index in indices]
    return SparseVector.model_construct(indices=indices, values=values)
