"""A session is a thread whose id follows from its name."""

import uuid

from citewise.core.errors import UsageError
from citewise.language.language import well_formed

_NAMESPACE = uuid.UUID("0c1f6c52-3b0a-4c57-8d3e-73657373696f")
LONGEST_SESSION_ID = 256
_LONGEST_TITLE = 80


def session_thread_id(session: str, owner: str = "") -> str:
    """The id of the thread that holds a session. Without keys, there is one nameless owner."""
    if not 1 <= len(session) <= LONGEST_SESSION_ID:
        raise UsageError(f"A session id has 1 to {LONGEST_SESSION_ID} characters.")
    return str(uuid.uuid5(_NAMESPACE, well_formed(f"{owner}\0{session}")))


def is_session(thread_id: str) -> bool:
    return uuid.UUID(thread_id).version == 5


def title_of(question: str) -> str:
    """Without NUL, which PostgreSQL cannot hold."""
    return " ".join(question.replace("\0", " ").split())[:_LONGEST_TITLE]
