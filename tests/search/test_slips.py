"""Ordinary slips cost a user nothing."""

import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest

from citewise import connect
from citewise.cli.doctor import _conversations
from citewise.cli.managing import as_indexed
from citewise.core.errors import StoreError, UsageError
from citewise.store import upkeep
from tests.support.fakes import fake_library
from tests.support.loopback import eventually
from tests.support.paths import fullest_segment, write


@pytest.fixture
def filled(docs):
    for name in "abc":
        write(docs / f"{name}.md", f"The {name} kettle is red.")
    with fake_library() as library:
        library.ingest(docs)
        yield library


def test_an_export_replaces_only_an_export(filled, tmp_path):
    with zipfile.ZipFile(file := tmp_path / "photos.zip", "w") as photos:
        photos.writestr("cat.jpg", "cat")
    download, before = write(tmp_path / "photos.zip.partial", "mine"), file.read_bytes()
    with pytest.raises(UsageError, match="--force"):
        filled.export(file)
    assert file.read_bytes() == before
    assert filled.export(file, force=True) == filled.export(file) == 3
    assert download.read_text(encoding="utf-8") == "mine"


def test_a_watched_folder_that_turns_empty_keeps_its_index(filled, docs, caplog, monkeypatch):
    monkeypatch.setattr(upkeep, "LOOK_EVERY_SECONDS", 0.02)
    filled.upkeep.follow([docs], filled.sync, "citewise")
    eventually(lambda: filled.upkeep.first_pass_began is None)
    docs.rename(docs.with_name("away"))
    docs.mkdir()
    eventually(lambda: "not mounted" in caplog.text)
    assert len(filled.documents()) == 3
    assert filled.ingest(docs, force=True).removed == 3


def test_a_moved_folder_is_held_once_and_keeps_its_vectors(filled, docs):
    moved = docs.rename(docs.with_name("moved"))
    write(moved / "c.md", "The c kettle is blue.")
    assert filled.ingest(moved).embedded == 1
    assert [each.root for each in filled.documents()] == [moved.as_posix()] * 3
    filled.ingest(shutil.copytree(moved, docs))
    assert len(filled.documents()) == 6, "a copy is no move"


@pytest.mark.parametrize("name", ["version.info", "segment.json", "mutable_id_tracker.mappings"])
def test_a_damaged_segment_is_named_and_kept(filled, home, name):
    filled.close()
    file = fullest_segment(home) / name
    whole = file.read_bytes()
    file.write_bytes(whole[: len(whole) // 2]) if "mappings" in name else file.unlink()
    with pytest.raises(StoreError, match=f"{name}.*backup"):
        filled.documents()
    file.write_bytes(whole)
    assert len(filled.documents()) == 3


@pytest.mark.parametrize("damage", ["blob", "pages"])
def test_damaged_conversations_are_explained(filled, home, damage):
    with connect(library=filled) as client:
        client.ask("hello", session="s")
    file = home / "conversations.sqlite"
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("UPDATE checkpoints SET checkpoint = x'c1c1'")
    if damage == "pages":
        file.write_bytes(file.read_bytes()[:4096].ljust(file.stat().st_size, b"\x07"))
    with connect(library=filled) as client:
        assert "damaged" in client.ask("hello", session="s").error.message
        if damage == "pages":
            with pytest.raises(StoreError, match="damaged"):
                _conversations(filled.settings)
        else:
            assert _conversations(filled.settings)[0] == "problem"
            client.delete_thread(client.session_thread("s"))
            assert client.ask("hello", session="s").status == "chat"


@pytest.mark.parametrize("name", ["~papers", "~$draft.docx", "loop/a.md"])
def test_an_odd_path_is_a_usage_error(filled, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "loop").symlink_to("loop")
    with connect(library=filled) as client:
        with pytest.raises(UsageError, match="Check the path"):
            client.ingest(name)
        with pytest.raises(UsageError, match="no file or folder"):
            client.remove(as_indexed(client, name))
