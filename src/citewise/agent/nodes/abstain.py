"""There is no answer. Say so, unless a tool was down or the web is still to be tried."""

from typing import Literal

from citewise.agent.endings import End, failed, finished, not_known
from citewise.agent.state import Call, Ledger
from citewise.agent.tools.approval import CallStatus
from citewise.agent.tools.calls import UNCERTAIN, calls_that, new_call_id, propose
from citewise.agent.tools.web import SEARCH_WEB
from citewise.agent.turn import Turn
from citewise.answering.citations import without_markers
from citewise.core.messages import notice


async def abstain(turn: Turn) -> Literal["act"] | End:
    tools = turn.tools
    if outage := tools.outage:
        tools.outage, tools.tries_again = None, True
        return failed(turn, outage, resume_at="abstain")
    if tools.tries_again:
        return _try_again(turn)
    if said := _not_done(turn):
        turn.report("a tool was not run")
        turn.search.sections = []  # The documents are beside the point.
        return finished(turn, "unknown", said)
    is_understood = any(each.refusal_text for each in turn.search.candidates[:1])
    if tools.web_left and turn.budget.tool_calls and not is_understood:
        return _try_the_web(turn)
    return not_known(turn)


def _not_done(turn: Turn) -> str:
    lines = (
        turn.say(kind, call.shown)
        for kind, statuses in (("rejected", [CallStatus.REJECTED]), ("cut_short", UNCERTAIN))
        for call in calls_that(turn, *statuses)
    )
    return without_markers("\n\n".join(dict.fromkeys(lines)))


def _try_again(turn: Turn) -> Literal["act"]:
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
    return "act"


def _try_the_web(turn: Turn) -> Literal["act"]:
    """With the user's own question, so that no model or document words the search."""
    call = Call(id=new_call_id(), name=SEARCH_WEB, args={"query": turn.request.original_query})
    turn.tools.web_left, turn.search.exhausted, turn.drafting.refusals = False, True, 0
    propose(turn, [call], is_by_code=True, in_the_users_words=True)
    return "act"
