"""Text from outside the library: web search through Tavily, and results as passages."""

import asyncio
import hashlib
from typing import Any, Literal

from langchain_core.tools import BaseTool, tool

from citewise.core.errors import ToolError
from citewise.core.passage import StoredPassage
from citewise.core.settings import Settings, is_web_address, revealed
from citewise.documents.chunking import chunk
from citewise.documents.document import Block, Document
from citewise.language.language import well_formed
from citewise.language.sizes import estimate_tokens
from citewise.library.langchain import listed
from citewise.models.failures import cause_of, post_json

_PASSAGE_TOKENS = 250

SEARCH_WEB = "search_web"

_RESULTS = 4
_LONGEST_QUERY = 400  # Tavily's limit.
_PASSAGES_PER_PAGE = 2
_CAUSES = {
    401: "Tavily refused the key; check TAVILY_API_KEY",
    429: "Tavily's rate limit was reached",
    **dict.fromkeys((403, 432, 433), "the Tavily plan's limit was reached"),
}


def as_passages(
    kind: Literal["web", "tool"], source: str, title: str, text: str
) -> list[StoredPassage]:
    text, title = well_formed(text), well_formed(title)
    revision = hashlib.sha256(text.encode("utf-8")).hexdigest()
    pieces = chunk(Document([Block(text)], title), estimate_tokens, _PASSAGE_TOKENS)
    return [
        StoredPassage(
            kind=kind,
            document=source,
            version=f"{source} {title} {revision}",
            position=position,
            source=source,
            revision=revision,
            title=title or source,
            headings=[title] if title else [],
            label=piece.label,
            text=piece.text,
            items=piece.items,
        )
        for position, piece in enumerate(pieces)
    ]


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
