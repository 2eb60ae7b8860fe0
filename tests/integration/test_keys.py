"""A server with keys: ada and bob may do anything; rita may only read, and only `kitchen`."""

import re
import uuid

import httpx
import pytest

from citewise import CitewiseError, Settings, connect
from citewise.answering.markdown import without_footer
from tests.support.loopback import eventually
from tests.support.provider import call
from tests.support.servers import KEYS, citewise

PUBLIC = {"/", "/ok", "/info", "/metrics", "/docs", "/openapi.json"}
QUESTION = "What is the safe's code?"
RUN = {"assistant_id": "agent", "input": {"messages": [{"role": "user", "content": QUESTION}]}}


@pytest.fixture
def http(team_server):
    team_server.provider.script()
    with httpx.Client(base_url=team_server.url, timeout=60) as client:

        def send(name, method, path, **request):
            return client.request(method, path, headers={"x-api-key": KEYS[name]}, **request)

        yield send


def routes_of(server):
    paths = httpx.get(f"{server.url}/openapi.json").json()["paths"]
    return [(method.upper(), path) for path, found in paths.items() for method in found]


def test_every_route_refuses_no_key_and_a_wrong_one(team_server):
    routes = [route for route in routes_of(team_server) if route[1] not in PUBLIC]
    assert {"/ask", "/documents", "/threads/search", "/mcp/", "/store/items"} <= {
        p for _, p in routes
    }
    studio = {"x-auth-scheme": "langsmith"}
    wrong = ({}, {"x-api-key": "wrong"}, {"authorization": "Bearer wrong"}, studio)
    with httpx.Client(base_url=team_server.url) as client:
        statuses = {
            (method, path, *headers): client.request(
                method, re.sub(r"\{.*?\}", str(uuid.uuid4()), path), headers=headers, json={}
            ).status_code
            for method, path in routes
            for headers in wrong
        }
        assert {route: status for route, status in statuses.items() if status != 401} == {}
        bearer = {"authorization": f"Bearer {KEYS['ada']}"}
        assert client.get("/me", headers=bearer).json()["name"] == "ada"
        assert client.post("/threads/search", headers=bearer, json={}).is_success


def test_no_route_lets_another_key_into_a_thread(team_server, http):
    asked = http("ada", "POST", "/ask", json={"session_id": "mine", "question": QUESTION}).json()
    thread, before = f"/threads/{asked['thread_id']}", asked["answer"]
    checkpoint = http("ada", "GET", f"{thread}/state").json()["checkpoint"]
    ids = asked | checkpoint
    body = RUN | {"metadata": {"owner": "bob"}, "values": RUN["input"], "checkpoint": checkpoint}
    body |= {
        "thread_id": ids["thread_id"],
        "thread_ids": [ids["thread_id"]],
        "run_ids": [ids["run_id"]],
    }
    for method, path in routes_of(team_server):
        if path.startswith(("/threads/", "/runs/cancel")) and "/stream/events" not in path:
            filled = re.sub(r"\{(.*?)\}", lambda name: ids.get(name[1]) or "x", path)
            assert "4711" not in http("bob", method, filled, json=body).text, (method, path)
    for taking in ({"if_exists": "do_nothing"}, {"if_exists": "raise"}):
        assert http(
            "bob", "POST", "/threads", json={"thread_id": ids["thread_id"], **taking}
        ).is_error
    assert ids["thread_id"] not in http("bob", "POST", "/threads/search", json={}).text
    assert http("bob", "POST", "/clear/mine").is_success
    own = http("bob", "POST", "/ask", json={"session_id": "mine", "question": "hello"}).json()
    assert own["thread_id"] != ids["thread_id"]
    messages = http("ada", "GET", f"{thread}/state").json()["values"]["messages"]
    assert [without_footer(message["content"]) for message in messages] == [QUESTION, before]


def test_a_reader_changes_nothing(http):
    kitchen = {"collection": "kitchen"}
    for method, path, request in (
        ("PUT", "/documents", {"params": kitchen | {"source": "a.md"}, "content": b"Text."}),
        ("POST", "/documents/remove", {"params": kitchen, "json": {"ids": []}}),
        ("POST", "/embed", {"params": kitchen | {"rebuild": True}}),
        ("PUT", "/import", {"params": kitchen}),
        ("POST", "/assistants", {"json": {"graph_id": "agent"}}),
    ):
        assert http("rita", method, path, **request).status_code == 403, path
    shared = http("ada", "POST", "/assistants", json={"graph_id": "agent"}).json()["assistant_id"]
    statuses = [
        http("rita", m, f"/assistants/{shared}", json={}).status_code
        for m in ("GET", "PATCH", "DELETE")
    ]
    assert statuses == [200, 403, 403]
    assert http("ada", "DELETE", f"/assistants/{shared}").is_success


def test_a_key_stays_in_its_collections_whatever_the_run_says(team_server, http):
    other = {"collection": "citewise"}
    assert http("rita", "GET", "/collections").json() == {
        "collections": ["kitchen"],
        "default": "kitchen",
        "pending_erasures": [],
    }
    for method, path in (("GET", "/documents"), ("GET", "/export"), ("POST", "/embed")):
        assert http("rita", method, path, params=other).status_code == 403
    for path, body in (
        ("/search", {"query": "code", **other}),
        ("/source", {"document": str(uuid.uuid4()), "quote": "", **other}),
        ("/ask", {"session_id": "s", "question": QUESTION, "context": other}),
    ):
        assert http("rita", "POST", path, json=body).status_code == 403
    posing = {"langgraph_auth_user": {"identity": "ada"}, "langgraph_auth_user_id": "ada"}
    for more in ({}, {"context": other}, {"config": {"configurable": other | posing}}):
        assert "4711" not in http("rita", "POST", "/runs/wait", json=RUN | more).text
    assert "4711" in http("ada", "POST", "/runs/wait", json=RUN).text

    thread = http("rita", "POST", "/ask", json={"session_id": "t", "question": QUESTION}).json()[
        "thread_id"
    ]
    search = {"queries": [{"text": QUESTION}]}
    jump = {"goto": "retrieve", "update": {"options": other, "search": search, "status": None}}
    reply = http(
        "rita",
        "POST",
        f"/threads/{thread}/runs/wait",
        json={"assistant_id": "agent", "command": jump},
    )
    assert reply.json()["error"]["code"] == "forbidden"

    team_server.provider.script(plan=([call("search_documents", query="code")], "NONE"))
    assert "4711" not in http("rita", "POST", "/runs/wait", json=RUN).text
    assert "kettle" in team_server.provider.prompt("plan")


def test_mcp_answers_as_its_caller(team_server):
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
    request["params"] = {"name": "agent", "arguments": RUN["input"]}
    for name, sees in (("ada", True), ("rita", False)):
        headers = {"x-api-key": KEYS[name], "accept": "application/json, text/event-stream"}
        reply = httpx.post(f"{team_server.url}/mcp", json=request, headers=headers, timeout=60)
        assert ("4711" in reply.text, "retrieval_score" in reply.text) == (sees, True)


def test_budgets_stop_at_the_ceilings(http):
    reply = http("bob", "POST", "/runs/wait", json=RUN | {"context": {"max_llm_calls": 50}}).json()
    assert "The server lowered max_llm_calls to 12." in reply["warnings"]


def test_too_many_waiting_runs_get_429_and_only_for_that_key(http):
    thread = http("bob", "POST", "/threads", json={}).json()["thread_id"]
    later = RUN | {"after_seconds": 600}
    replies = [http("bob", "POST", f"/threads/{thread}/runs", json=later) for _ in range(7)]
    assert [reply.status_code for reply in replies] == [200] * 6 + [429]
    hello = {"session_id": "limit", "question": "hello"}
    assert [http(name, "POST", "/ask", json=hello).status_code for name in ("bob", "ada")] == [
        429,
        200,
    ]
    http("bob", "DELETE", f"/threads/{thread}")
    assert http("bob", "POST", "/ask", json=hello).is_success


def test_the_client_uses_its_key_which_is_never_logged_stored_or_traced(team_server):
    with connect(team_server.url, settings=Settings(api_key=KEYS["bob"])) as client:
        answer = client.ask(QUESTION, session="default")
        assert len(client.messages(client.session_thread("default"))) == 2
    with connect(team_server.url) as client, pytest.raises(CitewiseError, match="CITEWISE_API_KEY"):
        client.documents()
    eventually(lambda: team_server.traces.finished(answer.run_id))
    stored = (file.read_bytes() for file in team_server.home.glob("conversations.*"))
    everything = b"".join([team_server.log.read_bytes(), *team_server.traces.bodies, *stored])
    assert b"-secret-key-" not in everything


def test_it_will_not_serve_other_machines_without_keys(tmp_path):
    result = citewise("serve", "--host", "0.0.0.0", cwd=tmp_path)
    assert (result.returncode, "CITEWISE_API_KEYS" in result.stderr) == (2, True)


def test_feedback_says_whose_ratings_it_looked_for(team_server, tmp_path):
    with connect(team_server.url, settings=Settings(api_key=KEYS["ada"])) as ada:
        ada.rate(ada.ask(QUESTION), True)
    with (
        connect(team_server.url, settings=Settings(api_key=KEYS["bob"])) as bob,
        pytest.raises(CitewiseError, match="“bob”, and a key sees only its own"),
    ):
        bob.save_feedback(tmp_path / "rated.jsonl")


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/search", {"query": "kettle"}),
        ("/search/exact", {"text": "kettle"}),
        ("/read", {"source": "kitchen.md"}),
    ],
)
def test_a_collection_counts_in_the_body_or_the_query_and_a_slip_is_refused(http, path, body):
    kitchen = {"collection": "kitchen"}
    assert "is red" in http("ada", "POST", path, json=body | kitchen).text
    assert "is red" in http("ada", "POST", path, json=body, params=kitchen).text
    refused = [
        http("rita", "POST", path, json=body | {"collection": "citewise"}),
        http("ada", "POST", path, json=body | kitchen, params={"collection": "citewise"}),
        http("ada", "POST", path, json=body | {"colection": "kitchen"}),
    ]
    assert [reply.status_code for reply in refused] == [403, 400, 422]
