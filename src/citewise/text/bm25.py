"""BM25's weight for each term of a passage. Qdrant supplies the IDF."""

import zlib
from collections import Counter
from collections.abc import Sequence

from citewise.text.terms import terms

Weights = tuple[list[int], list[float]]  # The terms' hashes in order, and the weight of each.

_K1 = 1.2
_B = 0.75
# Passages are cut to similar sizes, so a constant serves, and no vector depends on the others.
_AVERAGE_TERMS = 70


def weights_of(texts: Sequence[str]) -> list[Weights]:
    return [_weigh(term_counts(text)) for text in texts]


def term_counts(text: str) -> Counter[int]:
    # Counted after hashing, so two terms that collide never give a repeated index.
    return Counter(map(zlib.crc32, map(str.encode, terms(text))))


def _weigh(counts: Counter[int]) -> Weights:
    saturation = _K1 * (1 - _B + _B * counts.total() / _AVERAGE_TERMS)
    indices = sorted(counts)
    weights = {n: round(n * (_K1 + 1) / (n + saturation), 4) for n in set(counts.values())}
    return indices, [weights[counts[index]] for index in indices]
