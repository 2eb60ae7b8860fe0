"""Ask the model for a route and queries in one call, and keep only what is safe to use."""

import asyncio
import json
from collections import Counter
from dataclasses import dataclass, field

from citewise.agent.model_mode.calls import CannotHelpError, ModelCalls
from citewise.agent.state import Helper
from citewise.agent.turn import Turn
from citewise.answering.checking.statement import statement_of
from citewise.answering.prompts import as_data, history_section, in_batches, prompt, sources_section
from citewise.core.passage import Entry
from citewise.language.language import language_of, well_formed
from citewise.language.names import mentions
from citewise.language.question import Coverage
from citewise.language.sizes import cut_to_tokens
from citewise.language.terms import content_words, unmatched_words
from citewise.library.langchain import SEARCH_DOCUMENTS
from citewise.library.reading import outline_of
from citewise.models.completions import json_in
from citewise.search.evidence import Query, best_passages, untried
from citewise.search.tuning import TUNING

_WHOLE_DOCUMENTS: tuple[Coverage, ...] = ("summary", "catalogue", "each")
_MOST_QUERIES = 3
_LONGEST_QUERY = 200
_TITLES_SHOWN = 30
_OUTLINES_SHOWN = 3


@dataclass(frozen=True)
class Advice:
    coverage: Coverage = "passages"
    helper: Helper = "documents"
    question: str = ""
    queries: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Rewrite:
    queries: list[Query] = field(default_factory=list)
    is_retry: bool = False  # It counts against `max_retries`.
    question: str | None = None  # A follow-up, reworded to stand alone.
    coverage: Coverage = "passages"
    helper: Helper = "documents"


async def rewrite_by_model(turn: Turn, model: ModelCalls, may_retry: bool) -> Rewrite:
    if not turn.budget.has_spare_call:
        raise CannotHelpError
    if turn.search.rewrite_for == "table":
        return Rewrite(helper="tools")
    wanted = untried([_models(turn.drafting.missing)], turn.search.searched)
    if wanted and may_retry and turn.request.helper:  # It has said what to search for already.
        return Rewrite(wanted, is_retry=True)
    advice = await _advise(turn, model)
    if (advice.coverage, advice.helper) != ("passages", "documents"):
        return Rewrite(coverage=advice.coverage, helper=advice.helper)
    follows_up = turn.search.rewrite_for == "follow-up"
    reworded = advice.question if follows_up and advice.question != turn.question.text else ""
    asked_for = [Query(text=reworded), *map(_models, advice.queries), *wanted]
    queries = untried(asked_for if may_retry or follows_up else [], turn.search.searched)
    is_retry = may_retry and not reworded
    if is_retry and not queries:
        raise CannotHelpError
    return Rewrite(queries, is_retry, question=reworded or None)


def _models(text: str) -> Query:
    return Query(text=text, share=TUNING.share_of_a_models_wording)


async def _advise(turn: Turn, model: ModelCalls) -> Advice:
    """The call that routes sees titles and headings, but no passage that could steer it."""
    routing = turn.request.helper is None
    share = model.prompt_tokens // 5
    documents = await asyncio.to_thread(turn.scope.documents)
    headings = as_data(await asyncio.to_thread(_outlines, turn))
    found = [passage for passage, _ in best_passages(turn.search.evidence, 3)]
    tools = (tool for name, tool in turn.parts.toolbox.tools.items() if name != SEARCH_DOCUMENTS)
    described = "\n".join(f"- {tool.name}: {tool.description[:200]}" for tool in tools)
    searched = json.dumps(turn.search.searched, ensure_ascii=False)
    sections = [
        f"<library>\n{cut_to_tokens(_holdings(turn, documents), share)}\n</library>",
        f"<headings>\n{cut_to_tokens(headings, share)}\n</headings>" if headings else "",
        f"<tools>\n{cut_to_tokens(described, share)}\n</tools>" if routing else "",
        history_section(turn.history, model.prompt_tokens),
        sources_section(in_batches(found, share)[0]) if found and not routing else "",
        f"Still missing: {as_data(turn.drafting.missing)}"
        if turn.drafting.missing and not routing
        else "",
        f"Earlier searches: {cut_to_tokens(searched, share // 2)}",
        f"Last message: {turn.request.original_query}",
    ]
    reply = await model.ask(prompt(turn.context.rewrite_prompt, *sections))
    fields = json_in(reply.text)
    route, queries = (
        fields.get("route") if routing and turn.budget.model_chooses else None,
        fields.get("queries"),
    )
    texts = (_line(query) for query in (queries if isinstance(queries, list) else [queries]))
    return Advice(
        coverage=route if route in _WHOLE_DOCUMENTS else "passages",
        helper=_helper(turn, route),
        question=_faithful(_line(fields.get("question")), turn.request.original_query)
        if routing
        else "",
        queries=[_with_identifiers(text, turn.question.text) for text in texts if text][
            :_MOST_QUERIES
        ],
    )


def _helper(turn: Turn, route: object) -> Helper:
    """Strong evidence overrules "chat", and tools need the budget to use them."""
    is_untried = turn.budget.is_strong and not turn.drafting.given
    only_quotes = turn.context.documents_only or turn.context.answer_style == "quote"
    if route == "chat" and not (only_quotes or is_untried):
        return "chat"
    if route == "tools" and turn.budget.tool_calls and turn.budget.has_spare_call:
        return "tools"
    return "documents"


def _holdings(turn: Turn, documents: list[Entry]) -> str:
    """Titles that the search touched come first, as a large library cannot be listed whole."""
    touched = {item.passage.document for item in turn.search.evidence}
    shown = sorted(documents, key=lambda entry: entry.id not in touched)[:_TITLES_SHOWN]
    languages = Counter(language_of(item.passage.text) for item in turn.search.evidence)
    names = " and ".join(
        {"en": "English", "zh": "Chinese"}[code] for code, _ in languages.most_common()
    )
    titles = (
        f"- {as_data(' '.join((entry.title or entry.source)[:80].split()))}" for entry in shown
    )
    return "\n".join([f"{len(documents)} documents, in {names or 'no language'}", *titles])


def _outlines(turn: Turn) -> str:
    """The hits' own headings, and then the outlines of the likeliest documents."""
    found = [item.passage for item in turn.search.evidence if item.passage.kind == "document"]
    near = (f"- {each.heading}" for each in found if each.headings)
    likeliest = list({each.version: each.source for each in found}.items())[:_OUTLINES_SHOWN]
    outlines = (
        f"{source}:\n{outline_of(turn.scope.passages_of(key))}" for key, source in likeliest
    )
    return "\n".join([*list(dict.fromkeys(near))[:_TITLES_SHOWN], *outlines])


def _line(value: object) -> str:
    text = well_formed(" ".join(value.split())) if isinstance(value, str) else ""
    return text if len(text) <= _LONGEST_QUERY and any(map(str.isalnum, text)) else ""


def _faithful(standalone: str, asked: str) -> str:
    """Evidence is graded against it, so it must still be the user's question."""
    lost = unmatched_words(asked, standalone)
    keeps_words = len(lost) <= len(content_words(asked)) / 2
    keeps_codes = all(mentions(standalone, code) for code in statement_of(asked).identifiers)
    return standalone if keeps_words and keeps_codes else ""


def _with_identifiers(query: str, question: str) -> str:
    """A sub-question may carry only one of them, but none may drop them all."""
    codes = statement_of(question).identifiers
    return (
        query if not codes or any(mentions(query, c) for c in codes) else " ".join([query, *codes])
    )
