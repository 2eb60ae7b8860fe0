"""Conversations in SQLite, under CITEWISE_HOME."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

import aiosqlite
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import ChannelVersions, Checkpoint, CheckpointMetadata
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

from citewise.errors import StoreError

FORMAT_VERSION = 1
FILE_NAME = "conversations.sqlite"

_LOCK_WAIT_SECONDS = 30


class PruningSaver(AsyncSqliteSaver):
    """Keeps the steps of the latest turn only.

    Every checkpoint holds the whole conversation, so keeping them all grows with its square.
    """

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        saved = await super().aput(config, checkpoint, metadata, new_versions)
        place = config["configurable"]
        if metadata.get("source") == "input" and (last_turn := place.get("checkpoint_id")):
            older = str(place["thread_id"]), place.get("checkpoint_ns", ""), last_turn
            async with self.lock:
                for table in ("checkpoints", "writes"):
                    await self.conn.execute(
                        f"DELETE FROM {table} "
                        "WHERE thread_id = ? AND checkpoint_ns = ? AND checkpoint_id < ?",
                        older,
                    )
                await self.conn.commit()
        return saved

    async def adelete_thread(self, thread_id: str) -> None:
        await super().adelete_thread(thread_id)
        async with self.lock:  # The write-ahead log still holds the text.
            await self.conn.execute_fetchall("PRAGMA wal_checkpoint(TRUNCATE)")


@asynccontextmanager
async def open_checkpointer(home: Path) -> AsyncIterator[PruningSaver]:
    file = home / FILE_NAME
    await asyncio.to_thread(_prepare, file)
    async with aiosqlite.connect(file, timeout=_LOCK_WAIT_SECONDS) as connection:
        await connection.execute("PRAGMA secure_delete = ON")
        yield PruningSaver(connection)


def _prepare(file: Path) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(file, timeout=_LOCK_WAIT_SECONDS)) as connection:
            [(version,)] = connection.execute("PRAGMA user_version")
            if version == 0:
                connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    except (OSError, sqlite3.Error) as error:
        raise StoreError(
            f"Cannot open the conversations in {file}: {error}. "
            "Check that the folder is writable. If the file is damaged, move it away."
        ) from error
    if version > FORMAT_VERSION:
        raise StoreError(f"{file} is in format {version}, from a newer citewise. Upgrade citewise.")
