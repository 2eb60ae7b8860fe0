import os
import sys

import pytest

from citewise.core.errors import UnreadableFileError, UsageError
from citewise.sources import contents, folders
from tests.support.paths import write

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links and named pipes")


def names(path):
    listing = folders.list_files(path)
    return [file.relative_to(listing.root).as_posix() for file in listing.files]


def test_hidden_and_lock_files_are_passed_over(docs):
    for name in ("a.md", "子 目录/b.md", ".git/c.md", "~$d.md", "node_modules/e.md", "Thumbs.db"):
        write(docs / name, "text")
    assert names(docs) == ["a.md", "子 目录/b.md"]


@posix_only
def test_links_are_not_followed_out_of_the_folder_or_round_it(docs, tmp_path):
    write(docs / "sub/a.md", "text")
    write(tmp_path / "elsewhere/b.md", "text")
    (docs / "sub/loop").symlink_to(docs)
    (docs / "alias").symlink_to(docs / "sub")
    (docs / "linked").symlink_to(tmp_path / "elsewhere")
    (docs / "linked.md").symlink_to(tmp_path / "elsewhere/b.md")
    (docs / "twice.md").symlink_to(docs / "linked.md")
    (docs / "inside.md").symlink_to(docs / "sub/a.md")
    assert names(docs) == ["inside.md", "sub/a.md"]
    assert len(folders.list_files(docs).passed_over) == 3
    assert (names(docs / "linked"), names(docs / "linked.md")) == (["b.md"], ["linked.md"])


def test_a_missing_path_is_a_usage_error(docs):
    with pytest.raises(UsageError, match="Check the path"):
        folders.list_files(docs / "typo")


@posix_only
def test_a_named_pipe_is_refused_without_waiting_on_it(docs):
    os.mkfifo(docs / "pipe.md")
    with pytest.raises(UnreadableFileError, match="not a regular file"):
        contents.load(docs / "pipe.md")


def test_a_file_over_the_limit_is_refused(docs):
    with (docs / "huge.txt").open("wb") as file:
        file.truncate(contents.MAX_FILE_BYTES + 1)
    with pytest.raises(UnreadableFileError, match="over 200 MB"):
        contents.load(docs / "huge.txt")
