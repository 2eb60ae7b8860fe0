"""Choose the next tool calls, if any are needed."""

from dataclasses import replace
from typing import Literal

from citewise.agent.modes import in_best_mode
from citewise.agent.nodes import Go
from citewise.agent.state import Question
from citewise.agent.tools.fates import without_rejected
from citewise.agent.tools.proposals import Proposed, proposed, shown_call
from citewise.agent.turn import Turn


async def plan(turn: Turn) -> Go[Literal["act", "grade"], Proposed | Question]:
    if turn.state["pending"]:  # A late decision left these calls waiting.
        return Go("act")
    earlier = turn.state["tool_messages"]
    if proposal := await in_best_mode(turn, lambda mode: mode.plan()):
        proposal = replace(proposal, calls=without_rejected(proposal.calls, earlier))
        turn.report(", ".join(map(shown_call, proposal.calls)) or "done")
        if proposal.calls:
            return Go("act", proposed(turn, proposal, earlier))
    if earlier:
        return Go("grade")
    # No tool was ever called, so it is a question for the documents after all.
    return Go("grade", {"route": "rag", "helper": "documents"})
