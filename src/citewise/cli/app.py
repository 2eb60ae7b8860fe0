"""The commands' arguments. This module imports little, so that `--help` is instant."""

import atexit
import gc
from pathlib import Path
from typing import Annotated

import typer

from citewise.cli import team_commands
from citewise.cli.options import (
    AsJson,
    Collection,
    Docs,
    EnvFile,
    Force,
    Options,
    Quick,
    Since,
    Threshold,
    Until,
    Url,
    Verbose,
    Within,
)

app = typer.Typer(
    help="Cited answers from a folder of documents, in Chinese and English.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"citewise {version('citewise')}")
        raise typer.Exit


@app.callback()
def common(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
    env_file: EnvFile = None,
) -> None:
    if env_file:  # It may stand before the command's name, or after.
        context.default_map = {context.invoked_subcommand or "": {"env_file": env_file}}


@app.command()
def ingest(
    paths: Annotated[
        list[str], typer.Argument(help="Files, folders or web addresses.", show_default=False)
    ],
    quick: Quick = False,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Remove documents even if most of a folder is gone.")
    ] = False,
    crawl: Annotated[
        bool, typer.Option("--crawl", help="Also the pages under an address.")
    ] = False,
    max_pages: Annotated[int, typer.Option(help="The most that one crawl fetches.")] = 2000,
    delay: Annotated[float, typer.Option(help="Seconds between requests to a site.")] = 0.25,
    collection: Collection = None,
    url: Url = None,
    as_json: AsJson = False,
    verbose: Verbose = False,
    env_file: EnvFile = None,
) -> None:
    """Bring the index in line with PDF, Office, web, e-book and text files."""
    from citewise.cli import managing, running

    target = managing.Target(url, collection)
    from_the_web = {"crawl": crawl, "max_pages": max_pages, "delay": delay}
    running.run(
        lambda: managing.ingest(target, paths, from_the_web, quick, yes, as_json), env_file, verbose
    )


@app.command()
def ask(
    question: Annotated[str | None, typer.Argument(help="In Chinese or English.")] = None,
    docs: Docs = None,
    within: Within = None,
    since: Since = None,
    until: Until = None,
    save: Annotated[
        Path | None,
        typer.Option(help="Write the answer as .docx, .html or .md; or a table's as .csv, .xlsx."),
    ] = None,
    save_rows: Annotated[Path | None, typer.Option(help="Write the rows behind it.")] = None,
    force: Force = False,
    collection: Collection = None,
    session: Annotated[
        str | None, typer.Option(help="Continue the conversation of this name.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Finish the session's failed turn.")
    ] = False,
    approve: Annotated[
        bool | None,
        typer.Option(
            "--approve/--reject",
            help="Decide the session's waiting tool calls.",
            show_default=False,
        ),
    ] = None,
    calls: Annotated[
        list[str] | None,
        typer.Option("--call", metavar="ID", help="Decide only if this call still waits."),
    ] = None,
    batch: Annotated[
        Path | None, typer.Option(help="Answer each line of a JSON Lines file, as JSON Lines.")
    ] = None,
    as_json: AsJson = False,
    url: Url = None,
    max_retries: Annotated[
        int | None, typer.Option(help="Rewrites of a weak search.", show_default="3")
    ] = None,
    score_threshold: Threshold = None,
    top_k: Annotated[
        int | None, typer.Option(help="Passages kept as evidence.", show_default="5")
    ] = None,
    options: Options = None,
    verbose: Verbose = False,
    env_file: EnvFile = None,
) -> None:
    """Answer a question from the documents, with citations."""
    if [question is not None, batch is not None, resume, approve is not None].count(True) != 1:
        raise typer.BadParameter("give one of: a question in quotes, --batch, --resume, --approve")
    if (session is None and question is None and not batch) or (session is not None and batch):
        raise typer.BadParameter("--resume and --approve need --session, and --batch takes none")
    context = _context(
        options,
        max_retries=max_retries,
        score_threshold=score_threshold,
        top_k=top_k,
        since=since,
        until=until,
    )
    from citewise.cli import running

    def command() -> int:
        from citewise.cli.running import load_models_ahead

        load_models_ahead(url)
        from citewise.cli import commands, conversing, managing

        asking = commands.Asking(managing.Target(url, collection), docs, within, context)
        if batch:
            return commands.ask_batch(asking, batch)
        verdict = None if approve is None else "approve" if approve else "reject"
        decision = verdict and ([{"type": verdict, "id": key} for key in calls or []] or verdict)
        request = conversing.Request(question, session, decision, {})
        return commands.ask(asking, request, as_json, commands.Saving(save, save_rows, force))

    running.run(command, env_file, verbose)


@app.command()
def chat(
    session: Annotated[str, typer.Option(help="The conversation to continue.")] = "default",
    docs: Docs = None,
    within: Within = None,
    collection: Collection = None,
    url: Url = None,
    options: Options = None,
    verbose: Verbose = False,
    env_file: EnvFile = None,
) -> None:
    """Hold a conversation that is remembered across restarts."""
    from citewise.cli import commands, managing, running

    asking = managing.Target(url, collection), docs, within, _context(options)
    running.run(lambda: commands.chat(commands.Asking(*asking), session), env_file, verbose)


@app.command()
def compare(
    questions: Annotated[list[str], typer.Argument(help="Each in quotes.", show_default=False)],
    docs: Docs = None,
    within: Within = None,
    since: Since = None,
    until: Until = None,
    save: Annotated[
        Path | None, typer.Option(help="Write .csv, .xlsx or .md. Run it again to go on.")
    ] = None,
    force: Force = False,
    collection: Collection = None,
    url: Url = None,
    options: Options = None,
    as_json: AsJson = False,
    env_file: EnvFile = None,
) -> None:
    """Put each question to each document, for a grid of cited answers."""
    from citewise.cli import commands, comparing, managing, running

    asking = (
        managing.Target(url, collection),
        docs,
        within,
        _context(options, since=since, until=until),
    )
    running.run(
        lambda: comparing.compare(commands.Asking(*asking), questions, save, force, as_json),
        env_file,
    )


@app.command("eval")
def evaluate(
    questions: Annotated[Path, typer.Argument(help="CSV or JSON Lines.", show_default=False)],
    docs: Docs = None,
    save: Annotated[Path | None, typer.Option(help="Write the run to this file.")] = None,
    force: Force = False,
    compare: Annotated[Path | None, typer.Option(help="Compare with a saved run.")] = None,
    floors: Annotated[
        list[str] | None,
        typer.Option("--min", metavar="NAME=PERCENT", help="Fail below this, as in correct=80."),
    ] = None,
    judge: Annotated[
        bool, typer.Option(help="Have the chat model, if there is one, judge the answers.")
    ] = True,
    langsmith: Annotated[
        bool, typer.Option("--langsmith", help="Record the run as an experiment.")
    ] = False,
    score_threshold: Threshold = None,
    options: Options = None,
    collection: Collection = None,
    url: Url = None,
    as_json: AsJson = False,
    env_file: EnvFile = None,
) -> None:
    """Score the library against your own labelled questions."""
    from citewise.cli import commands, evaluating, managing, running

    context = _context(options, score_threshold=score_threshold)
    asking = managing.Target(url, collection), docs, None, context
    chosen = evaluating.Options(save, force, compare, floors or [], judge, langsmith, as_json)
    running.run(lambda: evaluating.evaluate(commands.Asking(*asking), questions, chosen), env_file)


@app.command()
def feedback(
    file: Annotated[Path, typer.Argument(help="The JSON Lines file to write.", show_default=False)],
    force: Force = False,
    url: Url = None,
    env_file: EnvFile = None,
) -> None:
    """Save the answers that were rated, as questions for `citewise eval`."""
    from citewise.cli import managing, running

    running.run(lambda: managing.save_feedback(managing.Target(url, None), file, force), env_file)


@app.command()
def init(
    local: Annotated[
        bool, typer.Option("--local", help="Run a chat model on this machine.")
    ] = False,
    model: Annotated[
        str | None,
        typer.Option(help="With --local: a GGUF file, or a name as in owner/model:Q4_K_M."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Download without asking.")] = False,
    env_file: EnvFile = None,
) -> None:
    """Choose a chat model and a download mirror, try them, and save them for this user."""
    if model and not local:
        raise typer.BadParameter("--model goes with --local")
    from citewise.cli import running, setup

    running.run(lambda: setup.init_local(model, yes) if local else setup.init(), env_file)


@app.command()
def trust(
    file: Annotated[Path, typer.Argument(help="Read it first.")] = Path(".env"),
    revoke: Annotated[bool, typer.Option("--revoke", help="Stop trusting it.")] = False,
) -> None:
    """Let commands take addresses, keys and the data folder from a .env file, until it changes."""
    from citewise.cli import env_file, running

    running.run_bare(lambda: env_file.trust(file, revoke))


@app.command()
def search(
    query: Annotated[str, typer.Argument(help="A question or keywords.", show_default=False)],
    top_k: Annotated[
        int | None, typer.Option(help="How many to show.", show_default="5, or 50 with --exact")
    ] = None,
    exact: Annotated[
        bool, typer.Option("--exact", help="Every passage with the text as typed.")
    ] = False,
    skip: Annotated[int, typer.Option(help="With --exact: pass over this many.")] = 0,
    within: Within = None,
    collection: Collection = None,
    as_json: AsJson = False,
    url: Url = None,
    verbose: Verbose = False,
    env_file: EnvFile = None,
) -> None:
    """Show the passages that best match, with their scores."""
    from citewise.cli import commands, managing, running

    target = managing.Target(url, collection)
    if skip and not exact:
        raise typer.BadParameter("--skip goes with --exact")

    def command() -> int:
        if exact:
            return commands.search_exact(
                target, query, 50 if top_k is None else top_k, skip, within, as_json
            )
        return commands.search(target, query, 5 if top_k is None else top_k, within, as_json)

    running.run(command, env_file, verbose)


@app.command("list")
def list_documents(
    collection: Collection = None,
    url: Url = None,
    as_json: AsJson = False,
    env_file: EnvFile = None,
) -> None:
    """Show each document and its state."""
    from citewise.cli import managing, running

    running.run(
        lambda: managing.list_documents(managing.Target(url, collection), as_json), env_file
    )


@app.command()
def remove(
    paths: Annotated[list[str], typer.Argument(help="Files or folders.", show_default=False)],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    collection: Collection = None,
    url: Url = None,
    as_json: AsJson = False,
    env_file: EnvFile = None,
) -> None:
    """Take documents out of the index. The files themselves stay."""
    from citewise.cli import managing, running

    running.run(
        lambda: managing.remove(managing.Target(url, collection), paths, yes, as_json), env_file
    )


@app.command()
def rebuild(
    quick: Quick = False,
    collection: Collection = None,
    url: Url = None,
    as_json: AsJson = False,
    env_file: EnvFile = None,
) -> None:
    """Embed the index again, after a change of CITEWISE_EMBEDDER."""
    from citewise.cli import managing, running

    running.run(
        lambda: managing.rebuild(managing.Target(url, collection), quick, as_json), env_file
    )


@app.command()
def export(
    file: Annotated[Path, typer.Argument(help="The ZIP file to write.", show_default=False)],
    force: Force = False,
    collection: Collection = None,
    url: Url = None,
    env_file: EnvFile = None,
) -> None:
    """Back a collection up, with its vectors."""
    from citewise.cli import managing, running

    running.run(lambda: managing.export(managing.Target(url, collection), file, force), env_file)


@app.command("import")
def restore(
    file: Annotated[Path, typer.Argument(help="From `citewise export`.", show_default=False)],
    collection: Collection = None,
    url: Url = None,
    as_json: AsJson = False,
    env_file: EnvFile = None,
) -> None:
    """Add the documents of an export, without embedding them again."""
    from citewise.cli import managing, running

    running.run(lambda: managing.restore(managing.Target(url, collection), file, as_json), env_file)


@app.command()
def doctor(
    collection: Collection = None,
    url: Url = None,
    as_json: AsJson = False,
    env_file: EnvFile = None,
) -> None:
    """Check the store, the models, the chat model and tracing, and say what to do."""
    from citewise.cli import doctor, managing, running

    running.run(lambda: doctor.doctor(managing.Target(url, collection), as_json), env_file)


@app.command()
def serve(
    path: Annotated[list[Path] | None, typer.Argument(help="Folders to index and watch.")] = None,
    collection: Collection = None,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port.")] = 2024,
    host: Annotated[str, typer.Option(help="Any but loopback needs keys.")] = "127.0.0.1",
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Log every request.")] = False,
    env_file: EnvFile = None,
) -> None:
    """Run the web page and the LangGraph server, for Studio, the SDK and the other commands."""
    from citewise.cli import commands, running

    running.run(lambda: commands.serve(path or [], collection, host, port, verbose), env_file)


@app.command()
def mcp(collection: Collection = None, url: Url = None, env_file: EnvFile = None) -> None:
    """Let an editor or a coding agent ask, search and read, by MCP on standard input and output."""
    from citewise.cli import mcp_server, running

    running.run(lambda: mcp_server.serve(url, collection), env_file)


team_commands.add_to(app)


def _context(options: list[str] | None, **flags: object) -> dict[str, object]:
    pairs = (option.partition("=") for option in options or [])
    given = {name: value for name, value in flags.items() if value is not None}
    return {name: value for name, _, value in pairs} | given


def main() -> None:
    # Imports make a million objects that never die; collecting among them costs a second.
    gc.set_threshold(200_000, 20, 100)
    atexit.register(gc.freeze)
    app(prog_name="citewise")
