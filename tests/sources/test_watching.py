"""A watched folder is followed while programs write to it, and no answer is silently stale."""

import itertools
import threading
from pathlib import Path

import pytest

from citewise.sources.watching import SETTLE_SECONDS, FolderWatch
from tests.support.fakes import STRONG, asking
from tests.support.loopback import eventually
from tests.support.paths import write

NOTES, LOG = Path("notes.md"), Path("app.log")


def seconds_at_which_it_reads(file, states_at, seconds=30):
    """With one look each second. `states_at` gives the folder at a second."""
    now = 0
    watch, reads = FolderWatch(lambda: now), []
    for now in range(seconds):
        if (untouched := watch.look(states := states_at(now))) is not None:
            reads += [now] if now and file in states.keys() - untouched else []
            watch.note_synced(set())
    return reads


def test_an_edit_is_read_once_it_has_settled():
    assert seconds_at_which_it_reads(NOTES, lambda now: {NOTES: (min(now // 5, 1),)}) == [6]


def test_an_edit_is_read_while_a_program_adds_a_file_each_second():
    def states_at(now):
        return {NOTES: (now >= 7,)} | {Path(f"{n}.txt"): (0,) for n in range(now)}

    [read] = seconds_at_which_it_reads(NOTES, states_at)
    assert 7 < read <= 8 + SETTLE_SECONDS


def test_a_log_that_never_rests_is_read_again_and_again_but_not_at_every_look():
    reads = seconds_at_which_it_reads(LOG, lambda now: {LOG: (now,)})
    assert {b - a for a, b in itertools.pairwise([0, *reads])} == {SETTLE_SECONDS + 1}


def test_a_file_that_is_deleted_while_it_is_written_is_missed():
    watch = FolderWatch(lambda: 0)
    for states in ({LOG: (0,), NOTES: (0,)}, {LOG: (1,), NOTES: (1,)}, {LOG: (2,), NOTES: (1,)}):
        if watch.look(states) is not None:
            watch.note_synced(set())
    assert [watch.look({NOTES: (1,)}) for _ in range(2)] == [None, {NOTES}]


@pytest.fixture
def ask(tmp_path, docs):
    with asking(tmp_path, {"pump.md": "The pump weighs 4 kg."}) as ask:
        yield ask


def test_a_server_follows_an_edit_beside_a_busy_writer(ask, docs):
    stop = threading.Event()

    def keep_adding():
        for n in itertools.takewhile(lambda _: not stop.wait(0.4), itertools.count()):
            write(docs / f"{n}.txt", "A reading.")

    upkeep = ask.library.upkeep
    upkeep.follow([docs], ask.library.sync, "citewise")
    eventually(lambda: not upkeep.first_pass_began)
    threading.Thread(target=keep_adding).start()
    try:
        write(docs / "pump.md", "The pump weighs 9 kg.")
        eventually(lambda: ask.client.search_exact("9 kg").total, seconds=60)
    finally:
        stop.set()


def test_an_answer_from_a_file_that_has_changed_says_so(ask, docs):
    def codes():
        return ask("What does the pump weigh?", {"weighs": STRONG}).warning_codes

    write(docs / "pump.md", "The pump weighs 4 kg.")
    assert codes() == []
    write(docs / "pump.md", "The pump weighs 9 kg.")
    assert codes() == ["source_changed"]
    ask.client.ingest(docs)
    assert codes() == []
