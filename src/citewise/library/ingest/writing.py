"""Store revisions in batches. While one is stored, the next gets its keywords."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor

from citewise.documents.isolation.reader import IsolatedReader
from citewise.errors import UnreadableFileError
from citewise.library.ingest import revisions
from citewise.library.storage.store import Store
from citewise.text.bm25 import Weights, weights_of

PASSAGES_PER_WRITE = 1024
DOCUMENTS_PER_WRITE = 32

_BATCHES_UNDER_WAY = 2


class Writer:
    def __init__(self, store: Store) -> None:
        self._store, self._staged = store, list[revisions.Revision]()
        self._weighing, self._storing = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._under_way: deque[Future[None]] = deque()
        self._helper = IsolatedReader()

    def add(self, revision: revisions.Revision) -> None:
        self._staged.append(revision)
        if self._staged_passages >= PASSAGES_PER_WRITE or len(self._staged) >= DOCUMENTS_PER_WRITE:
            self._send()

    def finish(self) -> None:
        self._send()
        while self._under_way:
            self._under_way.popleft().result()

    def close(self) -> None:
        self._storing.shutdown(cancel_futures=True)
        self._weighing.shutdown(cancel_futures=True)
        self._helper.close()

    @property
    def _staged_passages(self) -> int:
        return sum(len(revision.passages) for revision in self._staged)

    def _send(self) -> None:
        # A first batch may be the only one, and is not worth starting a process for.
        weigh = self._in_another_process if self._under_way else weights_of
        while len(self._under_way) >= _BATCHES_UNDER_WAY:
            self._under_way.popleft().result()
        batch, self._staged = self._staged, []
        if batch:
            texts = [passage.searchable_text for each in batch for passage in each.passages]
            keywords = self._weighing.submit(weigh, texts)
            self._under_way.append(
                self._storing.submit(
                    lambda: revisions.replace(self._store, batch, keywords.result())
                )
            )

    def _in_another_process(self, texts: list[str]) -> list[Weights]:
        try:
            return self._helper.weigh(texts)
        except UnreadableFileError:  # The process died, which is no file's fault.
            return weights_of(texts)
