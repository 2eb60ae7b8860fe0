"""The commands that ask, search and serve. Each returns its exit status."""

import asyncio
import json
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, JsonValue, ValidationError

from citewise.answering.exporting.files import ANSWER_SUFFIXES
from citewise.cli import rendering
from citewise.cli.bars import Bars
from citewise.cli.conversing import Request, converse, take_turn
from citewise.cli.managing import Target, as_indexed
from citewise.cli.running import DONE, FAILED, WRONG_USAGE
from citewise.client.base import checked_context, first_problem
from citewise.client.blocking import Client
from citewise.client.connecting import connect
from citewise.client.events import Message
from citewise.core.answer import Answer, Within
from citewise.core.errors import QuestionError, UsageError
from citewise.core.files import check_is_new
from citewise.core.progress import Update
from citewise.core.report import IngestReport
from citewise.core.settings import Settings
from citewise.documents.decoding import read_text
from citewise.documents.spreadsheets import format_of
from citewise.sources.folders import list_files

_EXAMPLE = 'Each line is like {"id": "q1", "question": "..."}.'
_TABLE_SUFFIXES = (".csv", ".xlsx")

Context = dict[str, Any]


# If embedding would take longer, keywords answer at once and it is left for later.
_WORTH_WAITING_SECONDS = 30
_TRIAL_SECONDS = 2
_MOST_PASSAGES_A_SECOND = 100


class BatchLine(BaseModel):
    id: JsonValue
    question: str
    history: list[Message] | None = None
    within: str | list[str] | None = None


def read_batch(file: Path) -> list[BatchLine]:
    numbered = enumerate(read_text(file).split("\n"), start=1)
    return [_parse(line, number, file) for number, line in numbered if line.strip()]


def _parse(line: str, number: int, file: Path) -> BatchLine:
    try:
        fields = json.loads(line)
        if isinstance(fields, dict):
            return BatchLine.model_validate({"id": number} | fields)
        problem = "It is not a JSON object."
    except json.JSONDecodeError as error:
        problem = f"It is not JSON ({error.msg}, column {error.colno})."
    except ValidationError as error:
        problem = first_problem(error)
    raise UsageError(f"Line {number} of {file} is wrong. {problem} {_EXAMPLE}")


@dataclass(frozen=True)
class Asking:
    target: Target
    docs: Path | None
    within: list[str] | None
    context: Context

    def __post_init__(self) -> None:
        checked_context(self.context)

    def prepare(self, client: Client, patient: bool) -> Context:
        """Ingest `docs`, and return the run context."""
        if self.docs:
            report = client.ingest(self.docs, quick=True)
            rendering.show_file_problems(report)
            report += client.embed() if patient else _embed_if_quick(client, report.without_vectors)
            rendering.show_report(report, rendering.err)
        return self.context | ({"within": _as_indexed(client, self.within)} if self.within else {})


def _embed_if_quick(client: Client, waiting: int) -> IngestReport:
    """The speed depends on the embedder and the machine, so it is measured."""
    if not 0 < waiting <= _WORTH_WAITING_SECONDS * _MOST_PASSAGES_A_SECOND:
        return IngestReport(without_vectors=waiting)
    began = time.monotonic()
    trial = client.embed(_TRIAL_SECONDS)
    needed = trial.without_vectors * (time.monotonic() - began) / max(1, trial.embedded)
    return trial + client.embed() if needed <= _WORTH_WAITING_SECONDS else trial


def _as_indexed(client: Client, names: list[str] | None) -> Within:
    found = [
        f"!{as_indexed(client, n[1:])}" if n.startswith("!") else as_indexed(client, n)
        for n in names or []
    ]
    return found[0] if len(found) == 1 else found or None


@dataclass(frozen=True)
class Saving:
    result: Path | None
    rows: Path | None
    force: bool

    def check(self) -> None:
        if self.result and self.result == self.rows:
            raise UsageError("Give --save and --save-rows two different files.")
        for file in filter(None, [self.result, self.rows]):
            if file is self.rows or file.suffix.lower() in _TABLE_SUFFIXES:
                format_of(file.name)
            elif file.suffix.lower() not in ANSWER_SUFFIXES:
                raise UsageError(
                    f"Cannot tell what to write to {file.name}. End its name in .docx, .html or "
                    ".md for the answer, or in .csv or .xlsx for a table's result."
                )
            check_is_new(file, self.force)

    def write(self, client: Client, answer: Answer) -> None:
        # With no chat model, all that such an answer says is its table.
        is_a_table = not answer.llm_calls and any(c.worked_out for c in answer.citations)
        for file in filter(None, [self.result, self.rows]):
            suffix, is_rows = file.suffix.lower(), file is self.rows
            if is_rows or suffix in _TABLE_SUFFIXES or (suffix == ".md" and is_a_table):
                client.save_table(answer, file, rows=is_rows, force=self.force)
            else:
                client.save_answer(answer, file, force=self.force)
            rendering.show_note(f"Saved in {file}.")


def ask(asking: Asking, request: Request, as_json: bool, saving: Saving) -> int:
    saving.check()
    with asking.target.connected(briefly=True) as (client, _):
        request = replace(request, context=asking.prepare(client, patient=False))
        answer = take_turn(client, request, can_prompt=rendering.can_ask() and not as_json)
        if as_json:
            rendering.show_json(answer.model_dump())
        else:
            rendering.show_answer(answer)
        saving.write(client, answer)
    if answer.pending:
        calls = " ".join(f"--call {call.id}" for call in answer.pending)
        how = f"Run `citewise ask --session ID {calls} --approve`, or --reject."
        rendering.show_warning(how if request.session else "To approve it, ask with --session ID.")
    return _exit_status(answer)


def chat(asking: Asking, session: str) -> int:
    with asking.target.connected(briefly=True) as (client, _):
        context = asking.prepare(client, patient=False)
        converse(client, session, context)
    return DONE


def ask_batch(asking: Asking, file: Path) -> int:
    lines = read_batch(file)
    failures: dict[str, None] = {}
    with asking.target.connected() as (client, bars):
        context = asking.prepare(client, patient=True)
        for done, line in enumerate(lines):
            bars(Update("Answering", done, len(lines), "questions"))
            own = context | ({"within": line.within} if line.within else {})
            answer = client.ask(line.question, history=line.history or (), context=own)
            with bars.paused():
                rendering.show_json({"id": line.id} | answer.model_dump())
            if answer.error and answer.error.code != QuestionError.code:
                failures[answer.answer] = None
        bars(Update("Answering", len(lines), len(lines), "questions"))
    for message in failures:
        rendering.show_error(message)
    return FAILED if failures else DONE


def search(target: Target, query: str, limit: int, within: list[str] | None, as_json: bool) -> int:
    with target.connected(briefly=True) as (client, _):
        passages = client.search(query, limit, within=_as_indexed(client, within))
        if not passages:
            rendering.show_warning(_why_nothing_was_found(client))
    if as_json:
        rendering.show_json({"passages": [passage.model_dump() for passage in passages]})
    else:
        rendering.show_passages(passages)
    return DONE


def _why_nothing_was_found(client: Client) -> str:
    if not any(document.passages for document in client.documents()):
        return "Nothing was found. Add documents with `citewise ingest PATH`."
    return (
        "No passage has these words. To search by meaning too, run `citewise ingest` on the "
        "folder without --quick."
    )


def search_exact(
    target: Target, text: str, limit: int, skip: int, within: list[str] | None, as_json: bool
) -> int:
    with target.connected(briefly=True) as (client, _):
        found = client.search_exact(text, limit, skip=skip, within=_as_indexed(client, within))
    if as_json:
        rendering.show_json(found.model_dump())
    else:
        rendering.show_matches(found.passages, text)
    more = f" For the next, add --skip {found.next_skip}." if found.next_skip else ""
    rendering.show_note(
        f"Shown: {len(found.passages):,} of the {found.total:,} passages that hold it.{more}"
    )
    return DONE


def serve(paths: list[Path], collection: str | None, host: str, port: int, verbose: bool) -> int:
    # Seconds to import, and clients need none of it.
    from citewise.library.library import Library
    from citewise.server.launch import check_can_serve, launch
    from citewise.store.conversations import FILE_NAME, examined

    given = {"docs": paths, "collection": collection}
    settings = Settings(**{name: value for name, value in given.items() if value})
    for path in settings.docs:
        list_files(path)  # A mistyped path stops here, not in the server's log.
    with Bars() as bars, Library(settings, progress=bars) as library:
        check_can_serve(library, host, port)
        if (settings.home / FILE_NAME).exists():
            asyncio.run(examined(settings.home))
        connect(library=library).close()  # Loads the tools, whose errors the server would bury.
        if not settings.qdrant_url:
            library.claim()
    launch(settings, host, port, verbose)


def _exit_status(answer: Answer) -> int:
    if answer.error is None:
        return DONE
    return WRONG_USAGE if answer.error.code in (QuestionError.code, UsageError.code) else FAILED
