"""A whole task: a grid, a table's figures, a recommendation, a revision and a file."""

import re
from functools import partial

import pytest

from citewise import Settings
from tests.support.agent import Conversation, call, draft, judge
from tests.support.fakes import asking, fake_library
from tests.support.paths import write

FILLER = " ".join(f"Clause {n} is about the colour of the vans." for n in range(30))
TERMS = {"Alder": (30, "Ohio"), "Birch": (90, "Utah"), "Cedar": (45, "Iowa")}
FILES = {
    **{
        f"{name}.md": f"# {name}\n\n## Notice\n\n{FILLER} Either party may leave on {days} days of "
        f"notice.\n\n## Law\n\nThe law of {state} governs this agreement. {FILLER}"
        for name, (days, state) in TERMS.items()
    },
    "fees.csv": "Supplier,Quarter,Year,Notice fee\n"
    + "\n".join(f"{name},{n % 4 + 1},2025,{n + 7}" for n in range(600) for name in TERMS),
}
SQL = 'SELECT Supplier, sum("Notice fee") AS fees FROM "fees.csv" WHERE Quarter = 3 GROUP BY 1'
GATHER = [
    call("compare_documents", questions=["notice to leave", "governing law"], within=["*.md"]),
    call("query_table", sql=SQL),
]
PAGE = "\n".join(
    [
        "# Three suppliers compared on their terms\n",
        "| Supplier | Notice | Law | Fees, Q3 2025 |\n|---|---|---|---|",
        *(
            f"| {name} | {days} days <on {days} days> | {state} <of {state}> | 46050 <| fees |> |"
            for name, (days, state) in TERMS.items()
        ),
    ]
)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("briefing")
    with fake_library(Settings(home=folder / "home", context_tokens=32000)) as library:
        for name, text in FILES.items():
            write(folder / "docs" / name, text)
        library.ingest(folder / "docs")
        yield library


@pytest.fixture
def talk(library):
    return Conversation(library)


def quote_in(answer, words):
    [n] = re.findall(rf"{words} \[(\d+)\]", answer.answer)
    return answer.citations[int(n) - 1]


def test_each_cell_keeps_its_marker_and_quotes_its_own_sentence(talk):
    answer = talk.ask("Compare the suppliers.", GATHER, draft(PAGE))
    assert (answer.status, answer.warnings) == ("answered", [])
    assert answer.answer.startswith("# Three suppliers compared on their terms\n")
    for name, (days, state) in TERMS.items():
        notice, law = quote_in(answer, f"{days} days"), quote_in(answer, state)
        assert (notice.source, law.source) == (f"{name}.md", f"{name}.md")
        assert notice.quote == f"Either party may leave on {days} days of notice."
        assert law.quote == f"The law of {state} governs this agreement."
    [figures] = [each for each in answer.citations if each.worked_out]
    assert SQL in figures.quote
    assert re.search(
        r"- Birch\.md \(given whole\) \| governing law: \[\d+\]", talk.model.prompts[1]
    )


def test_a_long_table_leaves_room_for_documents_and_is_described(talk, library):
    hits = library.scope(None).hits("Alder Birch Cedar notice fee quarter 2025", 12)
    assert {hit.passage.source for hit in hits} == set(FILES)
    talk.ask("Alder Birch Cedar notice fee quarter 2025", "NONE")
    assert 'Table "fees.csv", 1800 rows.' in talk.model.prompts[0]


def test_a_failing_row_costs_only_that_row(talk):
    def strict(request):
        [n] = re.findall(r"^Claim (\d+): Supplier Birch", request, re.M)
        return judge(request).replace(f'"{n}": true', f'"{n}": false')

    answer = talk.ask("Compare the suppliers.", GATHER, draft(PAGE), judge=[strict])
    assert re.findall(r"^\| (\w+) \| \d", answer.answer, re.M) == ["Alder", "Cedar"]
    assert answer.answer.endswith("did not support them: 1 (Birch).")


def test_a_revision_has_the_last_answer_with_all_its_sources(talk):
    def revise(addition, prompt):
        return re.search(r"Assistant: ((?:(?!Assistant:).)*)\n</conv", prompt, re.S)[1] + addition

    first = talk.ask("Compare the suppliers.", GATHER, draft(PAGE))
    advice = "\n\nChoose Alder, as 30 days is the shortest notice [own]."
    second = talk.ask("Add a recommendation.", partial(revise, advice))
    assert second.answer == first.answer + advice.replace(" [own].", ". *(the model's own view)*")
    assert [c.quote for c in second.citations] == [c.quote for c in first.citations]
    assert (second.tool_calls, second.warnings) == (0, [])
    assert "shortest notice. [own]" in talk.model.prompts[-1], "the judge is told whose view it is"
    assert talk.ask("Once more.", partial(revise, "")).answer == second.answer


def test_a_recommendation_cannot_invent_a_figure(talk):
    answer = talk.ask("Advise me.", GATHER, draft(PAGE + "\n\nPay Alder 7,777 euros [own]."))
    assert "7,777" not in answer.answer
    assert "| Alder | 30 days" in answer.answer


def test_when_the_budget_ends_the_answer_says_what_is_missing(talk):
    partly = draft("Alder needs 30 days <on 30 days>.\nNONE: the fees")
    answer = talk.ask("Compare them.", GATHER[:1], partly, context={"max_tool_calls": 1})
    assert answer.answer.endswith("The turn's budget ended before I found: the fees")


@pytest.mark.parametrize("asked", ["Write a briefing on the kettle.", "帮我写一份水壶的简报"])
def test_with_no_model_a_request_to_write_says_that_it_needs_one(tmp_path, asked):
    with asking(tmp_path, {"kettle.md": "The kettle boils in four minutes."}) as ask:
        answer = ask(asked)
    assert (answer.status, "citewise init" in answer.answer) == ("unknown", True)
