"""The checkpointer that langgraph.json names. The platform's own loses threads when killed."""

from contextlib import AbstractAsyncContextManager

from citewise.conversations.checkpointer import PruningSaver, open_checkpointer
from citewise.server.shared import library


def checkpointer() -> AbstractAsyncContextManager[PruningSaver]:
    return open_checkpointer(library.settings.home)
