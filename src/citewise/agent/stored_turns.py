"""Let a turn that version 0.1 left paused or failed go on in today's graph."""

from typing import cast

from langgraph.graph import END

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
    """Every key that has been added to the state since 0.1 needs a value here."""
    reading, helper = _INTENTS[state.get("intent")]
    added: State = {
        "reading": reading,
        "helper": helper,
        "rewrite_for": "weak evidence",
        "faults": [],
        "tries_again": False,
        "settled": [],
        "table_doubt": "",
        "table_columns": "",
        "next_node": "act" if state.get("pending") else END,
    }
    return cast(State, {key: value for key, value in added.items() if key not in state})
