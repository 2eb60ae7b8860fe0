"""Cited answers from a folder of documents.

The names in `__all__` are the public Python API. Every submodule is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from citewise.agent.graph import build_graph
    from citewise.client.base import AsyncClient
    from citewise.client.blocking import Client
    from citewise.client.connecting import aconnect, connect
    from citewise.client.events import Draft, Message, Step, Thread
    from citewise.core.answer import Answer, Citation, Grid, Matches, Passage, PendingCall, Reading
    from citewise.core.errors import CitewiseError
    from citewise.core.report import DocumentInfo, IngestReport
    from citewise.core.settings import Settings
    from citewise.library.library import Library
    from citewise.store.sessions import session_thread_id

__all__ = [
    "Answer",
    "AsyncClient",
    "Citation",
    "CitewiseError",
    "Client",
    "DocumentInfo",
    "Draft",
    "Grid",
    "IngestReport",
    "Library",
    "Matches",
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
    "client.base": ("AsyncClient",),
    "client.blocking": ("Client",),
    "client.connecting": ("aconnect", "connect"),
    "client.events": ("Draft", "Message", "Step", "Thread"),
    "core.answer": ("Answer", "Citation", "Grid", "Matches", "Passage", "PendingCall", "Reading"),
    "core.errors": ("CitewiseError",),
    "core.report": ("DocumentInfo", "IngestReport"),
    "core.settings": ("Settings",),
    "library.library": ("Library",),
    "store.sessions": ("session_thread_id",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"citewise.{module}"), name)
    raise AttributeError(f"module 'citewise' has no attribute {name!r}")
