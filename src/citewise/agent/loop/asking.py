"""One request of the agent's conversation, and the tool calls in its reply."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import replace

from langchain_core.messages import AIMessage, HumanMessage

from citewise.agent.first_prompt import library_section, question_line, question_message
from citewise.agent.model_calls import ModelCalls, with_model
from citewise.agent.state import Call, ChatMessage
from citewise.agent.tools.calls import new_call_id
from citewise.agent.transcript import prompt_for
from citewise.agent.turn import Turn
from citewise.answering.prompts import JUST_CHAT, history_section, paragraphs
from citewise.language.sizes import estimate_tokens
from citewise.models.completions import Reply
from citewise.models.replay import SIGNATURES

_MOST_CALLS_AT_ONCE = 50
_NAMES_SHARE = 10  # File names get a tenth of the prompt.
_MAY_CHAT = (
    f"If the message needs neither the documents nor an earlier answer, reply only {JUST_CHAT}."
)
_NOT_SEARCHED = "No document has been searched yet. Call search_documents if you need them."
_ANSWER_NOW = (
    "No tool calls are left. Answer now, from the sources that you have. "
    "If any part is missing, end with a line “NONE: ” that names those parts."
)


def ask_the_model(may_call_tools: bool) -> Callable[[Turn, ModelCalls], Awaitable[Reply]]:
    async def ask(turn: Turn, model: ModelCalls) -> Reply:
        transcript, tools = turn.tools.transcript, turn.parts.toolbox.schemas()
        if not any(message.type == "question" for message in transcript):
            transcript.insert(0, await asyncio.to_thread(_opening, turn, model.prompt_tokens))
        elif turn.tools.kinds_read & {"document"} and not _has_the_evidence(turn):
            await _add_the_evidence(turn, model)
        room = model.prompt_tokens - estimate_tokens(json.dumps(tools, separators=(",", ":")))
        instructions = paragraphs(turn.context.plan_prompt, turn.context.answer_prompt)
        messages = prompt_for(turn, instructions, room)
        messages += [] if may_call_tools else [HumanMessage(_ANSWER_NOW)]
        return await model.ask(messages, tools, on_text=turn.show_draft)

    return ask


async def reveal_the_evidence(turn: Turn) -> bool:
    """For a model that would finish without having read anything. False if it has."""
    return not _has_the_evidence(turn) and bool(await with_model(turn, _add_the_evidence))


def _opening(turn: Turn, tokens: int) -> ChatMessage:
    """Once the model has read a document, a tool that acts needs approval. So it may get none."""
    holds_back = turn.parts.toolbox.could_be_steered
    library = library_section(turn, tokens // _NAMES_SHARE, with_titles=not holds_back)
    options = "" if turn.context.documents_only else _MAY_CHAT
    if not holds_back:
        return question_message(turn, tokens, library, options)
    return ChatMessage(
        type="question",
        text=paragraphs(
            library, history_section([replace(e, answer="") for e in turn.history], tokens)
        ),
        ending=paragraphs(_NOT_SEARCHED, options, question_line(turn)),
    )


def _has_the_evidence(turn: Turn) -> bool:
    return any(
        message.kinds and message.type in ("question", "user") for message in turn.tools.transcript
    )


async def _add_the_evidence(turn: Turn, model: ModelCalls) -> bool:
    """The earlier answers and the first search's results, which the opening held back."""
    message = await asyncio.to_thread(question_message, turn, model.prompt_tokens)
    turn.tools.transcript.append(message.model_copy(update={"type": "user"}))
    return True


def calls_in(message: AIMessage) -> list[Call]:
    given = [*message.tool_calls, *message.invalid_tool_calls][:_MOST_CALLS_AT_ONCE]
    signatures = dict(message.additional_kwargs.get(SIGNATURES, []))
    calls: list[Call] = []
    for call in given:
        is_own = call["id"] and all(call["id"] != each.id for each in calls)  # Some servers err.
        args = call["args"]
        calls.append(
            Call(
                id=str(call["id"]) if is_own else new_call_id(),
                name=call["name"] or "unnamed",
                args=args if isinstance(args, dict) else {},
                unreadable=not isinstance(args, dict),
                signature=signatures.pop(call["id"], None),
            )
        )
    if calls and signatures:  # It came in a chunk without its call's id.
        calls[0].signature = next(iter(signatures.values()))
    return calls
