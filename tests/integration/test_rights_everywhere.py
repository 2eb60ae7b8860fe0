"""No text, name or count crosses a right, by any route or tool.

Routes come from the server's own description, and tools from what it offers the model. Each is
aimed at a document that the caller may not read. The owner's calls show that the aim is good.
"""

import base64
import io
import json
import random
import re
import uuid
import zipfile
from dataclasses import dataclass, field

import httpx
import pytest

from citewise import Settings, connect
from tests.support.loopback import eventually
from tests.support.paths import write
from tests.support.pdfs import png
from tests.support.provider import call, scripted_provider
from tests.support.servers import CITEWISE, running

pytestmark = pytest.mark.slow

GROUPS = ("red", "green", "blue")
PICTURE = f"data:image/png;base64,{base64.b64encode(png(['', ''])).decode()}"
# They give out nothing of a library, so the owner's call cannot show a leak either.
NOT_OF_DOCUMENTS = (
    r"\w+ /(me|model|notices|collections.*|v1/models.*|people.*|desk/settings|questions.*|embed"
    r"|import|clear/.*|resume/.*|feedback/.*|files/(answer|grid|conversation/.*)|documents/moves"
    r"|documents/remove|sources/missing)|POST /approved"
    r"|(PUT|DELETE) /(documents|restrictions|approved/.*)"
)


@dataclass
class File:
    path: str
    secret: str
    audiences: list = field(default_factory=list)  # All that it has ever been under.
    has_moved: bool = False

    @property
    def words(self):
        return {self.secret, re.search(r"doc[a-z]+", self.path.rpartition("/")[2])[0]}

    def text(self):
        if self.path.endswith(".csv"):
            return f"Item,Amount\n{self.secret},7\nrope,5\n"
        said = f"The {self.secret} code opens {self.secret} gate {self.secret}."
        return (
            f"# Gate\n\n## Notes on {self.secret}\n\n{said}\n\n![]({PICTURE})\n\nFigure 1. Gate\n"
        )


class World:
    def __init__(self, seed, folder):
        self.chance, self.folder, self.files, self.rules = random.Random(seed), folder, [], {}
        self.folders = [
            "one",
            "two",
            "one/dirinner",
            *(f"two/{self.word('dir')}" for _ in range(2)),
        ]
        for place in self.folders:
            self.add(place, ".md")
            self.add(place, ".csv")

    def word(self, start):
        return start + "".join(self.chance.choices("bcdfghklmnprstvz", k=7))

    def add(self, place, suffix):
        self.files.append(file := File(f"{place}/{self.word('doc')}{suffix}", self.word("sec")))
        write(self.folder / file.path, file.text())
        self.note_rules()

    def note_rules(self):
        for file in self.files:
            file.audiences += [
                g for p, g in self.rules.items() if f"{file.path}/".startswith(f"{p}/")
            ]

    def move_about(self):
        for file in self.chance.sample([each for each in self.files if each.audiences], 3):
            (self.folder / file.path).unlink()
            name = self.word("doc") + file.path[file.path.index(".") :]
            file.path, file.has_moved = f"{self.chance.choice(['one', 'two'])}/{name}", True
            edit = self.chance.choice(["", "gate,1\n"])
            write(self.folder / file.path, file.text() + edit)
        old, new = self.folders[-1], f"one/{self.word('dir')}"
        (self.folder / old).rename(self.folder / new)
        self.rules[new] = self.rules[old]
        for file in (each for each in self.files if each.path.startswith(f"{old}/")):
            file.path, file.has_moved = file.path.replace(old, new), True
        self.add(new, ".md")

    def hidden_from(self, groups):
        return [f for f in self.files if any(set(groups).isdisjoint(each) for each in f.audiences)]


class Caller:
    def __init__(self, server, key, is_owner=False):
        headers = {"x-api-key": key, "connection": "close"}  # The platform closes one after a 500.
        self.http = httpx.Client(base_url=server.url, headers=headers, timeout=120)
        self.provider, self.is_owner = server.provider, is_owner

    def json(self, method, path, **request):
        return self.http.request(method, path, **request).raise_for_status().json()

    def ask(self, question, session=None, **context):
        body = {"session_id": session or uuid.uuid4().hex, "question": question, "context": context}
        return self.http.post("/ask", json=body).json()

    def paths(self):
        listed = self.json("GET", "/documents")
        assert listed["total"] == len(listed["documents"])
        return {f"{d['root'].rpartition('/')[2]}/{d['source']}": d for d in listed["documents"]}


def aim(owner, hidden):
    """The values of every parameter, by name. None holds a hidden word that a reply may repeat."""
    known = owner.paths()
    text, table = (known[next(f.path for f in hidden if f.path.endswith(s))] for s in ("md", "csv"))
    total = owner.ask("total amount", within=table["id"], max_llm_calls=0)["citations"]
    question = {"role": "user", "content": "Which code opens the gate?"}
    context = {"max_llm_calls": 0, "score_threshold": 0, "top_k": 20}
    return {
        **{"document": text["id"], "revision": text["revision"], "source": text["id"], "number": 1},
        **{"query": question["content"], "question": question["content"], "text": "opens"},
        **{"session_id": "aimed", "context": context, "assistant_id": "agent", "limit": 50},
        **{"input": {"messages": [question]}, "messages": [question], "model": "citewise"},
        "citations": [{**each, "quote": "", "highlight": "", "source": ""} for each in total],
        **{"rows": True, "sql": f'SELECT * FROM "{table["id"]}"', "questions": ["gate code"]},
        **{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "expression": "1 + 1"},
        "params": {"name": "agent", "arguments": {"messages": [question]}},
    }


def text_of(reply):
    if reply.content.startswith(b"\x89PNG"):
        return "a hidden picture"
    if not zipfile.is_zipfile(content := io.BytesIO(reply.content)):
        return reply.text
    with zipfile.ZipFile(content) as archive:
        return " ".join(archive.read(n).decode(errors="replace") for n in archive.namelist())


def by_every_route(caller, values):
    description = caller.json("GET", "/openapi.json")
    caller.provider.script()
    for path, operations in description["paths"].items():
        for method, operation in operations.items():
            route = f"{method.upper()} {path}"
            if caller.is_owner and re.fullmatch(NOT_OF_DOCUMENTS, route):
                continue  # It would change what the others are tried on.
            named = re.search(r"schemas/(\w+)", str(operation.get("requestBody")))
            schema = description["components"]["schemas"].get(named[1], {}) if named else {}
            wanted = schema.get("properties") or ["jsonrpc", "id", "method", "params"]
            body = {name: values[name] for name in wanted if name in values and name != "rows"}
            body |= {"rows": True} if "citations" in body else {}
            filled = re.sub(r"\{(\w+)\}", lambda n: str(values.get(n[1], uuid.uuid4())), path)
            accept = {"accept": "application/json, text/event-stream"}
            query = {"revision": values["revision"]}
            reply = caller.http.request(method, filled, json=body, params=query, headers=accept)
            yield route, text_of(reply), is_ours(route)


def is_ours(route):
    """The platform's own routes hold threads and runs, which have their own tests."""
    return not re.match(
        r"\w+ /(threads|runs|assistants|store|a2a|mcp|ok|info|metrics|docs)\b", route
    )


def by_every_tool(caller, values):
    provider = caller.provider
    provider.script(plan="NONE")
    caller.ask("What is there?")
    yield "the first prompt", provider.prompt("plan")
    for tool in (each["function"] for each in provider.requests["plan"][-1]["tools"]):
        arguments = {name: values[name] for name in tool["parameters"].get("required", ())}
        provider.script(plan=([call(tool["name"], **arguments)], "NONE"), web={"results": []})
        caller.ask("Look it up.")
        results = [
            m for r in provider.requests["plan"] for m in r["messages"] if m["role"] == "tool"
        ]
        yield tool["name"], json.dumps(results)


def by_wording(caller):
    for question in ("What documents do you have?", "total amount", "Which files mention gate?"):
        yield question, json.dumps(caller.ask(question, max_llm_calls=0))


def leaks(text, hidden):
    return [
        word for word in (*(w for f in hidden for w in f.words), "a hidden picture") if word in text
    ]


def check(world, owner, caller, groups):
    hidden, seen = world.hidden_from(groups), caller.paths()
    assert {f.path for f in world.files if f not in hidden and not f.has_moved} <= seen.keys()
    values = aim(owner, hidden)
    routes = [(route, text) for route, text, _ in by_every_route(caller, values)]
    replies = [*routes, *by_every_tool(caller, values), *by_wording(caller)]
    assert {name: found for name, text in replies if (found := leaks(text, hidden))} == {}
    said = dict(replies)
    assert f"of {len(seen)} documents" in said["What documents do you have?"]
    assert f"Documents: {len(seen)}." in said["the first prompt"]
    assert caller.http.get("/export").headers["x-documents"] == str(len(seen))
    name, absent = hidden[0].path.rpartition("/")[2], "docnowhere.md"
    refusals = [caller.http.post("/read", json={"source": n}).text for n in (name, absent)]
    assert refusals[0].replace(name, absent) == refusals[1]
    names = [name, hidden[0].path, absent]
    assert caller.json("POST", "/sources/missing", json={"within": names})["missing"] == names


def check_the_aim(owner, hidden):
    values = aim(owner, hidden)
    blind = [
        r for r, text, ours in by_every_route(owner, values) if ours and not leaks(text, hidden)
    ]
    assert blind == [], "give these routes values that reach a document, or say that they have none"
    blind = {name for name, text in by_every_tool(owner, values) if not leaks(text, hidden)}
    assert blind == {"calculator", "search_web"}


@pytest.fixture(params=[1, 2])
def served(request, tmp_path):
    world = World(request.param, tmp_path / "docs")
    with scripted_provider() as provider:
        environment = provider.environment | {"CITEWISE_HOME": str(tmp_path / "home")}
        with running([*CITEWISE, "serve", "docs/one", "docs/two"], tmp_path, environment) as server:
            server.provider = provider
            yield world, server


def test_nothing_crosses_a_right(served):
    world, server = served
    made = httpx.post(f"{server.url}/people", json={"name": "boss", "role": "owner"}).json()
    owner, chance, people = Caller(server, made["key"], is_owner=True), world.chance, {}

    def is_in_step():
        listed = owner.paths()
        is_ready = all(each["state"] == "ready" for each in listed.values())
        return is_ready and listed.keys() == {each.path for each in world.files}

    eventually(is_in_step)
    for path in (*world.folders[2:], world.files[0].path, world.files[3].path):
        world.rules[path] = chance.sample(GROUPS, 1)
        body = {"path": (world.folder / path).as_posix(), "groups": world.rules[path]}
        owner.json("PUT", "/restrictions", json=body)
    world.note_rules()
    for file in (each for each in world.files if each.audiences and each.path.endswith(".md")):
        lesson = {"questions": [wording := f"what opens {file.secret}"], "source": file.path[4:]}
        owner.json("POST", "/approved", json=lesson)
        starters = owner.json("GET", "/desk")["starters"]
        owner.json("PATCH", "/desk/settings", json={"starters": [*starters, wording]})
    shut_out = world.rules[world.folders[-1]]
    for name, role in (("ann", "reader"), ("eve", "editor")):
        groups = chance.sample([each for each in GROUPS if each not in shut_out], 1)
        added = owner.json("POST", "/people", json={"name": name, "role": role, "groups": groups})
        people[name] = Caller(server, added["key"]), groups

    check_the_aim(owner, world.hidden_from([]))
    check(world, owner, *people["ann"])
    world.move_about()
    eventually(is_in_step)
    check(world, owner, *people["eve"])
    check_a_lost_right(world, server, owner, people["ann"][0])


def check_a_lost_right(world, server, owner, ann):
    """Not through a follow-up, nor by editing the thread's state to name what she once read."""
    file = next(each for each in world.hidden_from([]) if each.path.endswith(".md"))
    owner.json("PATCH", "/people/ann", json={"groups": GROUPS})
    first = ann.ask(f"Which gate has the {file.secret} code?", "kept", max_llm_calls=0)
    assert file.secret in json.dumps(first["passages"])
    history = ann.json("POST", f"/threads/{first['thread_id']}/history", json={"limit": 20})
    search = next(
        s["values"]["search"] for s in history if s["values"].get("search", {}).get("evidence")
    )
    owner.json("PATCH", "/people/ann", json={"groups": []})
    hidden = world.hidden_from([])
    for question in ("go on", "and its figure?"):
        later = ann.ask(question, "kept", max_llm_calls=0)
        assert (
            leaks(json.dumps([later["citations"], later["passages"], later["related"]]), hidden)
            == []
        )
    jump = {"goto": "grade", "update": {"search": search, "status": None}}
    run = {"assistant_id": "agent", "command": jump}
    forged = ann.json("POST", f"/threads/{first['thread_id']}/runs/wait", json=run)
    assert forged["error"]["code"] == "forbidden"
    with connect(server.url, settings=Settings(api_key=ann.http.headers["x-api-key"])) as client:
        assert (
            leaks(
                client.compare("gate code", context={"max_llm_calls": 0}).model_dump_json(), hidden
            )
            == []
        )
