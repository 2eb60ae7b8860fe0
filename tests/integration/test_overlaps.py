"""Actions that overlap on a real server."""

import uuid
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.support.loopback import eventually
from tests.support.own_tools import calls_made
from tests.support.provider import call

ASK = "Zxqv the wibble?"


@pytest.fixture
def post(model_server):
    with httpx.Client(base_url=model_server.url, timeout=60) as http:
        yield lambda path, **body: http.post(path, json=body)


def plans(provider, *batches):
    provider.script(plan=(*batches, "NONE"))


def test_two_approvals_at_once_run_one_call(provider, model_server, post):
    plans(provider, [call("slow", label="first", seconds=1)], [call("send", to="unseen")])
    post("/ask", session_id="twice", question=ASK)
    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(lambda _: post("/resume/twice", decision="approve"), "ab"))
    [late] = [reply for reply in replies if reply.is_error]
    assert "was run" in late.json()["error"]["message"]
    assert "send unseen" not in calls_made(model_server.home)


def test_resuming_a_turn_that_is_running_gives_its_answer(provider, model_server, client, post):
    plans(provider, [call("slow", label="joined", seconds=2)])
    thread = client.ask(ASK, session="joined").thread_id
    post(f"/threads/{thread}/runs", assistant_id="agent", command={"resume": "approve"})
    eventually(lambda: "slow joined" in calls_made(model_server.home))
    reply = post("/resume/joined", decision="reject").json()
    assert (reply["error"], "was run" in reply["warnings"][-1]) == (None, True)
    assert calls_made(model_server.home).count("slow joined") == 1


@pytest.mark.parametrize("by_route", [True, False])
def test_a_deletion_outlasts_the_run(provider, model_server, client, post, by_route):
    name = uuid.uuid4().hex
    plans(provider, [call("slow", label=name, seconds=2)])
    thread = client.ask(f"Zxqv {name}?", session=name).thread_id
    post(f"/threads/{thread}/runs", assistant_id="agent", command={"resume": "approve"})
    eventually(lambda: f"slow {name}" in calls_made(model_server.home))
    post(f"/clear/{name}") if by_route else client.delete_thread(thread)
    client.ask("hello", session=name)
    assert [message.content for message in client.messages(thread)][::2] == ["hello"]
    files = (f for f in model_server.home.rglob("*") if f.suffix in (".pckl", ".sqlite"))
    assert not [file for file in files if f"Zxqv {name}".encode() in file.read_bytes()]


def test_deletions_and_renames_at_once_touch_no_other_thread(model_server, post):
    ids = [post("/threads", metadata={"n": n}).json()["thread_id"] for n in range(36)]
    with httpx.Client(base_url=f"{model_server.url}/threads", timeout=60) as http:

        def change(n):
            if n % 3 == 0:
                return http.patch(ids[n], json={"metadata": {"renamed": n}})
            return http.delete(ids[n]) if n % 3 == 1 else http.get(ids[n])

        with ThreadPoolExecutor(12) as pool:
            assert all(reply.is_success for reply in pool.map(change, range(36)))
        left = [http.get(key).json().get("metadata") for key in ids]
    made = [{"n": n, "owner": "local"} for n in range(36)]
    assert left == [[made[n] | {"renamed": n}, None, made[n]][n % 3] for n in range(36)]
