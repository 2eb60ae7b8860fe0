import asyncio
import json

import pytest
from langchain_core.messages import HumanMessage

from citewise import Library, Settings, connect
from citewise.agent.loop.asking import calls_in
from citewise.agent.state import ChatMessage
from citewise.agent.tools.calculator import calculator
from citewise.agent.transcript import as_the_model_said
from citewise.core.errors import ChatError, ModelError
from citewise.models.chat import make_chat_model
from citewise.models.completions import get_reply
from citewise.models.providers import context_tokens
from citewise.models.remote_embedder import RemoteEmbedder
from tests.support.fakes import STRONG, fake_library
from tests.support.paths import write
from tests.support.provider import call, judging, scripted_provider, stream

OPENAI = {"max_completion_tokens": 32_000, "reasoning_effort": "none"}


@pytest.fixture
def provider():
    with scripted_provider() as provider:
        yield provider


def vectors(request):
    texts = request.json["input"]
    rows = [{"index": n, "embedding": [1.0, float("penguin" in t)]} for n, t in enumerate(texts)]
    return {"data": rows} if len(texts) <= 10 else 400


def test_remote_embeddings_use_their_own_key_and_small_batches_of_text(provider, docs, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-the-chat-provider")
    provider.script(embed=vectors)
    write(
        docs / "a.md",
        "\n\n".join(f"## {n}\n\nAbout {'penguins' if n == 7 else 'ice'}." for n in range(25)),
    )
    with Library(Settings(embedder="e", embedder_url=f"{provider.url}/v1")) as library:
        assert library.ingest(docs).passages == 25
        assert library.search("penguin")[0].heading == "7"
    assert {request["key"] for request in provider.requests["embed"]} == {"Bearer none"}


@pytest.mark.parametrize("reply", [401, {}, {"data": []}, {"data": None}])
def test_a_refusal_or_an_empty_200_is_explained(provider, docs, reply):
    provider.script(embed=reply)
    settings = Settings(embedder="e", embedder_url=f"{provider.url}/v1", embedder_api_key="hunter2")
    with Library(settings) as library, pytest.raises(ModelError, match="EMBEDDER_URL") as raised:
        library.ingest(write(docs / "a.md", "Text."))
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("url", "body"),
    [
        ("https://api.openai.com/v1", OPENAI),
        ("https://eu.api.openai.com/v1", OPENAI),
        ("https://ours.openai.azure.com/openai/v1", OPENAI),
        ("https://api.deepseek.com/v1", {"max_tokens": 32_000, "thinking": {"type": "disabled"}}),
        (
            "https://dashscope.aliyuncs.com/compatible-mode/v1",
            {"max_tokens": 32_000, "enable_thinking": False},
        ),
    ],
)
def test_each_provider_gets_its_own_names_for_the_limit_and_for_thinking(url, body):
    settings = Settings(openai_base_url=url, thinking=False, extra_body='{"seed": 1}')
    assert make_chat_model(settings, "gpt-5-pro").extra_body == body | {"seed": 1}


def test_remote_embeddings_get_prefixes_and_extra_fields_and_are_put_in_order(provider):
    provider.script(embed=lambda request: {"data": vectors(request)["data"][::-1]})
    settings = Settings(embedder="multilingual-e5-large", embedder_extra_body='{"truncate": true}')
    found = RemoteEmbedder(settings, f"{provider.url}/v1").embed_documents(["ice", "penguin"])
    [request] = provider.requests["embed"]
    assert (request["input"][0], request["truncate"]) == ("passage: ice", True)
    assert found == [[1, 0], [1, 1]]


def test_a_collection_embedded_without_prefixes_goes_on_so_until_it_is_rebuilt(provider, docs):
    provider.script(embed=vectors)
    named = {"embedder": "e5-small", "embedder_url": f"{provider.url}/v1"}
    with Library(Settings(**named, query_prefix="", passage_prefix="")) as library:
        library.ingest(write(docs / "a.md", "A penguin."))
    with Library(Settings(**named)) as library:
        for sent in ("penguin", "query: penguin"):
            provider.script(embed=vectors)
            assert library.search("penguin")[0].text == "A penguin."
            assert provider.requests["embed"][0]["input"] == [sent]
            library.rebuild()


def refusal(message):
    return lambda request: request.reply(400, json.dumps({"error": {"message": message}}).encode())


def reply_from(provider, name, messages=None, tools=(), **settings):
    settings = Settings(openai_base_url=f"{provider.url}/v1", **settings)
    model = make_chat_model(settings, name)
    return asyncio.run(get_reply(model, messages or [HumanMessage("Hi")], settings, tools))


def test_gpt_6_is_told_not_to_reason_only_when_it_has_tools(provider):
    provider.script(other="OK")
    for tools in ([], [calculator]):
        reply_from(provider, "gpt-6-luna", tools=tools)
    assert [sent.get("reasoning_effort") for sent in provider.requests["other"]] == [None, "none"]


@pytest.mark.parametrize(
    ("message", "tools", "thinking", "field", "value"),
    [
        ("Use 'max_completion_tokens' instead.", [], True, "max_completion_tokens", 2048),
        ("Set reasoning_effort to 'none'.", [calculator], True, "reasoning_effort", "none"),
        ("reasoning_effort does not support 'none'.", [], False, "reasoning_effort", None),
    ],
)
def test_a_refused_field_is_sent_the_other_way(provider, message, tools, thinking, field, value):
    provider.script(other=(refusal(message), "OK"))
    assert reply_from(provider, "deployment", tools=tools, thinking=thinking).text == "OK"
    first, second = (sent.get(field) for sent in provider.requests["other"])
    assert first != second == value


def test_a_refusal_that_nothing_cures_is_reported(provider):
    provider.script(other=refusal("No reasoning_effort will do."))
    with pytest.raises(ChatError, match="HTTP 400"):
        reply_from(provider, "gpt-6-luna", tools=[calculator])
    assert len(provider.steps) == 2


def test_geminis_signature_goes_back_with_its_tool_call(provider):
    signature = {"google": {"thought_signature": "abc"}}
    signed = {"index": 0, "id": "c", "function": call("calculator"), "extra_content": signature}
    provider.script(other=(lambda r: stream(r, [{"tool_calls": [signed]}], "tool_calls"), "OK"))
    calls = calls_in(reply_from(provider, "gemini", tools=[calculator]).message)
    replayed = [as_the_model_said(ChatMessage(type="ai", calls=calls))]
    reply_from(provider, "gemini", [HumanMessage("Hi"), *replayed], [calculator])
    assert (
        provider.requests["other"][1]["messages"][1]["tool_calls"][0]["extra_content"] == signature
    )


@pytest.mark.parametrize(
    ("name", "pages", "size"),
    [
        ("m", {}, 4096),
        ("gpt-oss:20b", {}, 4096),
        ("gpt-6-luna", {}, 96_000),
        ("m", {"/v1/models": {"data": [{"id": "m", "max_model_len": 9000}]}}, 9000),
        (
            "hf.co/a/b",
            {
                "/v1/models": {"data": [{"id": "hf.co/a/b", "owned_by": "a"}]},
                "/api/ps": {"models": [{"name": "hf.co/a/b", "context_length": 16384}]},
            },
            16384,
        ),
        (
            "m",
            {
                "/v1/models": {"data": [{"id": "x.gguf", "owned_by": "llamacpp"}]},
                "/props": {"default_generation_settings": {"n_ctx": 8192}},
            },
            8192,
        ),
    ],
)
def test_the_context_size_is_the_setting_or_the_servers_or_a_default(provider, name, pages, size):
    provider.pages = pages
    model = {"model": name, "openai_base_url": f"{provider.url}/v1"}
    assert context_tokens(Settings(**model)) == size
    assert context_tokens(Settings(**model, context_tokens=2000)) == 2000


def test_a_judge_on_another_server_does_not_get_the_writers_key(provider, docs):
    with scripted_provider() as other:
        provider.script(plan="The lid is coloured red [1].")
        other.script(judge=judging(True))
        writer = {"model": "w", "openai_base_url": f"{provider.url}/v1", "openai_api_key": "secret"}
        settings = Settings(**writer, judge_model="j", judge_url=f"{other.url}/v1")
        with fake_library(settings) as library, connect(library=library) as client:
            client.ingest(write(docs / "a.md", "The lid is red."))
            library.reranker.scores = {"lid": STRONG}
            assert client.ask("What colour is the lid?").answer == "The lid is coloured red. [1]"
    [request] = other.requests["judge"]
    assert (request["model"], request["key"], provider.steps) == ("j", "Bearer none", ["plan"])
