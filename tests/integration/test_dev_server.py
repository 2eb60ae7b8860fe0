"""`langgraph dev`, through the plain SDK and through ours."""

import httpx
import pytest
from langgraph_sdk import get_sync_client

from citewise import Answer, connect
from tests.support.loopback import eventually
from tests.support.servers import SECRETS, citewise
from tests.support.traces import API_KEY

STUDIO = "https://smith.langchain.com"


@pytest.fixture
def sdk(dev_server):
    with get_sync_client(url=dev_server.url, api_key=None) as sdk:
        yield sdk


def test_a_question_about_a_pdf_cites_its_page(sdk, dev_server):
    # Studio sends content as blocks.
    content = [{"type": "text", "text": "How much water did the orchard save?"}]
    output = sdk.runs.wait(
        None, "agent", input={"messages": [{"role": "user", "content": content}]}
    )
    assert set(output) == {"messages", *Answer.model_fields}
    [citation] = Answer.model_validate(output).citations
    assert (citation.source, citation.page) == ("field-trial.pdf", 3)
    assert output["messages"][-1]["content"].startswith(f"{output['answer']}\n\n---\n\n- [1] field")
    assert "verify: " in dev_server.output()
    assert "Blocking call" not in dev_server.output()


@pytest.mark.parametrize("given", [{}, {"messages": []}, {"question": "What?"}])
def test_input_without_a_message_gets_a_clear_reply(sdk, given):
    assert sdk.runs.wait(None, "agent", input=given)["error"]["code"] == "invalid_question"


def test_a_context_out_of_range_is_refused_by_name(sdk):
    with pytest.raises(Exception, match="max_retries"):
        sdk.runs.wait(None, "agent", input={"messages": ["hi"]}, context={"max_retries": 999})


def test_studio_gets_chat_input_described_context_and_labelled_edges(sdk):
    assistant = sdk.assistants.search(graph_id="agent")[0]["assistant_id"]
    schemas = sdk.assistants.get_schemas(assistant)
    assert list(schemas["input_schema"]["properties"]) == ["messages"]
    fields = schemas["context_schema"]["properties"]
    defaults = {name: field["default"] for name, field in fields.items()}
    assert (
        defaults.items()
        >= {"max_retries": 3, "score_threshold": 0.54, "top_k": 5, "max_llm_calls": 12}.items()
    )
    assert fields["answer_prompt"]["langgraph_nodes"] == ["generate"]
    assert all(field["description"] for field in fields.values())
    edges = sdk.assistants.get_graph(assistant)["edges"]
    labels = {(e["source"], e["target"]): e.get("data") for e in edges if e.get("conditional")}
    assert labels["grade", "rewrite"] == "weak"
    assert all(labels.values())


def test_every_node_is_traced_and_no_secret_is(dev_server):
    with connect(dev_server.url) as client:
        answer = client.ask("When was the maker of the ceramic tip founded?")
    runs = eventually(lambda: dev_server.traces.finished(answer.run_id))
    nodes = [run["name"] for run in runs if run.get("parent_run_id") == answer.run_id]
    assert " ".join(nodes) == "route retrieve grade rewrite retrieve grade generate verify"
    search = next(run for run in runs if run["run_type"] == "retriever")
    assert search["inputs"]["query"] == answer.original_query
    assert any("Kilnmoor" in found["page_content"] for found in search["outputs"]["documents"])
    sent = b"".join(dev_server.traces.bodies).decode()
    assert not [secret for secret in (API_KEY, *SECRETS.values()) if secret in sent]


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://elsewhere.example"},
        {"Origin": "https://elsewhere.example", "Content-Type": "text/plain"},
        {"Origin": "https://smith.langchain.com.elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Host": "rebound.example"},
        {"Host": "rebound.example", "Origin": "http://rebound.example"},
    ],
)
def test_other_sites_can_neither_read_nor_write(dev_server, sdk, headers):
    before = sdk.threads.count()
    for method, path in [
        ("GET", "/info"),
        ("POST", "/threads"),
        ("POST", "/search"),
        ("POST", "/mcp"),
    ]:
        reply = httpx.request(method, dev_server.url + path, headers=headers, content="{}")
        assert reply.status_code == 403
        assert "access-control-allow-origin" not in reply.headers
    assert sdk.threads.count() == before


def test_studio_and_the_servers_own_pages_connect(dev_server):
    asking = {
        "Origin": STUDIO,
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "content-type,x-auth-scheme",
        "Access-Control-Request-Private-Network": "true",
    }
    preflight = httpx.options(f"{dev_server.url}/threads/search", headers=asking)
    assert preflight.is_success
    assert preflight.headers["access-control-allow-private-network"] == "true"
    reply = httpx.post(f"{dev_server.url}/threads/search", headers={"Origin": STUDIO}, json={})
    assert (reply.status_code, reply.headers["access-control-allow-origin"]) == (200, STUDIO)
    own = httpx.post(
        f"{dev_server.url}/threads/search", headers={"Origin": dev_server.url}, json={}
    )
    assert own.is_success
    assert "/search" in httpx.get(f"{dev_server.url}/openapi.json").json()["paths"]


@pytest.mark.slow
def test_commands_go_through_the_server_that_owns_the_folder(dev_server, sdk, tmp_path):
    owned = {"cwd": tmp_path, "CITEWISE_HOME": dev_server.home}
    asked = citewise("ask", "上海的住宿标准是多少？", "--json", **owned)
    assert sdk.threads.get(Answer.model_validate_json(asked.stdout).thread_id)
    assert "PPR-9087" in citewise("search", "9087", **owned).stdout
    assert (
        "25 euros" in citewise("ask", "repair cost", "--url", dev_server.url, cwd=tmp_path).stdout
    )
    assert "0 added" in citewise("ingest", dev_server.home.parent / "docs", **owned).stdout
    assert "field-trial.pdf" in citewise("list", **owned).stdout
    refused = citewise("serve", **owned)
    assert refused.returncode == 1
    assert f"in use by the server at {dev_server.url}" in refused.stderr
