"""Removed text leaves the disk, and nobody else can read what stays."""

import random
import shutil
import stat
import subprocess
import sys
import time
import uuid
import zipfile
from contextlib import closing

import pytest

from citewise import Library, connect
from citewise.store.edge.shards import Shards
from tests.support.disk import canary, files_holding
from tests.support.fakes import fake_library
from tests.support.loopback import eventually
from tests.support.paths import PROJECT, write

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
        library.upkeep.follow(docs, library.sync, "citewise")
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


KEPT = 600


def point(number):
    return {"id": str(uuid.UUID(int=number)), "vector": {"v": [1.0, number]}, "payload": {}}


def erase(shards):
    shards.upsert("c", [point(KEPT)])
    shards.delete("c", {"points": [point(KEPT)["id"]]})
    while shards.erase_some("c", False):
        pass


def kept(index):
    with closing(Shards(index)) as shards:
        assert [each.name for each in index.iterdir()] == ["c"]
        return len(shards.retrieve("c", [point(n)["id"] for n in range(KEPT)]))


@pytest.fixture
def index(tmp_path):
    with closing(Shards(tmp_path)) as shards:
        shards.create("c", {"v": 2}, [])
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


@pytest.mark.slow
def test_no_kill_during_erasures_loses_a_point(index):
    moments = random.Random(0)
    for _ in range(60):
        command = [sys.executable, "-c", ERASING, index]
        with subprocess.Popen(command, cwd=PROJECT, stdout=subprocess.PIPE) as process:
            assert process.stdout.readline()
            time.sleep(moments.uniform(0, 1))
            process.kill()
        assert kept(index) == KEPT
