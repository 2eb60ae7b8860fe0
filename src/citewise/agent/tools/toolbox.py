"""The tools that a graph offers, and running one call so that it always gets a reply."""

import asyncio
import json
import pkgutil
import runpy
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from langchain_core.messages import AIMessage, ToolCall
from langchain_core.tools import BaseTool, tool
from langgraph.prebuilt import ToolNode
from langgraph.prebuilt.tool_node import ToolInvocationError

from citewise.agent.tools.calculator import calculator
from citewise.agent.tools.documents import READ, reading_tools, table_tool
from citewise.agent.tools.web import SEARCH_WEB, as_passages, web_search_tool
from citewise.core.errors import SettingsError, UsageError
from citewise.core.messages import Notice, notice, recognised
from citewise.core.passage import StoredPassage
from citewise.library.langchain import SEARCH_DOCUMENTS, search_tool
from citewise.library.library import Library
from citewise.models.failures import TIMED_OUT, cause_of
from citewise.search.scope import Scope

ToolLike = BaseTool | Callable[..., Any]

_MOST_CHARACTERS = 4000
_PASSAGES_PER_SEARCH = 3
_BAD_CALL = "its arguments are wrong"


@dataclass(frozen=True)
class ToolResult:
    reply: str  # For the model.
    passages: list[StoredPassage] = field(default_factory=list)
    problem: Notice | None = None  # For the user; never evidence.
    failed: bool = False
    outage: bool = False
    is_overdue: bool = False  # It may have had its effect, or may yet.
    has_read: bool = False  # The reply has words from documents, even if only their headings.
    is_chosen: bool = False  # The model asked for these very passages.


class Toolbox:
    def __init__(self, library: Library, extra: Sequence[ToolLike]) -> None:
        self._settings = settings = library.settings
        web = [web_search_tool(settings)] if settings.tavily_api_key else []
        own = [*extra, *(found for name in settings.tools for found in _load(name))]
        tools = [library.as_tool(), calculator, *web]
        tools += (each if isinstance(each, BaseTool) else tool(each) for each in own)
        self.tools = {each.name: each for each in tools}
        if len(self.tools) < len(tools):
            raise SettingsError(
                f"Two tools share a name, among {', '.join(self.tools)}. Rename one."
            )
        # A user's tool may have had one of these names before they were built in.
        reading = {
            t.name: t
            for t in (*reading_tools(library.scope), table_tool(library.scope))
            if t.name not in self.tools
        }
        self.tools |= reading
        self._over_documents = {SEARCH_DOCUMENTS, *reading}
        if unknown := set(settings.approve_tools) - {*self.tools, SEARCH_WEB}:
            raise SettingsError(
                f"CITEWISE_APPROVE_TOOLS names {min(unknown)}, but the tools are "
                f"{', '.join(self.tools)}."
            )

    def why_approve(self, name: str, kinds_read: Iterable[str]) -> Notice | None:
        """A model that has read a document or a web page may be following orders found there."""
        if name not in self.tools:
            return None
        metadata = self.tools[name].metadata or {}
        if name in self._settings.approve_tools or metadata.get("requires_approval"):
            return notice("always_needs_approval")
        read = set(kinds_read) & ({"document"} if name == SEARCH_WEB else {"document", "web"})
        if read and not self.only_reads(name):
            return notice("may_be_steered")
        return None

    def only_reads(self, name: str) -> bool:
        return name in (*self._over_documents, calculator.name)

    async def run(self, call: ToolCall, seconds: float, scope: Scope) -> ToolResult:
        name = call["name"]
        if name not in self.tools:
            return _failed(name, f"there is no such tool; choose from {', '.join(self.tools)}")
        # These are made anew for each call, so that they see only what this turn may.
        search = search_tool(lambda query: scope.ranked(query, _PASSAGES_PER_SEARCH))
        scoped = {
            each.name: each
            for each in (search, table_tool(lambda: scope), *reading_tools(lambda: scope))
        }
        is_ours = name in self._over_documents
        chosen = scoped[name] if is_ours else self.tools[name]
        node = ToolNode([chosen], handle_tool_errors=_explain)
        try:
            async with asyncio.timeout(min(seconds, self._settings.tool_timeout)):
                [result] = await node.ainvoke([AIMessage("", tool_calls=[call])])
        except TimeoutError:
            return self._timed_out(name)
        text = result.text[:_MOST_CHARACTERS]
        if result.status == "error" and text == TIMED_OUT:  # The tool's own request did.
            return self._timed_out(name)
        if result.status == "error":
            is_down = name != calculator.name and not text.startswith(_BAD_CALL)
            return replace(_failed(name, text, is_down), has_read=is_ours)
        if is_ours or name == SEARCH_WEB:
            is_chosen = is_ours and name == READ
            return ToolResult(result.text, result.artifact, has_read=is_ours, is_chosen=is_chosen)
        cut = notice("tool_result_cut", name, f"{len(text):,}") if text != result.text else None
        arguments = json.dumps(call["args"], ensure_ascii=False)
        return ToolResult(text, as_passages("tool", name, f"{name} {arguments}", text), cut)

    def _timed_out(self, name: str) -> ToolResult:
        if self.only_reads(name) or name == SEARCH_WEB:
            return _failed(name, TIMED_OUT, outage=True)
        problem = notice("tool_overdue", name)
        reply = f"ERROR. {problem.text()} This is not a result."
        return ToolResult(reply, problem=problem, failed=True, outage=True, is_overdue=True)


def _explain(error: Exception) -> str:
    if isinstance(error, ToolInvocationError):
        problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.source.errors())
        return f"{_BAD_CALL} ({'; '.join(problems)})"
    return f"{_BAD_CALL}. {error}" if isinstance(error, UsageError) else cause_of(error)


def _failed(name: str, cause: str, outage: bool = False) -> ToolResult:
    problem = notice("tool_failed", name, recognised(cause.rstrip(".")))
    reply = f"ERROR. {problem.text()} This is not a result."
    return ToolResult(reply, problem=problem, failed=True, outage=outage)


def _load(name: str) -> list[ToolLike]:
    place, _, attribute = name.rpartition(":")
    try:
        found = (
            runpy.run_path(place)[attribute]
            if place.endswith(".py")
            else pkgutil.resolve_name(name)
        )
    except Exception as error:
        raise SettingsError(
            f"Cannot load the tool {name}: {type(error).__name__}: {error}. "
            "CITEWISE_TOOLS takes file.py:name or package.module:name, between commas."
        ) from error
    tools = list(found) if isinstance(found, list | tuple) else [found]
    if not all(isinstance(each, BaseTool) for each in tools):
        raise SettingsError(f"{name} in CITEWISE_TOOLS is not a LangChain tool. Add @tool to it.")
    return tools
