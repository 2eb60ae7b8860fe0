"""The same graph and client on two Aegra instances."""

import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from citewise import Settings, connect
from tests.support.aegra import instances
from tests.support.loopback import eventually
from tests.support.provider import call, citing, scripted_provider
from tests.support.servers import KEYS

pytestmark = pytest.mark.aegra

NO_MODEL = {"max_llm_calls": 0}


@pytest.fixture(scope="module")
def provider():
    with scripted_provider() as provider:
        yield provider


@pytest.fixture(scope="module")
def servers(tmp_path_factory, provider):
    quick_takeover = {
        "LEASE_DURATION_SECONDS": "8",
        "HEARTBEAT_INTERVAL_SECONDS": "2",
        "REAPER_INTERVAL_SECONDS": "2",
    }
    settings = provider.environment | quick_takeover | {"CITEWISE_APPROVE_TOOLS": "calculator"}
    with instances(tmp_path_factory.mktemp("aegra"), **settings) as servers:
        yield servers


def client_of(server, name="ada"):
    return connect(server.url, settings=Settings(api_key=KEYS[name]))


def post(server, path, name="ada", **body):
    return httpx.post(server.url + path, json=body, headers={"x-api-key": KEYS[name]}, timeout=120)


def ask(server, session, question, name="ada", context=NO_MODEL):
    return post(server, "/ask", name, session_id=session, question=question, context=context)


def test_the_client_streams_searches_lists_and_deletes(servers):
    with client_of(servers[0]) as client:
        *steps, answer = client.stream("上海的住宿标准是多少？", context=NO_MODEL | {"top_k": 2})
        assert [step.step for step in steps] == ["route", "retrieve", "grade", "generate", "verify"]
        assert ("六百五十元" in answer.answer, len(answer.passages)) == (True, 2)
        assert client.messages(answer.thread_id)[1].citations == answer.citations
        assert answer.thread_id in [thread.id for thread in client.threads()]
        assert (len(client.search("warranty", 2)), len(client.documents())) == (2, 5)
        client.delete_thread(answer.thread_id)
        assert client.ask("hello", thread_id=answer.thread_id).error.code == "unknown_thread"
    assert "<title>citewise" in httpx.get(servers[0].url).text


def test_a_conversation_begun_on_one_goes_on_on_the_other(servers):
    ask(servers[0], "shared", "Where is Kilnmoor Works?")
    assert "1987" in ask(servers[1], "shared", "When was it founded?").json()["answer"]
    assert post(servers[0], "/clear/shared").is_success
    with client_of(servers[1]) as client:
        assert client.messages(client.session_thread("shared")) == []


def test_background_runs_on_one_thread_are_put_in_order(servers):
    questions = ["How long is the warranty?", "hello", "How much is a repair?", "bye"]
    with client_of(servers[0]) as client:
        thread = client.create_thread().id
        for n, question in enumerate(questions):
            run = {"assistant_id": "agent", "input": {"messages": [question]}, "context": NO_MODEL}
            post(servers[n % 2], f"/threads/{thread}/runs", **run).raise_for_status()
        eventually(lambda: len(client.messages(thread)) == 8, 60)
        assert [each.content for each in client.messages(thread)[::2]] == questions
        eventually(lambda: post(servers[0], f"/feedback/{thread}", helpful=True).is_success, 20)
        assert client.messages(thread)[-1].feedback.helpful


def test_turns_sent_to_both_at_once_are_all_kept(servers):
    questions = ["hello", "How long is the warranty?", "bye", "How much is a repair?"]
    with ThreadPoolExecutor(4) as pool:
        replies = list(
            pool.map(lambda n: ask(servers[n % 2], "busy", questions[n]).json(), range(4))
        )
    with client_of(servers[0]) as client:
        said = [message.content for message in client.messages(replies[0]["thread_id"])]
    assert dict(zip(said[::2], said[1::2], strict=True)) == {
        r["question"]: r["answer"] for r in replies
    }


def test_approval_is_asked_on_one_and_given_on_the_other(servers, provider):
    provider.script(
        plan=([call("calculator", expression="17 * 3")], citing("It is 51 <51>.")),
    )
    assert (
        ask(servers[0], "sum", "What is 17 times 3?", context={}).json()["status"]
        == "needs_approval"
    )
    assert "51" in post(servers[1], "/resume/sum", decision="approve").json()["answer"]


def test_keys_hold(servers):
    thread = ask(servers[0], "private", "How long is the warranty?").json()["thread_id"]
    for path in ("/threads/search", "/ask", "/search", f"/threads/{thread}/history"):
        assert httpx.post(servers[1].url + path, json={}).status_code == 401
    assert post(servers[1], f"/threads/{thread}/history", "bob").status_code in (403, 404)
    assert thread not in post(servers[1], "/threads/search", "bob").text
    escape = {"collection": "citewise"}
    assert ask(servers[1], "s", "How long is the warranty?", "rita", escape).status_code == 403
    assert post(servers[1], "/assistants", "rita", graph_id="agent").status_code == 403
    later = {"assistant_id": "agent", "input": {"messages": [{"role": "user", "content": "hi"}]}}
    assert post(servers[0], f"/threads/{thread}/runs/wait", "bob", **later).status_code in (
        403,
        404,
    )
    assert [post(servers[0], "/runs/wait", "bob", **later).status_code for _ in range(7)] == [
        200
    ] * 7


def test_killing_one_in_mid_run_loses_no_acknowledged_turn(servers, provider):
    """Last, as it leaves one instance."""
    first = ask(servers[0], "kept", "Where is Kilnmoor Works?").json()
    release = threading.Event()
    provider.script(plan=(lambda _: release.wait(60) and None, 400))
    logged = [server.output().count("grade: ") for server in servers]
    with ThreadPoolExecutor() as pool:
        cut = pool.submit(
            ask, servers[0], "kept", "How long is the warranty on a sensor?", context={}
        )
        eventually(lambda: "plan" in provider.steps)
        # Either instance may have taken the run from the queue.
        busy = servers[1].output().count("grade: ") > logged[1]
        assert busy != (servers[0].output().count("grade: ") > logged[0])
        servers[busy].process.kill()
        release.set()
        cut.exception()
    with client_of(servers[not busy]) as client:
        eventually(lambda: "24 months" in client.messages(first["thread_id"])[-1].content)
        assert client.messages(first["thread_id"])[1].content == first["answer"]
        assert (
            client.ask("How much is a repair?", session="kept", context=NO_MODEL).status
            == "answered"
        )
