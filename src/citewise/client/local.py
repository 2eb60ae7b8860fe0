"""The client that runs the graph in this process. Its threads last until it is closed."""

import asyncio
import uuid
from collections.abc import AsyncGenerator
from datetime import UTC, datetime
from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver

from citewise.agent.context import Context
from citewise.agent.graph import build_graph
from citewise.answer import Passage
from citewise.client.base import AsyncClient, Json, Thread
from citewise.errors import UnknownThreadError
from citewise.library.library import Library


class LocalClient(AsyncClient):
    def __init__(self, library: Library, owns_library: bool) -> None:
        self._library, self._owns_library = library, owns_library
        self._checkpointer = InMemorySaver()
        self._graph = build_graph(library=library, checkpointer=self._checkpointer)
        self._threads: dict[str, Thread] = {}
        self._turn_locks: dict[str, asyncio.Lock] = {}

    async def search(self, query: str, limit: int = 5) -> list[Passage]:
        return await asyncio.to_thread(self._library.search, query, limit)

    async def create_thread(self) -> Thread:
        thread = Thread(id=str(uuid.uuid4()), created_at=datetime.now(UTC))
        self._threads[thread.id], self._turn_locks[thread.id] = thread, asyncio.Lock()
        return thread

    async def threads(self, limit: int = 20, offset: int = 0) -> list[Thread]:
        return list(reversed(self._threads.values()))[offset : offset + limit]

    async def close(self) -> None:
        if self._owns_library:
            await asyncio.to_thread(self._library.close)

    async def _run(
        self, thread_id: str, messages: list[Json], context: Json
    ) -> AsyncGenerator[tuple[str, Json]]:
        run_id = uuid.uuid4()
        config = self._config(thread_id)
        config.update({"run_id": run_id, "metadata": {"run_id": str(run_id)}})
        async with self._turn_locks[thread_id]:
            async for event in self._graph.astream(
                cast(Any, {"messages": messages}),
                config,
                context=Context(**context),
                stream_mode=["custom", "values"],
                durability="exit",
            ):
                yield cast(tuple[str, Json], event)

    async def _stored_messages(self, thread_id: str) -> list[Json]:
        state = await self._graph.aget_state(self._config(thread_id))
        return [message.model_dump() for message in state.values.get("messages", [])]

    async def _delete_thread(self, thread_id: str) -> None:
        if self._threads.pop(thread_id, None) is None:
            raise UnknownThreadError(thread_id)
        del self._turn_locks[thread_id]
        await self._checkpointer.adelete_thread(thread_id)

    def _config(self, thread_id: str) -> RunnableConfig:
        if thread_id not in self._threads:
            raise UnknownThreadError(thread_id)
        return {"configurable": {"thread_id": thread_id}}
