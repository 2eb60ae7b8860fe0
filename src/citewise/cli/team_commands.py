"""The arguments of an owner's commands. Like `app`, this module imports little."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from citewise.cli.options import AsJson, Collection, EnvFile, Force, Url

people = typer.Typer(help="Add, change and remove those who may ask.", no_args_is_help=True)
approved = typer.Typer(help="List, edit, remove and save approved answers.", no_args_is_help=True)


class Role(StrEnum):
    reader = "reader"
    editor = "editor"
    owner = "owner"


Name = Annotated[str, typer.Argument(help="The person's name.", show_default=False)]
AnswerId = Annotated[str, typer.Argument(metavar="ID", help="From `citewise approved list`.")]
InGroups = Annotated[list[str] | None, typer.Option("--group", help="Give it for each group.")]
To = Annotated[list[str] | None, typer.Option(metavar="GROUP...", help="Only for these groups.")]
Everyone = Annotated[bool, typer.Option("--everyone", help="Open one that was restricted.")]
Text = Annotated[str, typer.Option(help="The answer, in your own words.", show_default=False)]
Source = Annotated[str, typer.Option(help="The document that answers it.", show_default=False)]
Heading = Annotated[str, typer.Option(help="Its section that does.", show_default=False)]
Also = Annotated[list[str] | None, typer.Option(help="Another wording of the question.")]


class _WithSeveralGroups(TyperCommand):
    """Reads `--to a b` as `--to a --to b`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelled: list[str] = []
        for word in args:
            follows_a_group = spelled[-2:-1] == ["--to"] and not word.startswith("-")
            spelled += ["--to", word] if follows_a_group else [word]
        return super().parse_args(ctx, spelled)


def add_to(app: typer.Typer) -> None:
    panel = "For a team"
    app.add_typer(people, name="people", rich_help_panel=panel)
    for command in (restrict, questions, teach, desk):
        app.command(cls=_WithSeveralGroups, rich_help_panel=panel)(command)
    app.add_typer(approved, name="approved", rich_help_panel=panel)


def _run(method: str, place: tuple[str | None, str | None, Path | None], *given: Any) -> None:
    """`place` is the server, the collection and the .env file."""
    from citewise.cli import running, team

    url, collection, env_file = place
    running.run(lambda: getattr(team.Owner(url, collection), method)(*given) or 0, env_file)


@people.command("add")
def add_person(
    name: Name,
    role: Annotated[Role, typer.Option(help="An editor may change documents too.")] = Role.reader,
    groups: InGroups = None,
    as_json: AsJson = False,
    url: Url = None,
    env_file: EnvFile = None,
) -> None:
    """Make a key and an invitation. From the first person on, the server asks for keys."""
    _run("add_person", (url, None, env_file), name, role, groups or [], as_json)


@people.command("list")
def list_people(as_json: AsJson = False, url: Url = None, env_file: EnvFile = None) -> None:
    """Show each person's role and groups."""
    _run("list_people", (url, None, env_file), as_json)


@people.command("change")
def change_person(
    name: Name,
    role: Annotated[Role | None, typer.Option(help="Their new role.")] = None,
    groups: InGroups = None,
    no_groups: Annotated[bool, typer.Option("--no-groups", help="Leave every group.")] = False,
    url: Url = None,
    env_file: EnvFile = None,
) -> None:
    """Give a person another role, or other groups in place of those they have."""
    if not (role or groups or no_groups) or (groups and no_groups):
        raise typer.BadParameter("give --role, or one of --group and --no-groups")
    _run("change_person", (url, None, env_file), name, role, [] if no_groups else groups or None)


@people.command("remove")
def remove_person(name: Name, url: Url = None, env_file: EnvFile = None) -> None:
    """Their key and sessions stop working at once."""
    _run("remove_person", (url, None, env_file), name)


@people.command("new-key")
def new_key(name: Name, as_json: AsJson = False, url: Url = None, env_file: EnvFile = None) -> None:
    """Replace a person's key, and sign them out everywhere."""
    _run("new_key", (url, None, env_file), name, as_json)


@people.command()
def invite(name: Name, as_json: AsJson = False, url: Url = None, env_file: EnvFile = None) -> None:
    """Make a link that signs a person in, once."""
    _run("invite", (url, None, env_file), name, as_json)


def restrict(
    path: Annotated[str | None, typer.Argument(help="Without one, they are listed.")] = None,
    to: To = None,
    lift: Annotated[bool, typer.Option("--lift", help="Take its restriction away.")] = False,
    collection: Collection = None,
    as_json: AsJson = False,
    url: Url = None,
    env_file: EnvFile = None,
) -> None:
    """Let only some groups, and owners, read a file or a folder."""
    if bool(to) + lift != bool(path):
        raise typer.BadParameter("give a path with --to GROUP or with --lift")
    _run("restrict", (url, collection, env_file), path, to or [], as_json)


def questions(
    collection: Collection = None,
    as_json: AsJson = False,
    url: Url = None,
    env_file: EnvFile = None,
) -> None:
    """Show what was asked, with the unanswered and the disliked first."""
    _run("questions", (url, collection, env_file), as_json)


def teach(
    question: Annotated[str, typer.Argument(help="As people ask it.", show_default=False)],
    text: Text = "",
    source: Source = "",
    heading: Heading = "",
    also: Also = None,
    to: To = None,
    everyone: Everyone = False,
    collection: Collection = None,
    as_json: AsJson = False,
    url: Url = None,
    env_file: EnvFile = None,
) -> None:
    """Approve an answer to a question: a text of your own, or a section of a document."""
    if bool(text) == bool(source) or (heading and not source):
        raise typer.BadParameter("give --text, or --source and perhaps --heading")
    lesson = {"questions": [question, *(also or [])], "groups": to or [], "for_everyone": everyone}
    answer = {"text": text, "source": source, "heading": heading}
    _run("teach", (url, collection, env_file), lesson | answer, as_json)


@approved.command("list")
def list_approved(
    collection: Collection = None,
    as_json: AsJson = False,
    url: Url = None,
    env_file: EnvFile = None,
) -> None:
    """Show them, with any that are held back first."""
    _run("list_approved", (url, collection, env_file), as_json)


@approved.command("edit", cls=_WithSeveralGroups)
def edit_approved(
    answer_id: AnswerId,
    text: Text = "",
    source: Source = "",
    heading: Heading = "",
    also: Also = None,
    to: To = None,
    everyone: Everyone = False,
    collection: Collection = None,
    url: Url = None,
    env_file: EnvFile = None,
) -> None:
    """Change what is given, and keep the rest. With nothing given, approve it as it now stands."""
    answer = {"text": text, "source": source, "heading": heading, "for_everyone": everyone}
    _run("edit_approved", (url, collection, env_file), answer_id, answer, also or [], to)


@approved.command("remove")
def remove_approved(
    answer_id: AnswerId, collection: Collection = None, url: Url = None, env_file: EnvFile = None
) -> None:
    """The question is then searched for as any other."""
    _run("remove_approved", (url, collection, env_file), answer_id)


@approved.command("save")
def save_approved(
    file: Annotated[Path, typer.Argument(help="The JSON Lines file to write.", show_default=False)],
    force: Force = False,
    collection: Collection = None,
    url: Url = None,
    env_file: EnvFile = None,
) -> None:
    """Save them as questions for `citewise eval`."""
    _run("save_approved", (url, collection, env_file), file, force)


def desk(
    name: Annotated[str | None, typer.Option(help="Shown in place of citewise.")] = None,
    welcome: Annotated[str | None, typer.Option(help="Shown above the starters.")] = None,
    starter: Annotated[list[str] | None, typer.Option(help="A question to begin with.")] = None,
    contact: Annotated[str | None, typer.Option(help="Whom to ask, with no answer.")] = None,
    origin: Annotated[list[str] | None, typer.Option(help="A site that may embed it.")] = None,
    keep_questions: Annotated[
        int | None, typer.Option(metavar="DAYS", help="List questions for so long; 0 deletes them.")
    ] = None,
    as_json: AsJson = False,
    url: Url = None,
    env_file: EnvFile = None,
) -> None:
    """Show or change the desk's name, welcome and settings. An empty value clears a setting."""
    lists = {"starters": starter, "origins": origin}
    changes = {"name": name, "welcome": welcome, "contact": contact} | {
        field: [*filter(None, values)] for field, values in lists.items() if values
    }
    _run("desk", (url, None, env_file), changes | {"keep_questions": keep_questions}, as_json)
