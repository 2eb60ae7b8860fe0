"""Near-identical documents, where only a name or a period tells which is meant."""

import pytest

from citewise import Library, Settings, connect
from citewise.core.passage import StoredPassage
from citewise.language.dates import periods_in
from citewise.language.question import parsed
from citewise.search.look_alikes import LookAlikes
from tests.support.paths import write

REPORTS = [
    ("Norvale", 2022, 410),
    ("Norvale", 2023, 455),
    ("Quillon", 2022, 780),
    ("Quillon", 2023, 815),
]
QUARTERS = [("青禾科技", "一", 310), ("青禾科技", "三", 365), ("远岚物流", "一", 920)]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alike")
    docs = folder / "docs"
    for n, (firm, year, revenue) in enumerate(REPORTS):
        text = (
            f"# {firm} Annual Report {year}\n\n## Results\n\nRevenue was {revenue} million euros."
        )
        write(docs / f"r{n}.md", f"{text}\n\n## People\n\nThe company employed {n + 3}00 people.")
    for n, (firm, quarter, revenue) in enumerate(QUARTERS):
        write(docs / f"s{n}.md", f"# {firm}2024年第{quarter}季度报告\n\n营业收入为{revenue}万元。")
    for model, litres in (("HX-20", 12), ("HX-40", 31)):
        write(docs / f"{model}.md", f"# {model} boiler\n\nThe tank holds {litres} litres.")
    write(docs / "handbook.md", "# Handbook\n\nStaff get 25 days of annual leave.")
    write(docs / "contract.md", "# Contract\n\nStaff get 28 days of annual leave.")
    write(
        docs / "paper.md",
        "# Soil\n\n## Method\n\nWe calibrate the probes in dry sand.\n\n## References\n\n"
        "Hale, R. How to calibrate the probes. In Proceedings of Soil, pages 1-9.",
    )
    with Library(Settings(home=folder / "home")) as library, connect(library=library) as client:
        client.ingest(docs)
        yield client


@pytest.mark.parametrize(
    ("question", "figure"),
    [
        *((f"What was {firm}'s revenue in {year}?", revenue) for firm, year, revenue in REPORTS),
        *((f"{firm}2024年{quarter}季度的营业收入是多少？", n) for firm, quarter, n in QUARTERS),
        ("How much does the tank of the HX-40 hold?", 31),
    ],
)
def test_the_question_selects_its_document(client, question, figure):
    answer = client.ask(question)
    assert str(figure) in answer.answer
    assert len({citation.source for citation in answer.citations}) == 1


@pytest.mark.parametrize(
    "question",
    [
        "What was Norvale's revenue in 2021?",
        "What was Brightmoor's revenue in 2023?",
        "What was Brightmoor Annual Report's revenue in 2023?",
        "青禾科技2024年第二季度的营业收入是多少？",
        "白鹭电子2024年第一季度的营业收入是多少？",
        "How much does the tank of the HX-60 hold?",
    ],
)
def test_one_that_the_library_lacks_is_refused(client, question):
    assert client.ask(question).status == "unknown"


@pytest.mark.parametrize(
    ("question", "figures"),
    [
        ("How many days of annual leave do staff get?", ["25", "28"]),
        ("What was Quillon's revenue?", ["780", "815"]),
    ],
)
def test_conflicting_figures_are_shown_together(client, question, figures):
    answer = client.ask(question)
    assert all(figure in answer.answer for figure in figures)
    assert len(answer.citations) == 2
    assert "The sources give different figures: " in answer.answer


@pytest.mark.parametrize(
    ("first", "follow_up", "earlier"),
    [
        ("How much does the tank of the HX-40 hold?", "And the HX-60?", "holds 31 litres"),
        ("What was Norvale's revenue in 2023?", "And in 2019?", "455 million"),
    ],
)
def test_a_follow_up_replaces_the_model_number_or_period(first, follow_up, earlier):
    title = "HX-40 boiler" if "HX" in first else "Norvale Annual Report 2023"
    place = {"source": "a.md", "document": "a", "version": "a", "revision": "r", "position": 0}
    passage = StoredPassage(title=title, headings=(), label="", text=earlier, **place)
    joined = LookAlikes(parsed(f"{first}\n{follow_up}"), [passage])
    assert not joined.is_about_another(passage)
    joined.follow(LookAlikes(parsed(follow_up), [passage], first))
    assert joined.is_about_another(passage)


def test_a_bibliography_ranks_below_the_text(client):
    assert "dry sand" in client.search("How to calibrate the probes?")[0].text


def test_periods_have_one_spelling():
    assert periods_in("Q3 2024") == periods_in("2024年第三季度") == {"Y": {2024}, "Q": {3}}
    assert (
        periods_in("first-half sales of 2,019.50")
        == periods_in("上半年")
        == periods_in("January–June")
        == {"H": {1}}
    )


@pytest.mark.parametrize("question", ["Is the TS-200 waterproof?", "黄瓜什么时候浇水？"])
def test_a_passage_that_is_only_on_the_subject_is_no_answer(examples, question):
    with connect(library=examples) as client:
        assert client.ask(question).status == "unknown"
