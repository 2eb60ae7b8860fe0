"""What the ignore rules name stays out, however it is reached."""

import sys

import pytest

from citewise.library.source_panel import Cited
from tests.support.disk import canary, files_holding
from tests.support.fakes import fake_library
from tests.support.office import mail
from tests.support.paths import write

pytestmark = pytest.mark.slow

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")


@pytest.fixture
def library(docs):
    write(docs / "lamp.md", "The lamp takes a 40 watt bulb.")
    with fake_library() as library:
        yield library


def sources(library):
    return [document.source for document in library.documents()]


@posix_only
@pytest.mark.parametrize("target", [".env", "private/pay.md", ".git/config", "id_rsa"])
def test_a_link_to_a_file_that_is_passed_over_is_passed_over(library, docs, target):
    write(docs / ".citewiseignore", "private/")
    (docs / "notes.txt").symlink_to(write(docs / target, "The code is 1234."))
    (docs / "copy.md").symlink_to(docs / "lamp.md")
    assert library.ingest(docs).passed_over["links to files that are passed over"] == 1
    assert sources(library) == ["copy.md", "lamp.md"]


@posix_only
def test_such_a_link_is_not_read_by_name_and_leaves_the_index(library, docs):
    link = write(docs / "notes.txt", "Harmless.")
    library.ingest(docs)
    link.unlink()
    link.symlink_to(write(docs / ".env", "KEY=1234"))
    [warning] = library.ingest(link).warnings
    assert (sources(library), "is a link" in warning.reason) == (["lamp.md"], True)


@pytest.mark.parametrize("given", ["hr", "hr/private", "hr/private/pay.md", "hr/draft.md"])
def test_the_rules_of_the_folders_above_hold(library, docs, given):
    write(docs / ".citewiseignore", "private/\nhr/draft.md")
    for name in ("hr/leave.md", "hr/draft.md", "hr/private/pay.md"):
        write(docs / name, "Some words.")
    report = library.ingest(docs / given)
    assert sources(library) == (["leave.md"] if given == "hr" else [])
    assert (report.passed_over[".citewiseignore"] > 0, bool(report.warnings)) == (
        True,
        given != "hr",
    )


def test_gits_rules_hold_up_to_its_repository_but_not_against_a_folder_that_is_named(library, docs):
    write(docs.parent / ".gitignore", "*.md")
    write(docs / ".git/HEAD", "")
    write(docs / ".gitignore", "*.log\nbuilt/")
    for name in ("src/a.md", "src/run.log", "built/b.md"):
        write(docs / name, "Some words.")
    library.ingest(docs / "src", docs / "built")
    assert sources(library) == ["a.md", "b.md"]


def test_an_attachment_with_an_ignored_name_is_neither_read_nor_given_out(library, docs, home):
    words = [canary() for _ in range(4)]
    forwarded = mail({"pay.csv": words[0].encode()})
    attached = {"secrets.json": words[1], "pay.csv": words[2], "plan.txt": words[3]}
    write(docs / "a.eml", mail({n: w.encode() for n, w in attached.items()} | {"f.eml": forwarded}))
    library.ingest(docs)
    assert [bool(files_holding(home, word)) for word in words] == [True, False, True, True]
    write(docs / ".citewiseignore", "pay.*")
    report = library.ingest(docs)
    assert [bool(files_holding(home, word)) for word in words] == [False, False, False, True]
    assert (report.updated, library.ingest(docs).updated, len(report.warnings)) == (1, 0, 3)
    document = library.documents()[0]
    cited = Cited(document=document.id, revision=document.revision, position=0)
    assert not library.viewer.open(library.store(), cited).has_original


@pytest.mark.skipif(sys.platform != "linux", reason="needs paths of over 2,000 characters")
def test_folders_may_be_deeper_than_pythons_stack(library, docs):
    folder = docs
    for _ in range(1100):
        (folder := folder / "d").mkdir()
    (folder / "deep.md").write_text("The bottom.")
    try:
        assert library.ingest(docs).added == 2
    finally:  # pytest's own cleaning recurses.
        (folder / "deep.md").unlink()
        for each in [folder, *folder.parents[:1099]]:
            each.rmdir()
