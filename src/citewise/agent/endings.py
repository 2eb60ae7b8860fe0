"""The ways for a turn to end. Nothing else adds to `messages`."""

import asyncio
from collections.abc import Sequence
from typing import Literal

from langchain_core.messages import AIMessage

from citewise.agent.state import Drafting
from citewise.agent.turn import Turn
from citewise.answering.citations import without_markers
from citewise.answering.markdown import with_footer
from citewise.core.answer import Answer, Citation, Failure, Passage, Status
from citewise.core.messages import notice
from citewise.language.cues import cue
from citewise.language.language import language_of
from citewise.language.names import names_in
from citewise.language.terms import unmatched_words
from citewise.search.tuning import TUNING
from citewise.tables.loading import has_header
from citewise.tables.suggestions import MOST_SUGGESTIONS

End = Literal["__end__"]

_TELLING_LINE = 60  # Characters. A shorter line may stand in many sections.


def finished(
    turn: Turn, status: Status, answer: str, citations: Sequence[Citation] = (), note: str = ""
) -> End:
    if status == "unknown" or (status == "answered" and not turn.ledger.llm_calls):
        near = [*turn.search.approved_questions, *turn.outcome.suggestions]
        turn.outcome.suggestions = near[:MOST_SUGGESTIONS]
    _reply(turn, status, "\n\n".join(filter(None, [answer, note])), citations)
    # The working material would make a stored thread large.
    turn.search.evidence, turn.search.sections, turn.search.candidates = [], [], []
    turn.search.approved_questions, turn.search.approved_sources = [], []
    turn.drafting, turn.tools.transcript = Drafting(), []
    return "__end__"


async def not_known(turn: Turn) -> End:
    if turn.budget.seconds <= 0:
        turn.warn(notice("deadline"))
    elif turn.ledger.model_up and 0 < turn.context.max_llm_calls <= turn.ledger.llm_calls:
        turn.warn(notice("model_calls_spent"))
    turn.report("the library is empty" if turn.search.library_is_empty else "no answer was found")
    first, *rest = _refusal_text(turn).split("\n\n")
    desk = None if turn.context.brief else await asyncio.to_thread(turn.library.desk.get)
    contact = [turn.say("contact", desk.contact)] if desk and desk.contact else []
    return finished(turn, "unknown", without_markers("\n\n".join([first, *contact, *rest])))


def _refusal_text(turn: Turn) -> str:
    search = turn.search
    if search.library_is_empty:
        return turn.say("empty_library")
    if turn.drafting.refusals:  # The model has read the evidence, so no rule's doubt is the cause.
        return _what_came_near(turn)
    if search.candidates and search.candidates[0].refusal_text:
        search.sections = search.sections if cue("write").match(turn.question.text) else []
        return search.candidates[0].refusal_text
    if search.table_doubt and search.evidence and has_header(search.evidence[0].passage):
        turn.outcome.suggestions = search.table_questions
        return turn.say("table_doubt", search.table_doubt)
    return _what_came_near(turn)


def failed(turn: Turn, failure: Failure, resume_at: str) -> End:
    """A failed turn keeps its work, so that it can be resumed."""
    turn.report(failure.code, step="fail")
    turn.outcome.error, turn.outcome.failed_step = failure, resume_at
    _reply(turn, "failed", failure.message, ())
    return "__end__"


def _what_came_near(turn: Turn) -> str:
    if not (passages := _related(turn, ())):
        return turn.say("unknown")
    is_chinese, separator = turn.question.language == "zh", turn.say("separator")
    places = (f"{p.source} 第 {p.page} 页" if is_chinese and p.page else p.place for p in passages)
    queries = (f"“{' '.join(query.split())}”" for query in turn.search.searched)
    searched = turn.say("searched", separator.join(queries))
    nearest = turn.say("nearest", separator.join(dict.fromkeys(places)))
    found = " ".join(each.passage.searchable_text for each in turn.search.evidence)
    absent = [f"“{name}”" for name in names_in(turn.question.text) if unmatched_words(name, found)]
    is_telling = absent and language_of(found) == turn.question.language and not turn.context.brief
    opening = turn.say("no_mention", separator.join(absent)) if is_telling else turn.say("unsure")
    return "\n\n".join([opening, searched, nearest])


def _related(turn: Turn, citations: Sequence[Citation]) -> list[Passage]:
    sections = turn.search.sections
    least = 0 if turn.context.brief else TUNING.least_related
    likely = (each for each in sections if each.score >= least)
    new = (each for each in likely if not any(_repeats(each, cited) for cited in citations))
    return list(new)[: TUNING.most_related]


def _repeats(passage: Passage, cited: Citation) -> bool:
    if cited.rows and (passage.document, passage.sheet) == (cited.document, cited.sheet):
        return True  # It is a part of the table that the figure was worked out from.
    lines = (line for line in cited.quote.split("\n") if len(line) >= _TELLING_LINE)
    overlaps = cited.quote in passage.text or any(line in passage.text for line in lines)
    return passage.text in cited.quote or (passage.document == cited.document and overlaps)


def _reply(turn: Turn, status: Status, text: str, citations: Sequence[Citation]) -> None:
    turn.outcome.status, turn.outcome.answer, turn.outcome.citations = status, text, [*citations]
    turn.outcome.related = _related(turn, citations) if status in ("answered", "unknown") else []
    kept = {
        "status": status,
        "run_id": turn.run_id,
        "error": turn.outcome.model_dump(mode="json")["error"],
        "answer": text,
        "citations": [citation.model_dump() for citation in citations],
        "question": turn.request.standalone or turn.question.text,
        "warnings": [each.text() for each in turn.ledger.notices],
        "notices": turn.ledger.model_dump(mode="json")["notices"],
        "suggestions": turn.outcome.suggestions,
        "approved": turn.outcome.approved,
        "passages": [passage.model_dump() for passage in turn.outcome.related],
    }
    # The reply of a resumed turn takes the place of its error.
    errors = (m for m in turn.messages[-1:] if m.response_metadata.get("status") == "failed")
    asked = turn.request.original_query
    shown = with_footer(
        Answer(**dict(turn.outcome), original_query=asked, notices=turn.ledger.notices)
    )
    turn.reply = AIMessage(shown, response_metadata=kept, id=next((m.id for m in errors), None))
