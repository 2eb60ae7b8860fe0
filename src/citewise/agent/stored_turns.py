"""Let a turn that version 0.1 left paused or failed go on in today's graph."""

from citewise.agent.state import Helper, Reading, State

# Steps that a failed turn may name, and the nodes that do their work now.
RENAMED_STEPS = {"survey": "retrieve", "try_web": "abstain"}

# That version had one key, `intent`, for both `reading` and `helper`.
_INTENTS: dict[str | None, tuple[Reading, Helper | None]] = {
    None: ("passages", None),
    "documents": ("passages", "documents"),
    "web": ("passages", "documents"),
    "chat": ("passages", "chat"),
    "tools": ("passages", "tools"),
    "catalogue": ("catalogue", "documents"),
    "summary": ("summary", "documents"),
    "each": ("each", "documents"),
}


def missing_keys(state: State) -> State:
    if "reading" in state:
        return {}
    reading, helper = _INTENTS[state.get("intent")]
    return {"reading": reading, "helper": helper, "rewrite_for": "weak evidence"}
