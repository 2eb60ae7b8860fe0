"""Whatever happens to the folder or to the process, the index ends up matching the files."""

import os
import random
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.paths import write

NAMES = st.sampled_from(["a.md", "b.md", "sub/a.md", "子 目录/a.TXT"])
FOLDERS = st.dictionaries(NAMES, st.sampled_from(["Red.", "Green.", "Blue."]))
INGEST = """
import sys, citewise
def announce(update):
    print(update.task, flush=True)
citewise.Library(progress=announce).ingest(sys.argv[1])
"""


def contents(library, collection=None):
    scope = library.scope(collection)
    return {d.source: [p.text for p in scope.passages_of(d.version)] for d in scope.documents()}


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(FOLDERS, min_size=2, max_size=3))
@pytest.mark.slow
def test_after_any_changes_the_index_matches_the_folder(library, states):
    collection, before = uuid.uuid4().hex, {}
    with tempfile.TemporaryDirectory() as folder:
        for state in states:
            for name in before:
                Path(folder, name).unlink()
            for name, text in state.items():
                write(Path(folder, name), text)
            report = library.ingest(folder, quick=True, force=True, collection=collection)
            same = len(state.items() & before.items())
            assert (report.added, report.removed) == (
                len(state.keys() - before.keys()),
                len(before.keys() - state.keys()),
            )
            assert (report.unchanged, report.updated) == (
                same,
                len(state.keys() & before.keys()) - same,
            )
            assert contents(library, collection) == {name: [text] for name, text in state.items()}
            assert library.store(collection).passages.count() == len(state)
            before = state


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="kills a process group")
def test_an_ingest_killed_at_random_loses_and_doubles_nothing(library, docs):
    def edition(number):
        texts = {
            f"{n}.md": [f"Edition {number} of {n}, part {k}." for k in range(2)] for n in range(70)
        }
        for name, parts in texts.items():
            write(docs / name, "\n\n".join(f"## {k}\n\n{text}" for k, text in enumerate(parts)))
        return texts

    chance, command = random.Random(7), [sys.executable, "-c", INGEST, docs]
    shown = edition(0)
    library.ingest(docs, quick=True)
    for number, updates in enumerate([32, 33, 64, 70, 74], start=1):  # As writes begin.
        library.close()
        new = edition(number)
        with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as ingest:
            for _ in range(updates):
                assert ingest.stdout.readline()
            time.sleep(chance.uniform(0, 0.03))
            os.killpg(ingest.pid, signal.SIGKILL)  # The engine and the reader too.
        shown, earlier = contents(library), shown
        assert shown.keys() == new.keys()
        assert all(shown[name] in (earlier[name], new[name]) for name in new)
        found = sorted(hit.passage.text for hit in library.scope().hits("edition", 500))
        assert found == sorted(text for parts in shown.values() for text in parts)
    assert library.ingest(docs).without_vectors == 0
    assert (contents(library), library.store().passages.count()) == (new, 140)
