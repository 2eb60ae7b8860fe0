"""The development server looks at its queue twice a second. Wake it when there is work instead."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Any

_LONGEST_SLEEP_SECONDS = 0.5


def wake_for_work() -> None:
    """Does nothing on any other server."""
    if (ops := sys.modules.get("langgraph_runtime_inmem.ops")) is None:
        return
    loop, changed, next_runs = asyncio.get_running_loop(), asyncio.Event(), ops.Runs.next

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

        return staticmethod(call)

    ops.Runs.next = staticmethod(when_changed)
    ops.Runs.put = waking(ops.Runs.put)
    ops.Threads.set_joint_status = waking(ops.Threads.set_joint_status)  # A run has ended.
