"""Start the turn, sort the message without a model, and reply to what is not for the documents."""

import asyncio
from typing import Literal

from langchain_core.messages import HumanMessage
from langgraph.config import get_config

from citewise.agent.endings import End, finished, not_known
from citewise.agent.model_mode.calls import with_model
from citewise.agent.model_mode.drafting import chat_reply
from citewise.agent.quote_mode import first_queries
from citewise.agent.state import Records, Request, Tools
from citewise.agent.tools.calls import abandoned_calls
from citewise.agent.tools.web import SEARCH_WEB
from citewise.agent.turn import Turn
from citewise.core.messages import notice
from citewise.language.language import well_formed
from citewise.language.question import MAX_QUESTION_CHARACTERS, checked_question, parsed, shortened
from citewise.platform.journal import Journal

_FOR_A_CELL = {"top_k": 1, "max_retries": 0, "max_tool_calls": 0, "documents_only": True}


async def route(turn: Turn) -> Literal["retrieve", "respond"]:
    parts = (part for message in turn.messages[-1:] for part in message.content)
    if any(isinstance(part, dict) and part.get("type") != "text" for part in parts):
        turn.warn(notice("attachment_ignored"))
    asked = parsed(checked_question(_last_message(turn)))
    if asked.small_talk:
        turn.report("small talk")
        turn.request.route = "chat"
        return "respond"
    question = asked if asked.parts else parsed(shortened(asked.text))
    coverage = "place" if asked.asks_to_go_on and turn.history else question.coverage
    if turn.context.brief and coverage == "catalogue":
        coverage = "passages"
    turn.report(
        "a question for the documents" if question == asked else f"taken as “{question.text}”"
    )
    turn.request = Request(
        original_query=asked.text,
        question=question.text,
        coverage=coverage,
        helper=None if coverage == "passages" else "documents",
    )
    turn.search.queries = await asyncio.to_thread(first_queries, turn)
    return "retrieve"


async def respond(turn: Turn) -> End:
    if kind := turn.question.small_talk:
        turn.report(kind)
        return finished(turn, "chat", turn.say(kind))
    written = await with_model(turn, chat_reply)
    if written is None:
        return not_known(turn)
    turn.report("a reply that is not from the documents")
    turn.request.route = "chat"
    return finished(turn, "chat", turn.say("chat", written))


async def start_afresh(turn: Turn) -> None:
    """Of the last turn, only what became of its tool calls is carried over."""
    abandoned = await abandoned_calls(turn, Journal(get_config()))
    settings, settled = turn.library.settings, turn.tools.settled
    vars(turn).update(vars(Records()))
    asked = well_formed(_last_message(turn)[:MAX_QUESTION_CHARACTERS])
    turn.request.original_query = turn.request.question = turn.search.current_query = asked
    turn.context = turn.context.model_copy(
        update={
            "documents_only": turn.context.documents_only or settings.documents_only,
            "answer_style": turn.context.answer_style or settings.answer_style,
        }
    )
    if turn.context.brief:  # A cell is from its document alone.
        turn.context = turn.context.model_copy(update=_FOR_A_CELL)
    wants_web = (turn.context.web_fallback or settings.web_fallback) and not turn.context.brief
    turn.tools = Tools(
        settled=settled, web_left=wants_web and SEARCH_WEB in turn.parts.toolbox.tools
    )
    if wants_web and not turn.tools.web_left:
        turn.warn(notice("no_web_key"))
    turn.ledger.notices += abandoned


def _last_message(turn: Turn) -> str:
    return "".join(str(each.text) for each in turn.messages[-1:] if isinstance(each, HumanMessage))
