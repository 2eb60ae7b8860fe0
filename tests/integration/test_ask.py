"""POST /ask, /resume and /clear."""

from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import httpx
import pytest

from citewise import Answer, connect, session_thread_id
from tests.support.loopback import refusing
from tests.support.paths import EXAMPLES
from tests.support.provider import call, citing
from tests.support.servers import CITEWISE, citewise, langgraph_dev, running


def ask(server, session, question, **more):
    body = {"session_id": session, "question": question, **more}
    return httpx.post(f"{server.url}/ask", json=body, timeout=120)


def contents(server, session):
    with connect(server.url) as client:
        return [message.content for message in client.messages(session_thread_id(session))]


def on_disk(folder, text):
    files = (file for file in folder.rglob("*") if file.is_file() and file.name != "server.log")
    return [
        file.name
        for file in files
        if "index" not in file.parts and text.encode() in file.read_bytes()
    ]


def test_a_session_remembers_and_another_does_not(dev_server):
    reply = ask(dev_server, "甲/1", "Where is Kilnmoor Works?").json()
    assert (reply["session_id"], reply["question"]) == ("甲/1", "Where is Kilnmoor Works?")
    assert set(reply) == {"session_id", "question", *Answer.model_fields}
    ask(dev_server, "甲/2", "Where is Brackwater Radio?")
    assert "1987" in ask(dev_server, "甲/1", "When was it founded?").json()["answer"]
    thread = httpx.get(f"{dev_server.url}/threads/{reply['thread_id']}").json()
    assert (thread["metadata"]["graph_id"], len(thread["values"]["messages"])) == ("agent", 4)


def test_turns_sent_at_once_are_all_kept_in_pairs(dev_server):
    questions = ["hello", "thanks", "bye", "你好"]
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda text: ask(dev_server, "busy", text).json(), questions))
    said = contents(dev_server, "busy")
    assert dict(zip(said[::2], said[1::2], strict=True)) == {
        r["question"]: r["answer"] for r in replies
    }


@pytest.mark.parametrize("session", ["a/b/", "line\nbreak ?#%", "长" * 256])
def test_clearing_removes_the_text_from_the_disk(dev_server, session):
    secret = f"zebra{len(session)}quartz"
    ask(dev_server, session, f"What is {secret}?", context={"max_retries": 0})
    folder = dev_server.home.parent
    httpx.post(f"{dev_server.url}/clear/never-used").raise_for_status()  # It saves the thread list.
    assert len(on_disk(folder, secret)) >= 2
    reply = httpx.post(f"{dev_server.url}/clear/{quote(session)}", timeout=60).json()
    assert (reply["session_id"], set(reply)) == (session, {"session_id", "message"})
    assert (on_disk(folder, secret), contents(dev_server, session)) == ([], [])


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{", 422, "JSON"),
        (b'{"question": "Why?"}', 422, "session_id"),
        (b'{"session_id": "", "question": "Why?"}', 422, "session_id"),
        (b'{"session_id": "\\ud800", "question": "Why?"}', 422, "session_id"),
        (b'{"session_id": "%b", "question": "Why?"}' % (b"s" * 257), 422, "256"),
        (b'{"session_id": "s", "question": " "}', 400, "empty"),
        (b'{"session_id": "s", "question": "%b"}' % (b"w" * 2001), 400, "2,000"),
        (b'{"session_id": "s", "question": "Why?", "context": {"top_k": 0}}', 400, "top_k"),
        (
            b'{"session_id": "s", "question": "Why?", "context": {"collection": "../x"}}',
            400,
            "collection",
        ),
    ],
    ids=range(9),
)
def test_a_bad_request_gets_its_cause(dev_server, body, status, cause):
    json = {"content-type": "application/json"}
    reply = httpx.post(f"{dev_server.url}/ask", content=body, headers=json, timeout=60)
    assert (reply.status_code, cause in reply.json()["error"]["message"]) == (status, True)


def test_the_routes_are_in_the_openapi_page_with_examples(dev_server):
    spec = httpx.get(f"{dev_server.url}/openapi.json").json()
    assert {"/ask", "/clear/{session_id}", "/resume/{session_id}", "/threads"} <= set(spec["paths"])
    assert spec["components"]["schemas"]["AskRequest"]["properties"]["question"]["examples"]


def test_a_turn_that_waits_for_approval_says_so_and_can_be_resumed(model_server, provider):
    provider.script(
        plan=(
            [call("place_order", part="tips", count=2)],
            citing("An order for 2 tips was placed <An order>."),
        ),
    )
    waiting = ask(model_server, "shop/1", "Order two spare tips").json()
    assert (waiting["status"], waiting["pending"][0]["tool"]) == ("needs_approval", "place_order")
    url = f"{model_server.url}/resume/shop/1"
    assert httpx.post(url, timeout=60).status_code == 400
    done = httpx.post(url, json={"decision": "approve"}, timeout=60).json()
    assert (done["status"], done["question"]) == ("answered", "Order two spare tips")


@pytest.mark.slow
def test_an_outage_is_503_and_shows_no_address(tmp_path):
    with (
        refusing() as qdrant,
        running([*CITEWISE, "serve"], tmp_path, {"QDRANT_URL": qdrant}) as server,
    ):
        replies = ask(server, "s", "Why?"), httpx.get(f"{server.url}/documents")
    for reply in replies:
        assert (reply.status_code, reply.json()["error"]["code"]) == (503, "store_unavailable")
        assert qdrant not in reply.text
    assert qdrant in server.output()


@pytest.mark.slow
@pytest.mark.parametrize("command", ["citewise serve", "langgraph dev"])
def test_an_acknowledged_turn_survives_a_kill_and_is_shared_with_the_cli(tmp_path, command):
    def start():
        if command == "langgraph dev":
            return langgraph_dev(tmp_path)
        return running([*CITEWISE, "serve", EXAMPLES], tmp_path, {})

    with start() as server:
        assert ask(server, "kept", "Where is Kilnmoor Works?").is_success
        server.process.kill()
        server.process.wait()
    assert (
        "1987" in citewise("ask", "When was it founded?", "--session", "kept", cwd=tmp_path).stdout
    )
    with start() as server, connect(server.url) as client:
        assert [thread.title for thread in client.threads()] == ["Where is Kilnmoor Works?"]
        assert len(contents(server, "kept")) == 4
