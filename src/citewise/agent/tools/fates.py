"""What became of a turn's tool calls."""

from enum import StrEnum

from citewise.agent.state import Json


class Fate(StrEnum):
    RAN = "was run"
    FAILED = "was tried, and failed"
    DOWN = "was tried, but the tool was down"
    REJECTED = "was rejected, and not run"
    SKIPPED = "was not run"
    UNKNOWN = "was started, but its result is unknown"
    OVERDUE = "ran out of time, and its result is unknown"


# These may have had their effect, so the user is told, and they run again only if approved.
UNCERTAIN = (Fate.UNKNOWN, Fate.OVERDUE)


def calls_that(fates: Fate | tuple[Fate, ...], tool_messages: list[Json]) -> list[Json]:
    names = [fates.name] if isinstance(fates, Fate) else [fate.name for fate in fates]
    calls = (call for message in tool_messages for call in message.get("calls", []))
    return [call for call in calls if call.get("fate") in names]


def is_among(call: Json, others: list[Json]) -> bool:
    return any((call["name"], call["args"]) == (each["name"], each["args"]) for each in others)


def without_rejected(calls: list[Json], earlier: list[Json]) -> list[Json]:
    """A rejection holds for the turn. A batch that is proposed again loses what has run, too."""
    rejected = calls_that(Fate.REJECTED, earlier)
    if not any(is_among(call, rejected) for call in calls):
        return calls
    return [call for call in calls if not is_among(call, rejected + calls_that(Fate.RAN, earlier))]
