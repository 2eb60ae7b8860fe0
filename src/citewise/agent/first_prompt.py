"""What a chat model is told before it reads on: the library, the conversation and the evidence."""

from collections import Counter
from datetime import date

from citewise.agent.earlier_sources import earlier_sources
from citewise.agent.state import ChatMessage
from citewise.agent.transcript import in_turns
from citewise.agent.turn import Turn
from citewise.answering.prompts import as_data, history_section, paragraphs, section
from citewise.core.passage import StoredPassage
from citewise.language.language import language_of
from citewise.language.sizes import cut_to_tokens
from citewise.search.tuning import TUNING
from citewise.tables.sql.catalogue import described_if_large

_MOST_NAMES = 200
_TABLES_SHARE = 6  # Their columns get a sixth of the prompt.
_LONGEST_TITLE = 80
_SECTIONS_GIVEN = 10
_LONG_WINDOWS, _LONGEST_WINDOW = 3, 8000  # The best few sections get up to so many bytes.
_BRIEFLY = "Answer in one short sentence, for a cell of a table."


def question_message(turn: Turn, tokens: int, library: str = "", options: str = "") -> ChatMessage:
    """`tokens` is the size of the whole prompt."""
    found, earlier = _found_sources(turn, tokens), earlier_sources(turn)
    cited = [source for sources in reversed(earlier) for source in sources.values()]
    numbers = turn.drafting.numbered(in_turns(found, cited))
    markers = [{n: turn.drafting.number_of(s) for n, s in each.items()} for each in earlier]
    tables = described_if_large(turn.scope, found) if turn.request.strategy == "agent" else ""
    tables = section("tables", cut_to_tokens(as_data(tables), tokens // _TABLES_SHARE))
    return ChatMessage(
        type="question",
        text=paragraphs(library, tables, history_section(turn.history, tokens, markers)),
        sources=numbers,
        ending=paragraphs(_BRIEFLY if turn.context.brief else options, question_line(turn)),
        kinds=["document"],
    )


def question_line(turn: Turn) -> str:
    return f"Question: {turn.request.original_query}"


def library_section(turn: Turn, tokens: int, with_titles: bool = True) -> str:
    """Documents that the search touched come first, as a large library cannot be listed whole."""
    found = [item.passage for item in turn.search.evidence]
    documents, touched = turn.scope.documents(), {passage.document for passage in found}
    lines = []
    for entry in sorted(documents, key=lambda entry: entry.id not in touched)[:_MOST_NAMES]:
        title = " ".join(entry.title[:_LONGEST_TITLE].split()) if with_titles else ""
        lines.append(f"- {entry.source}: {title}".removesuffix(": ") + "\n")
    names = cut_to_tokens(as_data("".join(lines)), tokens).rpartition("\n")[0]
    languages = Counter(language_of(passage.text) for passage in found).most_common()
    written_in = " and ".join({"en": "English", "zh": "Chinese"}[code] for code, _ in languages)
    counts = f"Documents: {len(documents)}. Listed: {len(names.splitlines())}."
    facts = f"{counts} Language: {written_in or 'unknown'}. Today is {date.today()}."
    return section("library", paragraphs(facts, names))


def _found_sources(turn: Turn, tokens: int) -> list[StoredPassage]:
    """Tool results, other candidates and the best sections. No score keeps one from the model."""
    search, drafting = turn.search, turn.drafting
    others = [source for candidate in search.candidates for source in candidate.sources]
    # The reranker misjudges a question in other words, so each search's best hit comes early.
    best_hits = (item for item in search.evidence if item.pinned)
    ordered = [p for item in in_turns(search.evidence, best_hits) for p in item.passages]
    # The best that the model has read stay, as they may hold one part of the answer.
    unread = (each for each in ordered if drafting.number_of(each) is None)
    passages = list(in_turns(unread, ordered))
    longest = max(TUNING.context_window, min(_LONGEST_WINDOW, tokens // 2))
    windows = turn.scope.context_windows
    most = 1 + TUNING.most_related if turn.context.brief else _SECTIONS_GIVEN * len(search.searched)
    sections = [*windows.around(passages, _LONG_WINDOWS, longest), *windows.around(passages, most)]
    for candidate in search.candidates:
        if candidate.kind == "table" and candidate.draft:
            drafting.table_citations[candidate.sources[0].id] = candidate.draft.citations
    return [*tool_results(turn), *in_turns(search.approved_sources, others, sections)]


def tool_results(turn: Turn) -> list[StoredPassage]:
    replies = (message for message in turn.tools.transcript if message.type == "tool")
    sources = (turn.drafting.sources[n - 1] for message in replies for n in message.sources)
    return [source for source in sources if source.kind == "tool"]
