"""The tools that a graph offers, and running one call so that it always gets a reply."""

import asyncio
import json
import pkgutil
import runpy
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from langchain_core.messages import AIMessage
from langchain_core.tools import BaseTool, tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.prebuilt import ToolNode
from langgraph.prebuilt.tool_node import ToolInvocationError

from citewise.agent.state import Call
from citewise.agent.tools.calculator import calculator
from citewise.agent.tools.documents import Limits, document_tools
from citewise.agent.tools.results import ToolResult, failed
from citewise.agent.tools.schemas import short_schema
from citewise.agent.tools.web import SEARCH_WEB, as_passages, web_search_tool
from citewise.answering.prompts import as_data
from citewise.core.answer import Json
from citewise.core.errors import CitewiseError, SettingsError, UsageError
from citewise.core.messages import Notice, notice
from citewise.library.langchain import SEARCH_DOCUMENTS
from citewise.library.library import Library
from citewise.models.failures import cause_of
from citewise.search.scope import Scope

ToolLike = BaseTool | Callable[..., Any]

_MOST_CHARACTERS = 4000


class Toolbox:
    def __init__(self, library: Library, extra: Sequence[ToolLike]) -> None:
        self._settings = settings = library.settings
        web = [web_search_tool(settings)] if settings.tavily_api_key else []
        own = [*extra, *(found for name in settings.tools for found in _load(name))]
        others = [calculator, *web, *(t if isinstance(t, BaseTool) else tool(t) for t in own)]
        names = [SEARCH_DOCUMENTS, *(each.name for each in others)]
        if len(set(names)) < len(names):
            raise SettingsError(f"Two tools share a name, among {', '.join(names)}. Rename one.")
        # A user's own tool takes the place of any other built-in one of its name.
        ours = document_tools(library.scope, Limits())
        self._over_documents = {each.name for each in ours} - set(names[1:])
        self.tools = {each.name: each for each in (*ours, *others)}
        if unknown := set(settings.approve_tools) - {*self.tools, SEARCH_WEB}:
            raise SettingsError(
                f"CITEWISE_APPROVE_TOOLS names {min(unknown)}, but the tools are "
                f"{', '.join(self.tools)}."
            )

    def schemas(self) -> list[Json]:
        return [
            short_schema(each) if self.only_reads(name) else convert_to_openai_tool(each)
            for name, each in self.tools.items()
        ]

    @property
    def could_be_steered(self) -> bool:
        """Whether some tool runs unasked only as long as the model has read no document."""
        return any(
            self.why_approve(name, {"document"}) != self.why_approve(name, set())
            for name in self.tools
        )

    def why_approve(self, name: str, kinds_read: set[str]) -> Notice | None:
        """A model that has read a document or a web page may be following orders found there."""
        if name not in self.tools:
            return None
        metadata = self.tools[name].metadata or {}
        if name in self._settings.approve_tools or metadata.get("requires_approval"):
            return notice("always_needs_approval")
        read = kinds_read & ({"document"} if name == SEARCH_WEB else {"document", "web"})
        return notice("may_be_steered") if read and not self.only_reads(name) else None

    def only_reads(self, name: str) -> bool:
        return name in (*self._over_documents, calculator.name)

    async def run(self, call: Call, scope: Scope, limits: Limits) -> ToolResult:
        name, is_ours = call.name, call.name in self._over_documents
        if name not in self.tools:
            cause = f"there is no such tool; choose from {', '.join(self.tools)}"
            return failed(notice("tool_failed", name, cause))
        if not is_ours:  # Reading the library is bounded by the turn's own deadline.
            limits = replace(limits, seconds=min(limits.seconds, self._settings.tool_timeout))
        # Ours are made anew for each call, so that they see only what this turn may.
        offered = document_tools(lambda: scope, limits) if is_ours else self.tools.values()
        errors: list[Exception] = []

        def note(error: Exception) -> str:
            errors.append(error)
            return ""

        node = ToolNode([each for each in offered if each.name == name], handle_tool_errors=note)
        request = AIMessage("", tool_calls=[call.model_dump(include={"id", "name", "args"})])
        try:
            async with asyncio.timeout(limits.seconds):
                [result] = await node.ainvoke([request])
        except TimeoutError as error:
            errors.append(error)
        if errors or result.status == "error":
            return self._failure(name, errors[0] if errors else CitewiseError(result.text))
        if is_ours:
            found: ToolResult = result.artifact
            return replace(found, reply=as_data(found.reply), has_read=True)
        if name == SEARCH_WEB and isinstance(result.artifact, list):
            return ToolResult("" if result.artifact else result.text, result.artifact)
        text = result.text[:_MOST_CHARACTERS]
        cut = notice("tool_result_cut", name, f"{len(text):,}") if text != result.text else None
        title = f"{name} {json.dumps(call.args, ensure_ascii=False)}"
        passages = as_passages("tool", name, title, text)
        return ToolResult(
            "" if passages else "It ran, and returned no words.", passages, problem=cut
        )

    def _failure(self, name: str, error: Exception) -> ToolResult:
        is_ours, cause = name in self._over_documents, cause_of(error)
        if isinstance(error, ToolInvocationError | UsageError):
            result = failed(notice("tool_failed", name, notice("bad_call", _what_is_wrong(error))))
            # A slip in searching or reading is the model's to mend, and no news for the user.
            mended = replace(result, reply=as_data(result.reply), problem=None, has_read=True)
            return mended if is_ours else result
        if cause.code == "timed_out" and not (self.only_reads(name) or name == SEARCH_WEB):
            return failed(notice("tool_overdue", name), outage=True, is_overdue=True)
        result = failed(notice("tool_failed", name, cause), outage=name != calculator.name)
        return replace(result, has_read=is_ours)


def _what_is_wrong(error: ToolInvocationError | UsageError) -> str:
    if isinstance(error, UsageError):
        return str(error).rstrip(".")
    return "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.source.errors())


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
