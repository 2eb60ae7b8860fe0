"""The store's requests, sent to the embedded engine's process."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, cast

from citewise.core.answer import Json
from citewise.core.child import PYTHON_MODULE, Child
from citewise.core.errors import StoreError, index_failure
from citewise.store.engine import Engine, Vector


class _FairLock:
    """First come, first served. With a plain lock, a writer's loop can keep a question out."""

    def __init__(self) -> None:
        self._changed, self._queue = threading.Condition(), deque[object]()

    @contextmanager
    def held(self) -> Iterator[None]:
        ticket = object()
        try:
            with self._changed:
                self._queue.append(ticket)
                self._changed.wait_for(lambda: self._queue[0] is ticket)
            yield
        finally:
            with self._changed:
                self._queue.remove(ticket)
                self._changed.notify_all()


class EdgeEngine(Engine):
    def __init__(self, folder: Path, is_brief: bool = False) -> None:
        self._folder, self._lock = folder, _FairLock()
        self._child = Child(
            [*PYTHON_MODULE, "citewise.store.edge.worker", str(folder), str(int(is_brief))]
        )

    def call(self, method: str, *arguments: object) -> Any:
        with self._lock.held():
            try:
                return self._child.call(method, *arguments)
            except ChildProcessError:
                raise index_failure(self._folder, "its process stopped") from None

    def exists(self, name: str) -> bool:
        return bool(self.call("exists", name))

    def names(self) -> list[str]:
        return list(self.call("names"))

    def create(self, name: str, dense: dict[str, int], sparse: list[str]) -> None:
        self.call("create", name, dense, sparse)

    def drop(self, name: str) -> None:
        self.call("drop", name)

    def add_dense(self, name: str, vector: str, size: int) -> None:
        self.call("add_dense", name, vector, size)

    def drop_vector(self, name: str, vector: str) -> None:
        self.call("drop_vector", name, vector)

    def index_keyword(self, name: str, field: str) -> None:
        self.call("index_keyword", name, field)

    def upsert(self, name: str, points: Sequence[Json]) -> None:
        self.call("upsert", name, points)

    def update_vectors(self, name: str, points: Sequence[Json]) -> None:
        self.call("update_vectors", name, points)

    def overwrite_payloads(self, name: str, changes: Sequence[Json]) -> None:
        self.call("overwrite_payloads", name, changes)

    def delete(self, name: str, selector: Json) -> None:
        while self.call("delete_some", name, selector):
            pass

    def query(
        self, name: str, vector: Vector | Json, using: str, where: Json, limit: int
    ) -> list[Json]:
        return list(self.call("query", name, vector, using, where, limit))

    def retrieve(self, name: str, ids: Sequence[str]) -> list[Json]:
        return list(self.call("retrieve", name, ids))

    def scroll(
        self, name: str, where: Json, limit: int, offset: str | None, vectors: list[str] | bool
    ) -> Json:
        return cast(Json, self.call("scroll", name, where, limit, offset, vectors))

    def count(self, name: str, where: Json) -> int:
        return int(self.call("count", name, where))

    def facet(self, name: str, key: str, where: Json, limit: int) -> list[Json]:
        return list(self.call("facet", name, key, where, limit))

    def holds_deleted(self, name: str) -> bool:
        """This and the next are the embedded engine's own."""
        return bool(self.call("holds_deleted", name))

    def erase_deleted(self, name: str, on_step: Callable[[int, int], None]) -> None:
        """Questions are answered between its steps. Nothing may be written meanwhile."""
        is_first_step = True
        try:
            while progress := self.call("erase_some", name, is_first_step):
                is_first_step = False
                on_step(*progress)
        except BaseException:
            with suppress(StoreError):  # An engine that died starts again, and deletes its copy.
                self.call("stop_erasing")
            raise

    def close(self) -> None:
        with self._lock.held():
            self._child.close()
