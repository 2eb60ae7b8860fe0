"""A reader's sign of life. One that gives none for too long is taken to hang."""

from collections.abc import Callable
from contextvars import ContextVar

listener: ContextVar[Callable[[float], None] | None] = ContextVar("heartbeat", default=None)


def beat(share_done: float = 0.0) -> None:
    if tell := listener.get():
        tell(share_done)
