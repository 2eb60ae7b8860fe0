"""Start the turn and choose its strategy; and give the replies that need no search."""

import asyncio
from typing import Literal

from langchain_core.messages import HumanMessage

from citewise.agent.context import Strategy
from citewise.agent.endings import End, finished, not_known
from citewise.agent.help_desk import take_approved_answer
from citewise.agent.model_calls import ModelCalls, with_model
from citewise.agent.nodes.verify import warn_about_sources
from citewise.agent.pipeline.follow_ups import first_queries
from citewise.agent.state import Records, Tools
from citewise.agent.tools.calls import abandoned_calls
from citewise.agent.tools.web import SEARCH_WEB
from citewise.agent.turn import Turn
from citewise.answering.checking.drafts import strip_markers
from citewise.answering.markdown import write_answer
from citewise.answering.prompts import history_section, prompt
from citewise.core.messages import notice
from citewise.language.language import well_formed
from citewise.language.question import MAX_QUESTION_CHARACTERS, checked_question, parsed, shortened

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
    turn.request.original_query = asked.text
    if await asyncio.to_thread(take_approved_answer, turn):
        turn.report("a question with an approved answer")
        return "respond"
    await asyncio.to_thread(prepare_the_search, turn)
    question = turn.question.text
    names = [] if question == asked.text else [f"“{question}”"]
    turn.report(f"taken as {names[0]}" if names else "a question for the documents", names=names)
    return "retrieve"


def prepare_the_search(turn: Turn) -> None:
    asked = parsed(turn.request.original_query)
    turn.request.question = asked.text if asked.parts else shortened(asked.text)
    turn.search.queries = first_queries(turn)


def strategy_for(turn: Turn) -> Strategy:
    """The agent, if there is a chat model that can call tools and nothing asks for the pipeline."""
    chat, settings, context = turn.parts.chat, turn.library.settings, turn.context
    if not chat or chat.writer.refuses_tools or not context.max_llm_calls or context.brief:
        return "pipeline"
    is_able = (settings.model_calls_tools and settings.model_chooses) or context.strategy == "agent"
    return "agent" if is_able and not context.asks_for_the_pipeline else "pipeline"


async def respond(turn: Turn) -> End:
    if turn.outcome.approved and (draft := turn.drafting.draft):
        text, citations = write_answer(draft.quotes)
        await asyncio.to_thread(warn_about_sources, turn, citations)
        turn.report(f"approved on {turn.outcome.approved}")
        return finished(turn, "answered", text, citations, draft.note)
    if kind := turn.question.small_talk:
        turn.report(kind)
        return finished(turn, "chat", turn.say(kind))
    written = await with_model(turn, _chat_reply)
    if written is None:
        return await not_known(turn)
    turn.report("a reply that is not from the documents")
    turn.request.route = "chat"
    return finished(turn, "chat", turn.say("chat", written))


async def _chat_reply(turn: Turn, model: ModelCalls) -> str:
    history = history_section(turn.history, model.prompt_tokens)
    request = prompt(turn.context.chat_prompt, history, turn.request.original_query)
    return strip_markers((await model.ask(request, on_text=turn.show_draft)).text)


async def start_afresh(turn: Turn) -> None:
    """Of the last turn, only what became of its tool calls is carried over."""
    abandoned = await abandoned_calls(turn)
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
    if settings.deadline_seconds and "deadline_seconds" not in turn.context.model_fields_set:
        turn.context.deadline_seconds = settings.deadline_seconds
    if turn.context.brief:  # A cell is from its document alone.
        turn.context = turn.context.model_copy(update=_FOR_A_CELL)
    turn.request.strategy = strategy_for(turn)
    wants_web = (turn.context.web_fallback or settings.web_fallback) and not turn.context.brief
    turn.tools = Tools(
        settled=settled, web_left=wants_web and SEARCH_WEB in turn.parts.toolbox.tools
    )
    if wants_web and not turn.tools.web_left:
        turn.warn(notice("no_web_key"))
    turn.ledger.notices += abandoned


def _last_message(turn: Turn) -> str:
    return "".join(str(each.text) for each in turn.messages[-1:] if isinstance(each, HumanMessage))
