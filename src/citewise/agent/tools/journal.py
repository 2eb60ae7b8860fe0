"""Notes that outlast a node that is killed or cancelled, so that a tool call never runs twice.

They are writes on the current checkpoint, so any checkpointer keeps them and deletes them with the
thread. The first note of a name stands, which also settles a race between two processes.
"""

import uuid
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver

from citewise.agent.state import Json

_CHANNEL = "tool_journal"
_NAMESPACE = uuid.UUID("6a0d5b1e-52c1-4f0b-9d57-6a6f75726e6c")


class Journal:
    def __init__(self, config: RunnableConfig) -> None:
        given = config.get("configurable", {})
        self._saver: BaseCheckpointSaver[Any] | None = given.get("__pregel_checkpointer")
        graph = given.get("checkpoint_ns", "").rpartition("|")[0]
        self._place = {
            "thread_id": given.get("thread_id"),
            "checkpoint_ns": graph,
            "checkpoint_id": given.get("checkpoint_map", {}).get(graph),
        }
        self._run = {"run_id": given.get("run_id") or config.get("metadata", {}).get("run_id")}

    async def write(self, name: str, note: Json) -> None:
        if self._saver:
            task = str(uuid.uuid5(_NAMESPACE, name))
            place: RunnableConfig = {"configurable": self._place | self._run}
            await self._saver.aput_writes(place, [(_CHANNEL, [name, note])], task)

    async def read(self) -> dict[str, Json]:
        saved = await self._saver.aget_tuple({"configurable": self._place}) if self._saver else None
        writes = (saved.pending_writes or []) if saved else []
        return dict(value for _, channel, value in writes if channel == _CHANNEL)
