"""No figure is given for a question that was only partly understood, or for unlike periods."""

import pytest

from tests.support.fakes import STRONG, asking

QUARTERS = [(2030, q, 100) for q in (1, 2, 3, 4)] + [(2031, q, 110) for q in (1, 2, 3)]
FILES = {
    "yard.csv": "Year,Quarter,Revenue,Headcount\n"
    + "\n".join(f"{y},Q{q},{r},9" for y, q, r in QUARTERS),
    "outlay.csv": "Date,Category,Amount\n2030-01-05,Fuel,100\n2030-11-05,Fuel,50\n"
    "2031-01-09,Food,20\n2031-02-09,Fuel,130",
    "stalls.csv": "Stall,Jan,Feb,Mar,Total\nQuay,10,20,45,75\nMill,1,2,4,7",
    "films.csv": "Place,Title,Cast\n1,Low Tide,Ann Oak; Bo Elm; Cy Ash; Di Fir; Ed Yew\n"
    "2,Bo Elm Live,Bo Elm\n4,High Noon,Cy Ash",
    "fares.csv": "Route,Fare\nTaxi,12\nFerry,7",
}


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    with asking(tmp_path_factory.mktemp("periods"), FILES) as ask:
        yield ask


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("revenue growth from 2030 to 2031", ["+10.00%", "Only Q1, Q2, Q3"]),
        ("growth of outlay from 2030 to 2031", ["+50.00%", "Only months 1–2"]),
        ("total headcount in 2030", ["**36**", "over 4 periods"]),
        ("revenue from January to June 2031", ["**220**"]),
        ("revenue by quarter", ["| 2031 | Q1 | 110 |"]),
        ("total for the Quay stall from January to February", ["**30**"]),
        ("growth of the Quay stall from Jan to Mar", ["+350.00%"]),
        ("I am writing to the auditors. What is the fare of the Ferry?", ["**7**"]),
    ],
)
def test_periods_are_read_and_compared_like_with_like(ask, question, words):
    answer = ask(question).answer
    assert all(each in answer for each in words), answer


def test_another_figure_keeps_the_last_querys_groups(ask):
    history = [{"role": "user", "content": "total outlay by category"}]
    assert "| Food | 20.00 |" in ask("what about the average?", history=history).answer


@pytest.mark.parametrize(
    ("question", "first"),
    [
        ("total outlay by employee", "Total Amount by Category"),
        ("total revenue in Q1", "total revenue in Q1 in 2031"),
        ("total fuel outlay for the regatta", "total fuel outlay"),
    ],
)
def test_in_doubt_it_declines_with_questions_that_it_answers(ask, question, first):
    answer = ask(question)
    assert (answer.status, answer.suggestions[0]) == ("unknown", first)
    assert {ask(each).status for each in answer.suggestions} == {"answered"}


def test_how_long_something_lasts_is_not_the_last_row(ask):
    assert ask("How long does the Ferry route last?").status == "unknown"


@pytest.mark.parametrize(
    "question",
    [
        "How many films starred Bo Elm Live or so?",
        "How many cast appeared in Low Tide?",
        "number of places of the films",
    ],
)
def test_a_count_is_neither_a_quoted_row_nor_a_sum_of_places(ask, question):
    assert ask(question, {"Low Tide": STRONG}).status == "unknown"
