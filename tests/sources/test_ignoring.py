from citewise.core.errors import UnreadableFileError
from citewise.core.messages import notice
from citewise.sources import contents, folders
from citewise.store import sync, upkeep
from tests.support.fakes import fake_library
from tests.support.loopback import eventually
from tests.support.paths import write


def sources(library):
    return [document.source for document in library.documents() if document.passages]


def test_what_is_passed_over_is_counted_by_reason(docs):
    names = "a.md build/b.md c.log keep.log sub/d.md server.pem yarn.lock app.min.js"
    for name in names.split():
        write(docs / name, "Some words.")
    write(docs / ".gitignore", "build/\n*.log")
    write(docs / ".citewiseignore", "!keep.log\nsub/d.md")
    with fake_library() as library:
        report = library.ingest(docs)
        assert sources(library) == ["a.md", "keep.log"]
    assert report.passed_over == {
        "hidden or temporary": 2,
        ".gitignore": 2,
        ".citewiseignore": 1,
        "keys and secrets": 1,
        "lock files": 1,
        "minified code": 1,
    }


def test_gitignore_alone_does_not_drop_what_is_indexed(docs):
    write(docs / "notes" / "a.md", "Old words.")
    with fake_library() as library:
        library.ingest(docs)
        write(docs / ".gitignore", "notes/")
        write(docs / "notes" / "a.md", "New words.")
        report = library.ingest(docs)
        assert (report.updated, ".gitignore" in report.warnings[0].reason) == (1, True)
        write(docs / ".citewiseignore", "notes/")
        assert (library.ingest(docs).removed, sources(library)) == (1, [])


def test_the_watcher_tries_a_locked_file_again(docs, monkeypatch):
    failures = [UnreadableFileError(notice(contents.LOCKED, "in use"))]

    def load(path):
        if failures:
            raise failures.pop()
        return contents.load(path)

    monkeypatch.setattr(sync, "load_document", load)
    monkeypatch.setattr(upkeep, "_LOCKED_SECONDS", 0)
    write(docs / "a.md", "Some words.")
    with fake_library() as library:
        library.upkeep.follow([docs], library.sync, library.settings.collection)
        assert eventually(lambda: sources(library), 30) == ["a.md"]


def test_gitignore_brings_a_file_back_as_git_does(docs):
    for name in ("notes/a.md", "notes/keep.md", "build/keep.md"):
        write(docs / name, "Some words.")
    write(docs / ".gitignore", "notes/*\n!notes/keep.md\nbuild/\n!build/keep.md")
    assert folders.list_files(docs).files == [docs.resolve() / "notes/keep.md"]
