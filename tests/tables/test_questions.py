"""From a question to its answer. No passage gets a good score, so only a table can answer."""

import asyncio
from functools import partial

import pytest

from citewise import Answer, build_graph
from citewise.library.source_panel import Cited
from tests.support.fakes import FakeChat, asking
from tests.support.provider import cited

REPAIRS = """Job ID,Date,Mechanic,Bike,Hours,Cost (EUR),Status
J1,2031-04-02,Max Orr,Tandem,2,40.10,Paid
J2,2031-04-20,Una Vale,Racer,1,20.20,Cancelled
J3,2031-05-03,Max Orr,Racer,4,"1,080.00",Paid
J4,2031-05-17,Una Vale,Tandem,3,600,Not paid
J5,2031-05-30,Una Vale,Racer,5,700,Paid
J6,2031-06-01,Max Orr,Racer,1,,Paid
Total,,,,16,"2,440.30",
"""
GIFTS = """姓名,班级,金额,状态
赵明,一班,100,已到账
钱红,二班,250,待到账
孙强,一班,300,已到账
"""
FILES = {
    "repairs.csv": REPAIRS,
    "捐款.csv": GIFTS,
    "goats.csv": "Goat Breed,Age,Weight,Fee\nAlpine,2,60,$90\nAlpine,9,40,$20\nBoer,4,50,$300",
    "north-loans.csv": "Reader,Book\nIda Moss,Tides\nJo Reed,Ferns",
    "south-loans.csv": "Reader,Book\nKai Dunn,Moths\nIda Moss,Comets",
    "tolls.csv": "Bridge,Toll,Crossed\nAsh,$5,03/04/2031\nElm,€7,05/06/2031",
    "rain.md": "# Rain\n\n| Town | Rainfall (mm) |\n|-|-|\n| Oby | 12 |\n| Uxe | 30 |\n| Yar | "
    "lots |",
    "stamps.csv": "Parcel,Postage (USD)\nBox,1.5\nTube,2.2",
    "seats.csv": "Ward,Councillor\n" + "\n".join(f"{n // 2},C{n}x" for n in range(2, 16)),
    "heat 2.csv": "Rower,Points\nAl,4\nBo,9\nCy,6",
    "小组三.csv": "队伍,积分\n甲队,5\n乙队,8\n丙队,2",
    "wide.csv": "Probe,"
    + ",".join(f"Reading number {n}" for n in range(60))
    + ",Depth\n"
    + "\n".join(f"P{p}," + "1234.5," * 60 + str(p) for p in (3, 4)),
}


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    with asking(tmp_path_factory.mktemp("tables"), FILES) as ask:
        yield ask


@pytest.mark.parametrize(
    ("question", "figure"),
    [
        ("total cost of the repairs", "2,440.30 EUR"),
        ("total cost in May", "2,380.00 EUR"),
        ("total cost before May 2031, not cancelled", "40.10 EUR"),
        ("how many repairs between 20 April and 17 May", "3"),
        ("how many jobs cost more than €600", "2"),
        ("how many repairs are not paid", "1"),
        ("how many hours did Max work", "7"),
        ("how many different mechanics", "2"),
        ("average hours for tandems", "2.50"),
        ("which mechanic had the highest cost", "Una Vale: 1,320.20 EUR"),
        ("which bike has the most repairs", "Racer: 4"),
        ("the most expensive single repair", "J3: 1,080.00"),
        ("一班捐款一共多少钱", "400"),
        ("还没到账的有多少人", "1"),
        ("哪个班级捐款金额最多", "一班: 400"),
        ("total rainfall", "42 mm"),
        ("total depth", "7"),
        ("total postage", "3.70 USD"),
        ("how many goats are older than 3", "2"),
        ("which goat is the heaviest", "Alpine: 60"),
        ("heat 2 highest points", "Bo: 9"),
        ("小组三冠军是谁", "乙队: 8"),
    ],
)
def test_the_figure_comes_first(ask, question, figure):
    assert ask(question).answer.startswith(f"**{figure}**")


def test_it_shows_its_work_and_cites_the_rows(ask):
    answer = ask("total cost of racers")
    assert answer.answer.endswith(
        "Sum of Cost (EUR) where Bike is Racer: 4 of 6 rows. Total rows left out: 1. "
        "Empty cells in Cost (EUR): 1. [1]"
    )
    [cited] = answer.citations
    assert cited.rows == [3, 4, 6, 7]
    [shown] = ask.library.viewer.open(ask.library.store(), Cited(**cited.model_dump())).passages
    assert [line[2:4] for line in shown.text.split("\n")[2:]] == ["J2", "J3", "J5", "J6"]
    assert "Unreadable cells in Rainfall (mm), left out: 1." in ask("total rainfall").answer


@pytest.mark.parametrize(
    ("question", "chart"),
    [
        ("total hours by mechanic", ("bar", ["Max Orr", "Una Vale"], [7, 9])),
        ("total hours per month", ("line", ["2031-04", "2031-05", "2031-06"], [3, 12, 1])),
    ],
)
def test_groups_come_with_a_chart(ask, question, chart):
    assert tuple(ask(question).citations[0].chart.model_dump().values()) == chart


def test_follow_ups_change_the_query(ask):
    turns = ("total hours in April", "and in May?", "what about Una?")
    figures = [ask(text, session="hours").answer.partition("\n")[0] for text in turns]
    assert figures == ["**3**", "**12**", "**8**"]


def test_a_look_up_has_every_row_of_every_file_that_it_may_see(ask):
    assert [c.quote for c in ask("Which books has Ida Moss?").citations] == [
        "| Ida Moss | Tides |",
        "| Ida Moss | Comets |",
    ]
    within = ask("Which books has Ida Moss?", context={"within": "south-loans.csv"})
    assert [c.source for c in within.citations] == ["south-loans.csv"]
    assert "J3" in ask("Which repair was on the 3rd of May 2031?").citations[0].quote


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("total cost of urgent repairs", "“urgent”"),
        ("how many people did repairs", "how many rows"),
        ("how many goats are over 45", "name the column"),
        ("variance of the hours of the repairs", "not one of the operations"),
        ("total toll", "mixes EUR, USD"),
        ("how many bridges were crossed in April", "day first or month first"),
    ],
)
def test_what_it_cannot_account_for_is_named(ask, question, words):
    answer = ask(question, {"": 4.0})
    assert (answer.status, words in answer.answer) == ("unknown", True), answer.answer
    assert "Its columns are: " in answer.answer


def test_an_export_brings_its_tables(ask, tmp_path):
    ask.library.export(tmp_path / "all.zip")
    ask.library.restore(tmp_path / "all.zip", collection="copy")
    assert ask("total hours", context={"collection": "copy"}).answer.startswith("**16**")


def test_a_model_writes_the_query_that_the_planner_could_not(ask):
    form = {"sql": 'SELECT sum("Cost (EUR)") FROM "repairs.csv" WHERE Hours >= 4'}
    replies = {
        "plan": [
            [{"name": "query_table", "args": form, "id": "c"}],
            partial(cited, "They cost 1,780 euros <1780>."),
        ],
        "judge": ['{"1": true, "2": false}'],
    }
    model, ask.library.reranker.scores = FakeChat(replies=replies), {"Job ID": 4.0}
    request = {"messages": ["total cost of the lengthy repairs"]}
    answer = Answer.model_validate(
        asyncio.run(build_graph(library=ask.library, model=model).ainvoke(request))
    )
    assert "| Mechanic |" in model.prompts[0]
    assert (answer.answer, answer.citations[0].source) == (
        "They cost 1,780 euros. [1]",
        "repairs.csv",
    )


@pytest.mark.parametrize("question", ["heat 1 highest points", "小组一冠军是谁"])
def test_the_number_of_another_table_is_not_how_many_rows_to_show(ask, question):
    assert ask(question).status == "unknown"


@pytest.mark.parametrize("question", ["the two heaviest goats", "show 2 heaviest goats"])
def test_a_number_before_a_ranking_is_how_many_rows_to_show(ask, question):
    assert ask(question).answer.count("| Alpine | 2 |") == ask(question).answer.count("| Boer") == 1


def test_a_follow_up_on_a_total_is_a_total_even_of_one_row(ask):
    ask("total hours in April", session="one row")
    assert ask("and in June?", session="one row").answer.startswith("**1**")


def test_numbers_that_name_rows_are_counted_and_not_added_up(ask):
    assert ask("what is the total number of wards?").answer.startswith("**7**")


@pytest.mark.parametrize(
    "question", ["how many councillors served in the 1990s", "at least how many wards are there"]
)
def test_a_decade_is_no_name_for_the_rows_and_at_least_is_no_ranking(ask, question):
    first = ask(question, context={"within": "seats.csv"}).answer.partition("\n")[0]
    assert first.startswith(("I don't know", "**7**"))
