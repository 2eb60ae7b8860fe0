"""Conversations in SQLite, under CITEWISE_HOME."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import aiosqlite
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
)
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

from citewise.core.errors import StoreError, UsageError
from citewise.core.files import make_private
from citewise.core.messages import notice
from citewise.migrations.conversations import FORMAT_VERSION, upgrade_file
from citewise.platform.journal import now_ms, requested_at_ms
from citewise.store.earlier_turns import TABLES, EarlierTurns
from citewise.store.sessions import title_of

FILE_NAME = "conversations.sqlite"

_LOCK_WAIT_SECONDS = 30
# Every run without a thread ends in a deletion, so in a large file they share one rewrite.
_PAGES_REWRITTEN_AT_ONCE = 2000  # 8 MB.
_REWRITE_DELAY_SECONDS = 60
_OUR_TABLES = """
CREATE TABLE IF NOT EXISTS owners (thread_id TEXT PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS deletions (thread_id TEXT PRIMARY KEY, at_ms INTEGER NOT NULL);
"""


class PruningSaver(AsyncSqliteSaver):
    """Keeps the steps of the latest turn only, and refuses a run that a deletion overtook."""

    def __init__(
        self, connection: aiosqlite.Connection, file: Path, caller: Callable[[], str | None]
    ) -> None:
        super().__init__(connection)
        self.file, self._caller, self._one_writer = file, caller, asyncio.Lock()
        self._earlier = EarlierTurns(connection, self.serde)
        self._pending_rewrite: asyncio.Task[None] | None = None

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        with self._reading():
            if saved := await super().aget_tuple(config):
                return await self._earlier.with_messages(saved)
        if config["configurable"].get("checkpoint_id") and requested_at_ms(config):
            # The run would start from nothing, and the conversation would seem to be lost.
            raise ValueError("That step is no longer kept. Reload the conversation, and try again.")
        return None

    async def alist(
        self, config: RunnableConfig | None, **narrowed: Any
    ) -> AsyncIterator[CheckpointTuple]:
        with self._reading():
            for saved in [each async for each in super().alist(config, **narrowed)]:
                yield await self._earlier.with_messages(saved)

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        place = config["configurable"]
        async with self._unless_deleted(config) as thread_id:
            if owner := self._caller():
                await self.conn.execute(
                    "INSERT OR IGNORE INTO owners VALUES (?, ?)", (thread_id, owner)
                )
            if metadata.get("source") == "input" and (last_turn := place.get("checkpoint_id")):
                await self._earlier.close_turn(thread_id, last_turn)
            return await super().aput(config, checkpoint, metadata, new_versions)

    async def aput_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        async with self._unless_deleted(config):
            await super().aput_writes(config, writes, task_id, task_path)

    async def adelete_thread(self, thread_id: str) -> None:
        key = str(thread_id)
        async with self._transaction():
            await self.conn.execute("REPLACE INTO deletions VALUES (?, ?)", (key, now_ms()))
            for table in ("owners", "messages", "earlier_turns"):
                await self.conn.execute(f"DELETE FROM {table} WHERE thread_id = ?", (key,))
            await super().adelete_thread(key)
            [(pages,)] = await self.conn.execute_fetchall("PRAGMA page_count")
            await self._erase(rewrite=pages <= _PAGES_REWRITTEN_AT_ONCE)
        if pages > _PAGES_REWRITTEN_AT_ONCE and not self._pending_rewrite:
            self._pending_rewrite = asyncio.create_task(self._rewrite_later())

    async def finish_erasing(self) -> None:
        if pending := self._pending_rewrite:
            self._pending_rewrite = None
            if pending is not asyncio.current_task():
                pending.cancel()
            with explained(self.file):
                async with self._one_writer:
                    await self._erase(rewrite=True)

    async def _rewrite_later(self) -> None:
        await asyncio.sleep(_REWRITE_DELAY_SECONDS)
        await self.finish_erasing()

    async def _erase(self, rewrite: bool) -> None:
        async with self.lock:
            if rewrite:  # When SQLite moves a row, it leaves a copy that secure_delete misses.
                await self.conn.execute_fetchall("VACUUM")
            # The write-ahead log still holds the text.
            await self.conn.execute_fetchall("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with explained(self.file):
            try:
                yield
            except (ValueError, TypeError, NotImplementedError) as error:
                raise StoreError(
                    f"A conversation in {self.file} is damaged. Clear it, or use another session."
                ) from error

    @asynccontextmanager
    async def _unless_deleted(self, config: RunnableConfig) -> AsyncIterator[str]:
        thread_id = str(config["configurable"]["thread_id"])
        async with self._transaction():
            if await self.conn.execute_fetchall(
                "SELECT 1 FROM deletions WHERE thread_id = ? AND at_ms > ?",
                (thread_id, requested_at_ms(config)),
            ):
                raise UsageError(notice("conversation_deleted"))
            yield thread_id

    @asynccontextmanager
    async def _transaction(self) -> AsyncIterator[None]:
        """It also shuts out other processes, until LangGraph's own write commits it."""
        with explained(self.file):
            await self.setup()
            async with self._one_writer:
                try:
                    await self.conn.execute("BEGIN IMMEDIATE")
                    yield
                except BaseException:
                    await asyncio.shield(self.conn.rollback())
                    raise


@asynccontextmanager
async def open_checkpointer(
    home: Path, caller: Callable[[], str | None] = lambda: None
) -> AsyncIterator[PruningSaver]:
    """`caller` names whoever is writing. The first to write to a thread owns it."""
    file = home / FILE_NAME
    await asyncio.to_thread(_prepare, file)
    async with aiosqlite.connect(file, timeout=_LOCK_WAIT_SECONDS) as connection:
        saver = PruningSaver(connection, file, caller)
        with explained(file):
            await connection.execute("PRAGMA secure_delete = ON")
            await saver.setup()
        try:
            yield saver
        finally:
            await saver.finish_erasing()


@contextmanager
def explained(file: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise StoreError(
            f"Cannot use the conversations in {file}: {error}. Check that the folder is writable "
            "and the disk has space. If the file is damaged, move it away."
        ) from error


def _prepare(file: Path) -> None:
    with explained(file):
        make_private(file.parent)
        with closing(sqlite3.connect(file, timeout=_LOCK_WAIT_SECONDS)) as connection:
            [(version,)] = connection.execute("PRAGMA user_version")
            if version > FORMAT_VERSION:
                raise StoreError(
                    f"{file} is in format {version}, from a newer citewise. Upgrade citewise."
                )
            if version < FORMAT_VERSION:
                upgrade_file(connection, version, _OUR_TABLES + TABLES)


@dataclass(frozen=True)
class Stored:
    id: str
    title: str
    owner: str | None
    updated_at: datetime
    is_damaged: bool = False


async def stored_ids(saver: PruningSaver) -> list[str]:
    """The latest used first."""
    query = "SELECT thread_id FROM checkpoints GROUP BY thread_id ORDER BY max(checkpoint_id) DESC"
    return await _column(saver, query)


async def described(saver: PruningSaver, thread_id: str) -> Stored | None:
    owners = await _column(saver, "SELECT name FROM owners WHERE thread_id = ?", thread_id)
    try:
        latest = await saver.aget_tuple({"configurable": {"thread_id": thread_id}})
    except StoreError:  # It is listed all the same, so that it can be deleted.
        return Stored(thread_id, "", next(iter(owners), None), datetime.now(UTC), is_damaged=True)
    if latest is None:
        return None
    messages = latest.checkpoint["channel_values"].get("messages", [])
    return Stored(
        id=thread_id,
        title=title_of(str(messages[0].text)) if messages else "",
        owner=next(iter(owners), None),
        updated_at=datetime.fromisoformat(latest.checkpoint["ts"]),
    )


async def examined(home: Path) -> list[Stored]:
    """Every conversation, after a check of every page of the file."""
    async with open_checkpointer(home) as saver:
        if await _column(saver, "PRAGMA quick_check") != ["ok"]:
            raise StoreError(f"{home / FILE_NAME} is damaged. Move it away, or restore a copy.")
        return [found for key in await stored_ids(saver) if (found := await described(saver, key))]


async def _column(saver: PruningSaver, query: str, *values: str) -> list[Any]:
    with explained(saver.file):
        async with saver.lock:
            return [row[0] for row in await saver.conn.execute_fetchall(query, values)]
