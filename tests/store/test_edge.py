"""The embedded engine's process."""

import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from citewise import Library, Settings
from citewise.core.errors import FolderInUseError, StoreError
from citewise.store.edge.client import EdgeEngine
from tests.support.paths import write

OWNER = """
import sys, citewise
library = citewise.Library()
library.ingest(sys.argv[1])
print("ready", flush=True)
sys.stdin.read()
"""


@pytest.mark.slow
def test_a_folder_has_one_owner_and_outlives_it_being_killed(library, docs):
    write(docs / "a.md", "Written before the kill.")
    command = [sys.executable, "-c", OWNER, docs]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        assert owner.stdout.readline().strip() == b"ready"
        with pytest.raises(FolderInUseError, match="in use by another citewise process"):
            library.search("kill")
        owner.kill()
    assert [passage.text for passage in library.search("kill")] == ["Written before the kill."]


def test_an_engine_that_died_is_started_again_with_its_data(home):
    engine = EdgeEngine(home)
    engine.call("create", "c", {"dense": 2}, [])
    engine.call("upsert", "c", [{"id": str(uuid.uuid4()), "vector": {}, "payload": {}}])
    engine._child.kill()
    engine._child._process.wait()
    assert engine.call("count", "c", {}) == 1
    engine.close()


def test_threads_each_get_their_own_reply(examples):
    queries = ["warranty", "番茄", "PPR-9087", "refund"] * 4
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda query: examples.scope().hits(query, 3), queries))
    assert together == [examples.scope().hits(query, 3) for query in queries]


def test_a_home_that_cannot_be_made_is_explained(tmp_path):
    home = write(tmp_path / "a-file", "") / "home"
    with Library(Settings(home=home)) as library, pytest.raises(StoreError, match="writable"):
        library.search("anything")


def test_a_damaged_index_is_explained(library, docs, home):
    library.ingest(write(docs / "a.md", "Text."))
    library.close()
    write(home / "index/citewise/edge_config.json", "{ not json")
    with pytest.raises(StoreError, match="move that folder away"):
        library.search("text")
