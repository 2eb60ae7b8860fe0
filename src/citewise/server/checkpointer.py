"""The development server's checkpointer. Its own loses threads when it is killed."""

from contextlib import AbstractAsyncContextManager

from langgraph_api.utils import get_auth_ctx

from citewise.server.shared import library
from citewise.store.conversations import PruningSaver, open_checkpointer


def checkpointer() -> AbstractAsyncContextManager[PruningSaver]:
    return open_checkpointer(library.settings.home, _caller)


def _caller() -> str | None:
    """From the key. A run's metadata, which its caller writes, has a field of the same meaning."""
    context = get_auth_ctx()
    return context.user.identity if context else None
