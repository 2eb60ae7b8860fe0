"""The client protocol, and what both kinds of client do alike."""

import asyncio
import uuid
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from contextlib import aclosing
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pydantic import ValidationError

from citewise.agent.context import Context
from citewise.agent.tools.approval import ids_in
from citewise.answering.exporting.files import answer_file, answer_format_of
from citewise.client.events import Draft, Event, Feedback, Message, Step, Thread
from citewise.client.feedback import as_questions, rated, rating_of, send_to_langsmith
from citewise.client.grids import blank_grid
from citewise.client.resuming import Run, decided_too_late, resumption
from citewise.core.answer import (
    Answer,
    Citation,
    Failure,
    Grid,
    Json,
    Matches,
    Passage,
    Reading,
    Within,
)
from citewise.core.errors import CitewiseError, ServerError, UnknownThreadError, UsageError
from citewise.core.files import check_is_new, write_output
from citewise.core.messages import notice
from citewise.core.progress import Progress, Update
from citewise.core.report import DocumentInfo, IngestReport
from citewise.core.settings import checked_collection, is_url
from citewise.documents.spreadsheets import Format, format_of
from citewise.language.language import well_formed
from citewise.sources.file_paths import PathLike, named_each_once
from citewise.store.sessions import session_thread_id, title_of

if TYPE_CHECKING:
    from citewise.team.questions import Questions

History = Sequence[Message | Mapping[str, Any]]

_THREADS_AT_ONCE = 100


class AsyncClient(ABC):
    """Made by `aconnect`. A turn that fails gives a `failed` Answer; other calls raise."""

    def __init__(self, collection: str | None, progress: Progress) -> None:
        self._progress = progress
        self._collection = collection and checked_collection(collection)

    async def ask(
        self,
        question: str,
        *,
        thread_id: str | None = None,
        session: str | None = None,
        history: History = (),
        context: Mapping[str, Any] | None = None,
    ) -> Answer:
        """Ask in a thread, in a named session, or in a new thread."""
        return await _last(
            self.stream(
                question, thread_id=thread_id, session=session, history=history, context=context
            )
        )

    def stream(
        self,
        question: str,
        *,
        thread_id: str | None = None,
        session: str | None = None,
        history: History = (),
        context: Mapping[str, Any] | None = None,
    ) -> AsyncGenerator[Event]:
        """Each step and draft as it happens, then the Answer."""
        if session is not None:
            if thread_id is not None:
                raise UsageError("Give a thread_id or a session, not both.")
            session_thread_id(session)  # So that a wrong name raises here.
        messages = _as_input([*history, Message(role="user", content=question)])
        ours = {"collection": self._collection} if self._collection else {}
        run = Run(
            input={"messages": messages}, context=checked_context({**ours, **(context or {})})
        )
        return self._events(thread_id, run, well_formed(question), session)

    async def ask_without_a_thread(self, messages: list[Json], context: Json) -> Answer:
        """For a caller that keeps the history itself."""
        events = [e async for e in self._run(None, Run({"messages": messages}, None, context))]
        if not (answers := [event["answer"] for event in events if "answer" in event]):
            raise ServerError("The run ended before it had an answer. Ask again.")
        return Answer.model_validate(answers[-1])

    async def ask_for_a_cell(self, question: str, document: str, context: Json) -> Answer:
        """One cell of a grid: the question, put to the document of this id."""
        messages = [{"role": "user", "content": question}]
        return await self.ask_without_a_thread(
            messages, context | {"within": document, "brief": True}
        )

    async def compare(
        self,
        *questions: str,
        context: Mapping[str, Any] | None = None,
        within: Within = None,
        earlier: Grid | None = None,
        on_cell: Callable[[Grid], None] | None = None,
    ) -> Grid:
        """Put each question to each document. `earlier` is a grid to go on with.

        `on_cell` is given the grid so far, each time that a cell is filled in.
        """
        ours = {"collection": self._collection} if self._collection else {}
        options = checked_context(
            {**ours, **(context or {}), **({"within": within} if within else {})}
        )
        grid = blank_grid(questions, await self.documents(), Context(**options).sources, earlier)
        todo = [(row, at) for row in grid.rows for at, cell in enumerate(row.cells) if cell is None]
        for done, (row, at) in enumerate(todo):
            self._progress(Update("Answering", done, len(todo), "questions"))
            row.cells[at] = await self.ask_for_a_cell(grid.questions[at], row.document, options)
            if on_cell:
                on_cell(grid)
        self._progress(Update("Answering", len(todo), len(todo), "questions"))
        return grid

    async def save_answer(self, answer: Answer, file: PathLike, *, force: bool = False) -> None:
        """Write an answer as .docx, .html or .md, with a note for each of its markers."""
        kind = answer_format_of(str(file))
        await asyncio.to_thread(check_is_new, Path(file), force)
        data = await asyncio.to_thread(answer_file, answer, kind)
        await asyncio.to_thread(write_output, Path(file), data)

    async def save_table(
        self, answer: Answer, file: PathLike, *, rows: bool = False, force: bool = False
    ) -> None:
        """Write a result that was worked out, or the `rows` behind it, as .csv, .xlsx or .md."""
        kind = format_of(str(file))
        await asyncio.to_thread(check_is_new, Path(file), force)
        await asyncio.to_thread(
            write_output, Path(file), await self._table_file(answer.citations, rows, kind)
        )

    def take_turns(self) -> None:  # noqa: B027 - A server's client holds nothing.
        """For citewise's own commands: let other processes wait for the index, and not fail."""

    async def let_go(self) -> None:  # noqa: B027
        """For citewise's own commands: release the index until it is next needed."""

    async def session_thread(self, session: str) -> str:
        """The id of the thread that holds this caller's session."""
        return session_thread_id(session, await self._owner())

    async def resume(self, thread_id: str, decision: Any = None) -> Answer:
        """Go on with a turn that failed or was cut short, or decide one that needs approval."""
        return await _last(self.stream_resume(thread_id, decision))

    async def stream_resume(self, thread_id: str, decision: Any = None) -> AsyncGenerator[Event]:
        values, unfinished = await self._state(_thread_id(thread_id))
        run = resumption(values, unfinished, decision)
        async with aclosing(
            self._events(thread_id, run, values.get("original_query", ""))
        ) as events:
            async for event in events:
                yield event

    async def messages(self, thread_id: str) -> list[Message]:
        """A thread's conversation, oldest first."""
        values, _ = await self._state(_thread_id(thread_id))
        metadata = await self._metadata(thread_id) if values else {}
        return [
            Message(
                role="user" if message["type"] == "human" else "assistant",
                content=message.get("response_metadata", {}).get("answer")
                or _text(message["content"]),
                citations=message.get("response_metadata", {}).get("citations", []),
                status=message.get("response_metadata", {}).get("status"),
                feedback=rating_of(message, metadata),
            )
            for message in values.get("messages", [])
            if message["type"] in ("human", "ai")
        ]

    async def last_answer(self, thread_id: str) -> Answer:
        """That of the thread's latest turn."""
        values, _ = await self._state(_thread_id(thread_id))
        if not values.get("status"):
            raise UsageError("This conversation has no answer yet. Ask something first.")
        return Answer.model_validate(values)

    async def rate(self, answer: Answer | str, helpful: bool | None, comment: str = "") -> None:
        """Rate an answer, or the last one in the thread of this id. None withdraws the rating."""
        thread_id, run_id = (
            (answer.thread_id, answer.run_id) if isinstance(answer, Answer) else (answer, None)
        )
        try:
            feedback = Feedback(helpful=helpful, comment=well_formed(comment), run_id=run_id)
        except ValidationError as error:
            raise UsageError(f"The rating is wrong. {first_problem(error)}") from None
        await self._send_feedback(_thread_id(thread_id or ""), feedback)

    async def keep_feedback(self, thread_id: str, feedback: Feedback, listed: "Questions") -> None:
        """For the process that runs the graph, as only it knows where the run was traced."""
        values, is_unfinished = await self._state(thread_id)
        message = rated(values, feedback)
        await self._keep_rating(thread_id, message, is_unfinished)
        kept = message["response_metadata"]
        given = feedback.helpful, kept["feedback"]["comment"]
        await asyncio.to_thread(listed.rate, kept.get("run_id"), thread_id, *given)
        await asyncio.to_thread(send_to_langsmith, message)

    async def save_feedback(self, file: PathLike, *, force: bool = False) -> int:
        """Write the rated turns as questions for `citewise eval`, and count them."""
        await asyncio.to_thread(check_is_new, Path(file), force)
        lines, offset = list[str](), 0
        while threads := await self.threads(_THREADS_AT_ONCE, offset):
            for thread in threads:
                lines += as_questions(await self.messages(thread.id), thread.id)
            offset += len(threads)
        if not lines:
            raise UsageError(await self._why_no_ratings())
        await asyncio.to_thread(write_output, Path(file), "\n".join([*lines, ""]).encode())
        return len(lines)

    async def delete_thread(self, thread_id: str) -> None:
        await self._delete_thread(_thread_id(thread_id))

    async def ingest(
        self,
        *paths: PathLike,
        quick: bool = False,
        force: bool = False,
        crawl: bool = False,
        max_pages: int = 2000,
        delay: float = 0.25,
    ) -> IngestReport:
        """Bring the index in line with files and folders on this machine, and web addresses.

        If most of a folder's files are gone, their documents are kept, unless `force`.
        `crawl` also takes the pages under each address, `delay` seconds apart.
        """
        addresses = [path for path in paths if isinstance(path, str) and is_url(path)]
        files = [Path(path) for path in paths if path not in addresses]
        if crawl and not addresses:
            raise UsageError(
                "Only a web address can be crawled. Start it with http:// or https://."
            )
        report = IngestReport()
        if files or not addresses:
            report = await self._index_keywords(files, force)
        for address in addresses:
            from citewise.sources.crawl import Crawl

            site = Crawl(address, crawl, max_pages, delay)
            fetched, gone = await site.run(await self.documents(), self._upload, self._progress)
            await self._remove(gone)
            report += fetched + IngestReport(removed=len(gone))
            report.without_vectors = (await self.embed(0)).without_vectors
        return report if quick else report + await self.embed()

    async def remove(self, *names: str) -> list[DocumentInfo]:
        """Take files or folders out of the index. The files themselves stay."""
        chosen = named_each_once(await self.documents(), names)
        await self._remove([document.id for document in chosen])
        return chosen

    @abstractmethod
    async def embed(self, seconds: float | None = None) -> IngestReport:
        """Wait until every passage has its dense vector, or for so many seconds."""

    @abstractmethod
    async def rebuild(self, *, quick: bool = False) -> IngestReport:
        """Switch the collection to the embedder that the settings now name."""

    @abstractmethod
    async def export(self, file: PathLike, *, force: bool = False) -> int:
        """Write the collection to one file on this machine. Returns the number of documents.

        Only an earlier export is overwritten, unless `force`.
        """

    @abstractmethod
    async def restore(self, file: PathLike) -> IngestReport:
        """Add the documents of an export, without embedding them again."""

    @abstractmethod
    async def documents(self) -> list[DocumentInfo]: ...

    @abstractmethod
    async def collections(self) -> list[str]: ...

    @abstractmethod
    async def pending_erasures(self) -> list[str]:
        """The collections whose files still hold the text of removed documents."""

    @abstractmethod
    async def search(self, query: str, limit: int = 5, *, within: Within = None) -> list[Passage]:
        """The passages that best answer the query, best first."""

    @abstractmethod
    async def search_exact(
        self, text: str, limit: int = 50, *, skip: int = 0, within: Within = None
    ) -> Matches:
        """Every passage that holds the text as typed, a page at a time."""

    @abstractmethod
    async def read(
        self, source: str, heading: str = "", page: int | None = None, *, skip: int = 0
    ) -> Reading:
        """A section or a page of a document, or else its opening; and the document's outline."""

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

    async def _events(
        self, thread_id: str | None, run: Run, asked: str, session: str | None = None
    ) -> AsyncGenerator[Event]:
        answer = None
        try:
            thread_id = await self.session_thread(session) if session else thread_id
            thread_id = await self._open(thread_id and _thread_id(thread_id), title_of(asked))
            async with aclosing(self._run(thread_id, run)) as events:
                async for event in events:
                    if "answer" in event:  # Held back until the run has ended, and is stored.
                        answer = Answer.model_validate(event["answer"])
                    elif "draft" in event:
                        yield Draft(text=event["draft"])
                    elif "step" in event:
                        yield Step.model_validate(event)
            answer = answer or await self._ended_meanwhile(thread_id, run)
        except CitewiseError as error:
            answer = Answer(
                status="failed",
                answer=str(error),
                error=Failure.of(error),
                original_query=asked,
                thread_id=thread_id,
            )
        yield answer

    async def _ended_meanwhile(self, thread_id: str, run: Run) -> Answer:
        """A resumption finds nothing to do if another run was first, as after a restart."""
        values, _ = await self._state(thread_id)
        if not values and run.input:
            raise UsageError(notice("conversation_deleted"))
        if run.input or not values.get("status"):
            raise ServerError("The run ended before it had an answer. Ask again.")
        answer = Answer.model_validate(values)
        if named := ids_in((run.command or {}).get("resume")):
            answer.warn(decided_too_late(named, values))
        return answer

    async def _why_no_ratings(self) -> str:
        if name := await self._owner():
            return (
                f"No answer is rated in the conversations of the key “{name}”, and a key sees only "
                "its own. For everyone's, stop `citewise serve` and run this on its machine."
            )
        return (
            "No answer has been rated in these conversations. Rate some on the page or in "
            "`citewise chat`, or give --url for another server's."
        )

    async def _owner(self) -> str:
        return ""

    @abstractmethod
    async def _open(self, thread_id: str | None, title: str) -> str:
        """The id of a thread that can be run: a new one, or this one, if need be a new session."""

    @abstractmethod
    def _run(self, thread_id: str | None, run: Run) -> AsyncGenerator[Json]:
        """The graph's `custom` stream."""

    @abstractmethod
    async def _state(self, thread_id: str) -> tuple[Json, bool]:
        """The thread's values as JSON, and whether it has steps left to run."""

    @abstractmethod
    async def _index_keywords(self, paths: list[Path], force: bool) -> IngestReport: ...

    @abstractmethod
    async def _upload(self, place: Json, data: bytes) -> IngestReport:
        """`place` has the query parameters of `PUT /documents`."""

    @abstractmethod
    async def _table_file(self, citations: list[Citation], rows: bool, kind: Format) -> bytes: ...

    @abstractmethod
    async def _send_feedback(self, thread_id: str, feedback: Feedback) -> None: ...

    async def _metadata(self, thread_id: str) -> Json:
        """Only a server's threads have any."""
        return {}

    @abstractmethod
    async def _keep_rating(self, thread_id: str, message: Json, is_unfinished: bool) -> None: ...

    @abstractmethod
    async def _remove(self, ids: list[str]) -> None: ...

    @abstractmethod
    async def _delete_thread(self, thread_id: str) -> None: ...


async def _last(events: AsyncGenerator[Event]) -> Answer:
    return [event async for event in events if isinstance(event, Answer)][-1]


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
