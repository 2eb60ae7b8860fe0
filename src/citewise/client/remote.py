"""The client for a running server, over langgraph-sdk."""

from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from typing import Any, cast

import httpx
from langgraph_sdk import get_client
from langgraph_sdk.schema import Thread as SdkThread

from citewise.answer import Passage
from citewise.client.base import AsyncClient, Json, Run
from citewise.client.events import Thread
from citewise.conversations.sessions import is_session
from citewise.errors import CitewiseError, ServerError, UnknownThreadError, UsageError
from citewise.settings import is_web_address, without_secrets
from citewise.text.questions import checked_question

_GRAPH = "agent"


class RemoteClient(AsyncClient):
    def __init__(self, url: str, api_key: str | None) -> None:
        if not is_web_address(url):
            raise UsageError("The server's URL needs to be in full, as in http://127.0.0.1:2024.")
        self._shown_url = without_secrets(url)
        # Unless api_key is given, if only as None, the SDK sends LANGSMITH_API_KEY to any URL.
        self._sdk = get_client(url=url, api_key=api_key)

    async def search(self, query: str, limit: int = 5) -> list[Passage]:
        request = {"query": checked_question(query), "limit": limit}
        with self._explained():
            reply = await self._sdk.http.post("/search", json=request)
            return [Passage.model_validate(passage) for passage in reply["passages"]]

    async def create_thread(self) -> Thread:
        with self._explained():
            return _thread(await self._sdk.threads.create(graph_id=_GRAPH))

    async def threads(self, limit: int = 20, offset: int = 0) -> list[Thread]:
        with self._explained():
            found = await self._sdk.threads.search(
                limit=limit, offset=offset, sort_by="created_at", sort_order="desc"
            )
            return [_thread(thread) for thread in found]

    async def close(self) -> None:
        await self._sdk.aclose()

    async def _run(self, thread_id: str, run: Run) -> AsyncGenerator[Json]:
        with self._explained(thread_id):
            await self._list_if_session(thread_id)
            async for part in self._sdk.runs.stream(
                thread_id,
                _GRAPH,
                input=run.input,
                command=cast(Any, run.command),
                context=run.context,
                stream_mode="custom",
                multitask_strategy="enqueue",
                on_disconnect="cancel",
            ):
                if part.event == "error":  # The SDK yields it, and does not raise.
                    cause = part.data.get("message") or part.data.get("error")
                    raise ServerError(f"The run failed: {cause}. The server's log has more.")
                if part.event == "custom" and isinstance(part.data, dict):
                    yield part.data

    async def _state(self, thread_id: str) -> tuple[Json, bool]:
        with self._explained(thread_id):
            await self._list_if_session(thread_id)
            state = await self._sdk.threads.get_state(thread_id)
            return cast(Json, state["values"] or {}), bool(state["next"])

    async def _list_if_session(self, thread_id: str) -> None:
        """The server knows a stored conversation only once its thread is on the server's list."""
        if is_session(thread_id):
            await self._sdk.threads.create(
                thread_id=thread_id, graph_id=_GRAPH, if_exists="do_nothing"
            )

    async def _delete_thread(self, thread_id: str) -> None:
        with self._explained(thread_id):
            await self._list_if_session(thread_id)
            await self._sdk.threads.delete(thread_id)

    @contextmanager
    def _explained(self, thread_id: str | None = None) -> Iterator[None]:
        advice = "Check the URL, or start a server with `citewise serve`."
        try:
            yield
        except httpx.HTTPStatusError as error:
            status = error.response.status_code
            if status == httpx.codes.NOT_FOUND and thread_id:
                raise UnknownThreadError(thread_id) from None
            raise _sent_error(getattr(error, "body", None)) or ServerError(
                f"The server at {self._shown_url} answered HTTP {status}. {advice}"
            ) from None
        except httpx.HTTPError as error:
            cause = str(error).rstrip(".") or type(error).__name__
            raise ServerError(f"Cannot reach {self._shown_url}: {cause}. {advice}") from None
        except (ValueError, KeyError, TypeError):  # The reply has another shape.
            raise ServerError(f"{self._shown_url} is not a citewise server. {advice}") from None


def _sent_error(body: Any) -> CitewiseError | None:
    match body:
        case {"error": {"code": str(code), "message": str(message)}}:
            error = (UsageError if code == UsageError.code else CitewiseError)(message)
            error.code = code
            return error
    return None


def _thread(thread: SdkThread) -> Thread:
    return Thread(id=thread["thread_id"], created_at=thread["created_at"])
