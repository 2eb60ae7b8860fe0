"""The client for a running server, over langgraph-sdk."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import Any, Self, cast

import anyio
import httpx
from langgraph_sdk.client import LangGraphClient
from langgraph_sdk.errors import ConflictError
from langgraph_sdk.schema import Thread as SdkThread

from citewise.client.base import AsyncClient
from citewise.client.events import Feedback, Thread
from citewise.client.feedback import LAST_NODE, rating_key
from citewise.client.resuming import Run, for_waiting_calls
from citewise.core.answer import Citation, Json, Matches, Passage, Reading, Within
from citewise.core.errors import (
    CitewiseError,
    ForbiddenError,
    ServerError,
    UnauthorizedError,
    UnknownThreadError,
    UnreadableFileError,
    UsageError,
)
from citewise.core.files import check_export_target, replacing
from citewise.core.messages import notice
from citewise.core.network import async_http_client, failure_of
from citewise.core.progress import LoggedProgress, Progress, Update
from citewise.core.report import DocumentInfo, IngestReport
from citewise.core.settings import is_web_address, without_secrets
from citewise.documents.spreadsheets import Format
from citewise.language.language import well_formed
from citewise.language.question import checked_question
from citewise.sources.file_paths import PathLike
from citewise.sources.uploading import upload_changes
from citewise.store.sessions import is_session

_PART_BYTES = 1 << 20

GRAPH = "agent"
_WRONG_USAGE = (UsageError.code, "invalid_question", "invalid_settings", "too_large")
_TIMEOUT = httpx.Timeout(300, connect=5, pool=5)
_CONNECTION_RETRIES = 5
_POLL_SECONDS = 0.5
_IDS_PER_REQUEST = 1000


async def save_whole(parts: AsyncIterator[bytes], file: Path) -> None:
    """A transfer that breaks off leaves any earlier file as it was."""
    with replacing(file) as partial:
        async with await anyio.open_file(partial, "wb") as output:
            async for part in parts:
                await output.write(part)


@asynccontextmanager
async def opened(file: Path) -> AsyncIterator[AsyncIterator[bytes]]:
    try:
        source = await anyio.open_file(file, "rb")
    except OSError as error:
        raise UsageError(notice("cannot_open", file, error.strerror)) from error

    async def parts() -> AsyncIterator[bytes]:
        while part := await source.read(_PART_BYTES):
            yield part

    async with source:
        yield parts()


class RemoteClient(AsyncClient):
    def __init__(
        self, sdk: LangGraphClient, shown_url: str, collection: str | None, progress: Progress
    ) -> None:
        super().__init__(collection, progress)
        self._sdk, self._shown_url = sdk, shown_url
        self._name: str | None = None

    @classmethod
    def at(cls, url: str, api_key: str | None, collection: str | None, progress: Progress) -> Self:
        if not is_web_address(url):
            raise UsageError("The server's URL needs to be in full, as in http://127.0.0.1:2024.")
        # The SDK's own client ignores proxies, and may send LANGSMITH_API_KEY to any URL.
        headers = {"x-api-key": api_key} if api_key else {}
        http = async_http_client(
            _CONNECTION_RETRIES, base_url=url, headers=headers, timeout=_TIMEOUT
        )
        return cls(LangGraphClient(http), without_secrets(url), collection, progress)

    @classmethod
    def of_app(cls, app: Any, headers: dict[str, str], collection: str | None = None) -> Self:
        """For a server's own routes. The SDK's `get_client()` with no URL would skip its auth."""
        transport = httpx.ASGITransport(app, raise_app_exceptions=False)
        http = httpx.AsyncClient(transport=transport, base_url="http://localhost", headers=headers)
        return cls(LangGraphClient(http), "this server", collection, LoggedProgress())

    async def search(self, query: str, limit: int = 5, *, within: Within = None) -> list[Passage]:
        request = {"query": checked_question(query), "limit": limit, "within": within}
        with self._explained():
            reply = await self._call(
                "POST", "/search", json=request | {"collection": self._collection}
            )
            return [Passage.model_validate(passage) for passage in reply["passages"]]

    async def search_exact(
        self, text: str, limit: int = 50, *, skip: int = 0, within: Within = None
    ) -> Matches:
        request = {"text": well_formed(text), "limit": limit, "skip": skip, "within": within}
        with self._explained():
            return Matches.model_validate(await self._call("POST", "/search/exact", json=request))

    async def _table_file(self, citations: list[Citation], rows: bool, kind: Format) -> bytes:
        request = {
            "citations": [each.model_dump() for each in citations],
            "rows": rows,
            "format": kind,
        }
        with self._explained():
            return (
                (await self._sdk.http.client.post("/files/table", json=request))
                .raise_for_status()
                .content
            )

    async def read(
        self, source: str, heading: str = "", page: int | None = None, *, skip: int = 0
    ) -> Reading:
        request = {"source": source, "heading": heading, "page": page, "skip": skip}
        with self._explained():
            return Reading.model_validate(await self._call("POST", "/read", json=request))

    async def embed(self, seconds: float | None = None) -> IngestReport:
        deadline = time.monotonic() + (float("inf") if seconds is None else seconds)
        total = waiting = await self._start_embedding()
        while waiting and time.monotonic() < deadline:
            self._progress(Update("Embedding", total - waiting, total, "passages"))
            await asyncio.sleep(_POLL_SECONDS)
            waiting = await self._start_embedding(report_errors=True)
            total = max(total, waiting)
        if total:
            self._progress(Update("Embedding", total, total, "passages"))
        return IngestReport(embedded=total - waiting, without_vectors=waiting)

    async def rebuild(self, *, quick: bool = False) -> IngestReport:
        waiting = await self._start_embedding(rebuild=True)
        return IngestReport(without_vectors=waiting) if quick else await self.embed()

    async def export(self, file: PathLike, *, force: bool = False) -> int:
        await asyncio.to_thread(check_export_target, Path(file), force)
        with self._explained():
            http = self._sdk.http.client
            async with http.stream("GET", "/export", params=self._query(), timeout=None) as reply:
                if reply.is_error:
                    await reply.aread()
                count = int(reply.raise_for_status().headers["x-documents"])
                await save_whole(reply.aiter_bytes(), Path(file))
                return count

    async def restore(self, file: PathLike) -> IngestReport:
        with self._explained():
            async with opened(Path(file)) as parts:
                reply = await self._call("PUT", "/import", content=parts, timeout=None)
            return IngestReport.model_validate(reply)

    async def for_waiting_calls(self, thread_id: str, decision: Any) -> Any:
        """The decision, naming the calls that wait at this moment."""
        return decision and for_waiting_calls((await self._state(thread_id))[0], decision)

    async def cancel_runs(self, thread_id: str) -> None:
        """Returns when they have ended. Those that wait go first, so that none takes its turn."""
        for status in ("pending", "running"):
            with suppress(httpx.HTTPStatusError):  # No such thread, or the run has just ended.
                for run in await self._sdk.runs.list(thread_id, limit=1000, status=status):
                    await self._sdk.runs.cancel(thread_id, run["run_id"], wait=True)

    async def is_unfinished(self, thread_id: str, run_id: str) -> bool:
        with suppress(UnknownThreadError), self._explained(thread_id):
            return (await self._sdk.runs.get(thread_id, run_id))["status"] in ("pending", "running")
        return False

    async def documents(self) -> list[DocumentInfo]:
        with self._explained():
            reply = await self._call("GET", "/documents")
            return [DocumentInfo.model_validate(document) for document in reply["documents"]]

    async def collections(self) -> list[str]:
        with self._explained():
            return list((await self._call("GET", "/collections"))["collections"])

    async def pending_erasures(self) -> list[str]:
        with self._explained():
            return list((await self._call("GET", "/collections")).get("pending_erasures", []))

    async def create_thread(self) -> Thread:
        with self._explained():
            return _thread(await self._sdk.threads.create(graph_id=GRAPH))

    async def threads(self, limit: int = 20, offset: int = 0) -> list[Thread]:
        with self._explained():
            found = await self._sdk.threads.search(
                limit=limit, offset=offset, sort_by="created_at", sort_order="desc"
            )
            return [_thread(thread) for thread in found]

    async def close(self) -> None:
        await self._sdk.aclose()

    async def _index_keywords(self, paths: list[Path], force: bool) -> IngestReport:
        known = await self.documents()
        report, gone = await upload_changes(
            paths, known, self._upload, self._expect_moves, self._progress, force
        )
        await self._remove([document.id for document in gone])
        return report + IngestReport(without_vectors=await self._start_embedding())

    async def _expect_moves(self, ids: list[str], arriving: list[str]) -> IngestReport:
        moves = {"ids": ids, "arriving": arriving}
        return IngestReport.model_validate(await self.call("POST", "/documents/moves", json=moves))

    async def call(self, method: str, path: str, query: Json | None = None, **request: Any) -> Any:
        """For citewise's own commands: any of our routes, with its errors explained."""
        with self._explained():
            return await self._call(method, path, query, **request)

    async def _upload(self, place: Json, data: bytes) -> IngestReport:
        with self._explained():
            # No timeout: OCR takes minutes, and the server gives up on a reader that hangs.
            try:
                reply = await self._call("PUT", "/documents", place, content=data, timeout=None)
            except httpx.HTTPStatusError as error:
                if _is_too_large_on_the_way(error):  # The other files can still be sent.
                    raise UnreadableFileError(notice("too_large_on_the_way")) from None
                raise
            return IngestReport.model_validate(reply)

    async def _remove(self, ids: list[str]) -> None:
        with self._explained():
            for start in range(0, len(ids), _IDS_PER_REQUEST):
                some = ids[start : start + _IDS_PER_REQUEST]
                await self._call("POST", "/documents/remove", json={"ids": some})

    async def _start_embedding(self, rebuild: bool = False, report_errors: bool = False) -> int:
        with self._explained():
            reply = await self._call("POST", "/embed", {"rebuild": str(rebuild)})
            if report_errors and (error := _sent_error(reply)):
                raise error
            return int(reply["without_vectors"])

    async def _call(self, method: str, path: str, query: Json | None = None, **request: Any) -> Any:
        """One of our own routes, over the SDK's connection."""
        http = self._sdk.http.client
        reply = await http.request(method, path, params=self._query() | (query or {}), **request)
        return reply.raise_for_status().json() if reply.content else reply.raise_for_status()

    def _query(self) -> dict[str, str]:
        return {"collection": self._collection} if self._collection else {}

    async def _owner(self) -> str:
        # Without a key there is no name, and the server may be one without our routes.
        if self._name is None and "x-api-key" in self._sdk.http.client.headers:
            with self._explained():
                self._name = str((await self._call("GET", "/me"))["name"])
        return self._name or ""

    async def _run(self, thread_id: str | None, run: Run) -> AsyncGenerator[Json]:
        with self._explained(thread_id):
            async for part in self._sdk.runs.stream(
                cast(str, thread_id),
                GRAPH,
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

    async def _open(self, thread_id: str | None, title: str) -> str:
        with self._explained(thread_id):
            if thread_id and not is_session(thread_id):  # Aegra would make an unknown one.
                return (await self._sdk.threads.get(thread_id))["thread_id"]
            thread = await self._sdk.threads.create(
                thread_id=thread_id,
                graph_id=GRAPH,
                metadata={"title": title},
                if_exists="do_nothing",
            )
            return thread["thread_id"]

    async def _state(self, thread_id: str) -> tuple[Json, bool]:
        with _unless_unused(thread_id), self._explained(thread_id):
            state = await self._sdk.threads.get_state(thread_id)
            return cast(Json, state["values"] or {}), bool(state["next"])
        return {}, False

    async def _delete_thread(self, thread_id: str) -> None:
        with _unless_unused(thread_id), self._explained(thread_id):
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
            if status == httpx.codes.UNAUTHORIZED:
                raise UnauthorizedError(
                    f"{self._shown_url} needs a valid key. Set CITEWISE_API_KEY to yours."
                ) from None
            if status == httpx.codes.CONFLICT:
                raise ForbiddenError("That session's thread is taken. Choose another id.") from None
            if _is_too_large_on_the_way(error):
                raise UsageError(notice("too_large_on_the_way")) from None
            raise _sent_error(_body_of(error)) or ServerError(
                f"The server at {self._shown_url} answered HTTP {status}. {advice}"
            ) from None
        except httpx.HTTPError as error:
            cause = failure_of(error)
            raise ServerError(f"Cannot reach {self._shown_url}: {cause}. {advice}") from None
        except (ValueError, KeyError, TypeError):  # The reply has another shape.
            raise ServerError(f"{self._shown_url} is not a citewise server. {advice}") from None

    async def has_unfinished_runs(self, thread_id: str) -> bool:
        with suppress(httpx.HTTPStatusError):  # No such thread, or not this caller's.
            for status in ("pending", "running"):
                if await self._sdk.runs.list(thread_id, limit=1, status=status):
                    return True
        return False

    async def _send_feedback(self, thread_id: str, feedback: Feedback) -> None:
        with self._explained(thread_id):
            await self._call("POST", f"/feedback/{thread_id}", json=feedback.model_dump())

    async def _metadata(self, thread_id: str) -> Json:
        with self._explained(thread_id):
            return dict((await self._sdk.threads.get(thread_id))["metadata"] or {})

    async def _keep_rating(self, thread_id: str, message: Json, is_unfinished: bool) -> None:
        """A change of the state would end a turn that waits, so then the metadata alone has it."""
        given = {rating_key(message): message["response_metadata"]["feedback"]}
        with self._explained(thread_id):
            await self._sdk.threads.update(thread_id, metadata=given)
            if not (is_unfinished or await self.has_unfinished_runs(thread_id)):
                with suppress(ConflictError):  # A run has just begun.
                    await self._sdk.threads.update_state(
                        thread_id, {"messages": [message]}, as_node=LAST_NODE
                    )


@contextmanager
def _unless_unused(thread_id: str) -> Iterator[None]:
    """A session that was never used is empty, not unknown."""
    try:
        yield
    except UnknownThreadError:
        if not is_session(thread_id):
            raise


def _is_too_large_on_the_way(error: httpx.HTTPStatusError) -> bool:
    is_too_large = error.response.status_code == httpx.codes.REQUEST_ENTITY_TOO_LARGE
    return is_too_large and not _sent_error(_body_of(error))


def _body_of(error: httpx.HTTPStatusError) -> Any:
    try:
        return getattr(error, "body", None) or error.response.json()
    except (ValueError, httpx.ResponseNotRead):
        return None


def _sent_error(body: Any) -> CitewiseError | None:
    match body:
        case {"error": {"code": str(code), "message": str(message)}}:
            error = (UsageError if code in _WRONG_USAGE else CitewiseError)(message)
            error.code = code
            return error
    return None


def _thread(thread: SdkThread) -> Thread:
    title = str((thread["metadata"] or {}).get("title") or "")
    return Thread(id=thread["thread_id"], created_at=thread["created_at"], title=title)
