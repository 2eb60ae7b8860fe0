"""Choose between a server and this process."""

from typing import TYPE_CHECKING

from citewise.client.base import AsyncClient
from citewise.client.blocking import Client
from citewise.client.discovery import find_server, local_key
from citewise.core.errors import UsageError
from citewise.core.progress import LoggedProgress, Progress
from citewise.core.settings import Settings, revealed

if TYPE_CHECKING:
    from citewise.library.library import Library


def aconnect(
    url: str | None = None,
    *,
    collection: str | None = None,
    library: "Library | None" = None,
    settings: Settings | None = None,
    progress: Progress | None = None,
) -> AsyncClient:
    """A client for `url`; or for `library`; or for the data folder, through its server if any."""
    if url is not None and library is not None:
        raise UsageError("Give a url or a library, not both.")
    settings = settings or (library.settings if library else Settings())
    if collection is None and "collection" in settings.model_fields_set:
        collection = settings.collection  # Otherwise a server's own default applies.
    key = revealed(settings.api_key)
    if url is None and library is None and (url := find_server(settings.home)):
        key = key or local_key(settings.home)
    # Each kind is imported only when chosen: asking a server needs no Qdrant and no model.
    if url is not None:
        from citewise.client.remote import RemoteClient

        return RemoteClient.at(url, key, collection, progress or LoggedProgress())

    from citewise.client.local import LocalClient
    from citewise.library.library import Library

    return LocalClient(library or Library(settings, progress=progress), library is None, collection)


def connect(
    url: str | None = None,
    *,
    collection: str | None = None,
    library: "Library | None" = None,
    settings: Settings | None = None,
    progress: Progress | None = None,
) -> Client:
    """As `aconnect`, for code that is not async."""
    return Client(
        aconnect(url, collection=collection, library=library, settings=settings, progress=progress)
    )
