import sqlite3
from contextlib import closing

import pytest

from citewise import Library, connect, session_thread_id
from citewise.core.errors import StoreError, UsageError
from citewise.store.conversations import FILE_NAME
from tests.support.paths import EXAMPLES
from tests.support.servers import CITEWISE, running


def stored_bytes(home):
    with closing(sqlite3.connect(home / FILE_NAME)) as connection:
        sizes = ("sum(length(checkpoint)) FROM checkpoints", "sum(length(value)) FROM messages")
        return sum(connection.execute(f"SELECT {size}").fetchone()[0] for size in sizes)


@pytest.mark.slow
def test_a_session_outlives_its_process_and_moves_between_the_cli_and_the_server(tmp_path):
    with Library() as library, connect(library=library) as client:
        library.ingest(EXAMPLES)
        client.ask("Where is Brackwater Radio?", session="用户/1")
        client.ask("Where is Kilnmoor Works?", session="other")
    with running([*CITEWISE, "serve"], tmp_path, {}) as server, connect() as client:
        assert "2004" in client.ask("When was it founded?", session="用户/1").answer
        server.process.kill()
        server.process.wait()
    with connect() as client:
        assert len(client.messages(session_thread_id("用户/1"))) == 4
        client.delete_thread(session_thread_id("用户/1"))
        assert client.messages(session_thread_id("用户/1")) == []
        assert len(client.messages(session_thread_id("other"))) == 2


def test_storage_grows_linearly_and_no_message_is_lost(home):
    sizes = []
    with connect() as client:
        for _ in range(3):
            for _ in range(20):
                client.ask("hello", session="long")
            sizes.append(stored_bytes(home))
        assert len(client.messages(session_thread_id("long"))) == 120
    assert sizes[2] - sizes[1] == pytest.approx(sizes[1] - sizes[0], rel=0.1)


@pytest.mark.parametrize("failure", [StoreError("The disk is away."), MemoryError()])
def test_a_failed_run_resumes_from_its_last_step(library, monkeypatch, failure):
    library.ingest(EXAMPLES / "suppliers.txt")

    def fail(*arguments):
        raise failure

    with monkeypatch.context() as patch, connect(library=library) as client:
        patch.setattr("citewise.search.scope.Scope.logits", fail)
        try:
            assert client.ask("Where is Kilnmoor Works?", session="s").status == "failed"
        except MemoryError:
            assert isinstance(failure, MemoryError)
    with connect(library=library) as client:
        *steps, answer = client.stream_resume(session_thread_id("s"))
        assert [step.step for step in steps] == ["grade", "generate", "verify"]
        assert ("Porto" in answer.answer, answer.error) == (True, None)
        with pytest.raises(UsageError, match="no turn to resume"):
            client.resume(session_thread_id("s"))


def test_conversations_from_a_newer_release_are_refused(home):
    with connect() as client:
        client.ask("hello", session="s")
    with closing(sqlite3.connect(home / FILE_NAME)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (3,)
        connection.execute("PRAGMA user_version = 4")
    with connect() as client:
        assert "Upgrade citewise" in client.ask("hello", session="s").error.message


@pytest.mark.parametrize("session", ["", "x" * 257])
def test_a_session_id_has_limits(session):
    with pytest.raises(UsageError, match="1 to 256"):
        session_thread_id(session)
