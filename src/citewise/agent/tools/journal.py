"""Notes that outlast a node that is killed or cancelled, so that a tool call never runs twice.

They are writes on the current checkpoint, so any checkpointer keeps them and deletes them with the
thread. The first note of a name stands, which also settles a race between two processes.
"""

import uuid
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple

from citewise.agent.state import Json

CHANNEL = "tool_journal"

# A new turn has saved its input and its start, or may not have yet.
_STEPS_BACK = 3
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
        self._step: int = config.get("metadata", {}).get("langgraph_step", 0)
        self._run = {"run_id": given.get("run_id") or config.get("metadata", {}).get("run_id")}

    async def write(self, name: str, note: Json) -> None:
        if self._saver:
            task = str(uuid.uuid5(_NAMESPACE, name))
            place: RunnableConfig = {"configurable": self._place | self._run}
            await self._saver.aput_writes(place, [(CHANNEL, [name, note])], task)

    async def read(self) -> dict[str, Json]:
        saved = await self._saver.aget_tuple({"configurable": self._place}) if self._saver else None
        return _notes(saved)

    async def read_last_turn(self) -> dict[str, Json]:
        """From a turn's first node: the notes of the step at which the turn before it stopped."""
        thread = {name: self._place[name] for name in ("thread_id", "checkpoint_ns")}
        if self._saver:
            async for saved in self._saver.alist({"configurable": thread}, limit=_STEPS_BACK):
                if saved.metadata.get("step", 0) < self._step - 2:
                    return _notes(saved)
        return {}


def _notes(saved: CheckpointTuple | None) -> dict[str, Json]:
    writes = (saved.pending_writes or []) if saved else []
    return dict(value for _, channel, value in writes if channel == CHANNEL)
