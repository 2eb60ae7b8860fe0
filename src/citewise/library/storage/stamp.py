"""The point that says what wrote a collection, so that it is never misread."""

from typing import Any

from pydantic import BaseModel

from citewise.errors import IndexMismatchError
from citewise.library.storage.records import point_id
from citewise.models.embedder import Embedder

FORMAT_VERSION = 2
# Format 2 only adds fields, so what format 1 stored is read as it is.
READABLE_FORMATS = (1, 2)
STAMP_ID = point_id("stamp")

_START_AFRESH = "set CITEWISE_COLLECTION to a new name and ingest again"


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
