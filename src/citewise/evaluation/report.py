"""A whole run: its figures, the trade-off in its threshold, and how it differs from another."""

import math
import statistics
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from citewise.core.errors import UsageError
from citewise.documents.decoding import read_text
from citewise.evaluation.scoring import Outcome

SHARES = ("found", "correct", "refused", "cited")

_THRESHOLDS = [n / 20 for n in range(1, 20)]
_FEWEST_OF_EACH_KIND = 5
_NOISE = 0.05


class Metrics(BaseModel):
    """Percentages, then means and seconds. None where no question has the labels for it."""

    asked: int
    failed: int
    found: float | None
    correct: float | None
    refused: float | None
    cited: float | None
    llm_calls: float
    tokens: float | None = None
    judged: int = 0  # Answers that a chat model marked.
    median_seconds: float
    p95_seconds: float


class Point(BaseModel):
    threshold: float
    correct: float
    wrong: float
    refused: float | None


class Comparison(BaseModel):
    """With an earlier run, on the questions that both have."""

    fixed: int
    broken: int
    p_value: float  # The chance of so uneven a split, if the two runs were equally good.
    is_more_than_noise: bool

    @classmethod
    def of(cls, fixed: int, broken: int) -> "Comparison":
        """By the exact sign test, on both sides."""
        changed = fixed + broken
        tail = sum(math.comb(changed, n) for n in range(min(fixed, broken) + 1))
        p = min(1, 2 * tail / 2**changed)
        return cls(fixed=fixed, broken=broken, p_value=p, is_more_than_noise=p < _NOISE)


class Report(BaseModel):
    format: Literal[1] = 1
    metrics: Metrics
    score_threshold: float
    suggested_threshold: float | None
    trade_off: list[Point]
    outcomes: list[Outcome]
    judge_tokens: int = 0
    comparison: Comparison | None = None

    @classmethod
    def of(cls, outcomes: list[Outcome], threshold: float) -> "Report":
        usable = [outcome for outcome in outcomes if outcome.status in ("answered", "unknown")]
        answerable = [outcome for outcome in usable if not outcome.case.unanswerable]
        others = [outcome for outcome in usable if outcome.case.unanswerable]
        points = [_point(answerable, others, each) for each in _THRESHOLDS] if answerable else []
        enough = min(len(answerable), len(others)) >= _FEWEST_OF_EACH_KIND
        best = max(points, key=lambda p: (_merit(p), -abs(p.threshold - threshold)), default=None)
        return cls(
            metrics=_metrics(outcomes),
            score_threshold=threshold,
            suggested_threshold=best.threshold if best and enough else None,
            trade_off=points,
            outcomes=outcomes,
        )

    @classmethod
    def load(cls, file: Path) -> "Report":
        try:
            return cls.model_validate_json(read_text(file))
        except ValidationError:
            raise UsageError(f"{file} is not a run that `citewise eval --save` wrote.") from None

    def changes_since(self, earlier: "Report") -> tuple[list[Outcome], list[Outcome]]:
        """The questions that were fixed, and those that were broken."""
        was_lost = {_key(outcome): bool(outcome.lost_at) for outcome in earlier.outcomes}
        return (
            [o for o in self.outcomes if was_lost.get(_key(o)) is True and not o.lost_at],
            [o for o in self.outcomes if was_lost.get(_key(o)) is False and o.lost_at],
        )

    def below(self, floors: dict[str, float]) -> list[str]:
        """A share that could not be measured meets no floor."""
        shares = {name: getattr(self.metrics, name) for name in floors}
        return [
            f"{name} is {'not measured' if share is None else f'{share}%'}, "
            f"and the floor is {floors[name]:g}%."
            for name, share in shares.items()
            if share is None or share < floors[name]
        ]


def _key(outcome: Outcome) -> str:
    return outcome.case.model_dump_json(include={"question", "history"})


def _share(marks: Iterable[bool | None]) -> float | None:
    known = [mark for mark in marks if mark is not None]
    return round(100 * statistics.mean(known), 1) if known else None


def _metrics(outcomes: list[Outcome]) -> Metrics:
    seconds = sorted(outcome.seconds for outcome in outcomes)
    return Metrics(
        asked=len(outcomes),
        failed=sum(outcome.status == "failed" for outcome in outcomes),
        found=_share(outcome.found for outcome in outcomes),
        correct=_share(outcome.correct for outcome in outcomes),
        refused=_share(outcome.refused for outcome in outcomes),
        cited=_share(n < o.right_citations for o in outcomes for n in range(o.citations)),
        llm_calls=round(statistics.mean(outcome.llm_calls for outcome in outcomes), 2),
        tokens=round(statistics.mean(outcome.tokens for outcome in outcomes)),
        judged=sum(outcome.is_judged for outcome in outcomes),
        median_seconds=round(statistics.median(seconds), 3),
        p95_seconds=seconds[len(seconds) * 95 // 100],
    )


def _point(answerable: list[Outcome], others: list[Outcome], threshold: float) -> Point:
    given = [(outcome.score >= threshold, outcome.correct_if_answered) for outcome in answerable]
    return Point(
        threshold=threshold,
        correct=_share(answered and bool(right) for answered, right in given) or 0,
        wrong=_share(answered and not right for answered, right in given) or 0,
        refused=_share(outcome.score < threshold for outcome in others),
    )


def _merit(point: Point) -> float:
    """Answering rightly and refusing rightly count alike."""
    return round(point.correct + (point.refused or 0), 1)
