"""Kill the server at random moments while it works, and count what was lost. It is seeded."""

import os
import random
import re
import time
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil
import pytest

from citewise import connect, session_thread_id
from tests.support.own_tools import calls_made
from tests.support.paths import PROJECT
from tests.support.provider import call, scripted_provider
from tests.support.servers import CITEWISE, running

KILLS, KILLS_PER_HOME = int(os.environ.get("TEST_KILLS", "20")), 10
KINDS = ("edits", "removals", "answers", "clears", "approvals")
# Questions go to an empty collection, so that they wait for no model and no embedding.
EMPTY = {"collection": "empty"}


class User:
    """It knows what was acknowledged. What was under way at a kill may have happened or not."""

    def __init__(self, seed, counts):
        self.random, self.counts, self.http = random.Random(seed), counts, None
        self.documents = {}  # The texts that each name may have; None for no document.
        self.asked, self.forgotten, self.approved = {}, set(), set()

    def post(self, path, **body):
        return self.http.post(path, json=body).raise_for_status().json()

    def word(self):
        return f"w{self.random.getrandbits(40):x}"

    def change_a_document(self):
        name = f"note-{self.random.randrange(4)}.md"
        listed = {d["source"]: d["id"] for d in self.http.get("/documents").json()["documents"]}
        word = None if name in listed and self.random.random() < 0.3 else self.word()
        self.documents.setdefault(name, {None}).add(word)
        if word:
            text = f"# {word}\n\n" + "".join(f"## {n}\n\nIt is {word}.\n\n" for n in range(6))
            self.http.put("/documents", params={"source": name}, content=text).raise_for_status()
        else:
            self.post("/documents/remove", ids=[listed[name]])
        self.documents[name] = {word}
        self.counts["edits" if word else "removals"] += 1
        time.sleep(0.2)

    def talk(self):
        session = f"talk-{self.random.randrange(2)}"
        if self.asked.get(session) and self.random.random() < 0.4:
            earlier = self.asked.pop(session)
            self.post(f"/clear/{session}")
            self.forgotten.update(earlier)
            self.counts["clears"] += 1
        else:
            question = f"Is {self.word()} a kettle?"
            self.post(
                "/ask", session_id=session, question=question, context=EMPTY | {"max_llm_calls": 0}
            )
            self.asked.setdefault(session, []).append(question)
            self.counts["answers"] += 1

    def approve(self):
        word = self.word()
        if self.post("/ask", session_id=word, question=f"Zxqv {word}?", context=EMPTY)["pending"]:
            self.approved.add(word)
            self.post(f"/resume/{word}", decision="approve")
            self.counts["approvals"] += 1

    def until_killed(self, action):
        with suppress(httpx.TransportError):
            while True:
                action()

    def check(self, client, old_documents):
        held = {each.source: each for each in client.documents()}
        assert old_documents <= held.keys()
        for name, allowed in self.documents.items():
            word = held[name].title if name in held else None
            assert word in allowed, f"{name} was lost, or is back"
            if word:
                found = self.post("/source", document=held[name].id, position=0)["passages"]
                assert [each["text"] for each in found] == [f"It is {word}."] * 6
            self.documents[name] = {word}
        for session in ("talk-0", "talk-1"):
            said = {message.content for message in client.messages(session_thread_id(session))}
            assert set(self.asked.get(session, ())) <= said
            assert not said & self.forgotten
        for word in self.approved:  # As a user would, who saw no reply.
            self.http.post(f"/resume/{word}", json={"decision": "approve"})
        self.approved.clear()


def plan(request):
    messages = request.json["messages"]
    word = re.search(r"Zxqv (\w+)", messages[1]["content"])[1]
    batch = [call("send", to=word), call("slow", label=word, seconds=0.3)]
    return 401 if messages[-1]["role"] == "tool" else batch


def wait_for_every_kind(counts):
    deadline = time.monotonic() + 120
    while not all(counts[kind] for kind in KINDS) and time.monotonic() < deadline:
        time.sleep(0.1)


def kill(server):
    for process in (parent := psutil.Process(server.process.pid), *parent.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            process.kill()


@pytest.mark.slow
def test_no_kill_loses_a_write_revives_a_deletion_or_repeats_a_call(tmp_path, capsys):
    counts, moments = Counter(), random.Random(15)
    with scripted_provider() as provider, ThreadPoolExecutor(3) as pool:
        provider.script(plan=plan)
        for number in range(KILLS // KILLS_PER_HOME):
            home, user = tmp_path / str(number), User(number, counts)
            with zipfile.ZipFile(PROJECT / "tests/public/format-1.zip") as archive:
                archive.extractall(home)  # So that the first write migrates it.
            environment = provider.environment | {"CITEWISE_HOME": str(home)}
            environment["CITEWISE_TOOLS"] = f"{PROJECT}/tests/support/own_tools.py:TOOLS"
            for life in range(KILLS_PER_HOME + 1):
                with (
                    running([*CITEWISE, "serve"], tmp_path, environment) as server,
                    httpx.Client(base_url=server.url, timeout=120) as user.http,
                    connect(server.url) as client,
                ):
                    user.check(client, {"kettle.md"})
                    if life < KILLS_PER_HOME:
                        actions = (user.change_a_document, user.talk, user.approve)
                        work = pool.map(user.until_killed, actions)
                        if life == KILLS_PER_HOME - 1:  # A busy machine gets little done by chance.
                            wait_for_every_kind(counts)
                        # The first life ends about when the index is migrated.
                        time.sleep(moments.uniform(0.02, 4 if life else 0.5))
                        kill(server)
                        list(work)
                        counts["kills"] += 1
            assert max(Counter(calls_made(home)).values(), default=1) == 1
            counts["tool calls"] += len(calls_made(home))
    with capsys.disabled():
        print(f"\n{dict(counts)}")
    assert all(counts[kind] for kind in KINDS)
