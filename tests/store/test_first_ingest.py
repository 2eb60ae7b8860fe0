from citewise import connect
from citewise.store.collection import STAMP_ID
from tests.support.fakes import fake_library
from tests.support.paths import write


def test_a_collection_that_is_stamped_while_it_is_looked_at_is_ours(docs, monkeypatch):
    write(docs / "a.md", "Some words.")
    with fake_library() as library:
        library.ingest(docs)
        collection = library.store().collection
        client = collection.engine
        retrieve, too_early = client.retrieve, [[]]

        def late(name, ids, **options):
            is_too_early = ids == [STAMP_ID] and too_early
            return too_early.pop() if is_too_early else retrieve(name, ids, **options)

        monkeypatch.setattr(client, "retrieve", late)
        assert collection.stamp() is not None
        assert not too_early


def test_a_library_with_only_keywords_is_not_called_empty(docs):
    with fake_library() as library, connect(library=library) as client:
        assert "is empty" in client.ask("Who sells tractors?").answer
        client.ingest(write(docs / "a.md", "Some words."), quick=True)
        answer = client.ask("Who sells tractors?")
    assert (answer.status, "empty" in answer.answer) == ("unknown", False)
