"""LangGraph's development server. Its list of threads is a pickle, saved every ten seconds."""

import asyncio
import os
import sys
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from langgraph_sdk import get_client

from citewise.core.answer import Json
from citewise.core.files import make_private
from citewise.platform import hook, missing_hook

_PAGE = 1000
_CONFIG = "langgraph_api.config"
_RUNTIME = "langgraph_runtime_inmem"

_changing, _saving = asyncio.Lock(), threading.Lock()
_saved = {"by the timer": 0.0}

_LONGEST_SLEEP_SECONDS = 0.5


def is_the_server() -> bool:
    return _RUNTIME in sys.modules


def use_checkpointer(path: str) -> None:
    """Named in langgraph.json, it would also replace PostgreSQL in an image that is built from it.

    Call this as the app is imported. A checkpointer that the user has named is left in place.
    """
    if os.environ.get("LANGGRAPH_RUNTIME_EDITION") != "inmem" or hook(
        _CONFIG, "USE_CUSTOM_CHECKPOINTER"
    ):
        return
    chosen = (hook(_CONFIG, "CHECKPOINTER_CONFIG") or {}) | {"backend": "custom", "path": path}
    vars(sys.modules[_CONFIG])["CHECKPOINTER_CONFIG"] = chosen
    for name, module in list(sys.modules.items()):  # Some have copied the switch already.
        if name.startswith("langgraph_api.") and "USE_CUSTOM_CHECKPOINTER" in vars(module):
            vars(module)["USE_CUSTOM_CHECKPOINTER"] = True


def check_checkpointer() -> None:
    if hook("langgraph_api._checkpointer._adapter", "CUSTOM_CHECKPOINTER") is None:
        raise missing_hook("langgraph_api.config.CHECKPOINTER_CONFIG")


def install() -> None:
    if not _pickles():
        raise missing_hook(f"{_RUNTIME}._persistence._stores")
    _serialise_saving()
    _serialise_changes()
    _wake_for_work()


async def reconcile(stored: dict[str, Json], graph: str) -> None:
    """List what a kill left out or the command line added; unlist what that has cleared.

    `stored` has the metadata of each conversation on disk, the oldest first.
    """
    threads = get_client(api_key=None).threads  # In process, where no key is asked for.
    listed: dict[str, bool] = {}
    while page := await threads.search(limit=_PAGE, offset=len(listed)):
        listed |= {thread["thread_id"]: bool(thread.get("values")) for thread in page}
    for thread_id, metadata in stored.items():
        if thread_id not in listed:
            await threads.create(thread_id=thread_id, graph_id=graph, metadata=metadata)
    for thread_id in listed.keys() - stored.keys():
        if listed[thread_id]:
            await threads.delete(thread_id)


def _serialise_saving() -> None:
    """Two saves at once would write to the same temporary file."""
    for pickle in _pickles():
        pickle.sync = _locked(pickle.sync)


def keep_private() -> None:
    """`langgraph dev` keeps the list, with every answer in it, outside the data folder."""
    for pickle in _pickles():
        make_private(Path(pickle.filename).parent)


def _serialise_changes() -> None:
    """Let one request at a time add, change or delete threads and runs.

    Deleting or patching a thread finds its place in a list, awaits, and then uses that place,
    which may by then be another thread's. A run that is added during a deletion outlives its
    thread, and blocks the queue for good.
    """
    changes = "Threads.put Threads.patch Threads.copy Threads.delete Runs.put Runs.delete"
    for name in changes.split():
        _replace(name, _one_at_a_time(_operation(name)))


def _operation(name: str) -> Any:
    return hook(f"{_RUNTIME}.ops", name)


def _replace(name: str, operation: Callable[..., Any]) -> None:
    owner, _, method = name.partition(".")
    setattr(_operation(owner), method, staticmethod(operation))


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
    registered = hook(f"{_RUNTIME}._persistence", "_stores") if is_the_server() else {}
    return [found for reference in list(registered.values()) if (found := reference()) is not None]


def _locked(save: Callable[[], None]) -> Callable[..., None]:
    def locked(by_timer: bool = True) -> None:
        with _saving:
            if by_timer:
                _saved["by the timer"] = time.monotonic()
            save()

    return locked


def _wake_for_work() -> None:
    """Its queue is polled, so every run would wait for up to a second."""
    loop, changed, next_runs = asyncio.get_running_loop(), asyncio.Event(), _operation("Runs.next")

    async def when_changed(wait: bool, limit: int = 1) -> AsyncIterator[Any]:
        if wait:
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), _LONGEST_SLEEP_SECONDS)
        changed.clear()
        async for each in next_runs(wait=False, limit=limit):
            yield each

    def waking(operation: Callable[..., Any]) -> Any:
        async def call(*given: Any, **named: Any) -> Any:
            try:
                return await operation(*given, **named)
            finally:
                loop.call_soon_threadsafe(changed.set)

        return call

    _replace("Runs.next", when_changed)
    for name in ("Runs.put", "Threads.set_joint_status"):  # A run has been added, or has ended.
        _replace(name, waking(_operation(name)))
