from langchain_core.messages import HumanMessage
from langgraph.config import get_config

from citewise.agent.nodes.step import Turn
from citewise.agent.small_talk import small_talk_kind
from citewise.agent.state import Json
from citewise.answer import Answer, Failure
from citewise.errors import QuestionError
from citewise.text.questions import MAX_QUESTION_CHARACTERS, checked_question, well_formed


async def route(turn: Turn) -> Json:
    """Start the turn afresh, and tell a question from small talk."""
    messages = turn.state.get("messages") or []
    asked = str(messages[-1].text) if messages and isinstance(messages[-1], HumanMessage) else ""
    start = _new_turn(turn, well_formed(asked[:MAX_QUESTION_CHARACTERS]))
    try:
        question = checked_question(asked)
    except QuestionError as error:
        return start | {"error": Failure.of(error).model_dump()}
    if small_talk_kind(question):
        turn.report("small talk")
        return start | {"route": "chat"}
    turn.report("a question for the documents")
    return start | {"original_query": question, "queries": [{"text": question}]}


def _new_turn(turn: Turn, asked: str) -> Json:
    run = turn.runtime.execution_info
    run_id = (run and run.run_id) or get_config().get("metadata", {}).get("run_id")
    blank = Answer(
        status="unknown",
        answer="",
        original_query=asked,
        current_query=asked,
        thread_id=run.thread_id if run else None,
        run_id=run_id and str(run_id),
    )
    working: Json = {"queries": [], "searched": [], "evidence": [], "found_new": False, "draft": []}
    return blank.model_dump() | working | {"status": None}
