"""Tools that let a chat model read a document by its outline."""

from collections.abc import Callable

from langchain_core.tools import BaseTool, tool

from citewise.library.reading import document_named, outline_of, part_named
from citewise.library.scope import Scope
from citewise.library.search.langchain_adapters import listed
from citewise.library.storage.records import StoredPassage

OUTLINE, READ = "document_outline", "read_document"

_MOST_PASSAGES = 12


def reading_tools(scope: Callable[[], Scope]) -> list[BaseTool]:
    def passages_of(document: str) -> list[StoredPassage]:
        return scope().passages_of(document_named(scope(), document).version)

    @tool(OUTLINE, response_format="content_and_artifact")
    def outline(document: str) -> tuple[str, list[StoredPassage]]:
        """List the headings of one of the user's documents. Give its file name or title."""
        return outline_of(passages_of(document)), []

    @tool(READ, response_format="content_and_artifact")
    def read(
        document: str, heading: str = "", page: int | None = None, skip: int = 0
    ) -> tuple[str, list[StoredPassage]]:
        """Read one section or page of a document. `skip` passes over that many passages."""
        start = max(0, skip)
        part = part_named(passages_of(document), heading, page)
        shown, end = part[start : start + _MOST_PASSAGES], start + _MOST_PASSAGES
        more = f"There is more: call again with skip={end}.\n\n" if end < len(part) else ""
        return more + listed(shown), shown

    return [outline, read]
