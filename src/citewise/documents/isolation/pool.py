"""Reading processes that work side by side. Each starts only when the others are busy."""

import os
import queue
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from citewise.documents.isolation.reader import IsolatedReader

Result = TypeVar("Result")

SIZE = min(4, os.cpu_count() or 1)  # With OCR, each takes hundreds of megabytes.


class ReaderPool:
    def __init__(self) -> None:
        self._readers = [IsolatedReader() for _ in range(SIZE)]
        self._idle: queue.LifoQueue[IsolatedReader] = queue.LifoQueue()
        for reader in self._readers:
            self._idle.put(reader)
        self._threads = ThreadPoolExecutor(SIZE, "reading")

    def submit(self, work: Callable[[IsolatedReader], Result]) -> Future[Result]:
        return self._threads.submit(self._with_a_reader, work)

    def close(self) -> None:
        """Drops the work that is left. The pool can be used again."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for reader in self._readers:
            reader.interrupt()
        self._threads.shutdown()
        for reader in self._readers:
            reader.close()
        self._threads = ThreadPoolExecutor(SIZE, "reading")

    def _with_a_reader(self, work: Callable[[IsolatedReader], Result]) -> Result:
        reader = self._idle.get()
        try:
            return work(reader)
        finally:
            self._idle.put(reader)
