"""A turn in the terminal, with its draft and any approval; and the chat loop."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import typer
from rich.live import Live
from rich.text import Text

from citewise.answering.markdown import conversation_as_markdown
from citewise.cli import rendering
from citewise.cli.rendering import err, safe
from citewise.client.blocking import Client
from citewise.client.events import Draft, Event, Step
from citewise.core.answer import Answer, PendingCall
from citewise.core.errors import CitewiseError, UsageError
from citewise.core.files import write_output
from citewise.core.settings import expanded
from citewise.documents.spreadsheets import format_of

_HELP = (
    "/answer FILE saves the last answer as .docx, .html or .md, and /save FILE.md the whole "
    "conversation. /save or /rows FILE.xlsx saves a table's result. "
    "1, 2 or 3 asks a suggested question. /good or /bad, with any comment, rates the last answer. "
    "/resume finishes a failed turn, /clear forgets this conversation, /quit leaves."
)


@dataclass(frozen=True)
class Request:
    """With no question, it resumes the session's last turn."""

    question: str | None
    session: str | None
    decision: Any
    context: dict[str, Any]


def take_turn(client: Client, request: Request, can_prompt: bool) -> Answer:
    if request.question is None:
        events = client.stream_resume(
            client.session_thread(request.session or ""), request.decision
        )
    else:
        events = client.stream(request.question, session=request.session, context=request.context)
    answer = _watch(events)
    while answer.pending and answer.thread_id and can_prompt:
        decisions = [_decide(call) | {"id": call.id} for call in answer.pending]
        answer = _watch(client.stream_resume(answer.thread_id, decisions))
    return answer


def converse(client: Client, session: str, context: dict[str, Any]) -> None:
    thread_id = client.session_thread(session)
    earlier = sum(message.role == "user" for message in client.messages(thread_id))
    err.print(safe(f"Session “{session}”. Earlier turns: {earlier}. {_HELP}", "dim"))
    suggested: dict[str, str] = {}
    while (line := _read_line(client)) not in (None, "/quit", "/exit"):
        command, _, rest = (line or "").partition(" ")
        try:
            if line == "/clear":
                client.delete_thread(thread_id)
                err.print("Forgotten.", style="dim")
            elif line in ("/resume", "/approve", "/reject"):
                decision = None if line == "/resume" else line[1:]
                rendering.show_answer(take_turn(client, Request(None, session, decision, {}), True))
            elif command in ("/answer", "/save", "/rows"):
                _save(client, thread_id, rest.strip(), command)
            elif command in ("/good", "/bad"):
                client.rate(thread_id, command == "/good", rest.strip())
                err.print("Saved with the last answer.", style="dim")
            elif line == "/help":
                err.print(safe(_HELP, "dim"))
            elif line:
                request = Request(suggested.get(line, line), session, None, context)
                rendering.show_answer(answer := take_turn(client, request, True))
                suggested = {str(n): each for n, each in enumerate(answer.suggestions, start=1)}
        except CitewiseError as error:
            rendering.show_error(str(error))
        except (KeyboardInterrupt, typer.Abort):
            err.print("Stopped.", style="dim")


def _save(client: Client, thread_id: str, name: str, command: str) -> None:
    file, messages = expanded(name), client.messages(thread_id)
    if not name or not messages:
        raise UsageError("Ask something first, and then give a file, as in /save notes.md.")
    if file.exists():
        raise UsageError(f"{file} exists. Choose another name.")
    rows = command == "/rows"
    if command == "/answer" or (not rows and file.suffix.lower() in (".docx", ".html")):
        client.save_answer(client.last_answer(thread_id), file)
    elif format_of(name) == "md" and not rows:
        text = conversation_as_markdown([(m.role, m.content, m.citations) for m in messages])
        write_output(file, text.encode("utf-8", errors="replace"))
    else:
        last = Answer(status="answered", answer="", citations=messages[-1].citations)
        client.save_table(last, file, rows=rows)
    rendering.show_note(f"Saved in {file}.")


def _read_line(client: Client) -> str | None:
    client.let_go()  # While the user thinks, other commands and editors may use the index.
    try:
        return err.input("\n[bold cyan]> [/]").strip()
    except (EOFError, KeyboardInterrupt):
        return None


def _watch(events: Iterator[Event]) -> Answer:
    """A draft shows only in a terminal, and is wiped by the next step."""
    live = Live(console=err, transient=True, auto_refresh=False, redirect_stdout=False)
    try:
        for event in events:
            if isinstance(event, Draft) and err.is_terminal:
                live.start()
                draft = Text.assemble(
                    ("draft, unchecked: ", "yellow"), safe(event.text, "dim italic")
                )
                live.update(draft, refresh=True)
            elif isinstance(event, Step):
                live.stop()
                rendering.show_step(event)
            elif isinstance(event, Answer):
                answer = event
    finally:
        live.stop()
    return answer


def _decide(call: PendingCall) -> dict[str, Any]:
    err.print(safe(f"\n{call.tool} {json.dumps(call.args, ensure_ascii=False)}", "bold"))
    err.print(safe(call.reason, "dim"))
    while True:
        choice = typer.prompt("Approve, edit or reject? [a/e/r]", err=True).strip().lower()[:1]
        if choice in ("a", "r"):
            return {"type": "approve" if choice == "a" else "reject"}
        if choice == "e":
            try:
                return {
                    "type": "edit",
                    "args": dict(json.loads(typer.prompt("Arguments, as JSON", err=True))),
                }
            except (ValueError, TypeError):
                rendering.show_error("That is not a JSON object.")
