"""Who may call each route. A new route fails here until it is given its line."""

import asyncio
import re
import uuid

import httpx
import pytest

from citewise.store.conversations import examined
from tests.support.servers import KEYS

OPEN = r"GET /(|ok|info|metrics|docs|openapi\.json|web/.*)"
# The first line that fits gives the keys that are refused outright.
REFUSED = {
    r"\w+ /(store/.*|runs/batch)|POST /(threads/[^/]+/)?runs/crons.*|\w+ /runs/crons/.*": set(KEYS),
    r"\w+ /(model|(people|restrictions|questions|approved)(/.*)?|desk/settings)": set(KEYS),
    r"PUT /(documents|import)|POST /documents/(remove|moves)|(PUT|DELETE) /collections/.*": {
        "rita"
    },
    r"POST /assistants(/[^/]+/latest)?|(PATCH|DELETE) /assistants/.*": {"rita"},
    r"GET /assistants/.*|POST /assistants/(search|count|[^/]+/versions)": set(),
    r"\w+ /(threads|runs|mcp|a2a)(/.*)?": set(),  # Each key sees its own threads only.
    r"POST /(ask|resume/.*|clear/.*|search|source|embed|notices|read|v1/chat/completions)": set(),
    r"GET /desk|POST /(suggestions|grid|grid/cell|sources/missing)": set(),
    r"POST /(feedback/.*|search/exact|files/(answer|table|grid))|GET /files/conversation/.*": set(),
    r"GET /(me|notices|collections|documents(/.*)?|export|topics|v1/models.*)": set(),
}
BODY = {
    "graph_id": "agent",
    "assistant_id": str(uuid.uuid4()),
    "ids": [],
    "arriving": [],
    "version": 1,
    "schedule": "0 0 * * *",
}
BODY |= {"namespace": ["a"], "namespace_prefix": ["a"], "key": "k", "value": {}, "source": "a.md"}
BODY |= {"url": "http://127.0.0.1:9", "model": "m"}
BODY |= {"questions": ["a"], "question": "a"}
BODY |= {"text": "a", "query": "a", "document": str(uuid.uuid4())}
QUERY = {"source": "a.md", "key": "k", "namespace": "a", "revision": "r", "path": "p"}


@pytest.fixture
def http(team_server):
    with httpx.Client(base_url=team_server.url, timeout=60) as client:
        yield lambda name, *request, **more: client.request(
            *request, headers={"x-api-key": KEYS[name], "connection": "close"}, **more
        )


def body_for(operation, schemas):
    """Some routes refuse a field that they do not know."""
    named = re.search(r"schemas/(\w+)", str(operation.get("requestBody")))
    schema = schemas.get(named[1], {}) if named else {}
    if schema.get("additionalProperties") is False:
        return {name: value for name, value in BODY.items() if name in schema["properties"]}
    return BODY


def test_each_route_treats_each_kind_of_key_as_the_table_says(team_server, http):
    description = httpx.get(f"{team_server.url}/openapi.json").json()
    paths = description["paths"]
    routes = [f"{method.upper()} {path}" for path, found in paths.items() for method in found]
    wrong = []
    for route in (route for route in routes if not re.fullmatch(OPEN, route)):
        refused = next((keys for line, keys in REFUSED.items() if re.fullmatch(line, route)), None)
        assert refused is not None, f"{route} is new: say who may call it"
        method, path = re.sub(r"\{.*?\}", str(uuid.uuid4()), route.replace("{number}", "1")).split()
        operation = paths[route.split()[1]][method.lower()]
        body = body_for(operation, description["components"]["schemas"])
        for name in refused:
            reply = http(name, method, path, json=body, params=QUERY)
            wrong += [] if reply.status_code == 403 else [(route, name, reply.text)]
        if "collection" in str(operation.get("parameters")):
            reply = http("cook", method, path, json=body, params=QUERY | {"collection": "citewise"})
            wrong += [] if reply.status_code == 403 else [(route, "cook", reply.text)]
    assert not wrong, "\n".join(map(str, wrong))


def test_a_limited_key_changes_only_its_own_assistants(http):
    found = http("ada", "POST", "/assistants/search", json={"metadata": {"created_by": "system"}})
    shared = found.json()[0]
    path, change = f"/assistants/{shared['assistant_id']}", {"context": {"collection": "kitchen"}}
    assert http("cook", "PATCH", path, json=change).is_error
    assert http("cook", "POST", f"{path}/latest", json={"version": 1}).is_error
    assert http("cook", "DELETE", path).is_error
    assert http("ada", "GET", path).json() == shared
    own = http("cook", "POST", "/assistants", json={"graph_id": "agent"}).json()["assistant_id"]
    assert http("cook", "PATCH", f"/assistants/{own}", json=change).is_success
    assert http("cook", "DELETE", f"/assistants/{own}").is_success


def test_the_stored_owner_comes_from_the_key(team_server, http):
    thread = http("bob", "POST", "/threads", json={}).json()["thread_id"]
    forged = {"langgraph_auth_user_id": "ada"}
    run = {"assistant_id": "agent", "input": {"messages": ["hello"]}, "metadata": forged}
    assert http("bob", "POST", f"/threads/{thread}/runs/wait", json=run).is_success
    assert http("bob", "POST", f"/threads/{thread}/state", json={"values": {}}).is_success
    owners = {each.id: each.owner for each in asyncio.run(examined(team_server.home))}
    assert owners[thread] == "bob"
