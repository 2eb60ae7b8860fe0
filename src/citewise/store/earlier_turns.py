"""Keep two checkpoints of each earlier turn: as it was asked, and as it ended.

Chat pages edit a question from the first one's parent, and answer again from the first. Each holds
the whole conversation, so its messages move to a table where all of them share one copy.
"""

import hashlib
from typing import Any

import aiosqlite
from langgraph.checkpoint.base import CheckpointTuple
from langgraph.checkpoint.serde.base import SerializerProtocol

from citewise.platform import journal

TABLES = """
CREATE TABLE IF NOT EXISTS messages (
    thread_id TEXT, digest TEXT, previous TEXT, type TEXT, value BLOB,
    PRIMARY KEY (thread_id, digest));
CREATE TABLE IF NOT EXISTS earlier_turns (
    thread_id TEXT, checkpoint_id TEXT, last_message TEXT, PRIMARY KEY (thread_id, checkpoint_id));
"""

_ONE = "thread_id = ? AND checkpoint_ns = '' AND checkpoint_id = ?"
_STEPS = """
SELECT checkpoint_id, parent_checkpoint_id, json_extract(CAST(metadata AS TEXT), '$.source')
FROM checkpoints WHERE thread_id = ?1 AND checkpoint_ns = ''
AND checkpoint_id NOT IN (SELECT checkpoint_id FROM earlier_turns WHERE thread_id = ?1)
"""
_MESSAGES = """
WITH RECURSIVE chain(previous, type, value, depth) AS (
    SELECT last_message, NULL, NULL, 0 FROM earlier_turns
    WHERE thread_id = ?1 AND checkpoint_id = ?2
    UNION ALL SELECT m.previous, m.type, m.value, depth + 1
    FROM chain JOIN messages m ON m.thread_id = ?1 AND m.digest = chain.previous)
SELECT type, value FROM chain WHERE depth ORDER BY depth DESC
"""


class EarlierTurns:
    """Its writes are part of the caller's transaction."""

    def __init__(self, connection: aiosqlite.Connection, serde: SerializerProtocol) -> None:
        self._db, self._serde = connection, serde

    async def close_turn(self, thread_id: str, last_step: str) -> None:
        steps = {row[0]: row[1:] for row in await self._db.execute_fetchall(_STEPS, (thread_id,))}
        path, at = list[str](), last_step
        while at in steps and steps[at][1] != "input":
            path.append(at)
            at = steps[at][0]
        if not path:
            return
        kept = {path[0], path[-1]} if at in steps else {path[0]}
        # The thread's very first checkpoint stays too, as the parent of its first question.
        opening = [at] if at in steps and steps[at][0] else []
        for step in (each for each in path + opening if each not in kept):
            await self._drop(thread_id, step)
        for step in kept:
            await self._move_messages(thread_id, step)

    async def with_messages(self, saved: CheckpointTuple) -> CheckpointTuple:
        place = saved.config["configurable"]
        key = str(place["thread_id"]), place["checkpoint_id"]
        if rows := await self._db.execute_fetchall(_MESSAGES, key):
            messages = [self._serde.loads_typed((row[0], row[1])) for row in rows]
            saved.checkpoint["channel_values"]["messages"] = messages
        return saved

    async def _drop(self, thread_id: str, step: str) -> None:
        """Whatever followed it now follows its parent."""
        key = thread_id, step
        await self._db.execute(
            "UPDATE checkpoints SET parent_checkpoint_id = "
            f"(SELECT parent_checkpoint_id FROM checkpoints WHERE {_ONE}) "
            "WHERE thread_id = ? AND parent_checkpoint_id = ?",
            key + key,
        )
        for table in ("checkpoints", "writes"):
            await self._db.execute(f"DELETE FROM {table} WHERE {_ONE}", key)

    async def _move_messages(self, thread_id: str, step: str) -> None:
        key = thread_id, step
        query = f"SELECT type, checkpoint FROM checkpoints WHERE {_ONE}"
        [row] = await self._db.execute_fetchall(query, key)
        checkpoint = self._serde.loads_typed((row[0], row[1]))
        rows: list[tuple[Any, ...]] = []
        digest = ""
        for message in checkpoint["channel_values"].pop("messages", []):
            kind, value = self._serde.dumps_typed(message)
            previous, digest = digest, hashlib.sha256(digest.encode() + value).hexdigest()[:32]
            rows.append((thread_id, digest, previous, kind, value))
        await self._db.executemany("INSERT OR IGNORE INTO messages VALUES (?, ?, ?, ?, ?)", rows)
        await self._db.execute("INSERT INTO earlier_turns VALUES (?, ?, ?)", (*key, digest))
        await self._db.execute(
            f"UPDATE checkpoints SET type = ?, checkpoint = ? WHERE {_ONE}",
            (*self._serde.dumps_typed(checkpoint), *key),
        )
        # The next turn reports the tool calls that this one left unfinished.
        await self._db.execute(
            f"DELETE FROM writes WHERE {_ONE} AND channel != ?", (*key, journal.CHANNEL)
        )
