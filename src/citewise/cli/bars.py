"""Progress bars on standard error, or plain lines where that is not a terminal."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from rich import progress as bars

from citewise.cli.rendering import err, out, safe
from citewise.core.progress import LoggedProgress, Update


class Bars:
    def __init__(self) -> None:
        self._display = bars.Progress(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(bar_width=24),
            bars.TextColumn("{task.fields[amount]}", markup=False),
            bars.TimeRemainingColumn(compact=True),
            console=err,
            transient=True,
            redirect_stdout=False,
        )
        self._lines = LoggedProgress(lambda line: err.print(safe(line), soft_wrap=True))
        self._tasks: dict[str, bars.TaskID] = {}
        self._lock = threading.Lock()

    def __call__(self, update: Update) -> None:
        with self._lock:
            if err.is_terminal:
                self._draw(update)
            else:
                self._lines(update)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Take the bars down while a result is printed to the same terminal."""
        shared = err.is_terminal and out.is_terminal and bool(self._tasks)
        if shared:
            self._display.stop()
        yield
        if shared:
            self._display.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._tasks:
            self._display.stop()

    def _draw(self, update: Update) -> None:
        total = None if update.unit == "steps" else update.total
        if update.task not in self._tasks:
            self._tasks[update.task] = self._display.add_task(update.task, total=total, amount="")
            self._display.start()
        self._display.update(
            self._tasks[update.task], completed=update.done, total=total, amount=update.amount
        )
        if update.finished:
            self._display.remove_task(self._tasks.pop(update.task))
            if not self._tasks:
                self._display.stop()
