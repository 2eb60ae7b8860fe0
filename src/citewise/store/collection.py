"""One Qdrant collection: making it, checking that it is ours, and plain reads and writes."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, cast

from pydantic import BaseModel

from citewise.core.answer import Json
from citewise.core.errors import IndexMismatchError, StoreError
from citewise.core.passage import point_id
from citewise.migrations.passages import FIRST_WITH_ITEMS, new_payloads
from citewise.models.embedder import Embedder
from citewise.store.connection import Connection
from citewise.store.edge.client import EdgeEngine
from citewise.store.embedders import Embedders
from citewise.store.engine import KIND, Engine, all_of, among

FORMAT_VERSION = 4
READABLE_FORMATS = range(1, FORMAT_VERSION + 1)
STAMP_ID = point_id("stamp")

_START_AFRESH = "set CITEWISE_COLLECTION to a new name and ingest again"

KEYWORDS = "keywords"
DOCUMENT, VERSION = "metadata.document", "metadata.version"

_PAGE_SIZE = 256


class Stamp(BaseModel):
    format: int = FORMAT_VERSION
    embedder: str
    fingerprint: str

    @classmethod
    def of(cls, embedder: Embedder) -> "Stamp":
        return cls(embedder=embedder.name, fingerprint=embedder.fingerprint)

    @property
    def vector(self) -> str:
        """Each embedder's vectors have a name of their own, so two are never mixed."""
        return f"dense-{self.fingerprint[:12]}"


def read_stamp(collection: str, payload: dict[str, Any] | None) -> Stamp:
    if payload is None:
        raise IndexMismatchError(
            f"The collection '{collection}' was not made by citewise. Instead, {_START_AFRESH}."
        )
    if payload.get("format") not in READABLE_FORMATS:
        raise IndexMismatchError(
            f"The collection '{collection}' is in format {payload.get('format')}, and this "
            f"citewise reads up to format {FORMAT_VERSION}. Upgrade citewise, or {_START_AFRESH}."
        )
    return Stamp.model_validate(payload)


def check_embedder(collection: str, stamp: Stamp, embedder: Embedder) -> None:
    if stamp.fingerprint != embedder.fingerprint:
        change = "its weights or prefixes have changed"
        if stamp.embedder != embedder.name:
            change = f"the embedder is now {embedder.name}"
        raise IndexMismatchError(
            f"The collection '{collection}' was embedded with {stamp.embedder}, but {change}. "
            "Run `citewise rebuild`, or put CITEWISE_EMBEDDER and its prefixes back as they were."
        )


class Collection:
    def __init__(self, name: str, connection: Connection, embedders: Embedders) -> None:
        self.name, self.embedder = name, embedders.configured
        self.connection, self._embedders = connection, embedders
        self._settings = connection.settings

    @property
    def dense(self) -> str:
        return Stamp.of(self.embedder).vector

    @property
    def is_embedded(self) -> bool:
        return not self._settings.qdrant_url

    @property
    def engine(self) -> Engine:
        return self.connection.engine

    def stamp(self) -> Stamp | None:
        """None until the first ingest. A collection that we would misread is refused."""
        if not self.engine.exists(self.name):
            return None
        payloads = self.payloads([STAMP_ID])
        if not payloads and not next(self.scroll({}, page_size=1), None):
            return None  # Its creation was cut short, or an administrator made it for us.
        # A first ingest may have stamped it between the two looks.
        stamp = read_stamp(self.name, next(iter(payloads or self.payloads([STAMP_ID])), None))
        if stamp.format < FORMAT_VERSION:
            with self.connection.memory.lock:
                if stamp.format < FIRST_WITH_ITEMS:
                    self._add_items()
                stamp.format = FORMAT_VERSION
                self._write_stamp(stamp)
        self.embed_as(stamp)
        return stamp

    def _add_items(self) -> None:
        """No text or vector changes, and a passage that has its items is left alone.

        So after a kill it can simply be run again, as the collection is stamped last.
        """
        for entry in self.scroll(all_of(among(KIND, ["document"]))):
            stored = entry["payload"]
            for version in filter(None, [stored.get("version"), *stored.get("leftovers", [])]):
                changes = new_payloads(self.scroll(all_of(among(VERSION, [version]))))
                for start in range(0, len(changes), _PAGE_SIZE):
                    self.engine.overwrite_payloads(self.name, changes[start : start + _PAGE_SIZE])

    def embed_as(self, stamp: Stamp) -> None:
        self.embedder = self._embedders.that_made(stamp.embedder, stamp.fingerprint)

    def exists(self) -> bool:
        """Raises IndexMismatchError if it does, but was made with another embedder."""
        if stamp := self.stamp():
            check_embedder(self.name, stamp, self.embedder)
        return stamp is not None

    def create(self) -> None:
        self._create({self.dense: self.embedder.dimensions})
        self._write_stamp(Stamp.of(self.embedder))

    def _create(self, dense: dict[str, int]) -> None:
        self.engine.create(self.name, dense, [KEYWORDS])
        # Before any point, so that a server builds its HNSW graph with them in mind.
        for field in (KIND, DOCUMENT, VERSION):
            self.engine.index_keyword(self.name, field)

    def delete(self) -> None:
        self.engine.drop(self.name)
        self.connection.memory.forget()

    def change_embedder(self) -> None:
        """The stamp switches in one write. Keywords work throughout, and no file is needed."""
        old, self.embedder = self.stamp(), self._embedders.configured
        if old is None or old.vector == self.dense:
            return
        self.engine.add_dense(self.name, self.dense, self.embedder.dimensions)
        self._write_stamp(Stamp.of(self.embedder))
        self.engine.drop_vector(self.name, old.vector)

    def holds_deleted_text(self) -> bool:
        """Always false for a Qdrant server, whose disk is its own affair."""
        return isinstance(engine := self.engine, EdgeEngine) and engine.holds_deleted(self.name)

    def erase_deleted_text(self, on_step: Callable[[int, int], None]) -> None:
        with self.connection.copying:
            self.connection.is_copying = True
            try:
                cast(EdgeEngine, self.engine).erase_deleted(self.name, on_step)
            finally:
                self.connection.is_copying = False

    def upsert(self, points: Sequence[Json]) -> None:
        for start in range(0, len(points), _PAGE_SIZE):
            self.engine.upsert(self.name, points[start : start + _PAGE_SIZE])

    def delete_points(self, ids: Sequence[str]) -> None:
        self.engine.delete(self.name, {"points": [*ids]})

    def payloads(self, ids: Sequence[str]) -> list[Json]:
        """Of the points that exist."""
        return [point["payload"] for point in self.engine.retrieve(self.name, ids)]

    def scroll(
        self, where: Json, with_dense: bool = False, page_size: int | None = None
    ) -> Iterator[Json]:
        offset, vectors = None, with_dense and [self.dense]
        while True:
            page = self.engine.scroll(self.name, where, page_size or _PAGE_SIZE, offset, vectors)
            yield from page["points"]
            if (offset := page["next"]) is None:
                return

    def count(self, where: Json) -> int:
        try:
            return self.engine.count(self.name, where)
        except StoreError as error:  # Strict mode can forbid exact counts.
            if "exact" not in str(error).lower():
                raise
            return sum(1 for _ in self.scroll(where))

    def _write_stamp(self, stamp: Stamp) -> None:
        self.upsert([bare_point(STAMP_ID, "stamp", stamp.model_dump())])


def bare_point(point_id: str, kind: str, payload: Json) -> Json:
    """It has no vector, so no search can return it."""
    return {"id": point_id, "vector": {}, "payload": {KIND: kind, **payload}}
