"""What the library's request bodies share."""

from pydantic import BaseModel

from citewise.core.errors import UsageError


class LibraryRequest(BaseModel, extra="forbid"):
    """A field that a route does not know is refused: ignoring it could widen a search."""

    collection: str | None = None

    def collection_or(self, in_query: str | None) -> str | None:
        return one_collection(self.collection, in_query)


def one_collection(in_body: str | None, in_query: str | None) -> str | None:
    if in_body and in_query and in_body != in_query:
        raise UsageError("The body and the query string name two collections. Give one.")
    return in_body or in_query
