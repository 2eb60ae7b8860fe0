"""How long jobs tell their caller how far they are."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

logger = logging.getLogger(__name__)

LOG_EVERY_SECONDS = 5.0


@dataclass(frozen=True)
class Update:
    task: str
    done: float
    total: float
    unit: Literal["bytes", "files", "pages", "passages", "questions", "steps"]

    @property
    def finished(self) -> bool:
        return self.done >= self.total

    @property
    def amount(self) -> str:
        if self.unit == "bytes":
            return f"{self.done / 1e6:.0f} of {self.total / 1e6:.0f} MB"
        return "" if self.unit == "steps" else f"{int(self.done)} of {int(self.total)} {self.unit}"


Progress = Callable[[Update], None]


class LoggedProgress:
    """Progress as an occasional log line, where there is no terminal to draw a bar in."""

    def __init__(self, write: Callable[[str], None] = logger.info) -> None:
        self._write = write
        self._last_written: dict[str, float] = {}

    def __call__(self, update: Update) -> None:
        last = self._last_written.get(update.task)
        if update.finished:
            self._last_written.pop(update.task, None)
            self._write(f"{update.task}: done")
        elif last is None or time.monotonic() - last >= LOG_EVERY_SECONDS:
            self._last_written[update.task] = time.monotonic()
            self._write(f"{update.task}: {update.amount or 'started'}")
