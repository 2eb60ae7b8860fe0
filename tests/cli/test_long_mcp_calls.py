"""A client that gives up on a long MCP call can collect its result with the next."""

import asyncio
from contextlib import nullcontext
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest
from mcp.server.mcpserver.exceptions import ToolError

from citewise.cli import mcp_server


def test_the_work_goes_on_until_it_is_collected_or_abandoned(monkeypatch):
    async def scenario():
        release, begun = asyncio.Event(), []

        async def search(query):
            begun.append(query)
            await release.wait()
            return query.upper()

        access, call = mcp_server._Access(None, None), AsyncMock()
        client = SimpleNamespace(search=search, documents=AsyncMock(return_value=[]))
        monkeypatch.setattr(access, "_connect", lambda: nullcontext(client))
        monkeypatch.setattr(mcp_server, "_LONGEST_CALL_SECONDS", 0.01)
        with pytest.raises(ToolError, match="same call again"):
            await access.run(call, "search", "pump")
        monkeypatch.setattr(mcp_server, "_LONGEST_CALL_SECONDS", 60)
        with pytest.raises(TimeoutError):  # The client cancels this one.
            await asyncio.wait_for(access.run(call, "search", "pump"), 0.01)
        release.set()
        assert (await access.run(call, "search", "pump"), begun) == ("PUMP", ["pump"])
        assert (await access.run(call, "search", "pump"), begun) == ("PUMP", ["pump", "pump"])

        release.clear()
        monkeypatch.setattr(mcp_server, "_KEPT_FOR_SECONDS", 0)
        with pytest.raises(TimeoutError):  # Nobody comes back for this one.
            await asyncio.wait_for(access.run(call, "search", "valve"), 0.01)
        assert await access.run(call, "documents") == []

    asyncio.run(scenario())
