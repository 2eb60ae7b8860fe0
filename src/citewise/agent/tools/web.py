"""Web search through Tavily."""

import asyncio
from typing import Any

from langchain_core.tools import BaseTool, tool

from citewise.agent.tools.results import as_passages
from citewise.errors import ToolError
from citewise.library.search.langchain_adapters import listed
from citewise.library.storage.records import StoredPassage
from citewise.models.failures import cause_of
from citewise.settings import Settings, is_web_address, revealed

SEARCH_WEB = "search_web"

_RESULTS = 4
_LONGEST_QUERY = 400  # Tavily's limit.
_PASSAGES_PER_PAGE = 2


def web_search_tool(settings: Settings) -> BaseTool:
    @tool(SEARCH_WEB, response_format="content_and_artifact")
    async def search(query: str) -> tuple[str, list[StoredPassage]]:
        """Search the public web, for recent events or facts outside the user's documents."""
        passages = [
            passage
            for page in await asyncio.to_thread(_search, settings, query[:_LONGEST_QUERY])
            if is_web_address(page.get("url") or "")
            for passage in as_passages(
                "web", page["url"], page.get("title") or "", page.get("content") or ""
            )[:_PASSAGES_PER_PAGE]
        ]
        return listed(passages), passages

    return search


def _search(settings: Settings, query: str) -> list[dict[str, Any]]:
    from tavily import TavilyClient, errors  # Slow to import.

    causes = {
        errors.InvalidAPIKeyError: "Tavily refused the key; check TAVILY_API_KEY",
        errors.UsageLimitExceededError: "Tavily's rate limit was reached",
        errors.ForbiddenError: "the Tavily plan's limit was reached",
    }
    key = revealed(settings.tavily_api_key)
    try:
        with TavilyClient(key, api_base_url=settings.tavily_url.rstrip("/")) as client:
            found = client.search(query, max_results=_RESULTS, timeout=settings.tool_timeout)
        return list(found["results"])
    except Exception as error:  # noqa: BLE001 - Tavily's errors share no base class.
        raise ToolError(causes.get(type(error)) or cause_of(error, key)) from None
