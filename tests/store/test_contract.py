"""One suite for every engine. Set TEST_QDRANT_URL (and TEST_QDRANT_API_KEY) to add a server."""

import hashlib
import os
import uuid
from contextlib import suppress

import pytest
from qdrant_client import QdrantClient

from citewise import Library, Settings
from citewise.core.errors import IndexMismatchError, StoreError, UsageError
from citewise.store import collection, sync
from citewise.store.connection import open_engine
from tests.support.paths import EXAMPLES, write
from tests.support.tiny_model import write_tiny_model


@pytest.fixture
def settings():
    return Settings(collection=f"test-{uuid.uuid4().hex}")


@pytest.fixture(
    params=[
        "embedded",
        pytest.param("local mode", marks=pytest.mark.slow),
        pytest.param("over HTTP", marks=pytest.mark.slow),
        "server",
    ]
)
def client(request, settings):
    if request.param == "embedded":
        client = open_engine(settings)
    elif request.param == "local mode":
        client = open_engine(settings, QdrantClient(":memory:"))
    elif request.param == "over HTTP":
        client = open_engine(Settings(qdrant_url=request.getfixturevalue("stand_in").url))
    elif url := os.environ.get("TEST_QDRANT_URL"):
        key = os.environ.get("TEST_QDRANT_API_KEY")
        client = open_engine(Settings(qdrant_url=url, qdrant_api_key=key))
    else:
        pytest.skip("TEST_QDRANT_URL is not set")
    yield client
    if request.param == "server":
        client.drop(settings.collection)
    client.close()


@pytest.fixture
def library(settings, client):
    with Library(settings, client=client) as library:
        yield library


@pytest.fixture
def store(library):
    return library.store()


def texts(library, query="anything"):
    return sorted(hit.passage.text for hit in library.scope().hits(query, 100))


def counts(report):
    return report.added, report.updated, report.removed, report.unchanged


def test_a_new_library_is_empty(library):
    assert library.search("anything") == []


def test_keywords_and_meaning_each_find_their_passage(library, store):
    library.ingest(EXAMPLES)
    for query, mode, expected in [
        ("ｐｐｒ－９１２０", "keywords", "PPR-9120"),
        ("max_retries", "keywords", "max_retries"),
        ("refunding", "keywords", "full refund"),
        ("滤网", "keywords", "滤网"),
        ("When should tomatoes be watered?", "meaning", "番茄"),
    ]:
        assert expected in store.passages.nearest(query, mode, 3)[0][0].text


def test_a_rare_word_outweighs_a_repeated_common_one(library, store, docs):
    for n in range(6):
        write(docs / f"{n}.md", "Pump pump pump.")
    write(docs / "x.md", "Gasket sizes vary.")
    library.ingest(docs)
    assert store.passages.nearest("pump gasket", "keywords", 9)[0][0].source == "x.md"


def test_a_passage_knows_where_it_came_from(library, docs):
    file = write(docs / "手册/a.md", "# Manual\n\n## Power\n\nIt runs on two cells.")
    library.ingest(docs)
    [passage] = [hit.passage for hit in library.scope().hits("cells", 5)]
    assert (passage.source, passage.title) == ("手册/a.md", "Manual")
    assert passage.heading == "Manual > Power"
    assert passage.revision == hashlib.sha256(file.read_bytes()).hexdigest()


def test_ingesting_twice_adds_nothing(library, store, docs):
    file = write(docs / "sub/a.md", "One passage.")
    assert counts(library.ingest(docs, docs)) == (1, 0, 0, 0)
    for same_file in (docs, docs / "sub", file, docs / "sub/..", docs.parent / "docs"):
        assert counts(library.ingest(same_file)) == (0, 0, 0, 1)
    assert store.passages.count() == 1


def test_edits_and_deletions_are_followed(library, store, docs):
    for name in "abc":
        write(docs / f"{name}.md", f"Old {name}.")
    library.ingest(docs)
    write(docs / "a.md", "New a.")
    (docs / "b.md").unlink()
    assert counts(library.ingest(docs)) == (0, 1, 1, 1)
    assert texts(library) == ["New a.", "Old c."]
    assert (store.passages.count(), len(store.catalogue.entries())) == (2, 2)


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
            is_a_note = "kind': 'change'" in str((arguments, options))
            if not is_a_note and next(allowance, None) is None:
                raise KeyboardInterrupt
            return method(*arguments, **options)

        return call

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(client, "upsert", limited(client.upsert))
        patch.setattr(client, "delete", limited(client.delete))
        with pytest.raises(KeyboardInterrupt):
            library.ingest(docs)
    assert texts(library, "old new") == ["Old." if writes_allowed < 3 else "New."]
    library.ingest(docs)
    assert (texts(library), store.passages.count()) == (["New."], 1)


@pytest.mark.slow
def test_a_switch_in_the_middle_of_a_search_hides_nothing(library, client, docs, monkeypatch):
    write(docs / "a.md", "Old.")
    library.ingest(docs)
    write(docs / "a.md", "New.")
    search = client.query

    def search_then_switch(name, vector, using, *more):
        hits = search(name, vector, using, *more)
        if using.startswith("dense"):
            library.ingest(docs)
        return hits

    monkeypatch.setattr(client, "query", search_then_switch)
    assert texts(library) == ["New."]


def test_better_reading_reaches_unchanged_files(library, store, docs, monkeypatch):
    write(docs / "a.md", "Same.")
    library.ingest(docs)
    monkeypatch.setattr(sync, "READING_VERSION", sync.READING_VERSION + 1)
    assert counts(library.ingest(docs)) == (0, 1, 0, 0)
    assert store.passages.count() == 1


def test_the_catalogue_is_read_past_its_first_page(library, store, docs, monkeypatch):
    monkeypatch.setattr("citewise.store.collection._PAGE_SIZE", 2)
    for n in range(5):
        write(docs / f"{n}.md", "Text.")
    library.ingest(docs)
    assert sorted(entry.source for entry in store.catalogue.entries()) == [
        f"{n}.md" for n in range(5)
    ]


def test_another_embedder_is_refused_with_the_cure(library, settings, client, docs):
    library.ingest(write(docs / "a.md", "Text."))
    other = Library(settings.model_copy(update={"embedder": "intfloat/e5-small-v2"}), client=client)
    for use in (lambda: other.search("text"), lambda: other.ingest(docs)):
        with pytest.raises(IndexMismatchError, match=r"granite.*e5-small.*citewise rebuild"):
            use()


def test_another_format_is_refused_with_the_cure(library, settings, client, docs):
    library.ingest(docs)
    future = {"id": collection.STAMP_ID, "vector": {}, "payload": {"format": 99}}
    client.upsert(settings.collection, [future])
    with pytest.raises(IndexMismatchError, match=r"format 99.*Upgrade citewise"):
        library.search("text")


def test_someone_elses_collection_is_left_alone(library, settings, client, docs):
    client.create(settings.collection, {"theirs": 2}, [])
    client.upsert(settings.collection, [{"id": 1, "vector": {"theirs": [1, 0]}, "payload": {}}])
    with pytest.raises(IndexMismatchError, match="not made by citewise"):
        library.ingest(docs)
    assert client.count(settings.collection, {}) == 1


def test_keywords_answer_first_and_vectors_come_later(library, docs):
    write(docs / "a.md", "The pump moves water.")
    report = library.ingest(docs, quick=True)
    assert (report.passages, report.embedded, report.without_vectors) == (1, 0, 1)
    assert [(d.state, d.without_vectors) for d in library.documents()] == [("keywords", 1)]
    assert (len(library.search("pump")), library.search("水泵")) == (1, [])
    report = library.ingest(docs)
    assert (report.unchanged, report.embedded, report.without_vectors) == (1, 1, 0)
    assert [d.state for d in library.documents()] == ["ready"]
    assert len(library.search("水泵")) == 1


def test_a_passage_without_a_vector_is_not_ranked_down(library, docs):
    for n in range(12):
        write(docs / f"{n}.md", f"The pump in hall {n} was painted.")
    library.ingest(docs)
    write(docs / "new.md", "The pump gasket is made of silicone.")
    library.ingest(docs, quick=True)
    best = library.scope().hits("What is the pump gasket made of?", 16)[0]
    assert (best.passage.source, best.cosine) == ("new.md", None)


def test_an_edit_embeds_only_what_changed_and_a_rename_nothing(library, docs):
    sections = [f"## Part {n}\n\nText of part {n}." for n in range(4)]
    file = write(docs / "a.md", "\n\n".join(sections))
    assert library.ingest(docs).embedded == 4
    write(file, "\n\n".join([*sections[:3], "## Part 3\n\nRewritten."]))
    assert library.ingest(docs).embedded == 1
    file.rename(write(docs / "sub/a much longer name than before.md", ""))
    report = library.ingest(docs)
    assert (counts(report), report.embedded, report.without_vectors) == ((1, 0, 1, 0), 0, 0)


def test_a_passage_deleted_while_it_is_embedded_does_no_harm(library, client, docs, monkeypatch):
    write(docs / "a.md", "Goes.")
    write(docs / "b.md", "Stays.")
    library.ingest(docs, quick=True)
    update = client.update_vectors

    def remove_then_update(*arguments, **options):
        monkeypatch.setattr(client, "update_vectors", update)
        library.remove("a.md")
        try:
            return update(*arguments, **options)
        except KeyError:  # Local mode's way of answering 404.
            raise StoreError("not found") from None

    monkeypatch.setattr(client, "update_vectors", remove_then_update)
    assert library.embed().without_vectors == 0
    assert texts(library) == ["Stays."]


def test_a_rebuild_changes_the_embedder_without_the_files(
    library, settings, client, docs, tmp_path
):
    library.ingest(file := write(docs / "a.md", "Red and green."))
    file.unlink()
    tiny = {"embedder": str(write_tiny_model(tmp_path / "tiny")), "cache": tmp_path / "cache"}
    other = Library(settings.model_copy(update=tiny), client=client)
    assert other.rebuild(quick=True).without_vectors == 1
    assert texts(other, "red") == ["Red and green."]
    assert (other.rebuild().embedded, other.rebuild().embedded) == (1, 0)
    assert texts(other) == ["Red and green."]
    assert library.rebuild().embedded == 1
    assert texts(library) == ["Red and green."]


def test_a_search_can_be_held_to_a_file_or_folder(library, docs):
    for name in ("2023/report.md", "2024/report.md", "2024/notes.md", "2024.md"):
        write(docs / name, "Sales rose.")
    library.ingest(docs)

    def sources(within):
        return sorted(passage.source for passage in library.search("sales", within=within))

    assert sources("2024") == sources(str(docs / "2024")) == ["2024/notes.md", "2024/report.md"]
    assert sources("2023\\report.md") == ["2023/report.md"]
    assert sources("report.md") == ["2023/report.md", "2024/report.md"]
    with pytest.raises(UsageError, match="no file or folder"):
        sources("202")
    with pytest.raises(UsageError, match="could mean"):
        library.remove("report.md")
    assert len(library.remove("2024")) == 2
    assert sources(None) == ["2023/report.md", "2024.md"]


@pytest.mark.slow
def test_two_writers_on_one_document_leave_one_whole_revision(
    library, settings, client, docs, monkeypatch
):
    file = write(docs / "a.md", "Old.")
    library.ingest(docs, quick=True)
    rival, upsert = Library(settings, client=client), client.upsert
    for turn in range(4):
        writes = iter(range(turn))

        def interleaved(*arguments, writes=writes, turn=turn, **options):
            result = upsert(*arguments, **options)
            if next(writes, None) is None:
                monkeypatch.setattr(client, "upsert", upsert)
                write(file, f"Second {turn}.")
                rival.ingest(docs, quick=True)
            return result

        write(file, f"First {turn}.")
        monkeypatch.setattr(client, "upsert", interleaved)
        with suppress(StoreError):
            library.ingest(docs, quick=True)
        assert texts(library, "first second") in ([f"First {turn}."], [f"Second {turn}."])
        library.ingest(docs, quick=True)
        assert texts(library, "first second") == [f"Second {turn}."]
