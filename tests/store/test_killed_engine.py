"""A kill during a write loses nothing, and one during an earlier release's rewrite is no damage."""

import random
import shutil
import subprocess
import sys
import time
import uuid
from contextlib import closing

import pytest

from citewise.store.edge.shards import Shards
from tests.support.paths import fullest_segment

KEPT = 20


def points(numbers):
    return [
        {"id": str(uuid.UUID(int=n)), "vector": {"dense": [1.0, n]}, "payload": {"kind": "kept"}}
        for n in numbers
    ]


def kept(folder):
    with closing(Shards(folder)) as shards:
        return len(shards.retrieve("c", [each["id"] for each in points(range(KEPT))]))


@pytest.fixture
def folder(tmp_path):
    with closing(Shards(tmp_path)) as shards:
        shards.create("c", {"dense": 2}, [])
        shards.index_keyword("c", "kind")
        shards.upsert("c", points(range(KEPT)))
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


WRITING = """
import itertools, pathlib, sys, uuid
from citewise.store.edge.shards import Shards
shards = Shards(pathlib.Path(sys.argv[1]))
def ids(numbers):
    return [str(uuid.UUID(int=1000 + n)) for n in numbers]
def write(keys, turn):
    payload = {"kind": "turn", "turn": turn, "text": "x" * (turn % 700)}
    point = {"vector": {"dense": [1.0, turn]}, "payload": payload}
    shards.upsert("c", [point | {"id": key} for key in ids(keys)])
for turn in itertools.count(int(sys.argv[2])):
    write(range(10 * turn + 10, 10 * turn + 20), turn)
    write([1], turn)
    shards.delete_some("c", {"points": ids(range(10 * turn + 10, 10 * turn + 15))})
    print(turn, flush=True)
"""


@pytest.mark.slow
def test_no_kill_during_writes_loses_one_that_was_acknowledged(folder):
    moments, done = random.Random(0), []
    for _ in range(100):
        command = [sys.executable, "-c", WRITING, folder, str(max(done, default=-2) + 2)]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            done.append(int(process.stdout.readline()))
            time.sleep(moments.uniform(0, 0.2))
            process.kill()
            done += map(int, process.stdout)
        assert kept(folder) == KEPT
        with closing(Shards(folder)) as shards:
            turns = {"must": [{"key": "kind", "match": {"any": ["turn"]}}]}
            found = shards.scroll("c", turns, 10**6, None, False)["points"]
        turn_of = {uuid.UUID(each["id"]).int - 1000: each["payload"]["turn"] for each in found}
        assert turn_of[1] in (done[-1], done[-1] + 1)
        for turn in done:
            assert [turn_of.get(10 * turn + n) for n in range(10, 20)] == [None] * 5 + [turn] * 5
