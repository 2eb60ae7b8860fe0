"""Search in LangChain's shapes. LangSmith shows a retriever's run with its documents."""

from collections.abc import Callable

from langchain_core.callbacks import CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import BaseTool, tool

from citewise.core.answer import place_in
from citewise.core.passage import StoredPassage
from citewise.search.hybrid import Hit
from citewise.search.scope import Scope

SEARCH_DOCUMENTS = "search_documents"


class FunctionRetriever(BaseRetriever):
    find: Callable[[str], list[Document]]

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun
    ) -> list[Document]:
        return self.find(query)


def traced_hits(scope: Scope, query: str, limit: int, among: list[str] | None = None) -> list[Hit]:
    """Through a retriever, which is what LangSmith shows as a search."""

    def find(text: str) -> list[Document]:
        return [hit.to_document() for hit in scope.hits(text, limit, among)]

    retriever = FunctionRetriever(find=find, name="hybrid_search")
    return [Hit.from_document(hit) for hit in retriever.invoke(query)]


def search_tool(find: Callable[[str], list[tuple[StoredPassage, float]]]) -> BaseTool:
    @tool(SEARCH_DOCUMENTS, response_format="content_and_artifact")
    def search(query: str) -> tuple[str, list[StoredPassage]]:
        """Search the user's documents. Give a short question or keywords."""
        passages = [passage for passage, _ in find(query)]
        return listed(passages), passages

    return search


def listed(passages: list[StoredPassage]) -> str:
    found = (f"{place_in(p.source, p.page, p.sheet, p.row_of(p.text))}\n{p.text}" for p in passages)
    return "\n\n".join(found) or "The search worked, and found nothing."
