"""Ask the model for its next tool calls."""

from dataclasses import dataclass

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from citewise.agent.model_mode.calls import ModelCalls
from citewise.agent.tools.calls import new_call_id
from citewise.agent.turn import Turn
from citewise.answering.prompts import as_data, history_section, prompt
from citewise.core.answer import Json
from citewise.language.sizes import cut_to_tokens

_MOST_CALLS_AT_ONCE = 20


@dataclass(frozen=True)
class Proposal:
    calls: list[Json]
    reasoning: str | None = None  # Some providers want it back with the results.


async def next_calls(turn: Turn, model: ModelCalls) -> Proposal:
    # Earlier answers quote documents, so the planner gets only what the user said.
    history = history_section(turn.history, model.prompt_tokens, answers=False)
    columns = cut_to_tokens(as_data(turn.search.table_columns), model.prompt_tokens // 4)
    tables = f"<tables>\n{columns}\n</tables>" if columns else ""
    request = prompt(
        turn.context.plan_prompt, history, tables, f"Question: {turn.request.original_query}"
    )
    earlier = _replayed(turn.tools.exchanges, model.prompt_tokens // 2)
    reply = await model.ask([*request, *earlier], list(turn.parts.toolbox.tools.values()))
    message = reply.message
    return Proposal(_calls_in(message), message.additional_kwargs.get("reasoning_content"))


def _calls_in(message: AIMessage) -> list[Json]:
    calls: list[Json] = [{**call} for call in message.tool_calls]
    calls += ({**call, "args": {}, "unreadable": True} for call in message.invalid_tool_calls)
    for signed_id, signature in message.additional_kwargs.get("extra_content", []) if calls else []:
        next((call for call in calls if call["id"] == signed_id), calls[0])["signature"] = signature
    taken: set[str] = set()
    for call in calls:  # Some servers send no id, or the same one twice.
        call["id"] = call["id"] if call["id"] and call["id"] not in taken else new_call_id()
        call["name"] = call["name"] or "unnamed"
        taken.add(call["id"])
    return calls[:_MOST_CALLS_AT_ONCE]


def _replayed(stored: list[Json], tokens: int) -> list[BaseMessage]:
    each = tokens // max(1, sum(message["type"] == "tool" for message in stored))
    messages: list[BaseMessage] = []
    for message in stored:
        if message["type"] == "tool":
            text = cut_to_tokens(message["text"], each)
            messages.append(ToolMessage(text, tool_call_id=message["id"]))
        else:
            calls = [
                {key: call[key] for key in ("id", "name", "args")} for call in message["calls"]
            ]
            signed = [[c["id"], c["signature"]] for c in message["calls"] if "signature" in c]
            replayed = {"reasoning_content": message["reasoning"], "extra_content": signed}
            extra = {name: value for name, value in replayed.items() if value}
            messages.append(AIMessage("", tool_calls=calls, additional_kwargs=extra))
    return messages
