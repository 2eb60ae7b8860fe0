"""What conversations are stored."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from citewise.conversations.checkpointer import (
    FILE_NAME,
    PruningSaver,
    explained,
    open_checkpointer,
)
from citewise.conversations.sessions import title_of
from citewise.errors import StoreError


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
    owners.append(latest.metadata.get("langgraph_auth_user_id"))  # All that version 0.1 stored.
    return Stored(
        id=thread_id,
        title=title_of(str(messages[0].text)) if messages else "",
        owner=owners[0] or None,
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
