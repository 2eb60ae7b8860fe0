"""Overlapping requests of every kind on one server, against a model of what must remain."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from citewise import connect, session_thread_id
from tests.support.disk import files_holding
from tests.support.loopback import eventually
from tests.support.servers import CITEWISE, running

USERS, REQUESTS_EACH = 8, 150
# Questions go to an empty collection, so that no conversation quotes a document.
EMPTY = "empty"


class User:
    """It makes one request at a time, on its own sessions and files, so it knows their state."""

    def __init__(self, number, http):
        self.name, self.random, self.http = f"user{number}", random.Random(number), http
        self.documents, self.asked, self.erased = {}, {}, set()
        self.counts = Counter()

    def post(self, path, **body):
        return self.http.post(path, json=body).raise_for_status().json()

    def word(self):
        return f"w{self.random.getrandbits(80):020x}"

    def one_of_its(self, kind):
        return f"{self.name}-{kind}{self.random.randrange(4)}"

    def work(self):
        actions = (self.ask, self.ask, self.upload, self.remove, self.forget, self.chat)
        for _ in range(REQUESTS_EACH):
            (action := self.random.choice(actions))()
            self.counts[action.__name__] += 1

    def ask(self):
        session, word = self.one_of_its("talk"), self.word()
        reply = self.post("/ask", session_id=session, question=word, context={"collection": EMPTY})
        assert reply["status"] == "unknown"
        self.asked.setdefault(session, []).append(word)

    def chat(self):
        """A run without a thread, which ends in a deletion."""
        self.erased.add(word := self.word())
        messages = [{"role": "user", "content": word}]
        assert self.post("/v1/chat/completions", model=EMPTY, messages=messages)["choices"]

    def forget(self):
        session = self.one_of_its("talk")
        if session in self.asked and self.random.random() < 0.5:
            self.http.delete(f"/threads/{session_thread_id(session)}").raise_for_status()
        else:
            self.post(f"/clear/{session}")
        self.erased.update(self.asked.pop(session, ()))

    def upload(self):
        name, word = f"{self.one_of_its('note')}.md", self.word()
        text = f"# {word}\n\nIt is {word}."
        self.http.put("/documents", params={"source": name}, content=text).raise_for_status()
        self.erased.update(filter(None, [self.documents.get(name)]))
        self.documents[name] = word

    def remove(self):
        name = f"{self.one_of_its('note')}.md"
        listed = self.http.get("/documents", params={"name": name}).json()["documents"]
        removed = self.post("/documents/remove", ids=[each["id"] for each in listed])["removed"]
        assert removed == (name in self.documents)
        self.erased.update(filter(None, [self.documents.pop(name, None)]))


def check(server, users):
    documents = {name: word for user in users for name, word in user.documents.items()}
    asked = {session_thread_id(s): words for user in users for s, words in user.asked.items()}
    with connect(server.url) as client:
        assert {each.source: each.title for each in client.documents()} == documents
        for name, word in documents.items():
            assert f"It is {word}." in client.read(name).text
        assert sorted(thread.id for thread in client.threads(limit=1000)) == sorted(asked)
        for thread_id, words in asked.items():
            assert [message.content for message in client.messages(thread_id)][::2] == words


@pytest.mark.slow
def test_nothing_is_lost_and_nothing_comes_back(tmp_path, home, capsys):
    with (
        running([*CITEWISE, "serve"], tmp_path, {}) as server,
        httpx.Client(base_url=server.url, timeout=120) as http,
        ThreadPoolExecutor(USERS) as pool,
    ):
        http.put(f"/collections/{EMPTY}").raise_for_status()
        users = [User(number, http) for number in range(USERS)]
        list(pool.map(User.work, users))
        check(server, users)
        erased = [word for user in users for word in user.erased]
        eventually(lambda: not files_holding(home, *erased), seconds=300)
        assert "Traceback" not in server.output()
    with running([*CITEWISE, "serve"], tmp_path, {}) as server:
        check(server, users)
    with capsys.disabled():
        print(f"\n{dict(sum((user.counts for user in users), Counter()))}")
