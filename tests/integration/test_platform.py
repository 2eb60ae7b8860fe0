"""Deploying with the platform's own commands. Building an image needs Docker, and is not tested."""

import json
import sys
import tarfile
from pathlib import Path

import httpx
import pytest
from langgraph_cli.archive import create_archive
from langgraph_cli.config import validate_config_file

from citewise import connect
from citewise.store.conversations import FILE_NAME
from tests.support.loopback import eventually, serving
from tests.support.paths import PROJECT, write
from tests.support.servers import CITEWISE, KEYS, citewise, running

pytestmark = pytest.mark.slow

TENANT = "11111111-1111-1111-1111-111111111111"


def test_the_image_is_pinned_and_has_the_models_and_auth_and_no_sqlite(tmp_path):
    command = [Path(sys.executable).with_name("langgraph"), "dockerfile"]
    result = citewise(
        tmp_path / "Dockerfile", command=command, cwd=PROJECT, LANGGRAPH_CLI_NO_ANALYTICS=1
    )
    assert result.returncode == 0, result.stderr
    dockerfile = (tmp_path / "Dockerfile").read_text(encoding="utf-8")
    pinned = next(
        x for x in (PROJECT / "constraints.txt").read_text().split() if "langgraph-api==" in x
    )
    assert f":{pinned.partition('==')[2]}-py" in dockerfile
    assert ("warm_up()" in dockerfile, "LANGGRAPH_AUTH" in dockerfile) == (True, True)
    assert "checkpointer" not in dockerfile.lower()


def test_the_same_file_keeps_conversations_in_sqlite_under_langgraph_dev(dev_server):
    with connect(dev_server.url) as client:
        client.ask("How long is the warranty?", session="kept on disk")
    files = dev_server.home.glob(f"{FILE_NAME}*")
    assert any(b"How long is the warranty?" in file.read_bytes() for file in files)


def test_both_configurations_serve_the_same_graph_app_and_auth():
    configs = [
        json.loads((PROJECT / name).read_bytes()) for name in ("langgraph.json", "aegra.json")
    ]
    first, second = ((each["graphs"], each["http"]["app"], each["auth"]) for each in configs)
    assert first == second


def test_the_upload_for_a_remote_build_has_the_code_and_nothing_private(tmp_path):
    needed = ["langgraph.json", "pyproject.toml", "constraints.txt", "README.md", "LICENSE"]
    code = [f"src/citewise/server/{name}.py" for name in ("app", "auth", "graph")]
    for name in (".dockerignore", *needed, *code):
        write(tmp_path / name, (PROJECT / name).read_text(encoding="utf-8"))
    for name in (".env", "src/.env", "my-papers/a.md", ".demo/conversations.sqlite"):
        write(tmp_path / name, "private")
    config = tmp_path / "langgraph.json"
    with (
        create_archive(config, validate_config_file(config)) as (path, _, _),
        tarfile.open(path) as archive,
    ):
        assert sorted(each.name for each in archive if each.isfile()) == sorted(needed + code)


@pytest.mark.parametrize("host", ["10.1.2.3:8000", "[fd00::1]:8000", "docs.example.com"])
def test_a_health_probe_is_answered_for_any_host(dev_server, host):
    assert httpx.get(f"{dev_server.url}/ok", headers={"host": host}).status_code == 200
    assert httpx.get(f"{dev_server.url}/documents", headers={"host": host}).status_code == 403


@pytest.mark.parametrize("header", ["x-forwarded-for", "forwarded", "x-real-ip"])
@pytest.mark.parametrize("path", ["/documents", "/threads/search"])
def test_without_keys_a_relayed_caller_is_refused_whatever_its_host(dev_server, header, path):
    reply = httpx.post(dev_server.url + path, json={}, headers={header: "203.0.113.9"})
    assert (reply.status_code, "CITEWISE_API_KEYS" in reply.text) == (401, True)
    assert "This server has no keys" in dev_server.output()


@pytest.mark.parametrize(
    ("peer", "variant", "is_local"),
    [
        ("127.0.0.1", "local_dev", True),
        ("::ffff:127.0.0.1", "local_dev", True),
        ("192.168.1.7", "local_dev", False),
        ("127.0.0.1", "licensed", False),
    ],
)
def test_only_the_connection_proves_a_local_caller_and_an_image_has_none(
    monkeypatch, peer, variant, is_local
):
    from citewise.server.admission import is_from_this_machine

    monkeypatch.setenv("LANGSERVE_GRAPHS", "{}")
    monkeypatch.setenv("LANGSMITH_LANGGRAPH_API_VARIANT", variant)
    assert (
        is_from_this_machine({"client": (peer, 1), "headers": [(b"host", b"localhost")]})
        is is_local
    )


@pytest.fixture(scope="module")
def hosted(tmp_path_factory):
    """Under a prefix, with one key of ours and LangSmith's sign-in, as the platform sets it up."""

    def langsmith(request):
        seen.append(str(request.headers))
        given = request.headers["x-api-key"], request.headers["authorization"]
        is_member = given[0] == "members-key" or given[1] == "Bearer from-studio"
        member = {"tenant_id": TENANT, "user_id": "m1", "organization_id": TENANT}
        request.reply(200 if is_member else 401, json.dumps(member).encode())

    folder, seen = tmp_path_factory.mktemp("hosted"), []
    with serving(langsmith) as address:
        environment = {
            "CITEWISE_HOME": str(folder / "home"),
            "CITEWISE_API_KEYS": f"ada:{KEYS['ada']}",
            "CITEWISE_MAX_WAITING_RUNS": "1",
            "MOUNT_PREFIX": "/team/docs",
            "LANGGRAPH_AUTH_TYPE": "langsmith",
            "LANGSMITH_AUTH_ENDPOINT": address,
            "LANGSMITH_TENANT_ID": TENANT,
        }
        with running([*CITEWISE, "serve"], folder, environment) as server:
            server.url, server.seen = f"{server.url}/team/docs", seen
            yield server


def calling(server, **headers):
    return httpx.Client(
        base_url=server.url,
        headers={k.replace("_", "-"): v for k, v in headers.items()},
        timeout=60,
    )


def test_the_platforms_sign_in_and_our_keys_both_admit(hosted):
    studio = calling(
        hosted,
        authorization="Bearer from-studio",
        x_auth_scheme="langsmith",
        origin="https://smith.langchain.com",
    )
    for client in (
        studio,
        calling(hosted, x_api_key="members-key"),
        calling(hosted, x_api_key=KEYS["ada"]),
    ):
        assert client.post("/assistants/search", json={}).status_code == 200
        assert (
            client.post("/ask", json={"session_id": "s", "question": "Hello"}).json()["status"]
            == "chat"
        )
    for client in (
        calling(hosted),
        calling(hosted, x_auth_scheme="langsmith"),
        calling(hosted, x_api_key="guess"),
    ):
        assert (
            client.get("/documents").status_code,
            client.post("/threads", json={}).status_code,
        ) == (401, 401)
    assert not any(KEYS["ada"] in headers for headers in hosted.seen)
    assert "Callers need LangSmith's sign-in, or a key" in hosted.output()


def test_the_guards_hold_under_a_prefix(hosted):
    client = calling(hosted, x_api_key=KEYS["ada"])
    large = b"A line of a large upload.\n".ljust(3_000_000)
    assert client.put("/documents", params={"source": "a.txt"}, content=large).status_code == 200
    assert client.post("/threads", content=large).status_code == 413
    assert client.post("/threads", json={}, headers={"origin": "https://a.test"}).status_code == 403
    thread = client.post("/threads", json={}).json()["thread_id"]
    run = {"assistant_id": "agent", "input": {"messages": ["Hello"]}, "after_seconds": 600}
    codes = [client.post(f"/threads/{thread}/runs", json=run).status_code for _ in range(2)]
    assert codes == [200, 429]
    assert client.delete(f"/threads/{thread}").status_code == 204
    eventually(lambda: client.post("/runs/wait", json=run | {"after_seconds": 0}).is_success)


def test_the_page_works_under_a_prefix(hosted, visit):
    from playwright.sync_api import expect

    from tests.support.browser import ask

    page = visit(hosted)
    page.get_by_label("Your key").fill("members-key")
    page.keyboard.press("Enter")
    expect(ask(page, "Hello").locator(".answer")).to_be_visible()
