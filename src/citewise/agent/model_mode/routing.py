"""Ask the model for a route and queries in one call, and keep only what is safe to use."""

import asyncio
import json
from collections import Counter
from dataclasses import dataclass, field

from citewise.agent.evidence.evidence import best_passages
from citewise.agent.model_mode.calls import ModelCalls
from citewise.agent.model_mode.prompt_sections import (
    as_data,
    history_section,
    in_batches,
    prompt,
    sources_section,
)
from citewise.agent.state import Helper, Reading
from citewise.agent.turn import Turn
from citewise.checking.statement import read
from citewise.library.search.langchain_adapters import SEARCH_DOCUMENTS
from citewise.library.storage.records import Entry
from citewise.models.completions import json_in
from citewise.text.language import language_of
from citewise.text.names import mentions
from citewise.text.questions import well_formed
from citewise.text.terms import content_words, unmatched_words
from citewise.text.tokens import cut_to_tokens

_WHOLE_DOCUMENTS: tuple[Reading, ...] = ("summary", "catalogue", "each")
_MOST_QUERIES = 3
_LONGEST_QUERY = 200
_TITLES_SHOWN = 30


@dataclass(frozen=True)
class Advice:
    reading: Reading = "passages"
    helper: Helper = "documents"
    question: str = ""
    queries: list[str] = field(default_factory=list)


async def advise(turn: Turn, model: ModelCalls) -> Advice:
    """The call that routes sees no passage, so no document can send a turn to the tools."""
    state, routing = turn.state, turn.state["helper"] is None
    share = model.prompt_tokens // 5
    documents = await asyncio.to_thread(turn.scope.documents)
    found = [passage for passage, _ in best_passages(turn.evidence, 3)]
    tools = (tool for name, tool in turn.parts.toolbox.tools.items() if name != SEARCH_DOCUMENTS)
    described = "\n".join(f"- {tool.name}: {tool.description[:200]}" for tool in tools)
    searched = json.dumps(state["searched"], ensure_ascii=False)
    sections = [
        f"<library>\n{cut_to_tokens(_holdings(turn, documents), share)}\n</library>",
        f"<tools>\n{cut_to_tokens(described, share)}\n</tools>" if routing else "",
        history_section(turn.history, model.prompt_tokens),
        sources_section(in_batches(found, share)[0]) if found and not routing else "",
        f"Still missing: {as_data(state['missing'])}" if state["missing"] and not routing else "",
        f"Earlier searches: {cut_to_tokens(searched, share // 2)}",
        f"Last message: {state['original_query']}",
    ]
    reply = await model.ask(prompt(turn.context.rewrite_prompt, *sections))
    fields = json_in(reply.text)
    route, queries = fields.get("route") if routing else None, fields.get("queries")
    texts = (_line(query) for query in (queries if isinstance(queries, list) else [queries]))
    return Advice(
        reading=route if route in _WHOLE_DOCUMENTS else "passages",
        helper=_helper(turn, model, route),
        question=_faithful(_line(fields.get("question")), state["original_query"])
        if routing
        else "",
        queries=[_with_identifiers(text, turn.question) for text in texts if text][:_MOST_QUERIES],
    )


def _helper(turn: Turn, model: ModelCalls, route: object) -> Helper:
    """Strong evidence overrules "chat", and tools need the budget to use them."""
    state, context = turn.state, turn.context
    strong = bool(state["evidence"]) and state["retrieval_score"] >= context.score_threshold
    if route == "chat" and not (context.documents_only or (strong and not state["shown"])):
        return "chat"
    if route == "tools" and turn.budget.tool_calls and model.has_spare:
        return "tools"
    return "documents"


def _holdings(turn: Turn, documents: list[Entry]) -> str:
    """Titles that the search touched come first, as a large library cannot be listed whole."""
    touched = {item.passage.document for item in turn.evidence}
    shown = sorted(documents, key=lambda entry: entry.id not in touched)[:_TITLES_SHOWN]
    languages = Counter(language_of(item.passage.text) for item in turn.evidence)
    names = " and ".join(
        {"en": "English", "zh": "Chinese"}[code] for code, _ in languages.most_common()
    )
    titles = (
        f"- {as_data(' '.join((entry.title or entry.source)[:80].split()))}" for entry in shown
    )
    return "\n".join([f"{len(documents)} documents, in {names or 'no language'}", *titles])


def _line(value: object) -> str:
    text = well_formed(" ".join(value.split())) if isinstance(value, str) else ""
    return text if len(text) <= _LONGEST_QUERY and any(map(str.isalnum, text)) else ""


def _faithful(standalone: str, asked: str) -> str:
    """Evidence is graded against it, so it must still be the user's question."""
    lost = unmatched_words(asked, standalone)
    keeps_words = len(lost) <= len(content_words(asked)) / 2
    keeps_codes = all(mentions(standalone, code) for code in read(asked).identifiers)
    return standalone if keeps_words and keeps_codes else ""


def _with_identifiers(query: str, question: str) -> str:
    """A sub-question may carry only one of them, but none may drop them all."""
    codes = read(question).identifiers
    return (
        query if not codes or any(mentions(query, c) for c in codes) else " ".join([query, *codes])
    )
