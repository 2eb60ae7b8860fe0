"""The client that runs the graph in this process.

Sessions are stored under CITEWISE_HOME. Other threads last until the client is closed.
"""

import asyncio
import uuid
from collections import defaultdict
from collections.abc import AsyncGenerator, Callable
from contextlib import AsyncExitStack, aclosing, nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar, cast

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from langsmith import uuid7

from citewise.agent.context import Context
from citewise.agent.graph import Graph, build_graph
from citewise.client.base import AsyncClient
from citewise.client.discovery import find_server
from citewise.client.events import Feedback, Thread
from citewise.client.feedback import LAST_NODE
from citewise.client.resuming import Run
from citewise.core import tracing
from citewise.core.answer import Citation, Json, Matches, Passage, Reading, Within
from citewise.core.errors import UnknownThreadError, UsageError
from citewise.core.report import DocumentInfo, IngestReport
from citewise.documents.spreadsheets import Format
from citewise.library import reading
from citewise.library.library import Library
from citewise.platform.stopped_server import unlist
from citewise.sources.file_paths import PathLike
from citewise.store.conversations import (
    FILE_NAME,
    PruningSaver,
    described,
    open_checkpointer,
    stored_ids,
)
from citewise.store.sessions import is_session
from citewise.store.sync import Upload
from citewise.tables.saving import table_file

Result = TypeVar("Result")


class LocalClient(AsyncClient):
    def __init__(self, library: Library, owns_library: bool, collection: str | None) -> None:
        super().__init__(collection, library.progress)
        tracing.announce()
        self._library = library
        self._passing = build_graph(library=library, checkpointer=InMemorySaver())
        self._unsaved = self._passing.copy({"checkpointer": None})
        self._stored: PruningSaver | None = None
        self._opening = asyncio.Lock()
        self._threads: dict[str, Thread] = {}
        self._turn_locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._resources = AsyncExitStack()
        if owns_library:
            self._resources.push_async_callback(asyncio.to_thread, library.close)

    def take_turns(self) -> None:
        self._library.take_turns()

    async def let_go(self) -> None:
        await asyncio.to_thread(self._library.close)

    async def search_exact(
        self, text: str, limit: int = 50, *, skip: int = 0, within: Within = None
    ) -> Matches:
        return await self._in_thread(
            self._library.search_exact, text, limit, skip=skip, within=within
        )

    async def _table_file(self, citations: list[Citation], rows: bool, kind: Format) -> bytes:
        return await asyncio.to_thread(table_file, self._library, citations, rows, kind)

    async def search(self, query: str, limit: int = 5, *, within: Within = None) -> list[Passage]:
        return await self._in_thread(self._library.search, query, limit, within=within)

    async def read(
        self, source: str, heading: str = "", page: int | None = None, *, skip: int = 0
    ) -> Reading:
        scope = self._library.scope(self._collection)
        return await asyncio.to_thread(reading.read, scope, source, heading, page, skip)

    async def embed(self, seconds: float | None = None) -> IngestReport:
        return await self._in_thread(self._library.embed, seconds)

    async def rebuild(self, *, quick: bool = False) -> IngestReport:
        return await self._in_thread(self._library.rebuild, quick=quick)

    async def export(self, file: PathLike, *, force: bool = False) -> int:
        return await self._in_thread(self._library.export, file, force=force)

    async def restore(self, file: PathLike) -> IngestReport:
        return await self._in_thread(self._library.restore, file)

    async def documents(self) -> list[DocumentInfo]:
        return await self._in_thread(self._library.documents)

    async def collections(self) -> list[str]:
        return await asyncio.to_thread(self._library.collections)

    async def pending_erasures(self) -> list[str]:
        return await asyncio.to_thread(self._library.pending_erasures)

    async def create_thread(self) -> Thread:
        thread = Thread(id=str(uuid.uuid4()), created_at=datetime.now(UTC))
        self._threads[thread.id] = thread
        return thread

    async def threads(self, limit: int = 20, offset: int = 0) -> list[Thread]:
        found = list(reversed(self._threads.values()))
        if await self._has_stored():
            saver = await self._saver()
            for thread_id in (await stored_ids(saver))[: max(0, offset + limit - len(found))]:
                if stored := await described(saver, thread_id):
                    found.append(
                        Thread(id=stored.id, created_at=stored.updated_at, title=stored.title)
                    )
        return found[offset : offset + limit]

    async def close(self) -> None:
        await self._resources.aclose()

    async def _index_keywords(self, paths: list[Path], force: bool) -> IngestReport:
        return await self._in_thread(self._library.ingest, *paths, quick=True, force=force)

    async def _upload(self, place: Json, data: bytes) -> IngestReport:
        return await self._in_thread(self._library.upload, Upload(**place), data)

    async def _remove(self, ids: list[str]) -> None:
        await self._in_thread(self._library.remove_by_id, ids)
        await self._in_thread(self._library.erase)

    async def _in_thread(self, call: Callable[..., Result], *given: Any, **named: Any) -> Result:
        return await asyncio.to_thread(call, *given, **named, collection=self._collection)

    async def _open(self, thread_id: str | None, title: str) -> str:
        if thread_id is None:
            thread_id = (await self.create_thread()).id
            self._threads[thread_id].title = title
        return thread_id

    async def _run(self, thread_id: str | None, run: Run) -> AsyncGenerator[Json]:
        graph = await self._graph_for(thread_id) if thread_id else self._unsaved
        run_id, config = uuid7(), _config(thread_id) if thread_id else RunnableConfig()
        config.update({"run_id": run_id, "metadata": {"run_id": str(run_id)}})
        events = graph.astream(
            Command(**run.command) if run.command else cast(Any, run.input),
            config,
            context=Context(**run.context),
            stream_mode="custom",
            # Saving each step lets a killed process resume, which only a stored thread could.
            durability=None if not thread_id else "exit" if graph is self._passing else "async",
        )
        async with (
            self._turn_locks[thread_id] if thread_id else nullcontext(),
            aclosing(cast(Any, events)),
        ):
            async for event in events:
                if isinstance(event, dict):
                    yield event

    async def _state(self, thread_id: str) -> tuple[Json, bool]:
        state = await (await self._graph_for(thread_id)).aget_state(_config(thread_id))
        messages = [message.model_dump() for message in state.values.get("messages", [])]
        return state.values | {"messages": messages}, bool(state.next)

    async def _delete_thread(self, thread_id: str) -> None:
        graph = await self._graph_for(thread_id)
        await cast(BaseCheckpointSaver[Any], graph.checkpointer).adelete_thread(thread_id)
        home = self._library.settings.home
        is_stored = self._threads.pop(thread_id, None) is None
        if not await asyncio.to_thread(find_server, home):
            if is_stored:
                await asyncio.to_thread(unlist, home, thread_id)
            await asyncio.to_thread(self._library.questions.forget, thread_id)

    async def _graph_for(self, thread_id: str) -> Graph:
        if thread_id in self._threads:
            return self._passing
        if not is_session(thread_id) and not (
            await self._has_stored() and await described(await self._saver(), thread_id)
        ):
            raise UnknownThreadError(thread_id)
        return self._passing.copy({"checkpointer": await self._saver()})

    async def _has_stored(self) -> bool:
        return await asyncio.to_thread((self._library.settings.home / FILE_NAME).exists)

    async def _saver(self) -> PruningSaver:
        async with self._opening:
            if self._stored is None:
                opened = open_checkpointer(self._library.settings.home)
                self._stored = await self._resources.enter_async_context(opened)
            return self._stored

    async def _send_feedback(self, thread_id: str, feedback: Feedback) -> None:
        async with self._turn_locks[thread_id]:
            await self.keep_feedback(thread_id, feedback, self._library.questions)

    async def _keep_rating(self, thread_id: str, message: Json, is_unfinished: bool) -> None:
        if is_unfinished:
            raise UsageError("This conversation has a turn under way. Finish it, and rate again.")
        graph = await self._graph_for(thread_id)
        await graph.aupdate_state(_config(thread_id), {"messages": [message]}, LAST_NODE)


def _config(thread_id: str) -> RunnableConfig:
    return {"configurable": {"thread_id": thread_id}}
