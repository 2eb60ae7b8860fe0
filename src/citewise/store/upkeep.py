"""A server's work in the background: following its folder, embedding, and erasing removed text."""

import logging
import threading
import time
from collections.abc import Callable, Container, Sequence
from pathlib import Path
from typing import Protocol

from citewise.core.errors import CitewiseError, StoppedError, UsageError
from citewise.core.messages import notice
from citewise.core.report import FileProblem, IngestReport
from citewise.sources.contents import LOCKED
from citewise.sources.folders import Listing, list_files, states_of
from citewise.sources.vanished import MAY_BE_UNMOUNTED
from citewise.sources.watching import FolderWatch

logger = logging.getLogger(__name__)

LOOK_EVERY_SECONDS = 1.0
_RETRY_SECONDS = 15.0
_LOCKED_SECONDS = 5.0
_TURN_SECONDS = 30.0  # For one collection, before the next gets its turn.
_IDLE_SHARE = 20  # A large folder is looked at less often.
# Writes wait while removed text is erased, so a slow erasure is repeated less often.
_ERASING_SHARE = 5

SyncFolders = Callable[[Sequence[Listing], Container[Path]], IngestReport]


class Embed(Protocol):
    def __call__(self, seconds: float | None, *, collection: str | None) -> IngestReport: ...


class Upkeep:
    """Idle until it is asked to follow a folder or to embed."""

    def __init__(
        self, embed: Embed, erase: Callable[[str], None], reread: Callable[[str], IngestReport]
    ) -> None:
        self._embed, self._erase, self._reread = embed, erase, reread
        self._reread_collections: set[str] = set()
        self._erase_after: dict[str, float] = {}
        self._erasure_problems: dict[str, CitewiseError] = {}
        self._look_again = threading.Event()
        self._stopping, self._changed = threading.Event(), threading.Condition()
        self._threads: dict[str, threading.Thread] = {}
        self._due: dict[str, float] = {}
        self.first_pass_began: float | None = None  # None again once it has ended.
        self.folder_problem: CitewiseError | None = None
        self.unread: dict[str, FileProblem] = {}  # The folder's files that were refused.
        self.embedding_problems: dict[str, CitewiseError] = {}

    def follow(self, folders: Sequence[Path], sync: SyncFolders, collection: str) -> None:
        self.first_pass_began = time.monotonic()
        self._start("follow", lambda: self._follow(folders, sync, collection))

    def after_removal(self, collection: str) -> None:
        self._look_again.set()  # What was removed may be what the folder's warning is about.
        self.tend_soon(collection)

    def tend_soon(self, collection: str) -> None:
        """Erase what was removed from it, and embed what was added."""
        with self._changed:
            self.embedding_problems.pop(collection, None)
            self._due[collection] = time.monotonic()
            self._changed.notify()
            self._start("embed", self._keep_tending)

    @property
    def is_embedding(self) -> bool:
        return "embed" in self._threads and not self.embedding_problems

    def stop(self) -> None:
        with self._changed:
            self._stopping.set()
            self._changed.notify()
        for thread in list(self._threads.values()):
            thread.join()
        self._threads.clear()
        self._stopping.clear()

    def _start(self, name: str, work: Callable[[], None]) -> None:
        if name not in self._threads and not self._stopping.is_set():
            self._threads[name] = threading.Thread(target=work, name=name, daemon=True)
            self._threads[name].start()

    def _follow(self, folders: Sequence[Path], sync: SyncFolders, collection: str) -> None:
        """By polling, which also works on network drives, and across a remount.

        The folders are synced together, so that a move from one to another is seen whole.
        """
        watch, pause = FolderWatch(), 0.0
        while not self._stopping.wait(pause):
            began = time.monotonic()
            try:
                listings, missing = _listings(folders)
                states = {path: s for each in listings for path, s in states_of(each).items()}
                untouched = watch.look(states, self._look_again.is_set())
                pause = max(LOOK_EVERY_SECONDS, _IDLE_SHARE * (time.monotonic() - began))
                if untouched is not None:
                    self._look_again.clear()
                    _log(report := sync(listings, untouched))
                    locked = self._note_unread(report, listings, untouched)
                    watch.note_synced(except_for=locked)
                    pause = max(pause, _LOCKED_SECONDS if locked else 0)
                    self.tend_soon(collection)
                self.folder_problem = missing and _noted(missing, self.folder_problem)
            except Exception as error:  # noqa: BLE001 - Questions report it, and it is retried.
                self.folder_problem, pause = _noted(error, self.folder_problem), _RETRY_SECONDS
            self.first_pass_began = None

    def _note_unread(
        self, report: IngestReport, listings: list[Listing], untouched: set[Path]
    ) -> set[Path]:
        """Returns the locked files. Unlocking does not change one, so it is tried again."""

        def paths(source: str) -> set[Path]:
            return {listing.root / source for listing in listings}

        still = {s: w for s, w in self.unread.items() if not paths(s).isdisjoint(untouched)}
        kept = (each for each in report.warnings if each.has(MAY_BE_UNMOUNTED))
        self.unread = still | {each.source: each for each in (*report.failed, *kept)}
        return {path for each in report.failed if each.has(LOCKED) for path in paths(each.source)}

    def _keep_tending(self) -> None:
        while collection := self._next_due():
            self._reread_once(collection)
            wait = self._erase_when_due(collection)
            try:
                if self._embed(_TURN_SECONDS, collection=collection).without_vectors:
                    wait = 0
                self.embedding_problems.pop(collection, None)
            except Exception as error:  # noqa: BLE001 - Clients report it, and it is retried.
                earlier = self.embedding_problems.get(collection)
                self.embedding_problems[collection] = _noted(error, earlier)
                wait = _RETRY_SECONDS
            if wait is not None:
                with self._changed:  # Unless a write has asked for a sooner turn.
                    self._due.setdefault(collection, time.monotonic() + wait)

    def _reread_once(self, collection: str) -> None:
        if collection not in self._reread_collections:
            self._reread_collections.add(collection)
            try:
                _log(self._reread(collection))
            except Exception as error:  # noqa: BLE001 - Their earlier reading still answers.
                _noted(error, None)

    def _erase_when_due(self, collection: str) -> float | None:
        """Returns how long to wait before trying again, or None if it is done."""
        began = time.monotonic()
        if (wait := self._erase_after.get(collection, 0) - began) > 0:
            return wait
        try:
            self._erase(collection)
            self._erasure_problems.pop(collection, None)
        except Exception as error:  # noqa: BLE001 - It is logged, and retried.
            if type(error) is not type(self._erasure_problems.get(collection)):
                self._erasure_problems[collection] = _noted(error, None)
            wait = max(_RETRY_SECONDS, _ERASING_SHARE * (time.monotonic() - began))
            self._erase_after[collection] = time.monotonic() + wait
            return wait
        self._erase_after[collection] = began + _ERASING_SHARE * (time.monotonic() - began)
        return None

    def _next_due(self) -> str | None:
        with self._changed:
            while not self._stopping.is_set():
                first = min(self._due, key=self._due.__getitem__, default=None)
                wait = None if first is None else self._due[first] - time.monotonic()
                if first and wait is not None and wait <= 0:
                    del self._due[first]
                    return first
                self._changed.wait(wait)
        return None


def _listings(folders: Sequence[Path]) -> tuple[list[Listing], UsageError | None]:
    """One folder that is away does not hold up the others."""
    listings, missing = [], None
    for folder in folders:
        try:
            listings.append(list_files(folder))
        except UsageError as error:
            missing = error
    if missing and not listings:
        raise missing
    return listings, missing


def _noted(error: Exception, earlier: CitewiseError | None) -> CitewiseError:
    unexpected = CitewiseError(notice("indexing_failed"))
    problem = error if isinstance(error, CitewiseError) else unexpected
    if str(problem) != str(earlier) and not isinstance(error, StoppedError):
        logger.error(
            "Indexing failed. %s", error, exc_info=error if problem is unexpected else None
        )
    return problem


def _log(report: IngestReport) -> None:
    for problem in (*report.failed, *report.warnings):
        logger.warning("%r: %s", problem.source, problem.reason)
    if report != IngestReport(**report.model_dump(include={"without_vectors", "passed_over"})):
        logger.info("Documents: %s", report.summary)
