"""Let a turn that an earlier release left paused or failed go on.

Its tool calls, their results and what it has spent are kept. Its search is made again, as that is
cheap and changes nothing. 0.1 and 0.2 kept the state as flat keys, and 0.3 as records.

A server may keep threads in a database of its own, so a turn is upgraded by the first node that
meets it, and saved with that node's work.
"""

from dataclasses import asdict
from typing import Any

from citewise.core.answer import Json
from citewise.migrations.notices import recognised
from citewise.migrations.passages import with_items
from citewise.platform.journal import Journal

# Steps that a failed turn of an earlier release may name, and the nodes that do their work now.
_RENAMED_STEPS = {"survey": "retrieve", "try_web": "act", "abstain": "act"}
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
    if "options" not in state or "strategy" in state.get("request", {}):
        return state
    if "ledger" not in state:
        state = state | _as_records(state, await journal.recent_values())
    search, tools = state.get("search", {}), state.get("tools", {})
    found = (item["passage"] for item in search.get("evidence", []))
    results = [passage for passage in found if passage.get("kind", "document") != "document"]
    transcript = [dict(each) for each in tools.get("exchanges", tools.get("transcript", []))]
    for reply in [each for each in transcript if each["type"] == "tool"][-1:] if results else ():
        reply["sources"] = list(range(1, len(results) + 1))
    for message in transcript[:1] if search.get("table_columns") else ():  # The planner saw cells.
        message["kinds"] = ["document"]
    for message in (each for each in transcript if each.get("reasoning")):
        message["replayed"] = {"reasoning_content": message.pop("reasoning")}
    sources = results or state.get("drafting", {}).get("sources", [])
    return state | {
        "notices": state["ledger"].get("notices") or state.get("notices", []),
        "request": {},
        "search": {},
        "drafting": {"sources": sources},
        "tools": tools | {"transcript": transcript},
    }


def _as_records(state: Json, recent: list[Json]) -> Json:
    # LangGraph passes on only the keys that today's graph has. The checkpoint has the others.
    old = next((values for values in recent if "question" in values), {})
    tools = {
        "exchanges": [_exchange(each) for each in old.get("tool_messages", [])],
        "outage": old.get("tool_outage"),
        "settled": [
            each | {"status": _STATUSES.get(each["outcome"], "UNKNOWN")}
            for each in old.get("settled", [])
        ],
    }
    notices = [asdict(recognised(each)) for each in state.get("warnings", [])]
    return {
        "search": _with_typed_passages(_those(old, "evidence", "table_columns")),
        "tools": tools | _those(old, "tries_again", "web_left"),
        "ledger": _those(old, "seconds", "model_up") | {"notices": notices},
    }


def _those(values: Json, *keys: str) -> Json:
    return {key: values[key] for key in keys if key in values}


def tool_result_as_today(note: Json) -> Json:
    """For a result in the journal of a step that was cut short."""
    if not isinstance(problem := note.get("problem"), str):
        return note
    upgraded: Json = _with_typed_passages(note)
    return upgraded | {"problem": recognised(problem) if problem else None}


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
