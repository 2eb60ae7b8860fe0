"""The tools with which a chat model searches and reads the library.

Each description is sent with every request, so it is short.
"""

from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from itertools import accumulate
from typing import Annotated, Any

from langchain_core.tools import BaseTool, StructuredTool
from pydantic import BeforeValidator, Field

from citewise.agent.tools.results import ToolResult
from citewise.agent.tools.tables import TableRequest, query_table
from citewise.agent.tools.web import as_passages
from citewise.core.answer import Sources
from citewise.core.errors import UsageError
from citewise.core.passage import Entry, StoredPassage
from citewise.language.question import checked_question, parsed
from citewise.language.sizes import estimate_tokens, size_of
from citewise.library.langchain import traced_hits
from citewise.library.reading import document_named, outline_of, part_named
from citewise.search.evidence import best_passages, with_context_windows
from citewise.search.exact import exact_hits
from citewise.search.grading import scored
from citewise.search.scope import Scope
from citewise.search.sections import can_join, joined
from citewise.search.tuning import TUNING
from citewise.sources.file_paths import chosen

READ = "read_document"

# Models often send one name where a list is asked for.
Names = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v or [])]
Within = Annotated[Names, Field(default_factory=list, description="Only these files or folders.")]
Questions = Annotated[Names, Field(min_length=1, max_length=10)]
Skip = Annotated[int, Field(ge=0)]

_SECTIONS_FOUND = 8
_EXACT_HITS = 12
_LONGEST_SOURCE = 3000  # Bytes.
_MOST_TOKENS_READ = 12_000


@dataclass(frozen=True)
class Limits:
    seconds: float = 0
    documents: int = 0
    top_k: int = 0
    context_tokens: int = 0

    @property
    def tokens(self) -> int:
        """For one result, so that a few fit the model's context together."""
        return min(_MOST_TOKENS_READ, self.context_tokens // 4)


class DocumentTools:
    """Each public method is a tool of its name, and its docstring is the description."""

    def __init__(self, scope: Callable[[], Scope], limits: Limits) -> None:
        self._scope, self._limits = scope, limits

    def search_documents(self, query: str, within: Within) -> ToolResult:
        """Search by meaning and keywords."""
        scope, count = self._scope(), max(self._limits.top_k, _SECTIONS_FOUND)
        among = [each.id for each in self._named(within)] if within else None
        if not (hits := traced_hits(scope, checked_question(query), TUNING.candidates, among)):
            return ToolResult("The search worked, and found nothing.", query=query)
        found = scope.reranked(query, hits, count)
        found = with_context_windows(found, scope.context_windows, count)
        best = best_passages(found, count)
        passages = [passage for passage, _ in best]
        return ToolResult(passages=passages, query=query, scored=[scored(*each) for each in best])

    def search_exact(self, text: str, within: Within, skip: Skip = 0) -> ToolResult:
        """Find every passage that holds a text letter for letter."""
        page, total = exact_hits(self._scope(), text, _EXACT_HITS, skip, self._named(within))
        reply = f"Passages that hold it: {total}. {_more(skip + len(page), total)}"
        return ToolResult(reply, [passage for passage, _ in page])

    def read_document(
        self, document: str, heading: str = "", page: int | None = None, skip: Skip = 0
    ) -> ToolResult:
        """Read a document, or one section or page of it."""
        part = part_named(self._passages_of(document), heading, page or None)
        count = _how_many_fit([each.text for each in part[skip:]], self._limits.tokens)
        reply = (
            _more(skip + count, len(part)) or "These sources reach the end of what you asked for."
        )
        return ToolResult(reply, _as_sources(part[skip : skip + count]))

    def document_outline(self, document: str, skip: Skip = 0) -> ToolResult:
        """List a document's headings."""
        lines = outline_of(self._passages_of(document)).split("\n")
        end = skip + _how_many_fit(lines[skip:], self._limits.tokens)
        return ToolResult("\n".join([*lines[skip:end], _more(end, len(lines))]).strip())

    def list_documents(self, within: Within, skip: Skip = 0) -> ToolResult:
        """List and count the documents, as a source to cite."""
        documents = self._named(within)
        shown = documents[skip : skip + self._limits.documents]
        place = " in " + ", ".join(within) if within else ""
        text = "\n".join([f"There are {len(documents)} documents{place}.\n", *map(_line, shown)])
        listing = as_passages("tool", "catalogue", "", text)
        return ToolResult(_more(skip + len(shown), len(documents)), listing)

    def compare_documents(self, questions: Questions, within: Within) -> ToolResult:
        """Find each document's likeliest section for each question."""
        scope, documents, notes, found = self._scope(), self._named(within), [], []
        limits = self._limits.seconds / 2 / len(questions), self._limits.documents
        for question in questions:
            best = scope.best_of_each(parsed(checked_question(question)), documents, *limits)
            found += scope.context_windows.around([item.passage for item in best], len(best))
            notes.append(f"“{question}”: checked {len(best)} of {len(documents)} documents.")
        return ToolResult("\n".join([*notes, "A likeliest section may not answer."]), found)

    def query_table(self, **request: Any) -> ToolResult:
        """Filter, group, count, sum, average, compare or rank all the rows of a table."""
        return query_table(self._scope(), TableRequest.model_validate(request))

    def _named(self, names: list[str]) -> list[Entry]:
        try:
            return chosen(self._scope().documents(), Sources(within=names))
        except UsageError:  # They may be titles.
            return [document_named(self._scope(), name) for name in names]

    def _passages_of(self, document: str) -> list[StoredPassage]:
        return self._scope().passages_of(document_named(self._scope(), document).version)


def document_tools(scope: Callable[[], Scope], limits: Limits) -> list[BaseTool]:
    tools = DocumentTools(scope, limits)
    return [_as_tool(getattr(tools, name)) for name in vars(DocumentTools) if name[0] != "_"]


def _as_tool(method: Callable[..., ToolResult]) -> BaseTool:
    @wraps(method)
    def run(**arguments: Any) -> tuple[str, ToolResult]:
        return "", method(**arguments)

    schema = TableRequest if method.__name__ == "query_table" else None
    options: dict[str, Any] = {"args_schema": schema, "response_format": "content_and_artifact"}
    return StructuredTool.from_function(run, description=method.__doc__, **options)


def _how_many_fit(texts: list[str], tokens: int) -> int:
    return bisect([*accumulate(map(estimate_tokens, texts))], tokens) or len(texts[:1])


def _more(done: int, total: int) -> str:
    return f"This ends at {done} of {total}. Call again with skip={done} for more." * (done < total)


def _line(entry: Entry) -> str:
    dated = f" ({entry.date[:10]})" if entry.date else ""
    return f"- {entry.source}: {entry.title}".removesuffix(": ") + dated


def _as_sources(passages: list[StoredPassage]) -> list[StoredPassage]:
    """The neighbouring passages of a section are joined."""
    runs: list[list[StoredPassage]] = []
    for passage in passages:
        run = runs[-1] if runs else []
        has_room = sum(size_of(each.text) for each in (*run, passage)) <= _LONGEST_SOURCE
        if run and has_room and not run[0].is_table and can_join(run[0], passage):
            run.append(passage)
        else:
            runs.append([passage])
    return [joined(run)[0] if len(run) > 1 else run[0] for run in runs]
