"""Record the tool calls that are to run next, and which of them wait for approval."""

import json
import uuid

from citewise.agent.phrases import phrase
from citewise.agent.state import Json, Outcome, Tools
from citewise.agent.strategy import Proposal
from citewise.agent.turn import Turn
from citewise.answer import PendingCall


class Proposed(Tools, Outcome, total=False):
    """The calls, and a pause if any needs approval."""


def proposed(turn: Turn, proposal: Proposal, earlier: list[Json]) -> Proposed:
    kinds_read = {kind for message in earlier for kind in message.get("kinds", [])}
    kinds_read |= {"document"} if turn.state["table_columns"] else set()
    pending = [
        PendingCall(id=call["id"], tool=call["name"], args=call["args"], reason=reason)
        for call in proposal.calls[: turn.budget.tool_calls]
        if not call.get("unreadable")
        and (reason := turn.parts.toolbox.why_approve(call["name"], kinds_read))
    ]
    message = {"type": "ai", "calls": proposal.calls, "reasoning": proposal.reasoning}
    changes: Proposed = {"tool_messages": [*earlier, message]}
    if pending:
        waiting = ", ".join(shown_call({"name": call.tool, "args": call.args}) for call in pending)
        changes["status"] = "needs_approval"
        changes["answer"] = phrase("approval", turn.question, waiting)
        changes["pending"] = [call.model_dump() for call in pending]
    return changes


def shown_call(call: Json) -> str:
    return f"{call['name']}({json.dumps(call['args'], ensure_ascii=False)})"


def new_call_id() -> str:
    return f"call_{uuid.uuid4().hex[:12]}"
