"""The documents gave no answer. Say so, unless a chat or the web is still to be tried."""

from typing import Literal

from citewise.agent.endings import End, failed, finished, not_known
from citewise.agent.state import Ledger
from citewise.agent.tools.approval import CallStatus
from citewise.agent.tools.calls import UNCERTAIN, calls_that, new_call_id, propose, shown_call
from citewise.agent.tools.web import SEARCH_WEB
from citewise.agent.turn import Turn
from citewise.answering.citations import without_markers
from citewise.core.messages import notice


async def abstain(turn: Turn) -> Literal["respond", "act"] | End:
    tools = turn.tools
    if turn.search.dead_end:
        return finished(turn, "unknown", turn.search.dead_end)
    if outage := tools.outage:
        tools.outage, tools.tries_again = None, True
        return failed(turn, outage, resume_at="abstain")
    if tools.tries_again:
        return _try_again(turn)
    if said := _not_done(turn):
        turn.report("a tool was not run")
        turn.search.sections = []  # The documents are beside the point.
        return finished(turn, "unknown", said)
    if turn.request.helper == "chat":
        return "respond"
    if tools.web_left and turn.budget.tool_calls:
        return _try_the_web(turn)
    return not_known(turn)


def _not_done(turn: Turn) -> str:
    lines = (
        turn.say(kind, shown_call(call))
        for kind, statuses in (("rejected", [CallStatus.REJECTED]), ("cut_short", UNCERTAIN))
        for call in calls_that(turn, *statuses)
    )
    return without_markers("\n\n".join(dict.fromkeys(lines)))


def _try_again(turn: Turn) -> Literal["act"]:
    """A resumed turn makes the calls that found a tool down, asking again for any approval."""
    down = {shown_call(c): c for c in calls_that(turn, CallStatus.DOWN, CallStatus.OVERDUE)}
    calls = [{"id": new_call_id(), "name": c["name"], "args": c["args"]} for c in down.values()]
    turn.ledger = Ledger(tokens=turn.ledger.tokens, model_up=turn.ledger.model_up)
    for call in calls_that(turn, CallStatus.OVERDUE):
        turn.warn(notice("tool_overdue", call["name"]))
    turn.tools.tool_calls, turn.tools.tries_again = 0, False
    turn.report(", ".join(down), step="plan")
    propose(turn, calls)
    return "act"


def _try_the_web(turn: Turn) -> Literal["act"]:
    """With the user's own question, so that no model or document words the search."""
    call = {"id": new_call_id(), "name": SEARCH_WEB, "args": {"query": turn.question.text}}
    turn.report(shown_call(call), step="try_web")
    turn.tools.exchanges, turn.tools.web_left, turn.drafting.missing = [], False, ""
    propose(turn, [call])
    turn.request.route, turn.request.helper, turn.request.coverage = (
        "tools",
        "documents",
        "passages",
    )
    return "act"
