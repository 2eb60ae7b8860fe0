"""Questions on tables, in quote mode."""

import pytest

from citewise import connect
from tests.support.office import workbook
from tests.support.paths import write

TOWNS = [
    f"{a}{b}"
    for a in ("Ash", "Elm", "Oak", "Fir", "Yew")
    for b in ["ford", "ton", "by", "ham", "wick", "dale", "mere", "field"]
]


@pytest.fixture
def ask(library, docs):
    with connect(library=library) as client:

        def ask(question, **context):
            client.ingest(docs)
            return client.ask(question, context=context)

        yield ask


def test_a_row_is_cited_by_sheet_and_number_and_shown_with_its_header(ask, docs):
    rows = []
    for year, base in ((2022, 500), (2023, 700)):
        rows += [[f"Shop sales in {year}, in thousands of euros"], ["Shop", "Sales", "Staff"]]
        rows += [*([town, base + n, n] for n, town in enumerate(TOWNS)), []]
    (docs / "shops.xlsx").write_bytes(workbook(rows))
    answer = ask("What were the sales of the Yewdale shop in 2023?")
    first = answer.citations[0]
    assert (first.quote, first.place) == (
        "| Yewdale | 737 | 37 |",
        "shops.xlsx, sheet Figures, row 83",
    )
    top = "Shop sales in 2023, in thousands of euros\n\n| Shop | Sales | Staff |\n|-|-|-|"
    assert (first.header, f"{top}\n{first.quote}" in answer.answer) == (top, True)
    assert answer.warnings == []


def test_a_row_called_total_is_looked_up_not_summed(ask, docs):
    rows = (f"{name},{n},{n + 1}" for n, name in enumerate([*TOWNS, "Total assets"]))
    write(docs / "balance.csv", "\n".join(["Item,This year,Last year", *rows]))
    answer = ask("What are the total assets this year?")
    assert (answer.citations[0].quote, answer.warnings) == ("| Total assets | 40 | 41 |", [])


def test_a_row_that_has_the_questions_words_is_answered(ask, docs):
    write(docs / "trial.csv", "Water use\nMonth,By schedule,By sensor\nJune,620,455\nJuly,840,560")
    write(docs / "notes.md", "Irrigating by sensor cut the orchard's water use by 31 percent.")
    assert ask("What was the water use in July?").citations[0].quote == "| July | 840 | 560 |"
    assert ask("What was the rainfall in March?").status == "unknown"


def test_two_statements_with_the_same_row_are_both_shown_unless_one_is_named(ask, docs):
    table = "| Item | This year |\n|-|-|\n| Revenue | {} |\n| Net profit | {} |"
    text = f"## Group\n\n{table.format(900, -48)}\n\n## Parent company\n\n{table.format(70, 24)}"
    write(docs / "report.md", text)
    both = ask("What was the net profit?").answer
    assert all(
        part in both for part in ("Group", "| -48 |", "Parent company", "| 24 |", "different")
    )
    assert [c.quote for c in ask("What was the group's net profit?").citations] == [
        "| Net profit | -48 |"
    ]
