"""The one scale on which evidence is scored."""

import math

# The score at which the reranker is undecided, and so the default threshold.
EVEN_ODDS_SCORE = 0.6

_LOGITS_PER_STEP = 2.0
_OFFSET = math.log(EVEN_ODDS_SCORE / (1 - EVEN_ODDS_SCORE))


def relevance(logit: float) -> float:
    """A reranker's logit as 0 to 1, flattened so that good passages do not all read 1.00."""
    return round(0.5 + 0.5 * math.tanh((logit / _LOGITS_PER_STEP + _OFFSET) / 2), 4)
