"""The three ways for a turn to end without an answer from the documents."""

from citewise.agent.nodes.step import finish
from citewise.agent.replies import reply, unknown_reply
from citewise.agent.small_talk import small_talk_kind
from citewise.agent.sources import history_section, prompt
from citewise.agent.turn import Turn
from citewise.answer import Failure, Passage
from citewise.checking.layout import strip_markers


async def respond(turn: Turn) -> None:
    if kind := small_talk_kind(turn.question):
        turn.report(kind)
        return finish(turn, "chat", reply(kind, turn.question))
    asked = turn.state["original_query"]
    request = prompt(
        turn.context.chat_prompt, history_section(turn.history, turn.prompt_tokens), asked
    )
    written = await turn.ask_model(request, on_text=turn.show_draft)
    if written is None:
        return await abstain(turn)
    turn.report("a reply that is not from the documents")
    turn.set(route="chat")
    return finish(turn, "chat", reply("chat", asked, strip_markers(written.text)))


async def abstain(turn: Turn) -> None:
    asked, budget = turn.state["original_query"], turn.budget
    if budget.seconds <= 0:
        turn.warn("The turn reached its deadline.")
    elif turn.state["model_up"] and not budget.calls and turn.context.max_llm_calls:
        turn.warn("The turn used all of its model calls.")
    nearest = [Passage.model_validate(passage) for passage in turn.state["passages"]]
    if not turn.state["evidence"]:
        turn.report("the library is empty")
        return finish(turn, "unknown", reply("empty_library", asked))
    turn.report("the evidence is too weak to answer from")
    return finish(turn, "unknown", unknown_reply(asked, turn.state["searched"], nearest))


async def fail(turn: Turn) -> None:
    failure = Failure.model_validate(turn.state["error"] or turn.state["tool_outage"])
    turn.report(failure.code)
    turn.set(error=failure.model_dump(), note="")
    finish(turn, "failed", failure.message)
