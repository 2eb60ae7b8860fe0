"""Let a turn that 0.1 or 0.2 left paused or failed go on. They kept its state as flat keys.

A server may keep threads in a database of its own, so a turn is upgraded by the first node that
meets it, and saved with that node's work.
"""

import math
from typing import Any

from citewise.core.answer import Json
from citewise.core.messages import recognised
from citewise.migrations.passages import with_items
from citewise.platform.journal import Journal

# Steps that a failed turn of 0.1 may name, and the nodes that do their work now.
_RENAMED_STEPS = {"survey": "retrieve", "try_web": "abstain"}
# 0.1 had one key, `intent`, for both what must be read and what is to answer.
_WHOLE_DOCUMENTS = ("catalogue", "summary", "each")
_RECORDS = {
    "request": "question coverage helper",
    "search": "queries searched evidence rewrite_for exhausted table_doubt table_columns note",
    "drafting": "draft generations faults missing",
    "tools": "exchanges outage tries_again settled web_left",
    "ledger": "seconds model_up notices",
}
_STATUSES = {
    "was run": "RAN",
    "was tried, and failed": "FAILED",
    "was tried, but the tool was down": "DOWN",
    "was rejected, and not run": "REJECTED",
    "was not run": "SKIPPED",
}


def node_for(step: str) -> str:
    return _RENAMED_STEPS.get(step, step)


async def as_today(state: Json, journal: Journal) -> Json:
    if "ledger" in state or "options" not in state:
        return state
    # LangGraph passes on only the keys that today's graph has. The checkpoint has the others.
    old = next((values for values in await journal.recent_values() if "question" in values), {})
    flat = {"question": state.get("original_query", "")} | _with_typed_passages(old)
    intent = old.get("intent")
    helper = intent if intent in (None, "chat", "tools") else "documents"
    flat |= {
        "coverage": old.get("reading") or (intent if intent in _WHOLE_DOCUMENTS else "passages"),
        "helper": old.get("helper", helper),
        "evidence": [_with_chance(each) for each in flat.get("evidence", [])],
        "exchanges": [_exchange(each) for each in old.get("tool_messages", [])],
        "outage": old.get("tool_outage"),
        "settled": [
            each | {"status": _STATUSES.get(each["outcome"], "UNKNOWN")}
            for each in old.get("settled", [])
        ],
        "notices": [recognised(each).model_dump() for each in state.get("warnings", [])],
    }
    return state | {
        record: {key: flat[key] for key in keys.split() if key in flat}
        for record, keys in _RECORDS.items()
    }


def tool_result_as_today(note: Json) -> Json:
    """For a result in the journal of a step that was cut short."""
    if not isinstance(problem := note.get("problem"), str):
        return note
    upgraded: Json = _with_typed_passages(note)
    return upgraded | {"problem": recognised(problem) if problem else None}


def _with_chance(item: Json) -> Json:
    """Those releases kept only the grade, and took it for the log-odds of being right."""
    if item.get("grade") is None:
        return item
    return item | {"chance": 0.5 + 0.5 * math.tanh(item["grade"] / 2)}


def _exchange(old: Json) -> Json:
    if "calls" not in old:
        return old
    calls = [{"key": call["id"], "status": call.get("fate")} | call for call in old["calls"]]
    return old | {"calls": calls}


def _with_typed_passages(value: Any) -> Any:
    if isinstance(value, list):
        return [_with_typed_passages(each) for each in value]
    if not isinstance(value, dict):
        return value
    if {"version", "position", "headings", "text"} <= value.keys():
        return with_items([value])[0]
    return {key: _with_typed_passages(each) for key, each in value.items()}
