"""Upkeep of the development server's list of threads: a pickle, saved every ten seconds."""

import asyncio
import sys
import threading
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from langgraph_sdk import get_client

from citewise.client.remote import GRAPH
from citewise.conversations.checkpointer import FILE_NAME, open_checkpointer
from citewise.conversations.listing import described, stored_ids
from citewise.data_folder import make_private

_PAGE = 1000

_changing, _saving = asyncio.Lock(), threading.Lock()
_saved = {"by the timer": 0.0}


async def reconcile(home: Path) -> None:
    """List what a kill left out or the command line added; unlist what that has cleared."""
    if not _pickles() or not await asyncio.to_thread((home / FILE_NAME).exists):
        return
    threads = get_client(api_key=None).threads  # In process, where no key is asked for.
    listed: dict[str, bool] = {}
    while page := await threads.search(limit=_PAGE, offset=len(listed)):
        listed |= {thread["thread_id"]: bool(thread.get("values")) for thread in page}
    async with open_checkpointer(home) as saver:
        ids = await stored_ids(saver)
        for thread_id in reversed(ids):
            if thread_id not in listed and (stored := await described(saver, thread_id)):
                metadata = {"title": stored.title, "owner": stored.owner}
                await threads.create(thread_id=thread_id, graph_id=GRAPH, metadata=metadata)
    for thread_id in listed.keys() - set(ids):
        if listed[thread_id]:
            await threads.delete(thread_id)


def serialise_saving() -> None:
    """Two saves at once would write to the same temporary file."""
    for pickle in _pickles():
        pickle.sync = _locked(pickle.sync)


def keep_private() -> None:
    """`langgraph dev` keeps the list, with every answer in it, outside the data folder."""
    for pickle in _pickles():
        make_private(Path(pickle.filename).parent)


def serialise_changes() -> None:
    """Let one request at a time add, change or delete threads and runs.

    Deleting or patching a thread finds its place in a list, awaits, and then uses that place,
    which may by then be another thread's. A run that is added during a deletion outlives its
    thread, and blocks the queue for good.
    """
    if (ops := sys.modules.get("langgraph_runtime_inmem.ops")) is None:
        return
    for owner, names in (ops.Threads, "put patch copy delete"), (ops.Runs, "put delete"):
        for name in names.split():
            setattr(owner, name, staticmethod(_one_at_a_time(getattr(owner, name))))


def _one_at_a_time(operation: Callable[..., Awaitable[Any]]) -> Callable[..., Awaitable[Any]]:
    async def alone(*given: Any, **named: Any) -> Any:
        async with _changing:
            return await operation(*given, **named)

    return alone


def save_now() -> None:
    """So that the text of a cleared conversation leaves the disk at once."""
    for pickle in _pickles():
        pickle.sync(by_timer=False)


def save_if_caught_running(began: float) -> None:
    """If the timer saved a run as unfinished, a restart after a kill would run it again."""
    if _saved["by the timer"] >= began:
        save_now()


def _pickles() -> list[Any]:
    """None on any other server."""
    registered = getattr(sys.modules.get("langgraph_runtime_inmem._persistence"), "_stores", {})
    return [found for reference in list(registered.values()) if (found := reference()) is not None]


def _locked(save: Callable[[], None]) -> Callable[..., None]:
    def locked(by_timer: bool = True) -> None:
        with _saving:
            if by_timer:
                _saved["by the timer"] = time.monotonic()
            save()

    return locked
