"""The client protocol, and what both kinds of client do alike."""

import uuid
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing
from datetime import datetime
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError

from citewise.agent.context import Context
from citewise.answer import Answer, Citation, Failure, Passage
from citewise.errors import CitewiseError, ServerError, UnknownThreadError, UsageError
from citewise.text.questions import well_formed

Json = dict[str, Any]


class Step(BaseModel):
    """Something the graph just did. Its wording is for people, and may change."""

    step: str
    detail: str


class Message(BaseModel):
    role: Literal["user", "assistant"]
    content: str
    citations: list[Citation] = []


class Thread(BaseModel):
    id: str
    created_at: datetime


History = Sequence[Message | Mapping[str, Any]]


class AsyncClient(ABC):
    """Made by `aconnect`. A turn that fails gives a `failed` Answer; other calls raise."""

    async def ask(
        self,
        question: str,
        *,
        thread_id: str | None = None,
        history: History = (),
        context: Mapping[str, Any] | None = None,
    ) -> Answer:
        """Ask in a thread, or in a new one. `context` sets `top_k` and the like for this turn."""
        turn = self.stream(question, thread_id=thread_id, history=history, context=context)
        answers = [event async for event in turn if isinstance(event, Answer)]
        return answers[0]

    async def stream(
        self,
        question: str,
        *,
        thread_id: str | None = None,
        history: History = (),
        context: Mapping[str, Any] | None = None,
    ) -> AsyncGenerator[Step | Answer]:
        """Each step as it happens, then the Answer."""
        messages = _as_input([*history, Message(role="user", content=question)])
        chosen = checked_context(context or {})
        try:
            thread_id = _thread_id(thread_id) if thread_id else (await self.create_thread()).id
            final: Json = {}
            async with aclosing(self._run(thread_id, messages, chosen)) as events:
                async for mode, data in events:
                    if mode == "custom":
                        yield Step.model_validate(data)
                    else:
                        final = data
            if not final.get("status"):
                raise ServerError("The run ended before it had an answer. Ask again.")
            answer = Answer.model_validate(final)
        except CitewiseError as error:
            answer = Answer(
                status="failed",
                answer=str(error),
                error=Failure.of(error),
                original_query=well_formed(question),
                thread_id=thread_id,
            )
        yield answer

    async def messages(self, thread_id: str) -> list[Message]:
        """A thread's conversation, oldest first."""
        return [
            Message(
                role="user" if message["type"] == "human" else "assistant",
                content=_text(message["content"]),
                citations=message.get("response_metadata", {}).get("citations", []),
            )
            for message in await self._stored_messages(_thread_id(thread_id))
            if message["type"] in ("human", "ai")
        ]

    async def delete_thread(self, thread_id: str) -> None:
        await self._delete_thread(_thread_id(thread_id))

    @abstractmethod
    async def search(self, query: str, limit: int = 5) -> list[Passage]:
        """The passages that best answer the query, best first."""

    @abstractmethod
    async def create_thread(self) -> Thread: ...

    @abstractmethod
    async def threads(self, limit: int = 20, offset: int = 0) -> list[Thread]:
        """Newest first."""

    @abstractmethod
    async def close(self) -> None: ...

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    @abstractmethod
    def _run(
        self, thread_id: str, messages: list[Json], context: Json
    ) -> AsyncGenerator[tuple[str, Json]]:
        """The graph's `custom` and `values` streams."""

    @abstractmethod
    async def _stored_messages(self, thread_id: str) -> list[Json]: ...

    @abstractmethod
    async def _delete_thread(self, thread_id: str) -> None: ...


def checked_context(context: Mapping[str, Any]) -> Json:
    if unknown := sorted(set(context) - set(Context.model_fields)):
        raise UsageError(
            f"There is no {unknown[0]}. Choose from {', '.join(Context.model_fields)}."
        )
    try:
        return Context.model_validate(context).model_dump(exclude_unset=True)
    except ValidationError as error:
        raise UsageError(first_problem(error)) from None


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = ".".join(map(str, problem["loc"]))
    return f"{place}: {problem['msg']}." if place else f"{problem['msg']}."


def _as_input(history: History) -> list[Json]:
    try:
        messages = [Message.model_validate(message) for message in history]
    except ValidationError as error:
        raise UsageError(f"A message in the history is wrong. {first_problem(error)}") from None
    return [{"role": m.role, "content": well_formed(m.content)} for m in messages]


def _thread_id(text: str) -> str:
    try:
        return str(uuid.UUID(text))
    except ValueError:
        raise UnknownThreadError(text) from None


def _text(content: str | list[Any]) -> str:
    """Studio sends a message as a list of blocks."""
    if isinstance(content, str):
        return content
    return "".join(part if isinstance(part, str) else part.get("text", "") for part in content)
