"""Read a caller's reply to a request for approval."""

from typing import Any

from langchain_core.messages import ToolCall


def decided(calls: list[ToolCall], reply: Any) -> list[ToolCall | None]:
    """Each call as it may run, or None. One decision covers all; an unclear one rejects."""
    if isinstance(reply, dict) and "decisions" in reply:
        reply = reply["decisions"]
    decisions = reply if isinstance(reply, list) else [reply] * len(calls)
    padded = [*decisions, *[None] * len(calls)]
    return [_apply(call, decision) for call, decision in zip(calls, padded, strict=False)]


def _apply(call: ToolCall, decision: Any) -> ToolCall | None:
    match decision:
        case True | "approve" | {"type": "approve"}:
            return call
        case {"type": "edit", "args": dict(args)}:
            return ToolCall(name=call["name"], args=args, id=call["id"], type="tool_call")
    return None
