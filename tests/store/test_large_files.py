"""What a file costs grows with its size, and no faster."""

import random

import pytest

from citewise.core.errors import UnreadableFileError
from citewise.documents import readers
from citewise.store import revisions
from citewise.store.sync import Upload
from tests.support.fakes import STRONG, asking, fake_library
from tests.support.office import workbook
from tests.support.paths import write


def prose(size):
    chance = random.Random(size)
    return " ".join(f"Valve {chance.randint(0, 9999)} hums." for _ in range(size // 17))


@pytest.mark.parametrize(
    "layout",
    ["Item,Notes,Cost\n" + "Pump,{0},7\nFan,{0},5", "Item,{0},Cost\n" + "Pump,a,7\n" * 300],
)
def test_a_long_cell_is_stored_a_few_times_and_not_with_every_piece(tmp_path, layout):
    text = layout.format(prose(60_000))
    with asking(tmp_path, {"a.csv": text}) as ask:
        scope = ask.library.scope()
        passages = scope.passages_of(scope.documents()[0].version)
    assert sum(len(each.model_dump_json()) for each in passages) < 12 * len(text)


def test_any_piece_of_a_wide_row_leads_to_its_row_and_its_table(tmp_path):
    text = f"Item,Notes,Cost\nPump,{prose(9000)},7\nFan,{prose(9000)} It rattles in winter.,5"
    with asking(tmp_path, {"a.csv": text}) as ask:
        assert ask("What rattles in winter?", {"rattles": STRONG}).citations[0].row == 3
        assert ask("total cost").answer.startswith("**12**")


def test_cells_that_repeat_one_long_text_are_refused_past_the_limit(monkeypatch):
    monkeypatch.setattr(readers, "MAX_FILE_BYTES", 10**6)
    data = workbook([["Item", "Notes"], *([f"I{n}", "hum " * 5000] for n in range(60))])
    with pytest.raises(UnreadableFileError, match="over 1 million characters"):
        readers.read_document("a.xlsx", data)


def test_a_long_file_is_written_in_batches_and_keeps_its_vectors(docs, monkeypatch):
    sizes, write_batch = [], revisions.write
    monkeypatch.setattr(revisions, "PASSAGES_PER_WRITE", 16)
    monkeypatch.setattr(
        revisions, "write", lambda *a: sizes.append(len(a[1].passages)) or write_batch(*a)
    )
    text = "\n\n".join(f"# Part {n}\n\n{prose(200 + n)}" for n in range(70))
    with fake_library() as library:
        library.ingest(write(docs / "a.md", text))
        report = library.ingest(write(docs / "a.md", f"{text}\n\n# End\n\nThat is all."))
        assert (report.passages, report.embedded, library.store().passages.count()) == (71, 1, 71)
    assert max(sizes) == 16


def test_an_upload_that_an_earlier_release_read_is_read_again_from_its_copy(docs):
    with fake_library() as library:
        library.upload(Upload("uploads", "a.md"), b"The pump weighs 4 kg.", None)
        catalogue = library.store().catalogue
        catalogue.save([catalogue.entries()[0].model_copy(update={"reading": 4})])
        assert library.ingest(docs).updated == 1
        assert [(each.outdated, each.uploaded) for each in library.documents()] == [(False, True)]
