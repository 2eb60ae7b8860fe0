"""Across documents: the grid, surveys, the choice of sources, and dates."""

import openpyxl
import pytest

from citewise import Library, connect
from citewise.client import grids
from citewise.core.errors import CitewiseError, UsageError
from tests.support.fakes import STRONG, asking

FILES = {
    "leases/alder.md": (
        "---\ndate: 2030-01-05\n---\n# Alder\n\nThe notice period is 30 days.\n\n## Rent\n\n"
        "=Rent is due monthly."
    ),
    "leases/birch.md": "---\ndate: 2031-06-01\n---\n# Birch\n\nThe notice period is 90 days.",
    "leases/cedar.txt": "The tenant paints the fence.",
    "notes/2031-03-09.md": "Oiled the winch.",
}
NOTICE = "What is the notice period?"


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    with asking(tmp_path_factory.mktemp("grid"), FILES) as ask:
        yield ask


def test_each_cell_is_from_its_own_document(ask):
    ask.library.reranker.scores = {("notice", "notice"): STRONG}
    grid = ask.client.compare(NOTICE, within="leases")
    cited = {row.source: [c.source for c in row.cells[0].citations] for row in grid.rows}
    assert cited == {name: [name] for name in list(FILES)[:2]} | {"leases/cedar.txt": []}
    assert [each.source for each in grid.rows[2].cells[0].related] == ["leases/cedar.txt"]


def test_a_grid_that_was_stopped_goes_on_where_it_was(ask):
    kept = []

    def stop(grid):
        kept.append(grid)
        raise InterruptedError

    with pytest.raises(InterruptedError):
        ask.client.compare(NOTICE, on_cell=stop)
    filled = []
    grid = ask.client.compare(NOTICE, earlier=kept[0], on_cell=filled.append)
    assert (len(filled), all(row.cells[0] for row in grid.rows)) == (3, True)


def test_a_grid_past_the_limit_is_refused_before_any_work(ask):
    with pytest.raises(UsageError, match="2,000"):
        ask.client.compare(*(f"What is fee {n}?" for n in range(501)), on_cell=pytest.fail)


def test_a_saved_cell_stays_text(ask, tmp_path):
    ask.library.reranker.scores = {"Rent": STRONG}
    grid = ask.client.compare("When is rent due?", within="alder.md")
    (tmp_path / "a.xlsx").write_bytes(grids.grid_file(grid, "xlsx"))
    cell = openpyxl.load_workbook(tmp_path / "a.xlsx").active["B2"]
    assert (cell.value, cell.data_type) == ("=Rent is due monthly.", "s")


def test_a_plain_question_about_each_says_what_was_checked(ask):
    answer = ask("What is the notice period of each lease?", {"notice": STRONG}).answer
    assert all(words in answer for words in ("30 days", "90 days", "3 of 3", "cedar.txt"))
    assert "3" in ask("How many files are in leases?").answer.partition("\n")[0]


@pytest.mark.parametrize(
    ("context", "names"),
    [
        ({"within": ["leases", "!*.txt"]}, "alder birch"),
        ({"within": ["cedar.txt", "notes"]}, "cedar 2031-03-09"),
        ({"within": "!leases"}, "2031-03-09"),
        ({"since": "2031-01-01", "until": "2031-05-01"}, "2031-03-09"),
    ],
)
def test_sources_are_chosen_by_name_pattern_and_period(ask, context, names):
    rows = ask.client.compare(NOTICE, context=context).rows
    assert [row.source.split("/")[1].split(".")[0] for row in rows] == names.split()


def test_a_name_that_matches_nothing_suggests_the_nearest(ask):
    with pytest.raises(CitewiseError, match=r"birch\.md"):
        ask.client.compare(NOTICE, within="birhc.md")


def test_a_day_finds_the_note_that_is_named_for_it(ask):
    [cited] = ask("What was done on 9 March 2031?").citations
    assert (cited.quote, cited.date) == ("Oiled the winch.", "2031-03-09")


def test_a_second_program_uses_the_index_while_the_first_is_idle(home):
    with connect() as first:
        first.take_turns()
        first.documents()
        first.let_go()
        with Library() as second:
            second.create_collection("other")
        assert first.collections() == ["other"]


def test_a_survey_for_what_is_not_said_lists_the_documents_that_lack_it(ask):
    answer = ask("Which leases do not mention notice?").answer
    assert ("cedar.txt" in answer, "alder" in answer) == (True, False)
