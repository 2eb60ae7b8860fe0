"""The three ways for a turn to end without an answer from the documents."""

from citewise.agent.nodes.step import Turn, finish
from citewise.agent.replies import reply, unknown_reply
from citewise.agent.small_talk import small_talk_kind
from citewise.agent.state import Json
from citewise.answer import Failure, Passage


async def respond(turn: Turn) -> Json:
    kind = small_talk_kind(turn.question) or "greeting"
    turn.report(kind)
    return finish("chat", reply(kind, turn.question))


async def abstain(turn: Turn) -> Json:
    nearest = [Passage.model_validate(passage) for passage in turn.state["passages"]]
    if not nearest:
        turn.report("the library is empty")
        return finish("unknown", reply("empty_library", turn.question))
    turn.report("the evidence is too weak to answer from")
    return finish("unknown", unknown_reply(turn.question, turn.state["searched"], nearest))


async def fail(turn: Turn) -> Json:
    failure = Failure.model_validate(turn.state["error"])
    turn.report(failure.code)
    return finish("failed", failure.message)
