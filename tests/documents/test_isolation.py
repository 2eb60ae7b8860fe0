import sys

import pytest

from citewise.core.errors import UnreadableFileError
from citewise.documents import isolation
from citewise.documents.document import Block
from tests.support.office import zipped

# The real worker, with a reader that misbehaves on request.
FAULTY = """
import os, time
from citewise.documents.formats import plain
from citewise.documents import isolation
sound = plain.read
plain.read = lambda data: {b"crash": os.abort, b"hang": lambda: time.sleep(600)}.get(
    data, lambda: sound(data))()
isolation.serve(isolation.handle, finishes_its_call=False)
"""


@pytest.fixture
def read(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(isolation, "COMMAND", (sys.executable, "-c", FAULTY))
    reader = isolation.IsolatedReader()
    yield lambda name, data: reader.read(name, data, lambda share: None)
    reader.close()


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.txt", b"crash", "crashed"),
        ("a.txt", b"hang", "no progress"),
        ("a.epub", zipped({}), "damaged"),
    ],
    ids=["crash", "hang", "exception"],
)
def test_a_reader_that_fails_costs_only_its_file(read, monkeypatch, name, data, reason):
    assert read("a.txt", b"Before.").parts == [Block("Before.")]
    with monkeypatch.context() as patch:
        if data == b"hang":
            patch.setattr(isolation, "SILENCE_SECONDS", 0.5)
        with pytest.raises(UnreadableFileError, match=reason):
            read(name, data)
    assert read("a.txt", b"After.").parts == [Block("After.")]


@pytest.mark.parametrize("name", ["a.pdf", "a.docx"])
def test_a_readers_own_error_can_still_be_worded_in_chinese(read, name):
    with pytest.raises(UnreadableFileError) as raised:
        read(name, b"Plain words.")
    assert "文件" in raised.value.notice.text("zh")
