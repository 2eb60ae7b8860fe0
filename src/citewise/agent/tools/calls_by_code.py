"""The two tool calls that no model chooses: a last search of the web, and a retry."""

from typing import Literal

from citewise.agent.state import Call, Ledger
from citewise.agent.tools.approval import CallStatus
from citewise.agent.tools.calls import UNCERTAIN, calls_that, new_call_id, propose
from citewise.agent.tools.web import SEARCH_WEB
from citewise.agent.turn import Turn
from citewise.core.messages import notice


def try_the_web_or_abstain(turn: Turn) -> Literal["act", "abstain"]:
    """With the user's own question, so that no model or document words the search."""
    tools = turn.tools
    is_understood = any(each.refusal_text for each in turn.search.candidates[:1])
    was_stopped = tools.outage or calls_that(turn, CallStatus.REJECTED, *UNCERTAIN)
    if was_stopped or is_understood or not (tools.web_left and turn.budget.tool_calls):
        return "abstain"
    query = {"query": turn.request.original_query}
    tools.web_left, turn.search.exhausted, turn.drafting.refusals = False, True, 0
    call = Call(id=new_call_id(), name=SEARCH_WEB, args=query, is_unsteered=True)
    propose(turn, [call], step="try_web", is_by_code=True)
    return "act"


def propose_again(turn: Turn) -> None:
    """A resumed turn makes the calls that found a tool down, asking again for any approval."""
    down = {call.shown: call for call in calls_that(turn, CallStatus.DOWN, CallStatus.OVERDUE)}
    turn.ledger = Ledger(tokens=turn.ledger.tokens, model_up=turn.ledger.model_up)
    for call in calls_that(turn, CallStatus.OVERDUE):
        turn.warn(notice("tool_overdue", call.name))
    turn.tools.tool_calls, turn.tools.tries_again, turn.drafting.refusals = 0, False, 0
    calls = [
        Call(id=new_call_id(), name=call.name, args=call.args, is_unsteered=call.is_unsteered)
        for call in down.values()
    ]
    propose(turn, calls, is_by_code=True)
