"""Notes that outlast a node that is killed or cancelled, so that a tool call never runs twice.

They are writes on the current checkpoint, so any checkpointer keeps them and deletes them with the
thread. The first note of a name stands, which also settles a race between two processes.
"""

import time
import uuid
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple

from citewise.core.answer import Json
from citewise.platform import hook, missing_hook

CHANNEL = "tool_journal"

# A new turn has saved its input and its start, or may not have yet.
_STEPS_BACK = 4
_CHECKPOINTER, _CHECKPOINTS = "__pregel_checkpointer", "checkpoint_map"
_NAMESPACE = uuid.UUID("6a0d5b1e-52c1-4f0b-9d57-6a6f75726e6c")


def now_ms() -> int:
    return time.time_ns() // 10**6


def requested_at_ms(config: RunnableConfig) -> int | None:
    """None for a run whose id is not a version 7 UUID."""
    named = config.get("configurable", {}).get("run_id") or config.get("metadata", {}).get("run_id")
    try:
        run_id = uuid.UUID(str(named))
    except ValueError:
        return None
    return run_id.int >> 80 if run_id.version == 7 else None


class Journal:
    def __init__(self, config: RunnableConfig) -> None:
        given = config.get("configurable", {})
        self._saver: BaseCheckpointSaver[Any] | None = given.get(_CHECKPOINTER)
        graph = given.get("checkpoint_ns", "").rpartition("|")[0]
        self._place = {
            "thread_id": given.get("thread_id"),
            "checkpoint_ns": graph,
            "checkpoint_id": given.get(_CHECKPOINTS, {}).get(graph),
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
        before = (s for s in await self._recent() if s.metadata.get("step", 0) < self._step - 2)
        return _notes(next(before, None))

    async def recent_values(self) -> list[Json]:
        """The thread's last few checkpoints, latest first, with keys that the graph lacks too."""
        return [saved.checkpoint["channel_values"] for saved in await self._recent()]

    async def _recent(self) -> list[CheckpointTuple]:
        thread = {name: self._place[name] for name in ("thread_id", "checkpoint_ns")}
        if not self._saver:
            return []
        return [
            each async for each in self._saver.alist({"configurable": thread}, limit=_STEPS_BACK)
        ]


def check_hooks() -> None:
    """Without these private keys the journal would note nothing, and a tool could run twice."""
    keys = {"CONFIG_KEY_CHECKPOINTER": _CHECKPOINTER, "CONFIG_KEY_CHECKPOINT_MAP": _CHECKPOINTS}
    for name, value in keys.items():
        if hook("langgraph._internal._constants", name) != value:
            raise missing_hook(name)


def _notes(saved: CheckpointTuple | None) -> dict[str, Json]:
    writes = (saved.pending_writes or []) if saved else []
    return dict(value for _, channel, value in writes if channel == CHANNEL)
