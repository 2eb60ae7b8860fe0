"""What a key may spend in one turn, whatever its run context or its thread's state says."""

from typing import cast

from citewise.agent.context import Context
from citewise.agent.state import Json, State
from citewise.errors import SettingsError
from citewise.settings import Settings

DEFAULT_CEILINGS = {
    "max_retries": 5,
    "top_k": 20,
    "max_llm_calls": 12,
    "max_tool_calls": 12,
    "deadline_seconds": 300,
    "max_documents": 100,
    "max_reading_calls": 10,
}

_COUNTERS = ("retry_count", "llm_calls", "tool_calls", "seconds", "generations")


def ceilings_in(settings: Settings) -> dict[str, int]:
    ceilings = dict(DEFAULT_CEILINGS)
    for name, _, value in (entry.partition("=") for entry in settings.ceilings):
        if name not in ceilings or not _is_in_range(name, value):
            raise SettingsError(
                f"CITEWISE_CEILINGS is like max_llm_calls=8, in range, for {', '.join(ceilings)}."
            )
        ceilings[name] = int(value)
    return ceilings


def clamp_to_ceilings(state: State, ceilings: dict[str, int]) -> State:
    """Every node applies this, because a caller can edit their thread's state between nodes."""
    given: Json = dict(state)
    changes: Json = {name: 0 for name in _COUNTERS if given.get(name, 0) < 0}
    context = Context(**given.get("options", {}))
    if over := {name: most for name, most in ceilings.items() if getattr(context, name) > most}:
        lowered = ", ".join(f"{name} to {most}" for name, most in over.items())
        changes["options"] = given.get("options", {}) | over
        changes["warnings"] = [*given.get("warnings", []), f"The server lowered {lowered}."]
    return cast(State, changes)


def _is_in_range(name: str, value: str) -> bool:
    try:
        Context.model_validate({name: int(value)})
    except ValueError:
        return False
    return True
