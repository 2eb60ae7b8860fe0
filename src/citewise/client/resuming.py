"""The run that lets a paused or failed turn go on."""

from dataclasses import dataclass, field
from typing import Any

from citewise.agent.tools.approval import ids_in, naming, too_late
from citewise.core.answer import Json
from citewise.core.errors import UsageError
from citewise.core.messages import Notice
from citewise.migrations.turns import node_for


@dataclass(frozen=True)
class Run:
    """New input, or a command; with neither, the thread goes on from its last step."""

    input: Json | None = None
    command: Json | None = None
    context: Json = field(default_factory=dict)


def decided_too_late(ids: list[str], values: Json) -> Notice:
    return too_late(ids, values.get("tools", {}).get("settled", []))


def for_waiting_calls(values: Json, decision: Any) -> list[Json]:
    """The decision with the ids of the calls that wait now, so that it can approve no others."""
    waiting = [call["id"] for call in values.get("pending", [])]
    if not waiting or not set(ids_in(decision)) <= set(waiting):
        raise UsageError(decided_too_late(ids_in(decision), values).text())
    return naming(decision, waiting) or naming("reject", waiting)


def resumption(values: Json, unfinished: bool, decision: Any) -> Run:
    if values.get("status") == "needs_approval" and not decision:
        raise UsageError("This turn waits for approval: approve, edit or reject its tool calls.")
    if decision is not None:
        return Run(command={"resume": for_waiting_calls(values, decision)})
    if unfinished:
        return Run()
    if (
        values.get("status") == "failed"
        and (step := values.get("failed_step") or "route") != "route"
    ):
        cleared = {"status": None, "error": None, "failed_step": None}
        return Run(command={"goto": node_for(step), "update": cleared})
    if values.get("original_query") and not values.get("status"):
        # The turn is unfinished, yet no node waits to run. It starts again.
        return Run(command={"goto": "route"}, context=values["options"])
    raise UsageError("This conversation has no turn to resume. Ask the question again.")
