"""Reply to a message that is not for the documents."""

from typing import Literal

from citewise.agent.endings import Ending, finished
from citewise.agent.modes import in_best_mode
from citewise.agent.nodes import End, Go
from citewise.agent.phrases import phrase
from citewise.agent.question.small_talk import small_talk_kind
from citewise.agent.state import Question, Tools
from citewise.agent.turn import Turn


async def respond(turn: Turn) -> Go[Literal["abstain"] | End, Ending | Question | Tools]:
    if kind := small_talk_kind(turn.question):
        turn.report(kind)
        return Go("__end__", finished(turn, "chat", phrase(kind, turn.question)))
    written = await in_best_mode(turn, lambda mode: mode.respond())
    if written is None:
        # A chat message is not to be sent to a search engine.
        return Go("abstain", Question(helper="documents"), Tools(web_left=False))
    turn.report("a reply that is not from the documents")
    reply = phrase("chat", turn.state["original_query"], written)
    return Go("__end__", finished(turn, "chat", reply), {"route": "chat"})
