"""One suite for every engine. Set TEST_QDRANT_URL (and TEST_QDRANT_API_KEY) to add a server."""

import hashlib
import os
import uuid

import pytest
from langchain_qdrant import RetrievalMode
from qdrant_client import QdrantClient, models

from citewise import Library, Settings
from citewise.errors import IndexMismatchError, UsageError
from citewise.library import stamp, sync
from citewise.library.connection import open_client
from citewise.library.store import Store
from citewise.models.embedder import LocalEmbedder
from citewise.progress import LoggedProgress
from tests.support.paths import EXAMPLES, write


@pytest.fixture
def settings():
    return Settings(collection=f"test-{uuid.uuid4().hex}")


@pytest.fixture(params=["embedded", "local mode", "server"])
def client(request, settings):
    if request.param == "embedded":
        client = open_client(settings)
    elif request.param == "local mode":
        client = QdrantClient(":memory:")
    elif url := os.environ.get("TEST_QDRANT_URL"):
        key = os.environ.get("TEST_QDRANT_API_KEY")
        client = open_client(Settings(qdrant_url=url, qdrant_api_key=key))
    else:
        pytest.skip("TEST_QDRANT_URL is not set")
    yield client
    if request.param == "server":
        client.delete_collection(settings.collection)
    client.close()


@pytest.fixture
def library(settings, client):
    return Library(settings, client=client)


@pytest.fixture
def store(settings, client):
    return Store(settings, LocalEmbedder(settings, LoggedProgress()), client)


def texts(library):
    return sorted(hit.passage.text for hit in library.hits("anything", 100))


def counts(report):
    return report.added, report.updated, report.removed, report.unchanged


def test_a_new_library_is_empty(library):
    assert library.search("anything") == []


def test_keywords_and_meaning_each_find_their_passage(library, store):
    library.ingest(EXAMPLES)
    for query, mode, expected in [
        ("ｐｐｒ－９１２０", RetrievalMode.SPARSE, "PPR-9120"),
        ("max_retries", RetrievalMode.SPARSE, "max_retries"),
        ("refunding", RetrievalMode.SPARSE, "full refund"),
        ("滤网", RetrievalMode.SPARSE, "滤网"),
        ("When should tomatoes be watered?", RetrievalMode.DENSE, "番茄"),
    ]:
        assert expected in store.nearest(query, mode, 3, set())[0][0].text


def test_a_rare_word_outweighs_a_repeated_common_one(library, store, docs):
    for n in range(6):
        write(docs / f"{n}.md", "Pump pump pump.")
    write(docs / "x.md", "Gasket sizes vary.")
    library.ingest(docs)
    assert store.nearest("pump gasket", RetrievalMode.SPARSE, 9, set())[0][0].source == "x.md"


def test_a_passage_knows_where_it_came_from(library, docs):
    file = write(docs / "手册/a.md", "# Manual\n\n## Power\n\nIt runs on two cells.")
    library.ingest(docs)
    [passage] = [hit.passage for hit in library.hits("cells", 5)]
    assert (passage.source, passage.title) == ("手册/a.md", "Manual")
    assert passage.heading == "Manual > Power"
    assert passage.revision == hashlib.sha256(file.read_bytes()).hexdigest()


def test_ingesting_twice_adds_nothing(library, store, docs):
    file = write(docs / "sub/a.md", "One passage.")
    assert counts(library.ingest(docs, docs)) == (1, 0, 0, 0)
    for same_file in (docs, docs / "sub", file, docs / "sub/..", docs.parent / "docs"):
        assert counts(library.ingest(same_file)) == (0, 0, 0, 1)
    assert store.count_passages() == 1


def test_edits_and_deletions_are_followed(library, store, docs):
    for name in "abc":
        write(docs / f"{name}.md", f"Old {name}.")
    library.ingest(docs)
    write(docs / "a.md", "New a.")
    (docs / "b.md").unlink()
    assert counts(library.ingest(docs)) == (0, 1, 1, 1)
    assert texts(library) == ["New a.", "Old c."]
    assert (store.count_passages(), len(store.catalogue())) == (2, 2)


def test_one_folder_never_touches_another(library, tmp_path):
    write(tmp_path / "one/a.md", "First.")
    other = write(tmp_path / "one-more/a.md", "Second.")
    library.ingest(tmp_path / "one", other.parent)
    other.unlink()
    library.ingest(tmp_path / "one")
    assert texts(library) == ["First.", "Second."]


def test_a_missing_folder_or_a_broken_file_loses_nothing(library, docs):
    file = write(docs / "a.txt", "Still here.")
    library.ingest(docs)
    file.write_bytes(bytes(range(256)))
    [problem] = library.ingest(docs).failed
    assert "earlier revision stays" in problem.reason
    docs.rename(docs.with_name("unplugged"))
    with pytest.raises(UsageError):
        library.ingest(docs)
    assert texts(library) == ["Still here."]


@pytest.mark.parametrize("writes_allowed", range(5))
def test_an_interrupted_update_shows_one_revision_and_is_finished_next_time(
    library, store, client, docs, writes_allowed
):
    write(docs / "a.md", "Old.")
    library.ingest(docs)
    write(docs / "a.md", "New.")
    allowance = iter(range(writes_allowed))

    def limited(method):
        def call(*arguments, **options):
            if next(allowance, None) is None:
                raise KeyboardInterrupt
            return method(*arguments, **options)

        return call

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(client, "upsert", limited(client.upsert))
        patch.setattr(client, "delete", limited(client.delete))
        with pytest.raises(KeyboardInterrupt):
            library.ingest(docs)
    assert texts(library) == ["Old." if writes_allowed < 3 else "New."]
    library.ingest(docs)
    assert (texts(library), store.count_passages()) == (["New."], 1)


def test_a_switch_in_the_middle_of_a_search_hides_nothing(library, client, docs, monkeypatch):
    write(docs / "a.md", "Old.")
    library.ingest(docs)
    write(docs / "a.md", "New.")
    search = client.query_points

    def search_then_switch(**request):
        hits = search(**request)
        if request["using"] == "dense":
            library.ingest(docs)
        return hits

    monkeypatch.setattr(client, "query_points", search_then_switch)
    assert texts(library) == ["New."]


def test_better_reading_reaches_unchanged_files(library, store, docs, monkeypatch):
    write(docs / "a.md", "Same.")
    library.ingest(docs)
    monkeypatch.setattr(sync, "READING_VERSION", sync.READING_VERSION + 1)
    assert counts(library.ingest(docs)) == (0, 1, 0, 0)
    assert store.count_passages() == 1


def test_the_catalogue_is_read_past_its_first_page(library, store, docs, monkeypatch):
    monkeypatch.setattr("citewise.library.store._PAGE_SIZE", 2)
    for n in range(5):
        write(docs / f"{n}.md", "Text.")
    library.ingest(docs)
    assert sorted(entry.source for entry in store.catalogue()) == [f"{n}.md" for n in range(5)]


def test_another_embedder_is_refused_with_the_cure(library, settings, client, docs):
    library.ingest(write(docs / "a.md", "Text."))
    other = Library(settings.model_copy(update={"embedder": "intfloat/e5-small-v2"}), client=client)
    for use in (lambda: other.search("text"), lambda: other.ingest(docs)):
        with pytest.raises(IndexMismatchError, match=r"MiniLM.*e5-small.*CITEWISE_COLLECTION"):
            use()


def test_another_format_is_refused_with_the_cure(library, settings, client, docs):
    library.ingest(docs)
    future = models.PointStruct(id=stamp.STAMP_ID, vector={}, payload={"format": 99})
    client.upsert(settings.collection, [future], wait=True)
    with pytest.raises(IndexMismatchError, match=r"format 99.*Upgrade citewise"):
        library.search("text")


def test_someone_elses_collection_is_left_alone(library, settings, client, docs):
    vectors = {"theirs": models.VectorParams(size=2, distance=models.Distance.COSINE)}
    client.create_collection(settings.collection, vectors_config=vectors, sparse_vectors_config={})
    theirs = models.PointStruct(id=1, vector={"theirs": [1, 0]}, payload={})
    client.upsert(settings.collection, [theirs], wait=True)
    with pytest.raises(IndexMismatchError, match="not made by citewise"):
        library.ingest(docs)
    assert client.count(settings.collection).count == 1
