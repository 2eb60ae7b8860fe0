"""Answers on generated tables, against an independent calculation."""

import csv
import io
import random
import statistics

import openpyxl
import pytest

from tests.support.fakes import asking
from tests.support.office import saved

REGIONS, ITEMS = ["North", "South", "West"], ["Rope", "Sail", "Anchor"]
ODD_CELLS = [
    ".",
    "-",
    "N/A",
    "",
    "1e999",
    "∞",
    "=1/0",
    "12,34,56",
    "2031-02-30",
    "(",
    "−",
    "１２",
    "0x1F",
    "%",
]


def generated(chance, count):
    return [
        {
            "Order": f"A{n}",
            "Region": chance.choice(REGIONS),
            "Item": chance.choice(ITEMS),
            "Amount": chance.randint(1, 9999),
            "Units": chance.randint(1, 9),
        }
        for n in range(count)
    ]


def as_files(chance, rows, count):
    names = chance.sample(list(rows[0]), len(rows[0]))
    files = {}
    for index in range(count):
        writer = csv.DictWriter(text := io.StringIO(), names, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows[index::count])
        files[f"orders-{index:04}.csv"] = text.getvalue()
    return files


def expectations(rows):
    def amounts(**wanted):
        return [row["Amount"] for row in rows if wanted.items() <= row.items()]

    return {
        "What is the total amount?": sum(amounts()),
        "total amount for North": sum(amounts(Region="North")),
        "total amount for Rope in South": sum(amounts(Region="South", Item="Rope")),
        "total amount for North or West": sum(amounts(Region="North") + amounts(Region="West")),
        "median amount": statistics.median(amounts()),
        "How many orders have an amount over 5000?": sum(each > 5000 for each in amounts()),
        "difference in total amount between North and South": abs(
            sum(amounts(Region="North")) - sum(amounts(Region="South"))
        ),
        "total of amount times units": sum(row["Amount"] * row["Units"] for row in rows),
    }


@pytest.mark.parametrize("files", [1, 7, 230, pytest.param(1000, marks=pytest.mark.slow)])
def test_a_figure_is_the_same_however_the_table_is_shuffled_and_split(tmp_path, files):
    chance = random.Random(files)
    rows = generated(chance, max(61, 2 * files + 1))
    chance.shuffle(rows)
    with asking(tmp_path, as_files(chance, rows, files)) as ask:
        for question, figure in expectations(rows).items():
            assert f"**{figure:,}**" in ask(question).answer, question


def test_no_cell_breaks_a_total_or_makes_it_wrong(tmp_path):
    chance, files, totals = random.Random(1), {}, {}
    for index, cell in enumerate(ODD_CELLS):
        rows = generated(chance, 12)
        rows[5]["Amount"] = cell
        totals[f"{index}.csv"] = sum(row["Amount"] for row in rows if row is not rows[5]) + 12 * (
            cell == "１２"
        )
        [files[f"{index}.csv"]] = as_files(chance, rows, 1).values()
    with asking(tmp_path, files) as ask:
        answers = {name: ask("total amount", context={"within": name}) for name in files}
    for name, answer in answers.items():
        assert answer.status == "unknown" or f"**{totals[name]:,}**" in answer.answer, files[name]
    assert all(answers[f"{index}.csv"].status == "answered" for index in range(4))


def test_a_hidden_sheet_is_left_out_and_named(tmp_path):
    book = openpyxl.Workbook()
    for sheet, amount in ((book.active, 5), (book.create_sheet("Old"), 700)):
        for row in (["Item", "Amount"], ["Rope", amount], ["Sail", 10]):
            sheet.append(row)
    book["Old"].sheet_state = "hidden"
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "stock.xlsx").write_bytes(saved(book))
    with asking(tmp_path, {}) as ask:
        answer = ask("total amount").answer
    assert ("**15**" in answer, "Old" in answer) == (True, True)


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    files = {
        "orders.csv": "Region,Item,Amount\nNorth,Rope,10\n,=Sail,20\nsouth ,Rope,40\nSouth.,Oar,80",
        "staff.csv": "Name,Desk,Sales\nIda Moss,D1,900\nJo Reed,D2,400",
    }
    with asking(tmp_path_factory.mktemp("tables"), files) as ask:
        yield ask


def test_values_that_differ_only_in_case_spaces_or_a_stop_are_one(ask):
    assert "**120**" in ask("total amount for South").answer


def test_one_kind_of_money_never_stands_in_for_another(ask):
    answer = ask("What is the salary of Ida Moss?")
    assert (answer.status, "Its columns are: Name, Desk, Sales" in answer.answer) == (
        "unknown",
        True,
    )


def test_a_follow_up_drops_a_condition_and_a_whole_question_starts_afresh(ask):
    for follow_up in ("and for all items?", "What is the total amount?"):
        assert "**50**" in ask("total amount for Rope", session=follow_up).answer
        assert "**150**" in ask(follow_up, session=follow_up).answer


def test_a_row_that_is_named_does_not_answer_for_the_one_like_it(ask):
    assert ask("Who else has the same desk as Ida Moss?", {"Ida Moss": 5.0}).status == "unknown"


def test_saved_rows_keep_text_that_looks_like_a_formula(ask, tmp_path):
    answer = ask("What is the total amount?")
    for name in ("rows.xlsx", "rows.csv"):
        ask.client.save_table(answer, tmp_path / name, rows=True)
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "rows.xlsx").active for cell in row]
    assert [cell.data_type for cell in cells if cell.value == "=Sail"] == ["s"]
    assert ",=Sail" not in (tmp_path / "rows.csv").read_text("utf-8-sig")


@pytest.mark.parametrize(
    ("question", "figure"),
    [
        ("In how many years did Norvik spend more than 5?", "**2**"),
        ("In which year did Norvik spend the least?", "**2029: 4**"),
        ("What is the average spend of the builders?", None),
        ("How many cranes did Norvik have in 2030?", None),
    ],
)
def test_years_are_no_figures_and_an_unknown_noun_is_declined(tmp_path, question, figure):
    rows = "Firm,Year,Spend\nNorvik,2029,4\nNorvik,2030,9\nNorvik,2031,20\nTelmar,2030,10"
    with asking(tmp_path, {"firms.csv": rows}) as ask:
        answer = ask(question, {"Norvik": 5.0})
    assert figure in answer.answer if figure else answer.status == "unknown"
