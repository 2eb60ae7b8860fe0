"""The documents gave no answer. Say so, unless a chat or the web is still to be tried."""

from typing import Literal

from citewise.agent.endings import Ending, failed, finished, not_known
from citewise.agent.evidence.citations import without_markers
from citewise.agent.nodes import End, Go
from citewise.agent.phrases import phrase
from citewise.agent.state import Question, Tools
from citewise.agent.strategy import Proposal
from citewise.agent.tools.fates import UNCERTAIN, Fate, calls_that
from citewise.agent.tools.proposals import Proposed, new_call_id, proposed, shown_call
from citewise.agent.tools.toolbox import overdue_warning
from citewise.agent.tools.web import SEARCH_WEB
from citewise.agent.turn import Turn
from citewise.answer import Failure

Result = Go[Literal["respond", "act"] | End, Ending | Question | Tools | Proposed]


async def abstain(turn: Turn) -> Result:
    state = turn.state
    if outage := state["tool_outage"]:
        ending = failed(turn, Failure.model_validate(outage), resume_at="abstain")
        return Go("__end__", ending, Tools(tool_outage=None, tries_again=True))
    if state["tries_again"]:
        return _try_again(turn)
    if said := _not_done(turn):
        turn.report("a tool was not run")
        turn.state["passages"] = []  # So that its message offers no closest passages.
        return Go("__end__", finished(turn, "unknown", said))
    if state["helper"] == "chat":
        return Go("respond")
    if state["web_left"] and turn.budget.tool_calls:
        return _try_the_web(turn)
    return Go("__end__", not_known(turn))


def _not_done(turn: Turn) -> str:
    lines = (
        phrase(kind, turn.question, shown_call(call))
        for kind, fate in (("rejected", Fate.REJECTED), ("cut_short", UNCERTAIN))
        for call in calls_that(fate, turn.state["tool_messages"])
    )
    return without_markers("\n\n".join(dict.fromkeys(lines)))


def _try_again(turn: Turn) -> Result:
    """A resumed turn makes the calls that found a tool down, asking again for any approval."""
    earlier = turn.state["tool_messages"]
    failures = calls_that((Fate.DOWN, Fate.OVERDUE), earlier)
    down = {shown_call(call): call for call in failures}.values()
    calls = [{"id": new_call_id(), "name": call["name"], "args": call["args"]} for call in down]
    warnings = [overdue_warning(call["name"]) for call in calls_that(Fate.OVERDUE, earlier)]
    turn.record({"seconds": 0, "llm_calls": 0, "warnings": list(dict.fromkeys(warnings))})
    turn.state["tool_calls"] = 0
    turn.report(", ".join(map(shown_call, calls)), step="plan")
    return Go(
        "act", proposed(turn, Proposal(calls), earlier), Tools(tool_calls=0, tries_again=False)
    )


def _try_the_web(turn: Turn) -> Result:
    """With the user's own question, so that no model or document words the search."""
    call = {"id": new_call_id(), "name": SEARCH_WEB, "args": {"query": turn.question}}
    turn.report(shown_call(call), step="try_web")
    proposal = proposed(turn, Proposal([call]), earlier=[])
    proposal["web_left"] = False
    question: Question = {"route": "tools", "helper": "documents", "reading": "passages"}
    return Go("act", proposal, question, Ending(missing=""))
