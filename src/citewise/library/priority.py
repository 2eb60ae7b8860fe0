"""Questions come before embedding, as both want every core."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_BETWEEN_STEPS_OF_A_TURN = 0.25
_LONGEST_WAIT = 5.0  # Or a steady stream of questions would stop the embedding for good.


class Priority:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running = 0
        self._last_ended = float("-inf")

    @contextmanager
    def urgent(self) -> Iterator[None]:
        with self._lock:
            self._running += 1
        try:
            yield
        finally:
            with self._lock:
                self._running, self._last_ended = self._running - 1, time.monotonic()

    def give_way(self) -> None:
        started = time.monotonic()
        while (now := time.monotonic()) - started < _LONGEST_WAIT and (
            self._running or now - self._last_ended < _BETWEEN_STEPS_OF_A_TURN
        ):
            time.sleep(0.02)
