"""What conversations are stored."""

from dataclasses import dataclass
from datetime import datetime

from citewise.conversations.checkpointer import PruningSaver
from citewise.conversations.sessions import title_of


@dataclass(frozen=True)
class Stored:
    id: str
    title: str
    owner: str | None
    updated_at: datetime


async def stored_ids(saver: PruningSaver) -> list[str]:
    """The latest used first."""
    await saver.setup()
    query = "SELECT thread_id FROM checkpoints GROUP BY thread_id ORDER BY max(checkpoint_id) DESC"
    async with saver.lock:
        return [row[0] for row in await saver.conn.execute_fetchall(query)]


async def described(saver: PruningSaver, thread_id: str) -> Stored | None:
    latest = await saver.aget_tuple({"configurable": {"thread_id": thread_id}})
    if latest is None:
        return None
    messages = latest.checkpoint["channel_values"].get("messages", [])
    return Stored(
        id=thread_id,
        title=title_of(str(messages[0].text)) if messages else "",
        owner=str(latest.metadata.get("langgraph_auth_user_id") or "") or None,
        updated_at=datetime.fromisoformat(latest.checkpoint["ts"]),
    )
