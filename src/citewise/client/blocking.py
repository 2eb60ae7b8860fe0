"""The client for code that is not async."""

from collections.abc import AsyncGenerator, Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from typing import Any, Self

from anyio.from_thread import start_blocking_portal

from citewise.answer import Answer, Passage
from citewise.client.base import AsyncClient, History, Message, Step, Thread


class Client:
    """Made by `connect`. The methods of `AsyncClient`, run on an event loop of its own."""

    def __init__(self, client: AsyncClient) -> None:
        self._client = client
        self._resources = ExitStack()
        self._portal = self._resources.enter_context(start_blocking_portal())
        self._resources.callback(self._portal.call, client.close)

    def ask(
        self,
        question: str,
        *,
        thread_id: str | None = None,
        history: History = (),
        context: Mapping[str, Any] | None = None,
    ) -> Answer:
        ask = partial(self._client.ask, thread_id=thread_id, history=history, context=context)
        return self._portal.call(ask, question)

    def stream(
        self,
        question: str,
        *,
        thread_id: str | None = None,
        history: History = (),
        context: Mapping[str, Any] | None = None,
    ) -> Iterator[Step | Answer]:
        events = self._client.stream(
            question, thread_id=thread_id, history=history, context=context
        )
        while (event := self._portal.call(_next, events)) is not None:
            yield event

    def search(self, query: str, limit: int = 5) -> list[Passage]:
        return self._portal.call(self._client.search, query, limit)

    def create_thread(self) -> Thread:
        return self._portal.call(self._client.create_thread)

    def threads(self, limit: int = 20, offset: int = 0) -> list[Thread]:
        return self._portal.call(self._client.threads, limit, offset)

    def messages(self, thread_id: str) -> list[Message]:
        return self._portal.call(self._client.messages, thread_id)

    def delete_thread(self, thread_id: str) -> None:
        self._portal.call(self._client.delete_thread, thread_id)

    def close(self) -> None:
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: Any) -> None:
        self._resources.__exit__(*exception)  # An error cancels the calls still running.


async def _next(events: AsyncGenerator[Step | Answer]) -> Step | Answer | None:
    return await anext(events, None)
