"""A session is a thread whose id follows from its name."""

import uuid

from citewise.errors import UsageError
from citewise.text.questions import well_formed

_NAMESPACE = uuid.UUID("0c1f6c52-3b0a-4c57-8d3e-73657373696f")
_LONGEST_ID = 256


def session_thread_id(session: str, owner: str = "") -> str:
    """The id of the thread that holds a session. Without keys, there is one nameless owner."""
    if not 1 <= len(session) <= _LONGEST_ID:
        raise UsageError(f"A session id has 1 to {_LONGEST_ID} characters.")
    return str(uuid.uuid5(_NAMESPACE, well_formed(f"{owner}\0{session}")))


def is_session(thread_id: str) -> bool:
    return uuid.UUID(thread_id).version == 5
