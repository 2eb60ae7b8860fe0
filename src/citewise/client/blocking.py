"""The client for code that is not async."""

import atexit
from collections.abc import AsyncGenerator, Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from queue import SimpleQueue
from typing import Any, Self

from anyio.from_thread import start_blocking_portal

from citewise.client.base import AsyncClient, History
from citewise.client.events import Event, Message, Thread
from citewise.core.answer import Answer, Grid, Matches, Passage, Reading, Within
from citewise.core.report import DocumentInfo, IngestReport
from citewise.sources.file_paths import PathLike


class Client:
    """Made by `connect`. The methods of `AsyncClient`, run on an event loop of its own."""

    def __init__(self, client: AsyncClient) -> None:
        self._client = client
        self._resources = ExitStack()
        self._portal = self._resources.enter_context(start_blocking_portal())
        self._resources.callback(self._portal.call, client.close)
        # Later than this, the loop's thread has stopped, and Python would wait for it for ever.
        atexit.register(self._close_at_exit)
        self._resources.callback(atexit.unregister, self._close_at_exit)

    def ask(
        self,
        question: str,
        *,
        thread_id: str | None = None,
        session: str | None = None,
        history: History = (),
        context: Mapping[str, Any] | None = None,
    ) -> Answer:
        ask = partial(
            self._client.ask, thread_id=thread_id, session=session, history=history, context=context
        )
        return self._portal.call(ask, question)

    def stream(
        self,
        question: str,
        *,
        thread_id: str | None = None,
        session: str | None = None,
        history: History = (),
        context: Mapping[str, Any] | None = None,
    ) -> Iterator[Event]:
        events = self._client.stream(
            question, thread_id=thread_id, session=session, history=history, context=context
        )
        return self._drain(events)

    def session_thread(self, session: str) -> str:
        return self._portal.call(self._client.session_thread, session)

    def resume(self, thread_id: str, decision: Any = None) -> Answer:
        return self._portal.call(partial(self._client.resume, decision=decision), thread_id)

    def stream_resume(self, thread_id: str, decision: Any = None) -> Iterator[Event]:
        return self._drain(self._client.stream_resume(thread_id, decision))

    def search(self, query: str, limit: int = 5, *, within: Within = None) -> list[Passage]:
        return self._portal.call(partial(self._client.search, within=within), query, limit)

    def search_exact(
        self, text: str, limit: int = 50, *, skip: int = 0, within: Within = None
    ) -> Matches:
        return self._portal.call(
            partial(self._client.search_exact, skip=skip, within=within), text, limit
        )

    def compare(
        self,
        *questions: str,
        context: Mapping[str, Any] | None = None,
        within: Within = None,
        earlier: Grid | None = None,
        on_cell: Callable[[Grid], None] | None = None,
    ) -> Grid:
        compare = partial(
            self._client.compare, context=context, within=within, earlier=earlier, on_cell=on_cell
        )
        return self._portal.call(compare, *questions)

    def last_answer(self, thread_id: str) -> Answer:
        return self._portal.call(self._client.last_answer, thread_id)

    def save_answer(self, answer: Answer, file: PathLike, *, force: bool = False) -> None:
        self._portal.call(partial(self._client.save_answer, force=force), answer, file)

    def save_table(
        self, answer: Answer, file: PathLike, *, rows: bool = False, force: bool = False
    ) -> None:
        self._portal.call(partial(self._client.save_table, rows=rows, force=force), answer, file)

    def take_turns(self) -> None:
        self._client.take_turns()

    def let_go(self) -> None:
        self._portal.call(self._client.let_go)

    def read(
        self, source: str, heading: str = "", page: int | None = None, *, skip: int = 0
    ) -> Reading:
        return self._portal.call(partial(self._client.read, skip=skip), source, heading, page)

    def ingest(
        self,
        *paths: PathLike,
        quick: bool = False,
        force: bool = False,
        crawl: bool = False,
        max_pages: int = 2000,
        delay: float = 0.25,
    ) -> IngestReport:
        ingest = partial(self._client.ingest, crawl=crawl, max_pages=max_pages, delay=delay)
        return self._portal.call(partial(ingest, *paths, quick=quick, force=force))

    def embed(self, seconds: float | None = None) -> IngestReport:
        return self._portal.call(self._client.embed, seconds)

    def rebuild(self, *, quick: bool = False) -> IngestReport:
        return self._portal.call(partial(self._client.rebuild, quick=quick))

    def export(self, file: PathLike, *, force: bool = False) -> int:
        return self._portal.call(partial(self._client.export, force=force), file)

    def restore(self, file: PathLike) -> IngestReport:
        return self._portal.call(self._client.restore, file)

    def documents(self) -> list[DocumentInfo]:
        return self._portal.call(self._client.documents)

    def collections(self) -> list[str]:
        return self._portal.call(self._client.collections)

    def pending_erasures(self) -> list[str]:
        return self._portal.call(self._client.pending_erasures)

    def remove(self, *names: str) -> list[DocumentInfo]:
        return self._portal.call(self._client.remove, *names)

    def create_thread(self) -> Thread:
        return self._portal.call(self._client.create_thread)

    def threads(self, limit: int = 20, offset: int = 0) -> list[Thread]:
        return self._portal.call(self._client.threads, limit, offset)

    def messages(self, thread_id: str) -> list[Message]:
        return self._portal.call(self._client.messages, thread_id)

    def rate(self, answer: Answer | str, helpful: bool | None, comment: str = "") -> None:
        self._portal.call(self._client.rate, answer, helpful, comment)

    def save_feedback(self, file: PathLike, *, force: bool = False) -> int:
        return self._portal.call(partial(self._client.save_feedback, file, force=force))

    def delete_thread(self, thread_id: str) -> None:
        self._portal.call(self._client.delete_thread, thread_id)

    def close(self) -> None:
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: Any) -> None:
        self._resources.__exit__(*exception)  # An error cancels the calls still running.

    def _close_at_exit(self) -> None:
        with suppress(RuntimeError):  # No thread can be started now, and all is saved already.
            self.close()

    def _drain(self, events: AsyncGenerator[Event]) -> Iterator[Event]:
        """One task reads the whole stream, so that leaving early can cancel the run."""
        ready: SimpleQueue[Event | None] = SimpleQueue()

        async def pump() -> None:
            try:
                async for event in events:
                    ready.put(event)
            finally:
                ready.put(None)

        task = self._portal.start_task_soon(pump)
        try:
            yield from iter(ready.get, None)
            task.result()
        finally:
            task.cancel()
