"""An owner's commands. They call the server's routes, in this process if no server is running."""

import asyncio
from pathlib import Path
from typing import Any, cast
from urllib.parse import quote

import typer

from citewise.cli import rendering
from citewise.client.connecting import aconnect
from citewise.client.discovery import find_server
from citewise.client.remote import RemoteClient
from citewise.core.answer import Json
from citewise.core.errors import UsageError
from citewise.core.files import check_is_new, write_output
from citewise.core.settings import Settings, expanded, without_secrets
from citewise.language.language import well_formed
from citewise.sources.contents import as_text
from citewise.sources.folders import real

_USUAL_ADDRESS = "http://127.0.0.1:2024"
_LONGEST_SHOWN = 600


class Owner:
    def __init__(self, url: str | None, collection: str | None) -> None:
        self._url, self._collection = url, collection
        self._server = url or find_server(Settings().home)

    def add_person(self, name: str, role: str, groups: list[str], as_json: bool) -> None:
        added = self._call("POST", "/people", {"name": name, "role": role, "groups": groups})
        if as_json:
            return rendering.show_json(added)
        _say(f"Added {added['name']}, as {role}. The key is shown only now:\n  {added['key']}")
        return self.invite(name, as_json=False)

    def list_people(self, as_json: bool) -> None:
        listed = self._call("GET", "/people")
        if as_json:
            return rendering.show_json(listed)
        for each in listed["people"]:
            _say(_person(each))
        return None if listed["people"] else rendering.show_note("There is nobody yet.")

    def change_person(self, name: str, role: str | None, groups: list[str] | None) -> None:
        _say(_person(self._call("PATCH", _path_of(name), {"role": role, "groups": groups})))

    def remove_person(self, name: str) -> None:
        self._call("DELETE", _path_of(name))
        _say(f"Removed {name}.")

    def new_key(self, name: str, as_json: bool) -> None:
        made = self._call("POST", f"{_path_of(name)}/key")
        if as_json:
            return rendering.show_json(made)
        return _say(f"The old key no longer works. The new one is shown only now:\n  {made['key']}")

    def invite(self, name: str, as_json: bool) -> None:
        made = self._call("POST", f"{_path_of(name)}/invitation")
        is_relative = made["link"].startswith("#")
        if is_relative:
            made["link"] = f"{without_secrets(self._server or _USUAL_ADDRESS)}/{made['link']}"
        if as_json:
            return rendering.show_json(made)
        _say(f"This link signs them in once, within {made['days']} days:\n  {made['link']}")
        if is_relative and not self._url:
            rendering.show_note(
                "For other machines, set CITEWISE_PUBLIC_URL to the desk's address."
            )
        return None

    def restrict(self, path: str | None, groups: list[str], as_json: bool) -> None:
        """With no groups it lifts the restriction, and with no path it only lists them."""
        if path and not groups:
            self._call("DELETE", "/restrictions", query={"path": self._as_indexed(path)})
        elif path:
            self._call("PUT", "/restrictions", {"path": self._as_indexed(path), "groups": groups})
        listed = self._call("GET", "/restrictions")
        if as_json:
            return rendering.show_json(listed)
        for each in listed["restrictions"]:
            moved = ", carried along by a move" if each["is_carried"] else ""
            who = ", ".join(each["groups"])
            _say(f"{each['path']}: only {who}. Documents: {each['documents']:,}{moved}.")
        self._note_empty(groups)
        return None if listed["restrictions"] else _say("Nothing is restricted.")

    def questions(self, as_json: bool) -> None:
        listed = self._call("GET", "/questions")
        if not listed["keep_questions"]:
            rendering.show_note(
                "Questions are not being kept. To keep them, run `citewise desk --keep-questions "
                "30`, or set CITEWISE_KEEP_QUESTIONS."
            )
        elif not listed["questions"]:
            rendering.show_note("Nothing has been asked yet.")
        if as_json:
            return rendering.show_json(listed)
        for each in listed["questions"]:
            counts = [f"{name} {each[name]:,}" for name in ("unanswered", "disliked") if each[name]]
            facts = [f"asked {each['count']:,}", *counts, *["approved"] * each["is_approved"]]
            _say(f"{each['question']}  ({', '.join(facts)})")
            for comment in each["comments"]:
                _say(f"  “{comment}”", "dim")
        return None

    def teach(self, lesson: Json, as_json: bool) -> None:
        if (
            lesson["text"]
            and not (lesson["groups"] or lesson["for_everyone"] or as_json)
            and rendering.can_ask()
        ):
            typer.confirm("Everyone who may ask will see this text. Go on?", abort=True, err=True)
        lesson["source"] = lesson["source"] and self._as_indexed(lesson["source"])
        taught = self._call("POST", "/approved", lesson)
        if as_json:
            return rendering.show_json(taught)
        _show_answer(taught)
        return self._note_empty(lesson["groups"])

    def list_approved(self, as_json: bool) -> None:
        listed = self._call("GET", "/approved")
        if as_json:
            return rendering.show_json(listed)
        for each in listed["approved"]:
            _show_answer(each)
        return None if listed["approved"] else _say("There is none yet. See `citewise teach`.")

    def edit_approved(
        self, answer_id: str, answer: Json, also: list[str], groups: list[str] | None
    ) -> None:
        known = self._call("GET", "/approved")["approved"]
        if not (old := next((each for each in known if each["id"] == answer_id), None)):
            raise UsageError(
                f"There is no approved answer {answer_id}. See `citewise approved list`."
            )
        if answer["source"]:
            answer["source"] = self._as_indexed(answer["source"])
        elif answer["heading"] or not (answer["text"] or also or groups or answer["for_everyone"]):
            answer |= {"source": old["document"], "heading": answer["heading"] or old["heading"]}
        groups = groups or ([] if answer["for_everyone"] else old["groups"])
        kept = {"questions": [*old["questions"], *also], "groups": groups}
        _show_answer(self._call("PUT", f"/approved/{old['id']}", answer | kept))

    def remove_approved(self, answer_id: str) -> None:
        self._call("DELETE", f"/approved/{_escaped(answer_id)}")
        _say(f"Removed {answer_id}.")

    def save_approved(self, file: Path, force: bool) -> None:
        check_is_new(file, force)
        if not (lines := self._call("GET", "/approved/questions")["lines"]):
            raise UsageError("There is no approved answer to save. See `citewise teach`.")
        write_output(file, lines.encode())
        _say(f"Questions saved in {file}: {len(lines.splitlines()):,}.")

    def desk(self, given: Json, as_json: bool) -> None:
        changes = {name: value for name, value in given.items() if value is not None}
        desk = self._call("PATCH" if changes else "GET", "/desk/settings", changes or None)
        if as_json:
            return rendering.show_json(desk)
        for name in ("name", "welcome", "starters", "contact", "origins", "keep_questions"):
            value = " | ".join(desk[name]) if isinstance(desk[name], list) else desk[name]
            _say(f"{name}: {value}")
        return None

    def _as_indexed(self, name: str) -> str:
        """A path on this machine, unless only the name as it stands is in the library."""
        path = expanded(name)
        full = as_text(real(path) if path.is_dir() else real(path.parent) / path.name)
        documents = self._call("GET", "/documents")["documents"]
        places = [f"/{each['root']}/{each['source']}/" for each in documents]
        has_full, has_name = (any(f"/{n.strip('/')}/" in p for p in places) for n in (full, name))
        return full if has_full or (path.exists() and not has_name) else name

    def _note_empty(self, groups: list[str]) -> None:
        people = self._call("GET", "/people")["people"] if groups else []
        known = {group for each in people for group in (*each["groups"], *each["provider_groups"])}
        for group in (each for each in groups if each.casefold() not in known):
            rendering.show_note(f"Nobody is in the group “{group}” yet. See `citewise people`.")

    def _call(
        self, method: str, path: str, body: Json | None = None, query: Json | None = None
    ) -> Any:
        async def call() -> Any:
            async with self._client() as client:
                return await client.call(method, path, query, json=body)

        try:
            return asyncio.run(call())
        except UnicodeEncodeError:
            raise UsageError("That text is not valid Unicode. Type it again.") from None

    def _client(self) -> RemoteClient:
        if self._server:
            return cast(RemoteClient, aconnect(self._url, collection=self._collection))
        from citewise.server.unserved import app

        return RemoteClient.of_app(app, {}, self._collection)


def _path_of(name: str) -> str:
    return f"/people/{_escaped(name)}"


def _escaped(text: str) -> str:
    """A slash or a dot would lead to another route."""
    return quote(well_formed(text).replace("/", " ").strip(".") or " ", safe="")


def _person(person: Json) -> str:
    groups = ", ".join(sorted({*person["groups"], *person["provider_groups"]}))
    return f"{person['name']}: {person['role']}{groups and f', in {groups}'}"


def _show_answer(answer: Json) -> None:
    audience = "; and ".join(" or ".join(each) for each in answer["restricted_to"]) or "everyone"
    place = " > ".join(filter(None, [answer["source"], answer["heading"]])) or "a written text"
    _say(f"{answer['id']}  {' | '.join(answer['questions'])}", "bold")
    _say(f"  From {place}. For {audience}. Approved on {answer['approved']}.", "dim")
    if answer["is_held"]:
        cure = f"Check it, and run `citewise approved edit {answer['id']}`."
        _say(f"  Held back, as its source has changed or gone. {cure}", "yellow")
    else:
        text = " ".join(answer["text"].split())
        _say(f"  {text[:_LONGEST_SHOWN]}{'…' * bool(text[_LONGEST_SHOWN:])}")


def _say(text: str, style: str = "") -> None:
    rendering.out.print(rendering.safe(text, style), soft_wrap=True)
