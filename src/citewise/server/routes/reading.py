"""Routes for readers: sections, originals, things to ask about, and Chinese wording."""

from pathlib import PurePosixPath
from typing import Annotated
from urllib.parse import quote
from uuid import UUID

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from citewise.core.answer import Reading
from citewise.core.errors import ForbiddenError, NotFoundError
from citewise.core.messages import notice, templates
from citewise.documents.document import media_type
from citewise.library import reading
from citewise.library.reading import topics
from citewise.migrations.notices import recognised
from citewise.server.routes.requests import LibraryRequest
from citewise.server.shared import library

router = APIRouter(tags=["Library"])

_SURE_ENOUGH = 0.62  # With room above the default threshold, as a turn weighs a little more.


class ReadRequest(LibraryRequest):
    source: str = Field(max_length=2048)
    heading: str = Field(default="", max_length=2048)
    page: int | None = None
    skip: int = 0


class Topics(BaseModel):
    topics: list[str]
    questions: list[str] = Field(description="About those of them that a search can answer.")
    is_empty: bool = Field(description="Whether the collection has no documents.")


class Texts(BaseModel):
    texts: list[Annotated[str, Field(max_length=4000)]] = Field(max_length=500)


class Translation(BaseModel):
    code: str = Field(description="Stable, or empty for a text that citewise does not know.")
    en: str
    zh: str


class Notices(BaseModel):
    notices: list[Translation]


@router.post("/read")
def read(body: ReadRequest, collection: str | None = None) -> Reading:
    """A section or a page of a document, or else its opening."""
    scope = library.scope(body.collection_or(collection))
    return reading.read(scope, body.source, body.heading, body.page, body.skip)


@router.get("/documents/{document}/original")
def original(document: UUID, collection: str | None = None) -> Response:
    """The file as it was indexed. It is always a download, so that a page cannot run as ours."""
    store = library.store(collection)
    for entry in store.catalogue.get([str(document)]).values() if store.collection.exists() else ():
        if entry.holds_secrets:
            raise ForbiddenError(notice("original_withheld"))
        if entry.is_withheld:
            raise ForbiddenError(notice("attachment_withheld"))
        if (data := store.originals.get(entry)) is not None:
            name = quote(PurePosixPath(entry.source).name)
            headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
            return Response(data, headers=headers, media_type="application/octet-stream")
    raise NotFoundError(notice("original_gone"))


@router.get("/documents/{document}/pictures/{number}")
def picture(document: UUID, number: int, revision: str, collection: str | None = None) -> Response:
    """The picture of a figure in a citation. `revision` is the citation's."""
    store = library.store(collection)
    for entry in store.catalogue.get([str(document)]).values() if store.collection.exists() else ():
        if entry.revision == revision and (data := store.pictures.get(entry, number)):
            return Response(
                data, headers={"X-Content-Type-Options": "nosniff"}, media_type=media_type(data)
            )
    raise NotFoundError("The picture is gone, or its file has changed since it was cited.")


@router.get("/topics")
def suggested_topics(collection: str | None = None) -> Topics:
    """A few of the collection's headings."""
    store = library.store(collection)
    is_empty = not (store.collection.exists() and store.catalogue.some(1))
    found, scope = [] if is_empty else topics(store), library.scope(collection)
    tried = (reading.answerable(scope, topic, _SURE_ENOUGH) for topic in found)
    return Topics(topics=found, questions=[*filter(None, tried)], is_empty=is_empty)


@router.get("/notices")
def chinese_templates() -> dict[str, str]:
    """By code. A notice's values go in place of each {}."""
    return templates("zh")


@router.post("/notices")
def notices(body: Texts) -> Notices:
    """The code and the Chinese for warnings, errors and reasons that citewise gave in English."""
    known = ((text, recognised(text)) for text in body.texts)
    return Notices(notices=[Translation(code=n.code, en=en, zh=n.text("zh")) for en, n in known])
