"""Web search through Tavily."""

import asyncio
from typing import Any

from langchain_core.tools import BaseTool, tool

from citewise.agent.tools.results import as_passages
from citewise.errors import ToolError
from citewise.library.search.langchain_adapters import listed
from citewise.library.storage.records import StoredPassage
from citewise.models.failures import cause_of, post_json
from citewise.settings import Settings, is_web_address, revealed

SEARCH_WEB = "search_web"

_RESULTS = 4
_LONGEST_QUERY = 400  # Tavily's limit.
_PASSAGES_PER_PAGE = 2
_CAUSES = {
    401: "Tavily refused the key; check TAVILY_API_KEY",
    429: "Tavily's rate limit was reached",
    **dict.fromkeys((403, 432, 433), "the Tavily plan's limit was reached"),
}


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
    key, request = revealed(settings.tavily_api_key), {"query": query, "max_results": _RESULTS}
    try:
        url = f"{settings.tavily_url.rstrip('/')}/search"
        return list(post_json(url, key, request, settings.tool_timeout)["results"])
    except Exception as error:  # noqa: BLE001 - A reply of any shape is the tool's failure.
        known = _CAUSES.get(getattr(error, "status_code", 0))
        raise ToolError(known or cause_of(error, key)) from None
