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

from citewise.agent.tools.grid import compared
from citewise.agent.tools.results import ToolResult
from citewise.agent.tools.web import as_passages
from citewise.core.answer import MAX_SQL_CHARACTERS, Sources
from citewise.core.errors import UsageError
from citewise.core.passage import Entry, StoredPassage
from citewise.language.language import Language
from citewise.language.question import checked_question
from citewise.language.sizes import estimate_tokens
from citewise.library.langchain import traced_hits
from citewise.library.reading import document_named, outline_of, part_named
from citewise.search.evidence import best_passages, with_context_windows
from citewise.search.exact import exact_hits
from citewise.search.grading import scored
from citewise.search.scope import Scope
from citewise.search.sections import as_sources
from citewise.search.tuning import TUNING
from citewise.sources.file_paths import chosen
from citewise.tables.loading import sheets_of
from citewise.tables.sql.catalogue import described, described_if_large

READ = "read_document"

# Models often send one name where a list is asked for.
Names = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v or [])]
Within = Annotated[Names, Field(default_factory=list, description="Only these files or folders.")]
Questions = Annotated[Names, Field(min_length=1, max_length=10)]
Skip = Annotated[int, Field(ge=0)]
Sql = Annotated[str, Field(max_length=MAX_SQL_CHARACTERS)]

_SECTIONS_FOUND = 8
_EXACT_HITS = 12
_MOST_TOKENS_READ = 20_000


@dataclass(frozen=True)
class Limits:
    seconds: float = 0
    documents: int = 0
    top_k: int = 0
    context_tokens: int = 0
    language: Language = "en"  # The asker's.

    @property
    def tokens(self) -> int:
        """For one result, so that a few fit the model's context together."""
        return min(_MOST_TOKENS_READ, self.context_tokens // 3)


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
        tables = described_if_large(scope, passages)
        return ToolResult(tables, passages, query, [scored(*each) for each in best])

    def search_exact(self, text: str, within: Within, skip: Skip = 0) -> ToolResult:
        """Find every passage that holds a text letter for letter."""
        page, total = exact_hits(self._scope(), text, _EXACT_HITS, skip, self._named(within))
        reply = f"Passages that hold it: {total}. {_more(skip + len(page), total)}"
        return ToolResult(reply, [passage for passage, _ in page])

    def read_document(
        self, document: str, heading: str = "", page: int | None = None, skip: Skip = 0
    ) -> ToolResult:
        """Read a document whole, or one section or page of it."""
        part = part_named(self._passages_of(document), heading, page or None)
        count = _how_many_fit([each.text for each in part[skip:]], self._limits.tokens)
        reply = (
            _more(skip + count, len(part)) or "These sources reach the end of what you asked for."
        )
        tables = described_if_large(self._scope(), part[skip : skip + count])
        return ToolResult(f"{reply}\n{tables}".strip(), as_sources(part[skip : skip + count]))

    def document_outline(self, document: str, skip: Skip = 0) -> ToolResult:
        """List a document's headings, and its tables' names and columns."""
        scope, passages = self._scope(), self._passages_of(document)
        tables = described(scope, sheets_of(scope, passages[0].version)) if passages else ""
        lines = f"{tables}\n{outline_of(passages)}".strip().split("\n")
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
        """Fill a grid: each document's likeliest sections for each question. Word each question \
as the documents would."""
        documents, limits = self._named(within), self._limits
        asked = list(map(checked_question, questions))
        room = limits.documents, limits.context_tokens // 2, limits.seconds / 2
        return compared(self._scope(), asked, documents, *room)

    def query_table(self, sql: Sql) -> ToolResult:
        """Run one SQLite SELECT over all the rows of tables, with joins if needed. Name a table \
as "sales.csv" or "book.xlsx/Sheet". Dates are ISO text, 5% is 5, 7 / 2 is 3.5, rowid is the rows' \
order, and median() exists. Put text in single quotes."""
        from citewise.tables.sql.querying import run_sql  # sqlglot is slow to import.

        scope, language = self._scope(), self._limits.language
        result = run_sql(scope, sql)
        source, cited = result.as_source(language), result.as_citation(language, scope.sources)
        return ToolResult(passages=[source], table_citations={source.id: [cited]})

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

    return StructuredTool.from_function(
        run, description=method.__doc__, response_format="content_and_artifact"
    )


def _how_many_fit(texts: list[str], tokens: int) -> int:
    return bisect([*accumulate(map(estimate_tokens, texts))], tokens) or len(texts[:1])


def _more(done: int, total: int) -> str:
    return f"This ends at {done} of {total}. Call again with skip={done} for more." * (done < total)


def _line(entry: Entry) -> str:
    dated = f" ({entry.date[:10]})" if entry.date else ""
    return f"- {entry.source}: {entry.title}".removesuffix(": ") + dated
