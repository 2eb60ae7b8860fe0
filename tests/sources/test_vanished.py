"""What an ingest does when many files are gone at once."""

import shutil
import sys

import pytest

from tests.support.fakes import fake_library
from tests.support.loopback import eventually
from tests.support.paths import write


@pytest.fixture
def library(docs):
    for number in range(12):
        write(docs / ("share" if number < 5 else "") / f"{number}.md", f"Note {number}.")
    with fake_library() as library:
        library.ingest(docs)
        yield library


def delete(docs, numbers):
    for number in numbers:
        next(docs.rglob(f"{number}.md")).unlink()


@pytest.mark.parametrize(
    ("numbers", "kept"),
    [(range(12), 12), (range(5, 12), 7), (range(6, 12), 0), (range(5), 5), (range(4), 0)],
    ids=["all", "most", "half", "a drive inside", "a few"],
)
def test_documents_stay_when_most_of_a_folder_vanishes(library, docs, numbers, kept):
    delete(docs, numbers)
    report = library.ingest(docs)
    assert (len(library.documents()), report.kept) == (12 - len(numbers) + kept, kept)
    assert any("not mounted" in each.reason for each in report.warnings) == bool(kept)
    assert library.ingest(docs, force=True).removed == kept


def test_a_stray_file_on_the_mount_point_changes_nothing(library, docs):
    delete(docs, range(12))
    write(docs / "NOT-MOUNTED.txt", "Mount the drive.")
    report = library.ingest(docs)
    assert (report.added, report.removed) == (1, 0)


def test_renaming_or_ignoring_everything_needs_no_consent(library, docs, tmp_path):
    shutil.move(docs.rename(tmp_path / "2027"), write(docs / "new.md", "New.").parent)
    assert (library.ingest(docs).removed, len(library.documents())) == (12, 13)
    write(docs / ".citewiseignore", "*.md")
    assert library.ingest(docs).removed == 13


def test_a_watched_folder_keeps_them_too_and_says_why(library, docs):
    delete(docs, range(1, 12))
    library.upkeep.follow([docs], library.sync, "citewise")
    eventually(lambda: library.upkeep.first_pass_began is None)
    assert len(library.documents()) == 12
    assert "not mounted" in library.upkeep.unread[docs.as_posix()].reason
    library.ingest(docs, force=True)
    library.upkeep.after_removal("citewise")
    eventually(lambda: not library.upkeep.unread)


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
@pytest.mark.parametrize("ignored", ["", "private"])
def test_what_was_indexed_through_a_link_is_dropped(library, docs, tmp_path, ignored):
    write(docs / "private/diary.md", "Dear diary.")
    library.ingest(docs)
    (docs / "private").rename(tmp_path / "private")
    (docs / "private").symlink_to(tmp_path / "private")
    write(docs / ".gitignore", ignored)
    report = library.ingest(docs)
    assert (report.removed, len(library.documents())) == (1, 12)
    assert report.passed_over[".gitignore" if ignored else "links that lead out of the folder"] == 1
