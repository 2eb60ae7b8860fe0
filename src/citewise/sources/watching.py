"""Decide when a watched folder is synced, and which of its files are left alone for now."""

import time
from collections.abc import Callable
from pathlib import Path

from citewise.sources.folders import States

SETTLE_SECONDS = 4.0
# A file that never stops changing may take up one part in this many of the time.
_REREADING_SHARE = 5


class FolderWatch:
    """A change is given time to settle, so that a rename or a save is seen whole.

    The wait has a deadline, as a program may go on writing for ever.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._indexed: dict[Path, tuple[int, ...] | None] | None = None
        self._seen: States = {}
        self._due_since: float | None = None
        self._changing_since: dict[Path, float] = {}
        self._postponed: set[Path] = set()
        self._patience = SETTLE_SECONDS
        self._rereading_began: float | None = None

    def look(self, states: States, is_forced: bool = False) -> set[Path] | None:
        """The files that a sync should leave untouched, or None if it is not time for one."""
        now, earlier, self._seen = self._clock(), self._seen, states
        if self._indexed is None:
            return set()
        changed = {path for path in states if states[path] != self._indexed.get(path)}
        self._changing_since = {path: self._changing_since.get(path, now) for path in changed}
        changing = {path for path in changed if states[path] != earlier.get(path, states[path])}
        self._postponed = {p for p in changing if now < self._changing_since[p] + self._patience}
        if not (is_forced or changed - self._postponed or self._indexed.keys() - states.keys()):
            self._due_since = None
            return None
        self._due_since = now if self._due_since is None else self._due_since
        if states.keys() != earlier.keys() and now < self._due_since + SETTLE_SECONDS:
            return None
        self._rereading_began = now if changing - self._postponed else None
        return (states.keys() - changed) | self._postponed

    def note_synced(self, except_for: set[Path]) -> None:
        waiting = self._postponed | except_for
        # A postponed file keeps a place, so that it is missed if it is deleted.
        self._indexed = {p: None if p in waiting else state for p, state in self._seen.items()}
        self._changing_since = {p: at for p, at in self._changing_since.items() if p in waiting}
        self._due_since = None
        if self._rereading_began is not None:
            took = self._clock() - self._rereading_began
            self._patience = max(SETTLE_SECONDS, _REREADING_SHARE * took)
