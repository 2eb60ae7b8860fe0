import asyncio

from langchain_core.messages import HumanMessage

from citewise.agent.context import Context
from citewise.agent.conversation import standalone
from citewise.agent.small_talk import small_talk_kind
from citewise.agent.surveys import survey_kind
from citewise.agent.tools.web import SEARCH_WEB
from citewise.agent.turn import Turn
from citewise.answer import Answer
from citewise.text.questions import MAX_QUESTION_CHARACTERS, checked_question, well_formed


async def route(turn: Turn) -> None:
    """Start the turn afresh, and sort the message without a model."""
    messages = turn.state.get("messages") or []
    asked = str(messages[-1].text) if messages and isinstance(messages[-1], HumanMessage) else ""
    _reset(turn, well_formed(asked[:MAX_QUESTION_CHARACTERS]))
    asked = checked_question(asked)
    if small_talk_kind(asked):
        turn.report("small talk")
        return turn.set(route="chat")
    history = await asyncio.to_thread(lambda: turn.history)
    kind = survey_kind(asked)
    question = asked if kind else await asyncio.to_thread(standalone, asked, history)
    turn.report("a question for the documents" if question == asked else f"taken as “{question}”")
    searches = [question] if asked.endswith(question) else [asked, question]
    return turn.set(
        original_query=asked,
        question=question,
        follows_up=bool(history),
        intent=kind,
        queries=[{"text": text} for text in searches],
    )


def _reset(turn: Turn, asked: str) -> None:
    # As a subgraph it inherits its parent's context, of any type; fields of our names apply.
    context = Context.model_validate(turn.runtime.context or {}, from_attributes=True)
    settings = turn.library.settings
    options = context.model_dump(exclude_defaults=True)
    options["documents_only"] = context.documents_only or settings.documents_only
    wants_web = context.web_fallback or settings.web_fallback
    blank = Answer(status="unknown", answer="", original_query=asked, current_query=asked)
    turn.set(**blank.model_dump() | {"status": None})
    turn.set(options=options, seconds=0, model_up=turn.parts.model is not None, failed_step=None)
    turn.set(question=asked, follows_up=False, intent=None, queries=[], searched=[], evidence=[])
    turn.set(partial=False)
    turn.set(exhausted=False, web_left=wants_web and SEARCH_WEB in turn.parts.toolbox.tools)
    turn.set(shown=[], generations=0, missing="", draft=None, verdicts=[], note="")
    turn.set(tool_messages=[], tool_outage=None)
    if wants_web and not turn.state["web_left"]:
        turn.warn("The web fallback is on, but TAVILY_API_KEY is not set.")
