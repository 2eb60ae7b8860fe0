"""Put another model's scores on the scale of the default, which the grade was fitted on.

The model scores a few questions, each against its answer and against an unrelated text. A straight
line then takes its two means to the default's.
"""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass

# Each pair's unrelated text is the answer of the pair before it.
PROBES = (
    ("How long does the kettle take to boil?", "A full kettle boils in about four minutes."),
    ("图书可以借多久？", "读者每次可借书十册，借期为三十天。"),
    ("Who approves overtime?", "Overtime must be approved in advance by your line manager."),
    ("打印机卡纸了怎么办？", "如果卡纸，请打开后盖，慢慢抽出纸张。"),
    ("Where was the first bridge built?", "The company built its first bridge in Lisbon, in 1931."),
    ("这种药一天吃几次？", "本品每日服用两次，每次一片。"),
)
# The default models' means: for unrelated texts, and for answers.
RERANKER_MEANS = (-5.3, 4.5)
EMBEDDER_MEANS = (0.75, 0.94)

_NEARLY_ZERO, _NEARLY_ONE = 0.005, 0.9


@dataclass(frozen=True)
class Scale:
    slope: float = 1.0
    offset: float = 0.0
    is_probability: bool = False

    @classmethod
    def measured(
        cls, score: Callable[[str, list[str]], Sequence[float]], means: tuple[float, float]
    ) -> "Scale":
        """Raises ValueError if the model cannot tell an answer from an unrelated text."""
        scores = [score(q, [PROBES[n - 1][1], answer]) for n, (q, answer) in enumerate(PROBES)]
        least, most = min(map(min, scores)), max(map(max, scores))
        # Cosines lie between 0 and 1 too, but they do not reach both ends.
        plain = cls(is_probability=0 <= least < _NEARLY_ZERO and _NEARLY_ONE < most <= 1)
        low, high = (statistics.mean(map(plain, each)) for each in zip(*scores, strict=True))
        if high <= low:
            raise ValueError("it scores unrelated texts as highly as answers")
        slope = (means[1] - means[0]) / (high - low)
        return cls(slope, means[0] - slope * low, plain.is_probability)

    def __call__(self, score: float) -> float:
        if self.is_probability:
            score = math.log(max(score, 1e-6) / max(1 - score, 1e-6))
        return self.slope * score + self.offset
