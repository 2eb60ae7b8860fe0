"""What a release stored opens in every later one. Each ZIP file is a real CITEWISE_HOME."""

import asyncio
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from citewise import Library, Settings, connect, session_thread_id
from citewise.core.settings import DEFAULT_EMBEDDER
from citewise.migrations.embedders import FORMER_DEFAULTS
from citewise.models import cache
from citewise.store.collection import FORMAT_VERSION
from citewise.store.conversations import open_checkpointer

pytestmark = pytest.mark.slow

EARLIER = pytest.mark.parametrize(
    "stored",
    [Path(__file__).with_name(f"format-{n}.zip") for n in (1, 2)],
    indirect=True,
    ids=lambda file: file.stem,
)


@pytest.fixture(
    params=sorted(Path(__file__).parent.glob("format-*.zip")), ids=lambda file: file.stem
)
def stored(request, tmp_path):
    with zipfile.ZipFile(request.param) as archive:
        archive.extractall(tmp_path / "stored")
    return tmp_path / "stored"


def check_library(client):
    assert [(d.source, d.state) for d in client.documents()] == [
        ("kettle.md", "ready"),
        ("prices.csv", "ready"),
        ("住宿.md", "keywords"),
    ]
    assert "four minutes" in client.search("水壶多久能烧开？")[0].text, "by its dense vector"
    assert "六百五十元" in client.search("住宿标准")[0].text, "by its keywords"
    assert client.ask("What is the price of the toaster?").citations[0].row == 3


def test_the_index_and_conversation_open(stored):
    with connect(settings=Settings(home=stored)) as client:
        check_library(client)
        asked, answered = client.messages(client.session_thread("kept"))
        assert asked.content == "How long does the Heron kettle take to boil?"
        assert answered.citations[0].source == "kettle.md"
        assert "two litres" in client.ask("How much does it hold?", session="kept").answer
        assert client.embed().embedded == 1


def test_the_export_imports(stored):
    with connect() as client:
        client.restore(stored / "export.zip")
        check_library(client)


def test_an_ingest_brings_it_to_todays_format_and_keeps_the_rest(stored, docs):
    (docs / "lamp.md").write_text("The lamp takes a 40 watt bulb.", encoding="utf-8")
    with Library(Settings(home=stored)) as library, connect(library=library) as client:
        client.ingest(docs)
        assert library.store().collection.stamp().format == FORMAT_VERSION
        client.remove("lamp.md")
        assert [document.source for document in client.documents()][:2] == [
            "kettle.md",
            "prices.csv",
        ]
        assert "four minutes" in client.ask("How long does the kettle take to boil?").answer


def test_format_2s_earlier_turns_have_their_messages(home):
    with zipfile.ZipFile(Path(__file__).with_name("format-2.zip")) as archive:
        archive.extract("conversations.sqlite", home)

    async def lengths():
        async with open_checkpointer(home) as saver:
            steps = saver.alist({"configurable": {"thread_id": session_thread_id("three turns")}})
            return [len(s.checkpoint["channel_values"].get("messages", [])) async for s in steps]

    assert asyncio.run(lengths()) == [6, 5, 5, 4, 4, 3, 2, 1, 0]


def test_format_3s_picture_and_rating_are_kept(home):
    with zipfile.ZipFile(Path(__file__).with_name("format-3.zip")) as archive:
        archive.extractall(home)
    with Library() as library, connect(library=library) as client:
        assert client.messages(client.session_thread("kept"))[1].feedback.comment == "Clear."
        library.restore(home / "export.zip", collection="copy")
        for store in (library.store(), library.store("copy")):
            assert store.pictures.get(store.catalogue.entries()[0], 1).startswith(b"\x89PNG")


@pytest.mark.parametrize("is_imported", [False, True])
def test_format_4s_people_rights_and_approved_answers_are_kept(home, tmp_path, is_imported):
    stored = tmp_path / "stored" if is_imported else home
    with zipfile.ZipFile(Path(__file__).with_name("format-4.zip")) as archive:
        archive.extractall(stored)
    with Library() as library, connect(library=library) as client:
        if is_imported:
            client.restore(stored / "export.zip")
        else:
            assert client.messages(client.session_thread("kept"))[1].feedback.comment == "Clear."
        # The key was made for this fixture, and opens nothing else.
        caller = library.people.with_key("cw_cFDnZsPfm6Xmq3hwwQMp4k07phOr_4ITV2SYOV4XSCo")
        assert (caller.name, caller.can_write, caller.groups) == ("reader", False, {"sales"})
        assert [each.restricted_to for each in client.documents()] == [[], [["sales"]], []]
        assert library.desk.get().name == "Kitchen desk"
        assert "top drawer" in client.ask("Where are spare lids kept?").answer
        store = library.store()
        assert store.pictures.get(store.catalogue.entries()[0], 1).startswith(b"\x89PNG")


@EARLIER
def test_a_collection_keeps_its_embedder_until_it_is_rebuilt(stored, docs, monkeypatch):
    prepared, prepare = [], cache.prepare
    monkeypatch.setattr(cache, "prepare", lambda *a: prepared.append(a[0]) or prepare(*a))
    (docs / "lamp.md").write_text("The lamp takes a 40 watt bulb.", encoding="utf-8")
    with Library(Settings(home=stored)) as library, connect(library=library) as client:
        check_library(client)
        client.ingest(docs)
        assert library.store().collection.stamp().embedder in FORMER_DEFAULTS
        assert DEFAULT_EMBEDDER not in prepared, "so it works with no network"
        library.rebuild()
        assert library.store().collection.stamp().embedder == DEFAULT_EMBEDDER
        assert "four minutes" in client.search("水壶多久能烧开？")[0].text


@EARLIER
def test_an_upgrade_that_is_killed_is_finished_by_the_next_opening(stored):
    killed_after_a_write = """
import os, sys
from citewise import Library, Settings
from citewise.store.edge.client import EdgeEngine
write = EdgeEngine.overwrite_payloads
def die(client, *given, **named):
    write(client, *given, **named)
    client._child.kill()
    os._exit(9)
EdgeEngine.overwrite_payloads = die
Library(Settings(home=sys.argv[1])).documents()
"""
    run = subprocess.run([sys.executable, "-c", killed_after_a_write, stored], check=False)
    assert run.returncode == 9
    with connect(settings=Settings(home=stored)) as client:
        check_library(client)
