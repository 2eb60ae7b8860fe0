"""Ingesting, listing and removing are the same in this process and through a server."""

import uuid

import httpx
import pytest

from citewise import connect
from citewise.core.errors import UsageError
from tests.support.loopback import eventually
from tests.support.paths import write

QUESTION = "How long does the kettle take to boil?"


@pytest.fixture(params=["in process", "server"])
def client(request):
    url = request.getfixturevalue("dev_server").url if request.param == "server" else None
    with connect(url, collection=f"test-{uuid.uuid4().hex}") as client:
        yield client


def counts(report):
    return report.added, report.updated, report.removed, report.unchanged, len(report.failed)


@pytest.mark.slow
def test_a_folder_is_followed_through_its_changes(client, docs):
    kettle = write(docs / "厨房 #1/kettle&co.md", "The kettle takes four minutes to boil.")
    other = write(docs / "toaster.md", "The toaster has two slots.")
    write(docs / "old.pages", "")
    write(docs / "broken.pdf", "")
    assert counts(client.ingest(docs)) == (2, 0, 0, 0, 2)
    assert [(d.source, d.state) for d in client.documents()] == [
        ("broken.pdf", "failed"),
        ("toaster.md", "ready"),
        ("厨房 #1/kettle&co.md", "ready"),
    ]
    write(kettle, "The kettle takes nine minutes to boil.")
    assert counts(client.ingest(docs)) == (0, 1, 0, 1, 2)
    other.rename(docs / "grill.md")
    report = client.ingest(docs, quick=True)
    assert (counts(report), report.without_vectors) == ((1, 0, 1, 1, 2), 0)
    assert "nine minutes" in client.ask(QUESTION).answer
    assert client.ask(QUESTION, context={"within": "grill.md"}).status == "unknown"
    assert client.ask(QUESTION, context={"within": "typo.md"}).error.code == "usage"
    assert [p.source for p in client.search("kettle", within="grill.md")] == ["grill.md"]
    assert [d.source for d in client.remove("kettle&co.md")] == ["厨房 #1/kettle&co.md"]
    assert client.ask(QUESTION).status == "unknown"
    assert client.rebuild().embedded == 0
    with pytest.raises(UsageError, match="no file or folder"):
        client.remove("kettle&co.md")
    with pytest.raises(UsageError, match="Check the path"):
        client.ingest(docs / "typo")


def test_an_unknown_collection_is_named(client):
    answer = client.ask(QUESTION)
    assert (answer.status, "There is no collection" in answer.warnings[0]) == ("unknown", True)


def test_an_answer_warns_while_vectors_are_missing(docs):
    with connect() as client:
        client.ingest(write(docs / "a.md", "The kettle takes four minutes to boil."), quick=True)
        answer = client.ask(QUESTION)
        assert (answer.status, "no dense vectors" in answer.warnings[0]) == ("answered", True)
        client.embed()
        assert client.ask(QUESTION).warnings == []


def test_the_server_follows_its_folder(dev_server):
    file = dev_server.home.parent / "docs" / "kettle.md"
    with connect(dev_server.url) as client:

        def texts():
            return [p.text for p in client.search("kettle") if p.source == "kettle.md"]

        for text in ("The kettle is red.", "The kettle is blue."):
            write(file, text)
            eventually(lambda text=text: texts() == [text])
        file.unlink()
        eventually(lambda: not texts())


def test_an_upload_names_no_path_that_the_server_opens(dev_server, tmp_path):
    secret = write(tmp_path / "secret.md", "The code is 4711.")
    url, place = f"{dev_server.url}/documents", {"collection": "paths", "root": str(tmp_path)}
    for source in (str(secret), "../secret.md", "a//b.md"):
        assert httpx.put(url, params=place | {"source": source}).status_code == 400
    reply = httpx.put(url, params=place | {"source": "secret.md"}, content=b"The code is unknown.")
    assert reply.json()["added"] == 1
    kept = [file for file in (dev_server.home / "originals/paths").rglob("*") if file.is_file()]
    assert [file.read_bytes() for file in kept] == [b"The code is unknown."]
    with connect(dev_server.url, collection="paths") as client:
        assert [passage.text for passage in client.search("code")] == ["The code is unknown."]
        client.remove("secret.md")
    assert not kept[0].exists()


@pytest.mark.parametrize("chunked", [False, True])
def test_an_oversized_request_is_refused(dev_server, chunked):
    body = b" " * 2_000_001
    reply = httpx.post(f"{dev_server.url}/search", content=iter([body]) if chunked else body)
    assert (reply.status_code, reply.json()["error"]["code"]) == (413, "too_large")


def test_an_export_is_imported_with_its_vectors(client, docs, tmp_path, monkeypatch):
    client.ingest(write(docs / "a.md", "The kettle takes four minutes to boil."))
    assert client.export(tmp_path / "backup.zip") == 1
    before = client.search("水壶")
    client.remove("a.md")
    report = client.restore(tmp_path / "backup.zip")
    assert (report.added, report.embedded, report.without_vectors) == (1, 0, 0)
    assert client.search("水壶") == before != []
    assert client.restore(tmp_path / "backup.zip").unchanged == client.ingest(docs).unchanged == 1
    for wrong, message in ((docs / "a.md", "damaged"), (docs / "typo", "Check the path")):
        with pytest.raises(UsageError, match=message):
            client.restore(wrong)
    with pytest.raises(UsageError, match="Cannot write"):
        client.export(docs / "no/such.zip")
