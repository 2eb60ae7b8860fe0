"""Start the turn afresh, and sort the message without a model."""

import asyncio
from typing import Literal

from langchain_core.messages import HumanMessage

from citewise.agent.context import Context
from citewise.agent.nodes import Go
from citewise.agent.question.follow_ups import asks_to_go_on
from citewise.agent.question.small_talk import small_talk_kind
from citewise.agent.question.whole_documents import reading_for
from citewise.agent.quote_mode.queries import first_queries
from citewise.agent.state import Question, Reading, Search, State
from citewise.agent.tools.web import SEARCH_WEB
from citewise.agent.turn import Parts, Turn
from citewise.text.questions import (
    MAX_QUESTION_CHARACTERS,
    checked_question,
    shortened,
    well_formed,
)

ATTACHMENT_IGNORED = "The attached file was not read. Add it to the library, and ask again."


class Routed(Question, Search, total=False):
    """What `route` may change."""


async def route(turn: Turn) -> Go[Literal["retrieve", "respond"], Routed]:
    if _has_attachment(turn.state):
        turn.warn(ATTACHMENT_IGNORED)
    asked = checked_question(_last_message(turn.state))
    if small_talk_kind(asked):
        turn.report("small talk")
        return Go("respond", {"route": "chat"})
    question = shortened(asked)
    reading: Reading = "place" if asks_to_go_on(asked) and turn.history else reading_for(question)
    turn.report("a question for the documents" if question == asked else f"taken as “{question}”")
    queries = await asyncio.to_thread(first_queries, asked, question, turn.history)
    return Go(
        "retrieve",
        {
            "original_query": asked,
            "question": question,
            "reading": reading,
            "helper": None if reading == "passages" else "documents",
            "queries": [query.model_dump() for query in queries],
        },
    )


def fresh_turn(state: State, parts: Parts, run_context: object) -> State:
    """Every key but `messages`, as a turn begins."""
    # As a subgraph it inherits its parent's context, of any type; fields of our names apply.
    context = Context.model_validate(run_context or {}, from_attributes=True)
    settings = parts.library.settings
    options = context.model_dump(exclude_defaults=True)
    options["documents_only"] = context.documents_only or settings.documents_only
    wants_web = context.web_fallback or settings.web_fallback
    has_web = SEARCH_WEB in parts.toolbox.tools
    no_web = "The web fallback is on, but TAVILY_API_KEY is not set."
    asked = well_formed(_last_message(state)[:MAX_QUESTION_CHARACTERS])
    # fmt: off
    return {
        "options": options, "seconds": 0, "llm_calls": 0, "tokens": 0, "model_up": True,
        "warnings": [no_web] if wants_web and not has_web else [], "verdicts": [],

        "original_query": asked, "question": asked, "reading": "passages", "helper": None,
        "route": "rag",

        "queries": [], "searched": [], "current_query": asked, "evidence": [], "passages": [],
        "retrieval_score": 0.0, "rewrite_for": "weak evidence", "retry_count": 0,
        "exhausted": False, "note": "", "table_doubt": "", "table_columns": "",

        "draft": None, "shown": [], "generations": 0, "faults": [], "missing": "",

        "tool_messages": [], "tool_calls": 0, "tool_outage": None,
        "tries_again": False, "settled": state.get("settled", []),
        "web_left": wants_web and has_web,

        "status": None, "answer": "", "citations": [], "pending": [], "error": None,
        "warning_codes": [], "failed_step": None, "thread_id": None, "run_id": None,
    }
    # fmt: on


def _last_message(state: State) -> str:
    messages = state.get("messages") or []
    return str(messages[-1].text) if messages and isinstance(messages[-1], HumanMessage) else ""


def _has_attachment(state: State) -> bool:
    parts = (part for message in state.get("messages", [])[-1:] for part in message.content)
    return any(isinstance(part, dict) and part.get("type") != "text" for part in parts)
