"""An ingest's second pass: a dense vector for each passage that lacks one."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice

import numpy as np

from citewise.core.errors import StoreError
from citewise.core.passage import StoredPassage, labelled
from citewise.core.progress import Progress, Update
from citewise.documents.chunking import LARGE_TABLE_ROWS, windows
from citewise.models.embedder import Embedder
from citewise.store.store import Store

_BETWEEN_STEPS_OF_A_TURN = 0.25
_LONGEST_WAIT = 5.0  # Or a steady stream of questions would stop the embedding for good.

_SORTED_TOGETHER = 256  # Passages of like length waste little padding.
# Two steps overlap, so that no core idles between them. A question waits for those two at most.
_PER_STEP, _STEPS_AT_ONCE = 16, 2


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


def fill_in(
    store: Store, progress: Progress, before_step: Callable[[], None], seconds: float | None = None
) -> int:
    """Returns how many it embedded. What is missing is read from the index, so it resumes."""
    deadline = time.monotonic() + (float("inf") if seconds is None else seconds)
    done = total = 0
    while batch := list(islice(store.passages.without_dense(_SORTED_TOGETHER), _SORTED_TOGETHER)):
        batch.sort(
            key=lambda passage: store.collection.embedder.count_tokens(_embedded_text(passage))
        )
        if total < done + len(batch):  # At the start, or when an ingest has added more.
            total = done + store.passages.count_without_dense()
        under_way: deque[Future[int]] = deque()
        with ThreadPoolExecutor(_STEPS_AT_ONCE) as steps:
            for start in range(0, len(batch), _PER_STEP):
                if len(under_way) == _STEPS_AT_ONCE:
                    done += under_way.popleft().result()
                before_step()
                progress(Update("Embedding", done, max(total, done + 1), "passages"))
                if time.monotonic() > deadline:
                    return done + sum(step.result() for step in under_way)
                under_way.append(steps.submit(_embed, store, batch[start : start + _PER_STEP]))
            done += sum(step.result() for step in under_way)
    if done:
        progress(Update("Embedding", done, done, "passages"))
    return done


def dense_vectors(embedder: Embedder, passages: Sequence[StoredPassage]) -> list[list[float]]:
    """A passage too long for the embedder is read in parts and averaged, not cut short."""
    count, limit = embedder.count_tokens, embedder.max_passage_tokens
    # After a change of embedder, a stored label may fill the whole window.
    rooms = (max(limit // 2, limit - count(passage.label)) for passage in passages)
    parts = [
        [labelled(passage.label, text) for text in windows(_embedded_text(passage), count, room)]
        for passage, room in zip(passages, rooms, strict=True)
    ]
    distinct = list(dict.fromkeys(text for texts in parts for text in texts))
    vectors = dict(zip(distinct, embedder.embed_documents(distinct), strict=True))
    return [np.mean([vectors[text] for text in texts], axis=0).tolist() for texts in parts]


def _embedded_text(passage: StoredPassage) -> str:
    """After its first part, a large table's meaning is that of its column names."""
    before, _, in_all = passage.share or (0, 0, 0)
    is_bulk = before and in_all > LARGE_TABLE_ROWS
    return (is_bulk and passage.content.top) or "\n".join([passage.text, *passage.descriptions])


def _embed(store: Store, passages: list[StoredPassage]) -> int:
    ids = [passage.id for passage in passages]
    vectors = dict(zip(ids, dense_vectors(store.collection.embedder, passages), strict=True))
    try:
        store.passages.set_dense(vectors)
    except StoreError:
        # Qdrant refuses the write if one of them was deleted meanwhile.
        if len(list(store.passages.without_dense(len(ids), ids))) == len(ids):
            raise
        return 0
    return len(ids)
