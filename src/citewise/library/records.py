"""Catalogue entries and passages, as stored. Changing one changes the stored format."""

import uuid
from typing import Any, Literal

from langchain_core.documents import Document
from pydantic import BaseModel

from citewise.documents.chunking import labelled

_NAMESPACE = uuid.UUID("5f0f4f0e-6b53-4c0a-9a5e-63697465776a")


def point_id(*parts: object) -> str:
    return str(uuid.uuid5(_NAMESPACE, "\0".join(map(str, parts))))


class Entry(BaseModel):
    """A document in the catalogue. Only passages of its `version` may be shown."""

    root: str
    source: str
    title: str = ""
    revision: str = ""
    version: str | None = None
    passages: int = 0
    warnings: list[str] = []
    settled: bool = False  # While false, passages of other versions may be lying around.

    @property
    def id(self) -> str:
        return point_id("document", self.root, self.source)


class StoredPassage(BaseModel):
    document: str
    version: str
    position: int
    source: str
    revision: str
    title: str
    headings: list[str]
    page: int | None = None
    label: str
    text: str
    kind: Literal["document", "web", "tool"] = "document"  # Only documents are ever stored.

    @property
    def id(self) -> str:
        return point_id("passage", self.version, self.position)

    @property
    def heading(self) -> str:
        return " > ".join(self.headings)

    @property
    def labelled_text(self) -> str:
        return labelled(self.label, self.text)

    @property
    def searchable_text(self) -> str:
        """Keywords have no length limit, so they get the title and headings in full."""
        return "\n".join([*dict.fromkeys([self.title, *self.headings]), self.text])

    @property
    def metadata(self) -> dict[str, Any]:
        return self.model_dump(exclude={"text", "kind"})

    @classmethod
    def from_document(cls, document: Document) -> "StoredPassage":
        return cls.model_validate(document.metadata | {"text": document.page_content})
