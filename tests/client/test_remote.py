import pytest

from citewise import Settings, connect
from citewise.client.discovery import announced, find_server
from citewise.core.errors import ServerError, UsageError
from tests.support.loopback import refusing, serving
from tests.support.paths import write


def test_an_unreachable_server_is_a_failed_answer():
    with refusing() as url, connect(url) as client:
        answer = client.ask("hello")
    assert (answer.status, answer.error.code) == ("failed", "server_unavailable")
    assert url in answer.error.message


@pytest.mark.parametrize(
    ("status", "body"), [(200, b"<html></html>"), (200, b"{}"), (200, b""), (404, b""), (500, b"")]
)
def test_something_else_at_the_address_is_explained(status, body):
    with serving(lambda request: request.reply(status, body)) as url, connect(url) as client:
        assert client.ask("hello").error.code == "server_unavailable"
        with pytest.raises(ServerError, match="Check the URL"):
            client.search("hello")


@pytest.mark.parametrize("key", [None, "our-key"])
def test_only_the_citewise_key_is_sent(monkeypatch, key):
    monkeypatch.setenv("LANGSMITH_API_KEY", "not-for-this-server")
    sent = []

    def respond(request):
        sent.append(request.headers["x-api-key"])
        request.reply(200, b"[]")

    with serving(respond) as url, connect(url, settings=Settings(api_key=key)) as client:
        client.threads()
    assert sent == [key]


def test_a_url_without_a_scheme_is_a_usage_error():
    with pytest.raises(UsageError, match="in full"):
        connect("localhost:2024")


def test_a_server_is_found_only_while_it_lives(home):
    assert find_server(home) is None
    with announced(home, "http://127.0.0.1:1"):
        assert find_server(home) == "http://127.0.0.1:1"
    write(home / "server.url", "http://127.0.0.1:1")  # As a killed server leaves it.
    assert find_server(home) is None


def test_a_file_that_a_gateway_refuses_for_its_size_does_not_end_the_ingest(docs):
    def gateway(request):
        if len(request.body()) > 100:
            return request.reply(413, b"<html>Too large</html>")
        return request.reply(200, b'{"documents": [], "added": 1, "without_vectors": 0}')

    write(docs / "a.md", "Long. " * 50)
    write(docs / "b.md", "Short.")
    with serving(gateway) as url, connect(url) as client:
        report = client.ingest(docs, quick=True)
    assert (report.added, [each.source for each in report.failed]) == (1, ["a.md"])
    assert "25 MB" in report.failed[0].reason
