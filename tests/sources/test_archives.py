"""An archive or a mailbox is read as a folder would be."""

import io
import os
import sys
import unicodedata
import zipfile

import pytest

from citewise.core.answer import Sources
from citewise.sources import members
from citewise.store.sync import Upload
from tests.support.fakes import fake_library

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def mail(subject, body, more=""):
    head = f"From ann Tue Mar  9 08:12:00 2027\nDate: 9 Mar 2027 08:12 +0000\nSubject: {subject}\n"
    return f"{head}{more}\n{body}\n\n"


def texts_in(library):
    scope = library.scope()
    return {
        d.source: " ".join(p.text for p in scope.passages_of(d.version)) for d in scope.documents()
    }


@pytest.fixture
def library():
    with fake_library() as library:
        yield library


def test_each_member_is_a_document_under_the_folders_rules(library, docs):
    inner = zipped({"b.txt": "Bees.", ".citewiseignore": "pay.txt", "pay.txt": "Pay."})
    files = {"wiki/a.md": "Ants.", "part.zip": inner, "../../out.txt": "Out.", "draft.md": "No."}
    files |= {"secrets.json": "{}", "__MACOSX/a.md": "No.", "key.txt": f"Use {TOKEN} here."}
    (docs / "x.zip").write_bytes(zipped(files))
    (docs / ".citewiseignore").write_text("draft.md")
    library.ingest(docs)
    assert texts_in(library) == {
        "x.zip/key.txt": "Use (secret removed) here.",
        "x.zip/out.txt": "Out.",
        "x.zip/part.zip/b.txt": "Bees.",
        "x.zip/wiki/a.md": "Ants.",
    }
    store, entry = library.store(), library.scope().documents()[2]
    assert (store.originals.get(entry), store.staleness(entry)) == (b"Bees.", None)


@pytest.mark.parametrize("is_uploaded", [False, True])
def test_a_new_edition_changes_only_what_changed(library, docs, is_uploaded):
    def ingest(files):
        (docs / "x.zip").write_bytes(data := zipped(files))
        return (
            library.upload(Upload("sent", "x.zip"), data, None)
            if is_uploaded
            else library.ingest(docs)
        )

    ingest({"a.txt": "Ants.", "b.txt": "Bees.", "c.txt": "Cows."})
    report = ingest({"a.txt": "Ants.", "b.txt": "Bats."})
    assert (report.unchanged, report.updated, report.removed) == (1, 1, 1)
    assert texts_in(library) == {"x.zip/a.txt": "Ants.", "x.zip/b.txt": "Bats."}
    assert library.store().originals.get(library.scope().documents()[1]) == b"Bats."


def test_a_mailbox_gives_its_messages_but_not_the_deleted_ones(library, docs):
    box = mail("Fair", "Stalls cost 65.\n\n>From noon on.") + mail("Fair", "Now 70.")
    box += mail("Old", "Gone.", "X-Mozilla-Status: 0009\n") + mail(
        "Win", "No.", "X-Gmail-Labels: Spam\n"
    )
    (docs / "Inbox.mbox").write_text(box)
    library.ingest(docs)
    second, first = texts_in(library).items()
    assert (first[0], second[0]) == (
        "Inbox.mbox/2027-03-09 Fair.eml",
        "Inbox.mbox/2027-03-09 Fair (2).eml",
    )
    assert first[1].endswith("Stalls cost 65.\n\nFrom noon on.")


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("MAX_MEMBERS", 2, "over 2 files"),
        ("MAX_UNPACKED_BYTES", 9, "unpacks to"),
        ("MAX_DEPTH", 1, "within 1"),
    ],
)
def test_past_a_limit_it_is_refused_and_nothing_is_lost(
    library, docs, monkeypatch, limit, value, cause
):
    (docs / "x.zip").write_bytes(zipped({"a.txt": "Ants."}))
    library.ingest(docs)
    monkeypatch.setattr(members, limit, value)
    (docs / "x.zip").write_bytes(
        zipped({"a.txt": "Ants.", "y.zip": zipped({"b.txt": "B.", "c.txt": "C."})})
    )
    [failure] = library.ingest(docs).failed
    assert cause in failure.reason
    assert texts_in(library) == {"x.zip/a.txt": "Ants."}


def test_names_from_chinese_windows_are_read_in_an_archive(library, docs):
    name = "年假.txt".encode("gbk")
    (docs / "x.zip").write_bytes(zipped({"n" * len(name): "Ants."}).replace(b"n" * len(name), name))
    library.ingest(docs)
    assert list(texts_in(library)) == ["x.zip/年假.txt"]


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere a name is always Unicode.")
def test_names_in_gbk_or_with_decomposed_accents_can_be_used(library, docs):
    (docs / os.fsdecode("制度.txt".encode("gbk"))).write_text("Ants.")
    (docs / unicodedata.normalize("NFD", "café.txt")).write_text("Bees.")
    library.ingest(docs)
    for name, content in (("制度.txt", b"Ants."), ("café.txt", b"Bees."), ("*fé.txt", b"Bees.")):
        [entry] = library.scope(None, Sources(within=name)).documents()
        assert library.store().originals.get(entry) == content
