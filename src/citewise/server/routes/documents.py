"""Routes that search and manage the library. None takes a path on the server."""

import asyncio
import re
from pathlib import PurePosixPath
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from citewise.core.access import acting
from citewise.core.answer import Failure, Matches, Passage, Sources, Within
from citewise.core.errors import UsageError
from citewise.core.report import DocumentInfo, FileProblem, IngestReport
from citewise.core.settings import is_web_address
from citewise.library.source_panel import Cited, Source
from citewise.server.problems import outward
from citewise.server.routes.requests import LibraryRequest, one_collection
from citewise.server.shared import library
from citewise.sources.contents import as_text
from citewise.sources.file_paths import place_of, unmatched
from citewise.sources.folders import real
from citewise.store.sync import Upload, page_of_inventory

router = APIRouter(tags=["Library"])

Name = Annotated[str, Query(min_length=1, max_length=1024)]

_CONTROL = re.compile("[\x00-\x1f\x7f]")


class SearchRequest(LibraryRequest):
    query: str
    limit: int = 5
    within: Within = None


class ExactRequest(LibraryRequest):
    text: str
    limit: int = 50
    skip: int = 0
    within: Within = None


class ChosenSources(LibraryRequest):
    within: Within = None


class MissingSources(BaseModel):
    missing: list[str]


class SearchReply(BaseModel):
    passages: list[Passage]


class Documents(BaseModel):
    documents: list[DocumentInfo]
    total: int = Field(description="How many there are on all pages.")
    unread: list[FileProblem] = Field(default=[], description="Watched files that were refused.")


class Removal(LibraryRequest):
    ids: list[UUID]


class Moves(Removal):
    arriving: list[str] = Field(description="The whole paths of the files that are new.")


class Collections(BaseModel):
    collections: list[str]
    default: str
    pending_erasures: list[str] = Field(description="Those whose files still hold removed text.")


class Embedding(BaseModel):
    without_vectors: int
    error: Failure | None


@router.post("/search")
def search(body: SearchRequest, collection: str | None = None) -> SearchReply:
    """The passages that best answer the query, best first."""
    collection = body.collection_or(collection)
    found = library.search(body.query, body.limit, collection=collection, within=body.within)
    return SearchReply(passages=found)


@router.post("/search/exact")
def search_exact(body: ExactRequest, collection: str | None = None) -> Matches:
    """Every passage that holds the text as typed, a page at a time."""
    collection = body.collection_or(collection)
    return library.search_exact(
        body.text, body.limit, skip=body.skip, collection=collection, within=body.within
    )


@router.post("/source")
def source(cited: Cited, collection: str | None = None) -> Source:
    """A citation in its document. Send the citation as it came."""
    return library.viewer.open(library.store(one_collection(cited.collection, collection)), cited)


@router.post("/sources/missing")
def missing_sources(body: ChosenSources, collection: str | None = None) -> MissingSources:
    """The names in `within` that no document answers to. A question with one would fail."""
    scope = library.scope(body.collection_or(collection))
    known = scope.documents() if scope.exists else []
    return MissingSources(missing=unmatched(known, Sources(within=body.within).names))


@router.get("/collections")
def collections() -> Collections:
    return Collections(
        collections=library.collections(),
        default=library.name_of(None),
        pending_erasures=library.pending_erasures(),
    )


@router.put("/collections/{collection}", status_code=204)
def create_collection(collection: str) -> None:
    """Make an empty one. An upload makes its collection too."""
    library.create_collection(collection)


@router.delete("/collections/{collection}", status_code=204)
def delete_collection(collection: str) -> None:
    """Only one that has no documents."""
    library.delete_empty_collection(collection)


@router.get("/documents")
def documents(
    collection: str | None = None,
    name: Annotated[str, Query(description="Only paths that hold this.")] = "",
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int | None, Query(ge=1, description="All of them, unless given.")] = None,
) -> Documents:
    store = library.store(collection)
    found, total = page_of_inventory(store, name, offset, limit)
    if not library.settings.docs or library.name_of(collection) != library.settings.collection:
        return Documents(documents=found, total=total)
    watched = [as_text(real(folder)) for folder in library.settings.docs]
    for each in found:
        each.watched = any(map(place_of(each).is_relative_to, watched))
    if store.collection.exists() and store.rights.denied():  # They may name or count closed ones.
        return Documents(documents=found, total=total)
    listed = {each.source for each in found if each.watched and each.error}
    unread = [
        problem
        for source, problem in library.upkeep.unread.items()
        if source not in listed and name.casefold() in source.casefold()
    ]
    return Documents(documents=found, total=total, unread=unread[:limit])


@router.put("/documents")
async def upload(
    request: Request,
    source: Name,
    root: Name = "uploads",
    collection: str | None = None,
    copy_of: UUID | None = None,
    url: Annotated[str | None, Query(max_length=2048, description="It is never fetched.")] = None,
    etag: Annotated[str | None, Query(max_length=1024)] = None,
    ignored_attachments: Annotated[list[str] | None, Query(description="Of a mail.")] = None,
    people: Annotated[list[str] | None, Query(description="Of a chat: an id and a name.")] = None,
) -> IngestReport:
    """Add or update a document; the body is the file. It returns when keywords are indexed."""
    acting.get().check_can_write()  # Before the body is read.
    path = PurePosixPath(source)
    if path.is_absolute() or ".." in path.parts or str(path) != source or _CONTROL.search(root):
        raise UsageError("Give `source` as a relative path, such as manuals/pump.pdf.")
    if url is not None and not is_web_address(url):
        raise UsageError("Give `url` in full, starting with http:// or https://.")
    place = Upload(
        root,
        source,
        str(copy_of) if copy_of else None,
        url,
        etag,
        ignored_attachments or (),
        people or (),
    )
    report = await asyncio.to_thread(library.upload, place, await request.body(), collection)
    library.upkeep.tend_soon(library.name_of(collection))
    return report


@router.post("/documents/remove")
def remove(body: Removal, collection: str | None = None) -> IngestReport:
    """Take documents out of the index, and delete the copies of those that were uploaded."""
    collection = body.collection_or(collection)
    removed = library.remove_by_id(list(map(str, body.ids)), collection)
    library.upkeep.after_removal(library.name_of(collection))
    return IngestReport(removed=removed)


@router.post("/documents/moves")
def expect_moves(body: Moves, collection: str | None = None) -> IngestReport:
    """Before files are sent: which documents will go, so that their restrictions can follow."""
    ids = list(map(str, body.ids))
    return library.expect_moves(ids, body.arriving, body.collection_or(collection))


@router.post("/embed")
def embed(collection: str | None = None, rebuild: bool = False) -> Embedding:
    """Have missing dense vectors filled in; with `rebuild`, by a changed embedder."""
    if rebuild:
        library.rebuild(quick=True, collection=collection)
    name = library.name_of(collection)
    waiting = library.scope(name).without_vectors()
    problem = library.upkeep.embedding_problems.get(name)
    if waiting:
        library.upkeep.tend_soon(name)
    return Embedding(
        without_vectors=waiting, error=outward(Failure.of(problem))[0] if problem else None
    )
