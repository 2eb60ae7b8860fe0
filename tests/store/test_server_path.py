"""What the real qdrant-client sends to a server. The contract suite covers what comes of it."""

import pytest

from citewise import Library, Settings
from citewise.core.errors import StoreError, UsageError
from citewise.models.embedder import LocalEmbedder
from citewise.store import originals
from citewise.store.engine import KIND, all_of, among
from citewise.store.server_client import open_client
from citewise.store.sync import Upload
from tests.support.fakes import fake_library
from tests.support.paths import write

WRITES = ("PUT /points", "POST /points/delete", "PUT /points/vectors")


def test_writes_wait_go_in_order_and_are_paged(stand_in, docs):
    file = write(docs / "a.md", "\n\n".join(f"# {n}\n\nPart {n}." for n in range(300)))
    with Library(Settings(qdrant_url=stand_in.url, shards=6, replicas=3)) as library:
        library.ingest(docs, quick=True)
        write(file, "Shorter.")
        library.ingest(docs)
    [created] = [body for route, _, body in stand_in.requests if route == "PUT "]
    sizes = ("shard_number", "replication_factor", "write_consistency_factor")
    assert [created[name] for name in sizes] == [6, 3, 2]
    assert "hnsw_config" not in created, "the server's own HNSW settings apply"
    writes = [request for request in stand_in.requests if request[0] in WRITES]
    assert {route for route, _, _ in writes} == set(WRITES)
    assert {query for _, query, _ in writes} == {"wait=true&ordering=medium"}
    assert max(len(body.get("points", [])) for _, _, body in writes) == 256


def test_passing_trouble_is_retried_and_lasting_trouble_is_reported(stand_in, docs):
    with Library(Settings(qdrant_url=stand_in.url)) as library:
        stand_in.faults = [503, 429]
        assert library.ingest(write(docs / "a.md", "Text.")).added == 1
        stand_in.faults = [503] * 3
        with pytest.raises(StoreError, match="HTTP 503"):
            library.search("text")


def test_a_library_moves_to_a_server_without_embedding(examples, stand_in, tmp_path, monkeypatch):
    assert examples.export(tmp_path / "a.zip") == 5
    monkeypatch.delenv("CITEWISE_EMBEDDER")
    monkeypatch.delattr(LocalEmbedder, "embed_documents")
    with Library(Settings(qdrant_url=stand_in.url)) as library:
        assert library.restore(tmp_path / "a.zip").without_vectors == 0
        assert library.documents() == examples.documents()
        assert "24 months" in library.search("传感器的保修期是多久？")[0].text
    other = Settings(qdrant_url=stand_in.url, collection="other", query_prefix="query: ")
    with Library(other) as library, pytest.raises(UsageError, match="CITEWISE_EMBEDDER"):
        library.restore(tmp_path / "a.zip")


@pytest.mark.parametrize(
    ("url", "sent_to"),
    [
        ("https://host.invalid/qdrant", "https://host.invalid:443/qdrant"),
        ("http://host.invalid", "http://host.invalid:6333"),
        ("http://host.invalid:81/qdrant", "http://host.invalid:81/qdrant"),
    ],
)
def test_the_port_that_an_address_means(url, sent_to):
    assert open_client(url, Settings(qdrant_url=url))._client.rest_uri == sent_to


def test_a_password_in_the_address_is_sent_and_a_refusal_keeps_its_reason(stand_in):
    url = stand_in.url.replace("//", "//ann:p%40ss@") + "/behind-a-proxy"
    with fake_library(Settings(qdrant_url=url)) as library:
        assert library.documents() == []
        assert stand_in.headers["Authorization"] == "Basic YW5uOnBAc3M="
        for status, words in ((403, "refused.*why"), (429, "limiting requests.*why")):
            stand_in.faults = [status] * 3
            with pytest.raises(StoreError, match=words):
                library.documents()


@pytest.mark.parametrize(("version", "has_corpus"), [("1.18.2", False), ("1.19.0", True)])
def test_idf_leaves_out_deleted_points_where_it_can(stand_in, docs, version, has_corpus):
    stand_in.version = version
    with fake_library(Settings(qdrant_url=stand_in.url)) as library:
        library.ingest(write(docs / "a.md", "Kettle."))
        library.search("kettle")
    [asked] = [body for _, _, body in stand_in.requests if body.get("using") == "keywords"]
    assert ("corpus" in str(asked.get("params"))) == has_corpus


def test_an_empty_collection_made_by_hand_on_a_strict_server_is_used(stand_in, docs):
    stand_in.engine.create_collection("citewise", {}, {})
    stand_in.counts_exactly = False
    with fake_library(Settings(qdrant_url=stand_in.url)) as library:
        assert library.ingest(write(docs / "a.md", "Kettle.")).embedded == 1
        assert library.search("kettle")[0].text == "Kettle."


def test_an_old_server_is_named(stand_in, docs):
    stand_in.version = "1.9.7"
    with (
        fake_library(Settings(qdrant_url=stand_in.url)) as library,
        pytest.raises(StoreError, match=r"1\.13 or later, not 1\.9"),
    ):
        library.ingest(docs)


def test_the_catalogue_is_read_again_only_after_any_writer_has_changed_it(stand_in, docs):
    def readings():
        scrolls = (body for route, _, body in stand_in.requests if route == "POST /points/scroll")
        return sum("'document'" in str(body.get("filter")) for body in scrolls)

    settings = Settings(qdrant_url=stand_in.url)
    with fake_library(settings) as reader, fake_library(settings) as writer:
        for count, name in enumerate(("a.md", "b.md"), start=1):
            writer.ingest(write(docs / name, "Some words."))
            before = readings()
            assert [len(reader.documents()) for _ in range(3)] == [count] * 3
            assert readings() == before + 1
        writer.remove("a.md")
        assert [each.source for each in reader.documents()] == ["b.md"]


@pytest.mark.parametrize("spare", [0, 3])
def test_an_uploaded_file_outlasts_the_servers_disk(stand_in, tmp_path, monkeypatch, spare):
    def on(disk):
        return fake_library(Settings(qdrant_url=stand_in.url, home=tmp_path / disk))

    def parts_kept(library):
        where = all_of(among(KIND, ["original"]))
        return len(list(library.store(None).collection.scroll(where)))

    monkeypatch.setattr(originals, "_PART_BYTES", 8)
    data, place = b"The pump weighs 4 kg. OK" + b"!" * spare, Upload("uploads", "pump.md")
    with on("first") as library:
        library.upload(place, b"An earlier text, which is longer than the next one will be.", None)
        library.upload(place, data, None)
    with on("second") as library:
        [entry] = library.store(None).catalogue.entries()
        assert (library.store(None).originals.get(entry), parts_kept(library)) == (data, 4)
        library.store(None).passages.delete(KIND, ["original"])
        assert not library.store(None).originals.has(entry)
        assert library.upload(place, data, None).unchanged == 1
        assert library.store(None).originals.get(entry) == data
        library.remove_by_id([entry.id], None)
        assert parts_kept(library) == 0
