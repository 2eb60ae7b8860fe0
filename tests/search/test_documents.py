"""The document is chosen before the passage, and a passage is doubted for what it lacks."""

import pytest

from citewise.language.wanted import has_wanted
from tests.support.fakes import MIDDLING, STRONG, asking

LEASE = "# Lease\n\n## Parties\n\nThe tenant is {}.\n\n## Rent\n\nThe rent is {} a month."
FILES = {
    "a.md": LEASE.format("Ida Moss", "$700"),
    "b.md": LEASE.format("Jo Reed", "$950"),
    "punt.md": "# Punt hire\n\n## Deposit\n\nLeave $20.\n\n## Hours\n\nIt closes at dusk.",
    "canoe.md": "# Canoe hire\n\n## Deposit\n\nLeave $45.\n\n## Hours\n\nIt closes at noon.",
    "apple.md": "# Apple tart\n\nBake the fruit for 40 minutes.",
    "plum.md": "# Plum tart\n\nStew the fruit for 10 minutes.",
    "kits.md": "# Kits\n\nKit RB-12-A has a valve.\n\nKit RB-12-B has a seal.",
    "leave.md": "# Leave\n\nStaff get twenty days. The most that is ever given is thirty.",
}


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    with asking(tmp_path_factory.mktemp("documents"), FILES) as ask:
        yield ask


@pytest.mark.parametrize(("name", "rent"), [("Ida Moss", "$700"), ("Jo Reed", "$950")])
def test_a_name_at_the_top_holds_for_the_whole_document(ask, name, rent):
    answer = ask(f"What rent does {name} pay?", {f"{name} > Lease > Rent": STRONG, "rent is": 1.0})
    assert [cited.quote for cited in answer.citations] == [f"The rent is {rent} a month."]


@pytest.mark.parametrize(
    ("follow_up", "words"), [("And for the canoe?", "Leave $45."), ("And when is it shut?", "dusk")]
)
def test_a_follow_up_changes_the_document_or_the_point(ask, follow_up, words):
    history = [{"role": "user", "content": "What is the deposit for punt hire?"}]
    scores = {("deposit", "Leave $"): 0.5, ("shut", "closes"): 2.0}
    assert words in ask(follow_up, scores, history=history).citations[0].quote


@pytest.mark.parametrize(
    ("follow_ups", "words"),
    [
        (["What about Jo Reed?"], "$950"),
        (["What about Jo Reed?", "And who is the tenant?"], "is Jo Reed"),
        (["And the tenant?"], "is Ida Moss"),
    ],
)
def test_a_follow_up_knows_documents_by_their_openings_and_does_not_repeat(ask, follow_ups, words):
    scores = {
        ("rent", "rent is"): 2.0,
        ("tenant", "tenant is"): 1.5,
        "Ida Moss > Lease > Rent": 2.5,
    }
    answer = ask("What rent does Ida Moss pay?", scores)
    for question in follow_ups:
        answer = ask(question, scores, thread_id=answer.thread_id)
    assert words in answer.citations[0].quote
    assert len({each.source for each in answer.citations}) == 1


def test_a_refusal_says_that_a_name_was_not_found(ask):
    answer = ask("What rent does Kay Thorn pay?", {"rent is": MIDDLING})
    assert answer.answer.startswith("I don't know. I found no mention of “Kay Thorn”")


@pytest.mark.parametrize(("code", "status"), [("RB-12-C", "unknown"), ("RB-12", "answered")])
def test_a_part_that_is_not_listed_does_not_get_its_neighbours_answer(ask, code, status):
    assert ask(f"What is in kit {code}?", {"valve": STRONG}).status == status


@pytest.mark.parametrize(("other", "is_bold"), [(-9.0, True), (STRONG - 0.5, False)])
def test_a_sentence_is_bold_only_if_it_clearly_leads(ask, other, is_bold):
    answer = ask("What leave is there?", {"twenty": STRONG, "thirty": other})
    assert ("twenty" in answer.answer, "**" in answer.answer) == (True, is_bold)


@pytest.mark.parametrize(
    ("question", "with_it", "without"),
    [
        ("What is the price of the X-200?", "It sells for €40.", "The X-200 weighs 3 kg."),
        ("How long is the wait?", "Two weeks.", "Queue 4 is upstairs."),
        ("How much is the late fee?", "The late fee is $5.", "A late fee applies."),
        ("What time does it open?", "It opens at 9:30.", "It is on floor 3."),
        ("前台的电话是多少？", "请拨 8801。", "前台在一楼。"),
        ("要放多少克盐？", "盐 3 克。", "盐适量，炖 20 分钟。"),
    ],
)
def test_a_fact_of_the_kind_that_is_asked_for(question, with_it, without):
    assert (has_wanted(question, with_it), has_wanted(question, without)) == (True, False)


@pytest.mark.parametrize(("fruit", "status"), [("lemon", "unknown"), ("apple", "answered")])
def test_one_that_is_missing_from_a_family_does_not_get_its_sisters_answer(ask, fruit, status):
    assert ask(f"How long do I bake {fruit} tart?", {"Bake": 1.0}).status == status


@pytest.mark.parametrize("question", ["Which hire takes a deposit?", "Which form has a deposit?"])
def test_a_question_for_a_document_names_those_that_fit_with_their_words(ask, question):
    answer = ask(question, {"Leave $20": MIDDLING + 0.7, "Leave $45": MIDDLING})
    assert answer.answer.startswith(
        "### Punt hire\n\nLeave $20. [1]\n\n### Canoe hire\n\nLeave $45."
    )
    assert len(answer.citations) == 2


def test_no_document_is_named_if_none_fits(ask):
    assert ask("Which form has a deposit?", {"Leave $20": -3.0}).status == "unknown"
    assert ask("Which hire is for a yacht?", {"Leave $": MIDDLING}).status == "unknown"


@pytest.mark.parametrize(
    ("question", "status"),
    [
        ("Who runs the place where punt hire closes at dusk?", "unknown"),
        ("When does punt hire close?", "answered"),
    ],
)
def test_half_of_a_chained_question_is_doubted(ask, question, status):
    assert ask(question, {"dusk": 1.0}).status == status
