"""Ask in a named session. Each is a thread, so Studio shows it."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Any
from uuid import UUID
from weakref import WeakValueDictionary

from fastapi import APIRouter, Path, Request, Response
from pydantic import BaseModel, Field
from starlette.convertors import PathConvertor, register_url_convertor

from citewise.agent.context import Context
from citewise.client.events import Feedback
from citewise.client.remote import RemoteClient
from citewise.core.access import acting
from citewise.core.answer import Answer
from citewise.core.errors import UsageError
from citewise.language.language import well_formed
from citewise.language.question import checked_question
from citewise.platform import dev_server
from citewise.server.admission import client_for
from citewise.server.problems import Problem, outward
from citewise.server.shared import library
from citewise.store.sessions import LONGEST_SESSION_ID, session_thread_id


class _AnyCharacters(PathConvertor):
    regex = "(?s:.*)"


register_url_convertor("any", _AnyCharacters())

router = APIRouter(
    tags=["Ask"],
    responses={
        400: {"model": Problem, "description": "The request is wrong."},
        422: {"model": Problem, "description": "The body has the wrong shape."},
        503: {"model": Problem, "description": "An outage; `error` names the part."},
    },
)

SessionInPath = Annotated[
    str, Path(min_length=1, max_length=LONGEST_SESSION_ID, examples=["ada/1"])
]

_turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
_ratings: WeakValueDictionary[UUID, asyncio.Lock] = WeakValueDictionary()


class AskRequest(BaseModel, extra="allow"):
    session_id: str = Field(min_length=1, max_length=LONGEST_SESSION_ID, examples=["ada/1"])
    question: str = Field(examples=["How long is the warranty?", "上海的住宿标准是多少？"])
    context: dict[str, Any] = Field(default={}, description="Run context.", examples=[{"top_k": 5}])


class AskReply(Answer):
    session_id: str
    question: str


class ResumeRequest(BaseModel):
    decision: Any = Field(
        default=None,
        description="For tool calls that wait. Leave it out to finish a turn that failed.",
        examples=["approve", {"type": "edit", "args": {"query": "pump"}, "id": "call_1f"}],
    )


class Cleared(BaseModel):
    session_id: str = Field(examples=["ada/1"])
    message: str = Field(examples=["The conversation was cleared."])


@router.post("/ask")
async def ask(body: AskRequest, request: Request, response: Response) -> AskReply:
    """Answer a question, with citations. Turns in one session run in the order they arrive."""
    checked_question(body.question)
    if misplaced := sorted(Context.model_fields.keys() & (body.model_extra or {}).keys()):
        raise UsageError(f"Give {misplaced[0]} inside `context`.")
    async with _in_turn(request, body.session_id) as (client, thread_id):
        answer = await client.ask(body.question, thread_id=thread_id, context=body.context)
    return _reply(answer, body.session_id, body.question, response)


@router.post("/resume/{session_id:any}")
async def resume(
    session_id: SessionInPath,
    request: Request,
    response: Response,
    body: ResumeRequest | None = None,
) -> AskReply:
    """Go on with a turn whose status is `needs_approval` or `failed`."""
    async with client_for(request.app, request.headers) as client:
        # Before it waits its turn, by when other calls may be pending.
        thread_id = session_thread_id(session_id, acting.get().name)
        decision = await client.for_waiting_calls(thread_id, body and body.decision)
    async with _in_turn(request, session_id) as (client, thread_id):
        answer = await client.resume(thread_id, decision)
    return _reply(answer, session_id, answer.original_query, response)


@router.post("/clear/{session_id:any}")
async def clear(session_id: SessionInPath, request: Request) -> Cleared:
    """Forget a conversation, and remove its text from the disk."""
    async with _in_turn(request, session_id) as (client, thread_id):
        await client.delete_thread(thread_id)
    return Cleared(session_id=session_id, message="The conversation was cleared.")


@router.post("/feedback/{thread_id}")
async def feedback(thread_id: UUID, body: Feedback, request: Request) -> Feedback:
    """Rate an answer. It is kept with its turn, and sent to LangSmith if tracing is on."""
    # Two changes of one state would each start from the same checkpoint, and one would be lost.
    in_turn = _ratings.setdefault(thread_id, asyncio.Lock())
    async with in_turn, client_for(request.app, request.headers) as client:
        await client.keep_feedback(str(thread_id), body, library.questions)
    await asyncio.to_thread(dev_server.save_now)  # The thread's metadata may be its only copy.
    return body


@asynccontextmanager
async def _in_turn(request: Request, session_id: str) -> AsyncIterator[tuple[RemoteClient, str]]:
    """The lock is first come, first served, and keeps a clear from cutting into a turn."""
    async with client_for(request.app, request.headers) as client:
        thread_id = session_thread_id(session_id, acting.get().name)
        async with _turns.setdefault(thread_id, asyncio.Lock()):
            began = time.monotonic()
            yield client, thread_id
            await asyncio.to_thread(dev_server.save_if_caught_running, began)


def _reply(answer: Answer, session_id: str, question: str, response: Response) -> AskReply:
    if answer.error:
        answer.error, response.status_code = outward(answer.error)
        answer.answer = answer.error.message
    return AskReply(**dict(answer), session_id=session_id, question=well_formed(question))
