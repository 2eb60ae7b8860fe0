"""Ask a caller to approve tool calls, and read the reply."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any

from citewise.core.answer import Json
from citewise.core.messages import Notice, notice

_HOW_TO_REPLY = 'Reply "approve", "reject", or {"type": "edit", "args": {...}}.'
_DECISIONS = ["approve", "edit", "reject"]


class CallStatus(StrEnum):
    """What became of a call. Each value is the code of the notice that says so."""

    RAN = "call_ran"
    FAILED = "call_failed"
    DOWN = "call_found_tool_down"
    REJECTED = "call_was_rejected"
    SKIPPED = "call_was_skipped"
    UNKNOWN = "call_was_cut_short"
    OVERDUE = "call_was_overdue"


def request_for(pending: list[Json]) -> Json:
    """In citewise's own form, and in the one that LangChain's chat pages read."""
    return {
        "pending": pending,
        "how": _HOW_TO_REPLY,
        "action_requests": [
            {"name": call["tool"], "args": call["args"], "description": call["reason"]}
            for call in pending
        ],
        "review_configs": [
            {"action_name": tool, "allowed_decisions": _DECISIONS}
            for tool in dict.fromkeys(call["tool"] for call in pending)
        ],
    }


def ids_in(reply: Any) -> list[str]:
    """The calls that a reply names."""
    return [str(each["id"]) for each in _listed(reply, 1) if _is_named(each)]


def naming(reply: Any, ids: Sequence[str]) -> list[Json]:
    """A decision for each of these calls, with its id. One covers all; a missing one rejects."""
    given = [_as_object(each) for each in _listed(reply, len(ids))]
    if ids_in(reply):
        return [each for each in given if _is_named(each)]
    return [{**decision, "id": key} for key, decision in zip(ids, given, strict=False)]


def approved_arguments(pending: list[Json], reply: Any) -> dict[str, Json]:
    """By id, for the calls that may run. An unclear decision rejects."""
    decisions = {each["id"]: each for each in naming(reply, [call["id"] for call in pending])}
    approved = {}
    for call in pending:
        match decisions.get(call["id"]):
            case {"type": "approve"}:
                approved[call["id"]] = call["args"]
            case {"type": "edit", "args": dict(args)}:
                approved[call["id"]] = args
            case {"type": "edit", "edited_action": {"args": dict(args)} as action}:
                if action.get("name", call["tool"]) == call["tool"]:
                    approved[call["id"]] = args
    return approved


def too_late(ids: Sequence[str], settled: list[Json]) -> Notice:
    """For a decision on calls that no longer wait: what became of them, or of the latest."""
    meant = [each for each in settled if each["id"] in ids] if ids else settled[-1:]
    if not meant:
        return notice("decision_late")
    first, *others = (notice(CallStatus[each["status"]].value, each["call"]) for each in meant)
    return notice("decision_late_outcome", first.then(*others))


def _listed(reply: Any, calls: int) -> list[Any]:
    if isinstance(reply, dict) and "decisions" in reply:
        reply = reply["decisions"]
    return reply if isinstance(reply, list) else [reply] * calls


def _as_object(decision: Any) -> Json:
    if isinstance(decision, dict):
        return decision
    return {"type": "approve" if decision is True or decision == "approve" else "reject"}


def _is_named(decision: Any) -> bool:
    return isinstance(decision, dict) and bool(decision.get("id"))
