"""Choose the Qdrant engine, and remember what has been read from it."""

import threading
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from citewise.core.passage import Entry
from citewise.core.settings import Settings
from citewise.store.edge.client import EdgeEngine
from citewise.store.engine import Engine

if TYPE_CHECKING:
    from qdrant_client import QdrantClient


@dataclass
class Memory:
    is_sole_writer: bool
    catalogues: dict[str, dict[str, Entry]] = field(default_factory=dict)
    # By collection: the mark of the catalogue's last change, and when it was read.
    seen: dict[str, tuple[object, float]] = field(default_factory=dict)
    # By collection and kind: the mark of their last change, when they were read, and the records.
    records: dict[tuple[str, str], tuple[object, float, list[Any]]] = field(default_factory=dict)
    # By collection and by the paths that a caller is denied: the catalogue as they see it.
    views: dict[tuple[str, frozenset[str]], Any] = field(default_factory=dict)
    has_a_team: bool | None = None
    lock: "threading.RLock" = field(default_factory=threading.RLock)

    def forget(self) -> None:
        with self.lock:
            self.catalogues, self.records, self.views, self.has_a_team = {}, {}, {}, None


class Connection:
    """Opened on first use. A client that was given is left open."""

    def __init__(self, settings: Settings, given: "QdrantClient | Engine | None") -> None:
        self.settings, self._given = settings, given
        self._lock = threading.Lock()
        self.memory = Memory(is_sole_writer=given is None and not settings.qdrant_url)
        self.is_brief = False
        # Erasing may copy a collection, and would miss a vector that is written meanwhile.
        self.copying, self.is_copying = threading.RLock(), False
        self._engine = given if isinstance(given, Engine) else None

    @property
    def engine(self) -> Engine:
        with self._lock:
            if self._engine is None:
                client = None if isinstance(self._given, Engine) else self._given
                self._engine = open_engine(self.settings, client, self.is_brief)
            return self._engine

    def collection_names(self) -> list[str]:
        return sorted(self.engine.names())

    def close(self) -> None:
        self.memory.forget()
        if self._given is None:
            with self._lock:
                engine, self._engine = self._engine, None
            if engine is not None:
                engine.close()


def open_engine(
    settings: Settings, client: "QdrantClient | None" = None, is_brief: bool = False
) -> Engine:
    if client is None and settings.qdrant_url is None:
        return EdgeEngine(settings.home / "index", is_brief)
    from citewise.store.server import ServerEngine
    from citewise.store.server_client import open_client

    return ServerEngine(client or open_client(settings.qdrant_url or "", settings), settings)
