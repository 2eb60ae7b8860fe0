"""What each command does. Each returns its exit status."""

import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from citewise.answer import Answer
from citewise.cli import rendering
from citewise.cli.bars import Bars
from citewise.cli.batch import read_batch
from citewise.cli.conversing import Request, converse, take_turn
from citewise.cli.running import DONE, FAILED, SOME_FILES_UNREAD, WRONG_USAGE
from citewise.client.base import checked_context
from citewise.client.blocking import Client
from citewise.client.connecting import connect
from citewise.client.discovery import refuse_if_served
from citewise.documents.folders import list_files
from citewise.errors import QuestionError
from citewise.progress import Update
from citewise.server.launch import check_can_serve, launch
from citewise.settings import Settings

if TYPE_CHECKING:
    from citewise.library.library import Library

Context = dict[str, Any]


def ingest(paths: list[Path], as_json: bool) -> int:
    with Bars() as bars, _own_library(Settings(), bars) as library:
        report = library.ingest(*paths)
    rendering.show_file_problems(report)
    if as_json:
        _print_json(report.model_dump())
    else:
        rendering.show_report(report, rendering.out)
    return SOME_FILES_UNREAD if report.failed else DONE


def ask(request: Request, docs: Path | None, url: str | None, as_json: bool) -> int:
    checked_context(request.context)
    with Bars() as bars, _client(docs, url, bars) as client:
        answer = take_turn(client, request, can_prompt=sys.stdin.isatty() and not as_json)
    if as_json:
        _print_json(answer.model_dump())
    else:
        rendering.show_answer(answer)
    if answer.pending:
        how = "Run `citewise ask --session ID --approve`, or --reject."
        rendering.show_warning(how if request.session else "To approve it, ask with --session ID.")
    return _exit_status(answer)


def chat(session: str, docs: Path | None, url: str | None, context: Context) -> int:
    checked_context(context)
    with Bars() as bars, _client(docs, url, bars) as client:
        converse(client, session, context)
    return DONE


def ask_batch(file: Path, docs: Path | None, url: str | None, context: Context) -> int:
    checked_context(context)
    lines = read_batch(file)
    failures: dict[str, None] = {}
    with Bars() as bars, _client(docs, url, bars) as client:
        for done, line in enumerate(lines):
            bars(Update("Answering", done, len(lines), "questions"))
            answer = client.ask(line.question, history=line.history or (), context=context)
            with bars.paused():
                _print_json({"id": line.id} | answer.model_dump())
            if _exit_status(answer) == FAILED:
                failures[answer.answer] = None
        bars(Update("Answering", len(lines), len(lines), "questions"))
    for message in failures:
        rendering.show_error(message)
    return FAILED if failures else DONE


def search(query: str, limit: int, url: str | None, as_json: bool) -> int:
    with Bars() as bars, _client(None, url, bars) as client:
        passages = client.search(query, limit)
    if not passages:
        rendering.show_warning("The library is empty. Add documents with `citewise ingest PATH`.")
    if as_json:
        _print_json({"passages": [passage.model_dump() for passage in passages]})
    else:
        rendering.show_passages(passages)
    return DONE


def serve(path: Path | None, port: int, verbose: bool) -> int:
    settings = Settings(docs=path) if path else Settings()
    if settings.docs:
        list_files(settings.docs)  # A mistyped path stops here, not in the server's log.
    check_can_serve(settings, port)
    with Bars() as bars, _own_library(settings, bars) as library:
        connect(library=library).close()  # Loads the tools, whose errors the server would bury.
        if not settings.qdrant_url:
            library.claim()
    launch(settings, port, verbose)


@contextmanager
def _client(docs: Path | None, url: str | None, bars: Bars) -> Iterator[Client]:
    with ExitStack() as resources:
        library = None
        if docs:
            library = resources.enter_context(_own_library(Settings(), bars))
            report = library.ingest(docs)
            rendering.show_file_problems(report)
            rendering.show_report(report, rendering.err)
        yield resources.enter_context(connect(url, library=library, progress=bars))


def _own_library(settings: Settings, bars: Bars) -> "Library":
    if not settings.qdrant_url:
        cure = "To add documents, stop it first, or restart it as `citewise serve PATH`."
        refuse_if_served(settings.home, cure)
    from citewise.library.library import Library  # Seconds to import, and a server has its own.

    return Library(settings, progress=bars)


def _exit_status(answer: Answer) -> int:
    if answer.error is None:
        return DONE
    return WRONG_USAGE if answer.error.code == QuestionError.code else FAILED


def _print_json(value: object) -> None:
    text = json.dumps(value, ensure_ascii=False)
    # JSON allows these raw, but terminals act on them and line readers split at them.
    print(rendering.UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text), flush=True)
