"""What becomes of a draft, with a scripted writer and judge."""

import asyncio
import json
import re
from functools import partial

import pytest

from citewise import Answer, Settings, build_graph
from tests.support.fakes import STRONG, FakeChat, fake_library
from tests.support.paths import write
from tests.support.provider import cited

FILLER = "The kettle is wiped with a dry cloth after every use by its owner. "
STEPS = "To descale:\n\n1. Unplug the kettle.\n2. Pour in vinegar.\n3. Rinse it twice."
GOOD = "1. Pull the plug [1].\n2. Add vinegar [1].\n3. Rinse twice [1]."
BAD = GOOD.replace("vinegar", "bleach")


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kettle")
    text = f"# Kettle\n\n## Descaling\n\n{STEPS}\n\n{FILLER * 50}\n\nThe very end."
    text += "\n\n## Cord\n\nIt is white."
    with fake_library(Settings(home=folder / "home", context_tokens=32_000)) as library:
        library.ingest(write(folder / "docs" / "kettle.md", text))
        yield library


def judge(request):
    claims = re.findall(r"^Claim (\d+): (.*)", request, re.M)
    return json.dumps({n: not re.search("bleach|architect", text) for n, text in claims})


def ask(library, scores=None, **replies):
    library.reranker.scores = {"vinegar": STRONG} if scores is None else scores
    model = FakeChat(replies={"judge": [judge]} | replies)
    graph = build_graph(library=library, model=model)
    state = asyncio.run(graph.ainvoke({"messages": ["How is limescale removed?"]}))
    return Answer.model_validate(state), model


def test_a_good_draft_costs_two_calls_and_both_see_the_whole_section(library):
    answer, model = ask(library, {"vinegar": STRONG, ("Pull", "Unplug"): STRONG + 1}, plan=[GOOD])
    assert answer.answer == "1. Pull the plug. [1]\n2. Add vinegar. [2]\n3. Rinse twice. [3]"
    assert "Unplug the kettle." in answer.citations[0].quote
    assert (model.steps, answer.warnings) == (["plan", "judge"], [])
    assert all(STEPS in prompt and "The very end." in prompt for prompt in model.prompts)
    assert all(
        part in model.prompts[1] for part in ("limescale", GOOD, "\nClaim 2: Add vinegar.\n")
    )


def test_a_failed_claim_is_sent_back_once_with_its_reason(library):
    answer, model = ask(library, plan=[BAD, GOOD])
    assert model.steps == ["plan", "judge", "plan", "judge"]
    assert "“Add bleach.”: the judge found" in model.prompts[2]
    assert ("Add vinegar" in answer.answer, answer.warnings) == (True, [])


def test_steps_with_a_hole_give_way_to_the_section(library):
    answer, model = ask(library, plan=[BAD])
    assert model.steps.count("plan") == 2
    assert (STEPS in answer.answer, "bleach" in answer.answer) == (True, False)


def test_prose_only_loses_its_false_sentence(library):
    answer, _ = ask(library, plan=["Use vinegar [1]. Or use bleach [1]."])
    assert answer.answer == "Use vinegar. [1]"
    assert answer.warnings == ["1 of 2 sentences were removed as unsupported."]


def test_an_answer_that_loses_its_opening_sentence_is_quoted(library):
    answer, _ = ask(library, plan=["Use bleach [1]. Rinse twice [1]."])
    assert STEPS in answer.answer


@pytest.mark.parametrize("reply", ['{"1": true, "2": true, "3": true, "4": true}', "Fine."])
def test_without_a_judge_to_trust_the_answer_is_quoted(library, reply):
    answer, model = ask(library, plan=[GOOD], judge=[reply])
    assert (model.steps, "Unplug the kettle" in answer.answer) == (["plan", "judge"], True)


def test_the_model_can_read_by_the_outline_what_no_search_scored(library):
    def call(name, **arguments):
        return [{"name": name, "args": {"document": "kettle", **arguments}, "id": name}]

    draft = partial(cited, "Its colour is white <It is white>.")
    answer, model = ask(
        library, {}, plan=[call("document_outline"), call("read_document", heading="cord"), draft]
    )
    assert model.prompts[1].endswith("- Kettle\n  - Descaling\n  - Cord")
    assert (answer.status, answer.citations[0].quote) == ("answered", "It is white.")


@pytest.mark.parametrize("document", ["kettle", "no such file"])
def test_after_even_an_outline_a_tool_that_acts_needs_approval(library, document):
    def send(to: str) -> str:
        """Send a letter."""
        raise AssertionError("It ran unasked.")

    plan = [
        [{"name": "document_outline", "args": {"document": document}, "id": "a"}],
        [{"name": "send", "args": {"to": "all"}, "id": "b"}],
    ]
    library.reranker.scores = {}
    model = FakeChat(replies={"plan": plan})
    graph = build_graph(library=library, model=model, tools=[send])
    assert asyncio.run(graph.ainvoke({"messages": ["Do it"]}))["status"] == "needs_approval"
