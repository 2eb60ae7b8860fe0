"""Every judgement that the search and the quoting make by a number, with its reason."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    hits_per_extra_query: int = 8
    clear_winner: float = 2.0
    chosen_by_the_model: float = 2.0
    leaning_back: tuple[float, float] = (-1.5, 0.5)
    standing_alone: tuple[float, float] = (0.0, -0.7)


TUNING = Tuning()
