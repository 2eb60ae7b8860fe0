"""A kill while the engine rewrites its segments is no damage."""

import random
import shutil
import subprocess
import sys
import time
import uuid
from contextlib import closing

import pytest

from citewise.store.edge.shards import Shards
from tests.support.paths import PROJECT, fullest_segment

KEPT = 20


def points(numbers):
    return [
        {"id": str(uuid.UUID(int=n)), "vector": {"dense": [1.0, n]}, "payload": {"kind": "kept"}}
        for n in numbers
    ]


def churn(shards):
    """Deletes enough for the engine to rewrite the segment."""
    shards.upsert("c", passing := points(range(KEPT, 2 * KEPT)))
    shards.delete("c", {"points": [each["id"] for each in passing]})
    shards.optimize("c")


def kept(folder):
    with closing(Shards(folder)) as shards:
        return len(shards.retrieve("c", [each["id"] for each in points(range(KEPT))]))


@pytest.fixture
def folder(tmp_path):
    with closing(Shards(tmp_path)) as shards:
        shards.create("c", {"dense": 2}, [])
        shards.index_keyword("c", "kind")
        shards.upsert("c", points(range(KEPT)))
        churn(shards)
    return tmp_path


def test_a_rewrite_that_was_not_yet_stamped_is_given_up(folder):
    source = fullest_segment(folder)
    rewritten = shutil.copytree(source, source.with_name(str(uuid.uuid4())))
    (rewritten / "version.info").unlink()
    with pytest.raises(ValueError, match="damaged"):
        kept(folder)
    (folder / "c/temp_segments").mkdir()
    assert kept(folder) == kept(folder) == KEPT
    assert not rewritten.exists()


def test_the_only_copy_is_never_taken_for_an_unfinished_rewrite(folder):
    (folder / "c/temp_segments").mkdir()
    (fullest_segment(folder) / "version.info").unlink()
    with pytest.raises(ValueError, match="damaged"):
        kept(folder)


CHURNING = f"""
import pathlib, sys
from {__name__} import Shards, churn
shards = Shards(pathlib.Path(sys.argv[1]))
print(shards.count("c", {{}}), flush=True)
while True:
    churn(shards)
"""


@pytest.mark.slow
def test_no_kill_during_rewrites_loses_a_point(folder):
    moments = random.Random(0)
    for _ in range(100):
        command = [sys.executable, "-c", CHURNING, folder]
        with subprocess.Popen(command, cwd=PROJECT, stdout=subprocess.PIPE) as process:
            assert process.stdout.readline()
            time.sleep(moments.uniform(0, 0.5))
            process.kill()
        assert kept(folder) == KEPT
