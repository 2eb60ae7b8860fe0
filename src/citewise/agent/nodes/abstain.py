"""There is no answer. Say so, or say that a tool was down or was not run."""

from citewise.agent.endings import End, failed, finished, not_known
from citewise.agent.tools.approval import CallStatus
from citewise.agent.tools.calls import UNCERTAIN, calls_that
from citewise.agent.turn import Turn
from citewise.answering.citations import without_markers


async def abstain(turn: Turn) -> End:
    if outage := turn.tools.outage:
        turn.tools.outage, turn.tools.tries_again = None, True
        return failed(turn, outage, resume_at="act")
    not_done = (
        turn.say(kind, call.shown)
        for kind, statuses in (("rejected", [CallStatus.REJECTED]), ("cut_short", UNCERTAIN))
        for call in calls_that(turn, *statuses)
    )
    if said := "\n\n".join(dict.fromkeys(not_done)):
        turn.report("a tool was not run")
        turn.search.sections = []  # The documents are beside the point.
        return finished(turn, "unknown", without_markers(said))
    return await not_known(turn)
