"""OpenAI's protocol, for chat programs. Each collection is a model."""

import asyncio
import json
import re
import time
import uuid
from collections.abc import Iterator

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse
from pydantic import BaseModel, Field

from citewise.answering.markdown import with_footer
from citewise.core.answer import Answer, Json
from citewise.core.errors import CitewiseError, NotFoundError, UsageError
from citewise.core.messages import notice
from citewise.language.language import well_formed
from citewise.language.question import checked_question
from citewise.server.admission import client_for
from citewise.server.shared import library
from citewise.store.sessions import title_of

_LONGEST_TITLE = 50
# Open WebUI wraps the conversation so, and names the key of the JSON that it wants.
_HISTORY = "<chat_history>"
_NOTHING = {"tags": [], "follow_ups": [], "queries": [], "text": "", "prompt": ""}
_ASKS_FOR_A_TITLE = re.compile(r"title|标题", re.I)


router = APIRouter(prefix="/v1", tags=["OpenAI's protocol"])


def chore_reply(system: str, last: str) -> str | None:
    if last.startswith("### Task:") and _HISTORY in last:
        task, _, history = last.partition(_HISTORY)
        wanted = {key: value for key, value in _NOTHING.items() if f'"{key}"' in task}
        question = history.partition("USER:")[2].partition("ASSISTANT:")[0].partition("</")[0]
        return json.dumps(wanted or {"title": _title(question)}, ensure_ascii=False)
    # Cherry Studio asks in the system message, and sends the conversation as JSON.
    if _ASKS_FOR_A_TITLE.search(system) and last.startswith("[{"):
        try:
            first = json.loads(last)[0]
            return _title(str(first.get("mainText") or first.get("content") or ""))
        except (ValueError, RecursionError):
            return None
    return None


def _title(question: str) -> str:
    return title_of(question)[:_LONGEST_TITLE] or "citewise"


class ChatMessage(BaseModel):
    role: str
    content: str | list[Json] | None = None

    @property
    def whole_text(self) -> str:
        parts = self.content if isinstance(self.content, list) else [{"text": self.content}]
        return well_formed("\n".join(str(part["text"]) for part in parts if part.get("text")))

    @property
    def text(self) -> str:
        """Open WebUI puts instructions and an attachment's text ahead of the question."""
        ahead, _, rest = self.whole_text.rpartition("</context>")
        is_pasted = "<context>" in ahead and ("<source id=" in ahead or "### Task:" in ahead)
        question = rest.rpartition("</user_query>")[2].strip() or _between(rest, "user_query")
        return question if is_pasted and question else self.whole_text

    @property
    def has_attachment(self) -> bool:
        has_files = isinstance(self.content, list) and any("text" not in p for p in self.content)
        return has_files or self.text != self.whole_text


def _between(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


class ChatRequest(BaseModel):
    model: str = Field(description="A collection.", examples=["citewise"])
    messages: list[ChatMessage] = Field(min_length=1)
    stream: bool | None = False
    stream_options: Json | None = None


@router.get("/models")
def models() -> Json:
    """The collections that this key may see."""
    return {"object": "list", "data": [_model(name) for name in _collections()]}


@router.get("/models/{name}")
def model(name: str) -> Json:
    if library.name_of(name) not in _collections():
        raise NotFoundError(f"There is no collection “{name}”. See /v1/models.")
    return _model(name)


@router.post("/chat/completions")
async def complete(body: ChatRequest, request: Request) -> Response:
    """The sources are under the answer as Markdown, and beside it in `citations`."""
    await asyncio.to_thread(model, body.model)
    answer = await _answer(body, request)
    text = with_footer(answer)
    head = {"id": f"chatcmpl-{answer.run_id or uuid.uuid4()}", "created": int(time.time())}
    head["model"] = body.model
    ours = answer.model_dump(include={"status", "citations", "warnings"})
    usage = {"prompt_tokens": answer.tokens, "completion_tokens": 0, "total_tokens": answer.tokens}
    if body.stream:
        # Nothing is sent before the answer is checked, so an outage is still an HTTP error.
        wants_usage = (body.stream_options or {}).get("include_usage")
        events = _chunks(head, text, ours, usage if wants_usage else None)
        return StreamingResponse(iter(["".join(events)]), media_type="text/event-stream")
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": text},
        "finish_reason": "stop",
    }
    return JSONResponse(
        head | ours | {"object": "chat.completion", "choices": [choice], "usage": usage}
    )


async def _answer(body: ChatRequest, request: Request) -> Answer:
    said = [message for message in body.messages if message.role in ("user", "assistant")]
    if not said or said[-1].role != "user":
        raise UsageError("End `messages` with the user's question.")
    system = " ".join(message.text for message in body.messages if message.role == "system")
    if reply := chore_reply(system, said[-1].whole_text):
        return Answer(status="chat", answer=reply)
    checked_question(said[-1].text)
    messages = [{"role": message.role, "content": message.text} for message in said]
    async with client_for(request.app, request.headers) as client:
        answer = await client.ask_without_a_thread(messages, {"collection": body.model})
    if answer.error:
        error = CitewiseError(answer.error.notice or answer.error.message)
        error.code = answer.error.code
        raise error
    if said[-1].has_attachment:
        answer.warn(notice("attachment_ignored"))
    if answer.pending:
        answer.warn(notice("cannot_approve"))
    return answer


def _chunks(head: Json, text: str, ours: Json, usage: Json | None) -> Iterator[str]:
    def event(delta: Json | None, finish: str | None = None, **more: object) -> str:
        choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish}]
        chunk = head | {"object": "chat.completion.chunk", "choices": choices} | more
        return f"data: {json.dumps(chunk)}\n\n"

    yield event({"role": "assistant", "content": text})
    yield event({}, "stop", **ours)
    yield from [event(None, usage=usage)] if usage else []
    yield "data: [DONE]\n\n"


def _collections() -> list[str]:
    return list(dict.fromkeys([library.name_of(None), *library.collections()]))


def _model(name: str) -> Json:
    return {"id": name, "object": "model", "created": 0, "owned_by": "citewise"}
