"""Tools as a user would add them, loaded by the test server."""

import asyncio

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


TOOLS = [stock_level, place_order, stuck, broken]
