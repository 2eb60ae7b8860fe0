"""What the store asks of Qdrant, whether that is embedded or a server.

Filters and points are plain JSON, as in Qdrant's REST API. Its client takes over a second to
import, so only those who have a server load it.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from citewise.core.answer import Json

Vector = list[float]

KIND = "kind"


class Engine(ABC):
    """A write is kept when its call returns. `name` is always the collection's."""

    @abstractmethod
    def exists(self, name: str) -> bool: ...

    @abstractmethod
    def names(self) -> list[str]: ...

    @abstractmethod
    def create(self, name: str, dense: dict[str, int], sparse: list[str]) -> None:
        """Unless it is there. Dense vectors are compared by cosine, and sparse ones with IDF."""

    @abstractmethod
    def drop(self, name: str) -> None: ...

    @abstractmethod
    def add_dense(self, name: str, vector: str, size: int) -> None: ...

    @abstractmethod
    def drop_vector(self, name: str, vector: str) -> None: ...

    @abstractmethod
    def index_keyword(self, name: str, field: str) -> None: ...

    @abstractmethod
    def upsert(self, name: str, points: Sequence[Json]) -> None: ...

    @abstractmethod
    def update_vectors(self, name: str, points: Sequence[Json]) -> None: ...

    @abstractmethod
    def overwrite_payloads(self, name: str, changes: Sequence[Json]) -> None:
        """Each change has `points` and their `payload`."""

    @abstractmethod
    def delete(self, name: str, selector: Json) -> None:
        """It has either `points` or a `filter`."""

    @abstractmethod
    def query(
        self, name: str, vector: Vector | Json, using: str, where: Json, limit: int
    ) -> list[Json]:
        """Each hit has an `id`, a `payload` and a `score`."""

    @abstractmethod
    def retrieve(self, name: str, ids: Sequence[str]) -> list[Json]: ...

    @abstractmethod
    def scroll(
        self, name: str, where: Json, limit: int, offset: str | None, vectors: list[str] | bool
    ) -> Json:
        """A page of `points`, and the offset of the `next` one."""

    @abstractmethod
    def count(self, name: str, where: Json) -> int: ...

    @abstractmethod
    def facet(self, name: str, key: str, where: Json, limit: int) -> list[Json]:
        """Each `value` of that key, with its `count`."""

    @abstractmethod
    def close(self) -> None: ...


def among(key: str, values: Sequence[str]) -> Json:
    return {"key": key, "match": {"any": list(values)}}


def all_of(*conditions: Json, but_not: Sequence[Json] = ()) -> Json:
    clauses = {"must": list(conditions), "must_not": list(but_not)}
    return {clause: held for clause, held in clauses.items() if held}
