"""Restrictions hold for new files, through moves, and through an export and import."""

import shutil
import zipfile

import pytest

from citewise import Settings
from citewise.core.errors import ForbiddenError, UsageError
from citewise.library.teaching import Lesson, taught, teach
from citewise.store import passages
from citewise.store.sync import Upload
from citewise.team.restricting import lift, listed, restrict
from tests.support.fakes import fake_library
from tests.support.paths import write
from tests.team.conftest import HOURS, PAY

pytestmark = pytest.mark.slow


def test_a_reader_must_be_admitted_by_every_restriction_on_the_way(desk):
    write(desk.docs / "hr/board/vote.md", "The vote was close.")
    write(desk.docs / "hr-news.md", "A new desk arrived.")
    desk.ingest()
    restrict(desk.library.store(), "hr/board", ["Board", "audit"])
    everyones = {"hours.md", "hr-news.md"}
    assert desk.seen_by() == desk.seen_by("board") == everyones
    assert desk.seen_by("hr") == everyones | {"hr/pay.md"}
    assert desk.seen_by("hr", "audit") == everyones | {"hr/pay.md", "hr/board/vote.md"}


@pytest.mark.parametrize("long_filter", [0, 1000])
def test_what_is_hidden_takes_no_place_among_the_hits(desk, monkeypatch, long_filter):
    monkeypatch.setattr(passages, "_LONG_FILTER", long_filter)
    for number in range(50):
        write(desk.docs / f"hr/{number}.md", f"The yard opens at seven, says note {number}.")
    desk.ingest()
    with desk.acting():
        assert {each.source for each in desk.library.search("yard opens", 50)} == {"hours.md"}
        nearest = desk.library.store().passages.nearest("yard note", "keywords", 1)
        assert [passage.source for passage, _ in nearest] == ["hours.md"]


MOVES = {
    "out": ("hr/pay.md", "pay.md", PAY),
    "renamed": ("hr/pay.md", "wages.md", PAY),
    "edited": ("hr/pay.md", "wages.md", PAY.replace("ninety", "eighty") + "\n\nMore."),
    "rewritten": ("hr/pay.md", "new/pay.md", "Quite other words."),
    "over another": ("hr/pay.md", "hours.md", PAY + " Or weekly."),
}


@pytest.mark.parametrize(("old", "new", "text"), MOVES.values(), ids=MOVES)
def test_a_move_keeps_the_restriction_and_says_so_until_it_is_lifted(desk, old, new, text):
    (desk.docs / old).unlink()
    write(desk.docs / new, text)
    report = desk.library.ingest(desk.docs, force=True)
    assert any(each.has("restriction_carried") for each in report.warnings)
    assert (new in desk.seen_by(), new in desk.seen_by("hr")) == (False, True)
    for each in (each for each in listed(desk.library.store()) if each.is_carried):
        lift(desk.library.store(), each.path)
    write(desk.docs / new, text + " And a word.")
    desk.ingest()
    assert new in desk.seen_by()


def test_a_file_that_leaves_and_comes_back_elsewhere_is_still_restricted(desk):
    (desk.docs / "hr/pay.md").unlink()
    desk.ingest()
    write(desk.docs / "later.md", PAY)
    write(desk.docs / "unrelated.md", "The canteen has soup.")
    desk.ingest()
    assert desk.seen_by() == {"hours.md", "unrelated.md"}


def test_a_renamed_folder_restricts_its_new_files_too(desk):
    (desk.docs / "hr").rename(desk.docs / "people")
    write(desk.docs / "people/a-first.md", "Bonuses are secret.")
    desk.ingest()
    assert desk.seen_by() == {"hours.md"}


def test_a_moved_library_keeps_its_restrictions(desk, tmp_path):
    moved = shutil.move(desk.docs, tmp_path / "elsewhere")
    write(moved / "hr/more.md", "Bonuses are secret.")
    desk.library.ingest(moved)
    assert (desk.seen_by(), len(desk.seen_by("hr"))) == ({"hours.md"}, 3)


def test_a_copy_of_what_is_open_or_for_another_folders_readers_is_left_alone(desk):
    restrict(desk.library.store(), (desk.docs / "audit").as_posix(), ["audit"])
    write(desk.docs / "audit/pay.md", PAY)
    write(desk.docs / "hr/hours.md", HOURS)
    desk.ingest()
    write(desk.docs / "again.md", HOURS)
    desk.ingest()
    assert desk.seen_by("audit") == {"hours.md", "again.md", "audit/pay.md"}


@pytest.mark.parametrize("root", ["{}", "{}/.", "{}//", "{}/open/.."])
def test_an_editor_changes_nothing_that_they_may_not_read(desk, root):
    hidden = [each.id for each in desk.library.documents() if each.source == "hr/pay.md"]
    with desk.acting(role="editor"):
        assert desk.library.remove_by_id(hidden, None) == 0
        with pytest.raises(ForbiddenError):
            desk.library.upload(Upload(root.format(desk.docs.as_posix()), "hr/pay.md"), b"x", None)
        with pytest.raises(ForbiddenError):
            lift(desk.library.store(), "hr")
        with pytest.raises(UsageError, match="no file or folder"):
            desk.library.search("pay", within="hr")


def test_only_an_owners_export_has_the_team_and_only_an_owner_imports_it(desk, tmp_path):
    _, key = desk.library.people.add("ada", "reader", ["hr"])
    teach(desk.library.scope(), Lesson(questions=["boss pay"], source="pay.md"))
    desk.library.export(tmp_path / "all.zip")
    with desk.acting(role="editor"):
        assert desk.library.export(tmp_path / "some.zip") == 1
        with pytest.raises(ForbiddenError):
            desk.library.restore(tmp_path / "all.zip", collection="mine")
    with zipfile.ZipFile(tmp_path / "some.zip") as some:
        content = b"".join(map(some.read, some.namelist()))
    assert not any(word in content for word in (b"crowns", b"pay", b"ada"))
    with fake_library(Settings(home=tmp_path / "new")) as new:
        assert new.restore(tmp_path / "all.zip").people == 1
        assert new.people.with_key(key).groups == {"hr"}
        assert [each.restricted_to for each in taught(new.scope())] == [[["hr"]]]
        with desk.acting():
            assert len(new.documents()) == 1


def test_an_import_loosens_nothing(desk, tmp_path):
    people = desk.library.people
    people.add("ada", "owner", [])
    people.add("bob", "editor", ["hr"])
    desk.library.export(tmp_path / "before.zip")
    people.remove("ada")
    people.change("bob", "reader", [])
    restrict(desk.library.store(), "hr", ["board"])
    restrict(desk.library.store(), "hours.md", ["board"])
    desk.library.restore(tmp_path / "before.zip")
    assert desk.seen_by("hr") == set()
    assert [(each.name, each.role, each.groups) for each in people.all()] == [("bob", "reader", [])]


def test_servers_that_share_qdrant_restrict_at_once(desk, stand_in, tmp_path):
    homes = (Settings(home=tmp_path / name, qdrant_url=stand_in.url) for name in "ab")
    with fake_library(next(homes)) as one, fake_library(next(homes)) as two:
        one.ingest(desk.docs)
        with desk.acting():
            assert two.search_exact("crowns").total == 1
        restrict(one.store(), "hr", ["hr"])
        with desk.acting():
            assert two.search_exact("crowns").total == 0
            assert {each.source for each in two.search("director earns")} == {"hours.md"}


def test_a_file_that_is_renamed_and_replaced_stays_restricted_through_a_server(desk):
    for source, text in (("hr/pay.md", "This year's."), ("pay-last-year.md", PAY)):
        desk.library.upload(Upload(desk.docs.as_posix(), source), text.encode(), None)
    assert desk.seen_by() == {"hours.md"}


def test_a_folder_on_another_machine_has_not_moved(desk):
    desk.library.upload(Upload("/on/another/machine", "README.md"), b"Secret words.", None)
    restrict(desk.library.store(), "/on/another", ["hr"])
    write(desk.docs / "README.md", "Open words.")
    desk.ingest()
    assert "README.md" in desk.seen_by()
