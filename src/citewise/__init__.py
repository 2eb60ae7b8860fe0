"""Cited answers from a folder of documents.

The names in `__all__` are the public Python API. Every submodule is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from citewise.agent.graph import build_graph
    from citewise.answer import Answer, Citation, Passage, PendingCall, Reading
    from citewise.client.base import AsyncClient
    from citewise.client.blocking import Client
    from citewise.client.connecting import aconnect, connect
    from citewise.client.events import Draft, Message, Step, Thread
    from citewise.conversations.sessions import session_thread_id
    from citewise.errors import CitewiseError
    from citewise.library.library import Library
    from citewise.library.report import DocumentInfo, IngestReport
    from citewise.settings import Settings

__all__ = [
    "Answer",
    "AsyncClient",
    "Citation",
    "CitewiseError",
    "Client",
    "DocumentInfo",
    "Draft",
    "IngestReport",
    "Library",
    "Message",
    "Passage",
    "PendingCall",
    "Reading",
    "Settings",
    "Step",
    "Thread",
    "aconnect",
    "build_graph",
    "connect",
    "session_thread_id",
]

# Imported on first use: LangGraph and Qdrant take seconds to load, and `--help` needs neither.
_MODULES = {
    "agent.graph": ("build_graph",),
    "answer": ("Answer", "Citation", "Passage", "PendingCall", "Reading"),
    "client.base": ("AsyncClient",),
    "client.events": ("Draft", "Message", "Step", "Thread"),
    "conversations.sessions": ("session_thread_id",),
    "client.blocking": ("Client",),
    "client.connecting": ("aconnect", "connect"),
    "errors": ("CitewiseError",),
    "library.library": ("Library",),
    "library.report": ("DocumentInfo", "IngestReport"),
    "settings": ("Settings",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"citewise.{module}"), name)
    raise AttributeError(f"module 'citewise' has no attribute {name!r}")
