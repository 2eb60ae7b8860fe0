"""Tools as a user would add them, loaded by the test server."""

import asyncio
import os
from pathlib import Path

from langchain_core.tools import tool


@tool
def stock_level(part: str) -> str:
    """How many of a part are in the warehouse."""
    return f"The warehouse holds 17 {part}."


@tool
def place_order(part: str, count: int) -> str:
    """Order parts."""
    return f"An order for {count} {part} was placed."


@tool
async def stuck() -> str:
    """Never returns."""
    await asyncio.Event().wait()


@tool
def broken() -> str:
    """Always raises."""
    raise RuntimeError("the database is down")


def _note(line):
    with Path(os.environ["CITEWISE_HOME"], "calls.log").open("a", encoding="utf-8") as log:
        log.write(f"{line}\n")


def calls_made(home):
    log = home / "calls.log"
    return log.read_text(encoding="utf-8").splitlines() if log.exists() else []


@tool
def send(to: str) -> str:
    """Send a letter."""
    _note(f"send {to}")
    return f"A letter was sent to {to}."


@tool
async def slow(label: str, seconds: float) -> str:
    """Work for a while."""
    await asyncio.to_thread(_note, f"slow {label}")
    await asyncio.sleep(seconds)
    return f"The job {label} is finished."


@tool
def flaky() -> str:
    """Is down the first two times."""
    _note("flaky")
    if calls_made(Path(os.environ["CITEWISE_HOME"])).count("flaky") < 3:
        raise RuntimeError("the database is down")
    return "The database holds 12 orders."


send.metadata = slow.metadata = {"requires_approval": True}
TOOLS = [stock_level, place_order, stuck, broken, send, slow, flaky]
