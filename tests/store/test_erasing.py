"""Removed text leaves the disk, and nobody else can read what stays."""

import random
import shutil
import stat
import subprocess
import sys
import time
import uuid
import zipfile
from contextlib import closing, contextmanager
from types import SimpleNamespace

import numpy as np
import pytest

from citewise import Library, connect
from citewise.cli import doctor
from citewise.core.errors import DiskFullError
from citewise.store.edge.client import EdgeEngine
from citewise.store.edge.shards import Shards
from tests.support.disk import canary, files_holding
from tests.support.fakes import fake_library
from tests.support.loopback import eventually
from tests.support.paths import PROJECT, write

pytestmark = pytest.mark.slow

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")


@pytest.fixture
def library(docs):
    for number in range(30):  # Enough that the engine sees no reason to tidy up by itself.
        write(docs / f"{number}.md", f"# Lamp {number}\n\nIt takes a bulb of {number + 10} watts.")
    with fake_library() as library:
        yield library


def found(library):
    hits = library.scope().hits("Which lamp takes a bulb of 17 watts?", 5)
    return [hit.passage.text for hit in hits], library.store().passages.count_without_dense()


@pytest.mark.parametrize("how", ["remove", "client", "edit", "delete", "import", "watch"])
def test_old_text_leaves_the_disk_and_the_rest_stays(library, docs, home, tmp_path, how):
    secret = write(docs / "secret.md", "Nothing yet.")
    library.ingest(docs)
    library.export(tmp_path / "export.zip")
    before, title, text = found(library), canary(), canary()
    write(secret, f"# {title}\n\nThe code is {text}.")
    library.ingest(docs)
    assert files_holding(home, text)
    if how == "remove":
        library.remove("secret.md")
    elif how == "client":
        with connect(library=library) as client:
            client.remove("secret.md")
    elif how == "import":
        library.restore(tmp_path / "export.zip")
    elif how == "watch":
        library.upkeep.follow([docs], library.sync, "citewise")
        write(secret, "Nothing now.")
        eventually(lambda: not files_holding(home, title, text))
        library.upkeep.stop()
        library.embed()
    else:
        write(secret, "Nothing now.") if how == "edit" else secret.unlink()
        library.ingest(docs)
    assert files_holding(home, title, text) == []
    library.close()
    assert found(library) == before


def test_an_erasure_that_a_kill_prevented_is_made_up_for(library, docs, home):
    write(docs / "secret.md", word := canary())
    library.ingest(docs)
    library.remove_by_id([d.id for d in library.documents() if d.source == "secret.md"], None)
    library.close()
    library.ingest(docs / "1.md")
    assert files_holding(home, word) == []


@posix_only
@pytest.mark.parametrize("use", [lambda c: c.documents(), lambda c: c.threads()])
def test_the_folder_of_an_earlier_release_is_closed_to_others(home, use, monkeypatch):
    monkeypatch.delenv("CITEWISE_EMBEDDER")
    with zipfile.ZipFile(PROJECT / "tests/public/format-2.zip") as archive:
        archive.extractall(home)
    home.chmod(0o755)
    with Library() as library, connect(library=library) as client:
        assert use(client)
    assert stat.S_IMODE(home.stat().st_mode) == 0o700


@posix_only
def test_a_shared_folder_stays_open_and_what_is_ours_in_it_does_not(library, docs, home):
    home.mkdir()
    home.chmod(0o1777)
    with connect(library=library) as client:
        client.ingest(docs)
        client.ask("hello", session="s")
        assert {stat.S_IMODE(each.stat().st_mode) & 0o077 for each in home.iterdir()} == {0}
    assert stat.S_IMODE(home.stat().st_mode) == 0o1777


def test_an_edit_rewrites_no_file_of_the_index(library, docs, home):
    def identities():
        pages = (home / "index").rglob("page_*.dat")
        return {(page, page.stat().st_ino) for page in pages}

    library.ingest(docs)
    before = identities()
    write(docs / "7.md", "It takes no bulb.")
    library.ingest(docs)
    assert identities() == before != set()


def test_an_earlier_releases_index_is_copied_once_and_only_if_there_is_room(home, monkeypatch):
    monkeypatch.delenv("CITEWISE_EMBEDDER")
    with zipfile.ZipFile(PROJECT / "tests/public/format-3.zip") as archive:
        archive.extractall(home)
    with Library() as library:
        library.remove_by_id([library.documents()[0].id], None)
        assert library.pending_erasures() == ["citewise"]
    with closing(Shards(home / "index")) as shards, monkeypatch.context() as patched:
        patched.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**6))
        with pytest.raises(DiskFullError, match=r"needs \d+ MB of free disk, and 1 MB is free"):
            shards.erase_some("citewise", True)
        assert shards.names() == [each.name for each in home.glob("index/citewise*")]
    assert files_holding(home / "index", "four minutes")
    with Library() as library:
        library.erase(None)
        assert (library.pending_erasures(), len(library.documents())) == ([], 2)
    assert files_holding(home / "index", "four minutes") == []
    with closing(Shards(home / "index")) as shards:
        assert not shards.holds_deleted("citewise")


def test_a_full_disk_is_reported_by_the_ingest_and_by_doctor(library, docs, monkeypatch):
    def refuse(*given):
        raise DiskFullError("Free some space.")

    library.ingest(docs)
    monkeypatch.setattr(EdgeEngine, "erase_deleted", refuse)
    (library.settings.home / "index/citewise/wiped").unlink()  # As after a kill.
    write(docs / "7.md", "It takes no bulb.")
    report = library.ingest(docs)
    assert (report.updated, report.embedded, report.warnings[0].reason) == (
        1,
        1,
        "Free some space.",
    )
    library.close()
    state, detail = doctor._store(library.settings, Connected(library))
    assert (state, "not yet been erased" in detail) == ("problem", True)


class Connected:
    url = None

    def __init__(self, library):
        self._library = library

    @contextmanager
    def connected(self):
        with connect(library=self._library) as client:
            yield client, None


KEPT = 600


def point(number):
    words = {"indices": [1, number + 2], "values": [1.0, number + 0.5]}
    vectors = {"v": [1.0, number], "k": words}
    return {"id": str(uuid.UUID(int=number)), "vector": vectors, "payload": {"n": "x" * number}}


def erase(shards):
    shards.upsert("c", [point(KEPT)])
    shards.delete_some("c", {"points": [point(KEPT)["id"]]})
    while shards.erase_some("c", False):
        pass


def test_wiping_takes_vectors_too_and_harms_no_other_point(tmp_path):
    chance, live = random.Random(2), {}
    with closing(Shards(tmp_path)) as shards:
        shards.create("c", {"v": 64}, ["k"])
        for _ in range(8):
            new = {
                str(uuid.UUID(int=chance.getrandbits(128))): {
                    "vector": {
                        "v": [chance.random() for _ in range(64)],
                        "k": {"indices": [1], "values": [chance.random()]},
                    },
                    "payload": {"text": chance.randbytes(chance.randint(10, 900)).hex()},
                }
                for _ in range(40)
            }
            shards.upsert("c", [{"id": key, **each} for key, each in new.items()])
            live |= new
            gone = chance.sample(sorted(live), 25)
            stored = shards.scroll("c", {"must": [{"has_id": gone[:1]}]}, 1, None, True)["points"][
                0
            ]
            traces = [
                stored["payload"]["text"][:20].encode(),
                np.array(stored["vector"]["v"], np.float16).tobytes(),
                np.array(stored["vector"]["k"].values, np.float32).tobytes(),
            ]
            assert all(files_holding(tmp_path, trace) for trace in traces[1:])
            shards.delete_some("c", {"points": gone})
            assert (files_holding(tmp_path, *traces), shards.holds_deleted("c")) == ([], False)
            live = {key: each for key, each in live.items() if key not in gone}
    with closing(Shards(tmp_path)) as shards:
        found = shards.scroll("c", {}, 1000, None, True)["points"]
    assert {each["id"]: each["payload"] for each in found} == {
        k: v["payload"] for k, v in live.items()
    }
    for each in found:
        assert each["vector"]["k"].values == pytest.approx(
            live[each["id"]]["vector"]["k"]["values"]
        )


def test_a_shorter_text_in_a_freed_block_leaves_nothing_of_the_old_one(tmp_path):
    chance, words = random.Random(3), {}
    with closing(Shards(tmp_path)) as shards:
        shards.create("c", {"v": 2}, ["k"])
        for _ in range(60):
            number, text = chance.randrange(6), [canary() for _ in range(chance.randint(1, 20))]
            old = words.pop(number, [])
            if chance.random() < 0.3:
                shards.delete_some("c", {"points": [point(number)["id"]]})
            else:
                shards.upsert("c", [point(number) | {"payload": {"text": " ".join(text)}}])
                words[number] = text
            assert files_holding(next(tmp_path.rglob("payload_storage")), *old) == []


def test_a_shard_whose_write_was_cut_short_is_copied(index):
    (index / "c" / "wiped").unlink()
    with closing(Shards(index)) as shards:
        shards.delete_some("c", {"points": [point(KEPT)["id"]]})
        assert shards.holds_deleted("c")
        erase(shards)
        assert not shards.holds_deleted("c")
    assert kept(index) == KEPT


def kept(index):
    with closing(Shards(index)) as shards:
        assert [each.name for each in index.iterdir()] == ["c"]
        found = shards.retrieve("c", [point(n)["id"] for n in range(KEPT)])
        return sum(each["payload"] == point(uuid.UUID(each["id"]).int)["payload"] for each in found)


@pytest.fixture
def index(tmp_path):
    with closing(Shards(tmp_path)) as shards:
        shards.create("c", {"v": 2}, ["k"])
        shards.upsert("c", [point(n) for n in range(KEPT)])
    return tmp_path


def test_a_swap_that_stopped_halfway_is_undone(index):
    shutil.copytree(index / "c", index / "c.copying")
    (index / "c").rename(index / "c.replaced")
    assert kept(index) == KEPT


ERASING = f"""
import pathlib, sys
from {__name__} import Shards, erase
shards = Shards(pathlib.Path(sys.argv[1]))
print(shards.count("c", {{}}), flush=True)
while True:
    erase(shards)
"""


def test_no_kill_during_erasures_loses_a_point(index):
    moments = random.Random(0)
    for _ in range(30):
        command = [sys.executable, "-c", ERASING, index]
        with subprocess.Popen(command, cwd=PROJECT, stdout=subprocess.PIPE) as process:
            assert process.stdout.readline()
            time.sleep(moments.uniform(0, 1))
            process.kill()
        assert kept(index) == KEPT
