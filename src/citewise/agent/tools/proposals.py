"""Record the tool calls that are to run next, and which of them wait for approval."""

import json
import uuid

from citewise.agent.phrases import phrase
from citewise.agent.run_clock import now_ms
from citewise.agent.state import Json, Outcome, Tools
from citewise.agent.strategy import Proposal
from citewise.agent.tools.fates import UNCERTAIN, calls_that, is_among
from citewise.agent.turn import Turn
from citewise.answer import PendingCall
from citewise.notices import worded


class Proposed(Tools, Outcome, total=False):
    """The calls, and a pause if any needs approval."""


def proposed(turn: Turn, proposal: Proposal, earlier: list[Json]) -> Proposed:
    kinds_read = {kind for message in earlier for kind in message.get("kinds", [])}
    kinds_read |= {"document"} if turn.state["table_columns"] else set()
    cut_short = calls_that(UNCERTAIN, earlier)

    def why_approve(call: Json) -> str | None:
        if is_among(call, cut_short):
            return "This call was started before, and its result is unknown."
        return turn.parts.toolbox.why_approve(call["name"], kinds_read)

    # A model's own ids may repeat from one reply to the next, so a decision could not name them.
    calls: list[Json] = [call | {"key": new_call_id()} for call in proposal.calls]
    pending = [
        PendingCall(
            id=key_of(call),
            tool=call["name"],
            args=call["args"],
            reason=reason,
            code=worded(reason).code,
        )
        for call in calls[: turn.budget.tool_calls]
        if not call.get("unreadable") and (reason := why_approve(call))
    ]
    message = {"type": "ai", "calls": calls, "reasoning": proposal.reasoning, "at": now_ms()}
    changes: Proposed = {"tool_messages": [*earlier, message]}
    if pending:
        waiting = ", ".join(shown_call({"name": call.tool, "args": call.args}) for call in pending)
        changes["status"] = "needs_approval"
        changes["answer"] = phrase("approval", turn.question, waiting)
        changes["pending"] = [call.model_dump() for call in pending]
    return changes


def key_of(call: Json) -> str:
    return str(call.get("key") or call["id"])  # Version 0.1 stored no key.


def shown_call(call: Json) -> str:
    return f"{call['name']}({json.dumps(call['args'], ensure_ascii=False)})"


def new_call_id() -> str:
    return f"call_{uuid.uuid4().hex[:12]}"
