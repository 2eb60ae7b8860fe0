"""The documents gave no answer. Say so, unless a chat or the web is still to be tried."""

from typing import Literal

from citewise.agent.endings import Ending, failed, not_known
from citewise.agent.nodes import End, Go
from citewise.agent.state import Question
from citewise.agent.strategy import Proposal
from citewise.agent.tools.proposals import Proposed, new_call_id, proposed, shown_call
from citewise.agent.tools.web import SEARCH_WEB
from citewise.agent.turn import Turn
from citewise.answer import Failure

Result = Go[Literal["respond", "act"] | End, Ending | Question | Proposed]


async def abstain(turn: Turn) -> Result:
    state = turn.state
    if outage := state["tool_outage"]:
        return Go("__end__", failed(turn, Failure.model_validate(outage), resume_at=None))
    if state["helper"] == "chat":
        return Go("respond")
    if state["web_left"] and turn.budget.tool_calls:
        return _try_the_web(turn)
    return Go("__end__", not_known(turn))


def _try_the_web(turn: Turn) -> Result:
    """With the user's own question, so that no model or document words the search."""
    call = {"id": new_call_id(), "name": SEARCH_WEB, "args": {"query": turn.question}}
    turn.report(shown_call(call), step="try_web")
    proposal = proposed(turn, Proposal([call]), earlier=[])
    proposal["web_left"] = False
    question: Question = {"route": "tools", "helper": "documents", "reading": "passages"}
    return Go("act", proposal, question, Ending(missing=""))
