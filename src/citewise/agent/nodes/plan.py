import json
import uuid

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from citewise.agent.replies import reply
from citewise.agent.sources import history_section, prompt
from citewise.agent.state import Json
from citewise.agent.tools.web import SEARCH_WEB
from citewise.agent.turn import Turn
from citewise.answer import PendingCall
from citewise.text.tokens import cut_to_tokens

_MOST_CALLS_AT_ONCE = 20


async def plan(turn: Turn) -> None:
    """Ask the model for its next tool calls."""
    # Earlier answers quote documents, so the planner gets only what the user said.
    history = history_section(turn.history, turn.prompt_tokens, answers=False)
    request = prompt(turn.context.plan_prompt, history, f"Question: {turn.state['original_query']}")
    tools = list(turn.parts.toolbox.tools.values())
    answer = await turn.ask_model([*request, *_replayed(turn)], tools)
    calls = _calls_in(answer.message) if answer else []
    turn.report(", ".join(map(_shown, calls)) or "done")
    if answer and calls:
        _propose(turn, calls, answer.message.additional_kwargs.get("reasoning_content"))
    elif not turn.state["tool_messages"]:
        turn.set(route="rag", intent="documents")


async def try_web(turn: Turn) -> None:
    """The opt-in fallback: the user's own question, so no model or document words it."""
    call = {"id": _new_id(), "name": SEARCH_WEB, "args": {"query": turn.question}}
    turn.report(_shown(call))
    turn.set(web_left=False, route="tools", intent="web", tool_messages=[], missing="")
    _propose(turn, [call], None)


def _propose(turn: Turn, calls: list[Json], reasoning: str | None) -> None:
    earlier = turn.state["tool_messages"]
    kinds_read = {kind for message in earlier for kind in message.get("kinds", [])}
    pending = [
        PendingCall(id=call["id"], tool=call["name"], args=call["args"], reason=reason)
        for call in calls[: turn.budget.tool_calls]
        if not call.get("unreadable")
        and (reason := turn.parts.toolbox.why_approve(call["name"], kinds_read))
    ]
    turn.set(tool_messages=[*earlier, {"type": "ai", "calls": calls, "reasoning": reasoning}])
    if pending:
        waiting = ", ".join(_shown({"name": call.tool, "args": call.args}) for call in pending)
        turn.set(status="needs_approval", answer=reply("approval", turn.question, waiting))
        turn.set(pending=[call.model_dump() for call in pending])


def _calls_in(message: AIMessage) -> list[Json]:
    calls: list[Json] = [{**call} for call in message.tool_calls]
    calls += ({**call, "args": {}, "unreadable": True} for call in message.invalid_tool_calls)
    taken: set[str] = set()
    for call in calls:  # Some servers send no id, or the same one twice.
        call["id"] = call["id"] if call["id"] and call["id"] not in taken else _new_id()
        call["name"] = call["name"] or "unnamed"
        taken.add(call["id"])
    return calls[:_MOST_CALLS_AT_ONCE]


def _replayed(turn: Turn) -> list[BaseMessage]:
    stored = turn.state["tool_messages"]
    each = turn.prompt_tokens // 2 // max(1, sum(message["type"] == "tool" for message in stored))
    messages: list[BaseMessage] = []
    for message in stored:
        if message["type"] == "tool":
            text = cut_to_tokens(message["text"], each)
            messages.append(ToolMessage(text, tool_call_id=message["id"]))
        else:
            calls = [
                {key: call[key] for key in ("id", "name", "args")} for call in message["calls"]
            ]
            extra = {"reasoning_content": message["reasoning"]} if message["reasoning"] else {}
            messages.append(AIMessage("", tool_calls=calls, additional_kwargs=extra))
    return messages


def _shown(call: Json) -> str:
    return f"{call['name']}({json.dumps(call['args'], ensure_ascii=False)})"


def _new_id() -> str:
    return f"call_{uuid.uuid4().hex[:12]}"
