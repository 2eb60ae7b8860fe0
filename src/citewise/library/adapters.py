"""Search in LangChain's shapes. LangSmith shows a retriever's run with its documents."""

from collections.abc import Callable

from langchain_core.callbacks import CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import BaseTool, tool

from citewise.library.records import StoredPassage

SEARCH_DOCUMENTS = "search_documents"


class FunctionRetriever(BaseRetriever):
    find: Callable[[str], list[Document]]

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun
    ) -> list[Document]:
        return self.find(query)


def search_tool(find: Callable[[str], list[StoredPassage]]) -> BaseTool:
    @tool(SEARCH_DOCUMENTS, response_format="content_and_artifact")
    def search(query: str) -> tuple[str, list[StoredPassage]]:
        """Search the user's documents. Give a short question or keywords."""
        passages = find(query)
        return listed(passages), passages

    return search


def listed(passages: list[StoredPassage]) -> str:
    places = (f"{p.source}, page {p.page}" if p.page else p.source for p in passages)
    found = (f"{place}\n{p.text}" for place, p in zip(places, passages, strict=True))
    return "\n\n".join(found) or "The search worked, and found nothing."
