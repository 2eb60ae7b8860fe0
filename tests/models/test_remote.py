import pytest

from citewise import Library, Settings
from citewise.errors import ModelError
from citewise.models.chat import make_chat_model
from tests.support.paths import write
from tests.support.provider import scripted_provider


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
        ("https://api.openai.com/v1", {"max_completion_tokens": 2048, "reasoning_effort": "none"}),
        ("https://api.deepseek.com/v1", {"max_tokens": 2048, "thinking": {"type": "disabled"}}),
        (
            "https://dashscope.aliyuncs.com/compatible-mode/v1",
            {"max_tokens": 2048, "enable_thinking": False},
        ),
    ],
)
def test_each_provider_gets_its_own_names_for_the_limit_and_for_thinking(url, body):
    settings = Settings(openai_base_url=url, thinking=False, extra_body='{"seed": 1}')
    assert make_chat_model(settings, "gpt-5-pro").extra_body == body | {"seed": 1}
