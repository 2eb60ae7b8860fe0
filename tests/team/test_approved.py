"""Approved answers, and the list of questions that leads to them."""

import time

import pytest

from citewise.core.errors import ForbiddenError, UsageError
from citewise.evaluation.cases import read_cases
from citewise.evaluation.scoring import contains
from citewise.library.teaching import Lesson, as_eval_questions, taught, teach, withdraw
from citewise.team.approved import ApprovedAnswers
from citewise.team.questions import most_wanting_first
from tests.support.agent import Conversation, draft
from tests.support.fakes import STRONG
from tests.support.paths import write
from tests.team.conftest import HOURS


def approve(desk, *questions, **answer):
    return teach(desk.library.scope(), Lesson(questions=questions, **answer))


def listed(desk):
    return most_wanting_first(desk.library.questions.grouped("citewise"))


@pytest.mark.parametrize("asked", ["When can I come in?", " when can i come in", "几点 开门？"])
def test_the_same_wording_is_answered_outright_with_its_day(desk, asked):
    made = approve(desk, "When can I come in?", "几点开门", source="hours.md", heading="Opening")
    answer = desk.client.ask(asked)
    assert (answer.approved, answer.citations[0].quote) == (
        made.approved,
        "The yard opens at seven.",
    )
    assert made.approved in answer.answer


@pytest.mark.parametrize("asked", ["Is C# 1.5 allowed here?", "Is C++ 15 allowed here?"])
def test_a_near_miss_is_only_suggested(desk, asked):
    approve(desk, "Is C++ 1.5 allowed here?", text="Yes, since May.")
    answer = desk.client.ask(asked)
    assert (answer.status, answer.approved) == ("unknown", None)
    assert answer.suggestions == ["Is C++ 1.5 allowed here?"]


def test_a_chat_model_is_given_it_as_a_source_to_judge(desk):
    approve(desk, "Is C++ 1.5 allowed here?", text="It has been allowed since May.")
    talk = Conversation(desk.library)
    answer = talk.ask(
        "Is C++ 1.5 still allowed here?", draft("It has been allowed since May <since May>.")
    )
    assert [cited.kind for cited in answer.citations] == ["approved"]


def test_it_is_held_back_when_its_section_changes_and_not_otherwise(desk):
    approve(desk, "When can I come in?", source="hours.md", heading="Opening")
    write(desk.docs / "hours.md", HOURS.replace("dusk", "five"))
    desk.ingest()
    (desk.docs / "hours.md").rename(desk.docs / "times.md")
    desk.ingest()
    assert desk.client.ask("When can I come in?").citations[0].source == "times.md"
    for text, is_held in (
        (HOURS.replace("dusk", "six"), False),
        (HOURS.replace("seven", "ten"), True),
    ):
        write(desk.docs / "times.md", text)
        desk.ingest()
        assert [each.is_held for each in taught(desk.library.scope())] == [is_held]
        answer = desk.client.ask("When can I come in?")
        assert (answer.approved is None, answer.suggestions) == (is_held, [])


@pytest.mark.parametrize("answer", [{"source": "pay.md"}, {"text": "Ninety.", "groups": ["hr"]}])
def test_it_and_its_wordings_are_as_restricted_as_its_source(desk, answer):
    approve(desk, "What does the boss earn?", **answer)
    for groups, count in (((), 0), (("hr",), 1)):
        with desk.acting(*groups):
            answers = ApprovedAnswers(desk.library.scope())
            assert len(answers.similar("What does the boss earn now?", 3)) == count
            assert answers.is_withheld("what does the boss earn") == (not count)
    with desk.acting(role="editor"), pytest.raises(ForbiddenError):
        approve(desk, "Mine?", text="Yes.")


def test_a_restricted_one_is_opened_only_on_purpose(desk):
    approve(desk, "What does the boss earn?", source="pay.md")
    with pytest.raises(UsageError, match="everyone"):
        approve(desk, "What does the boss earn?", text="Ninety.")
    assert not approve(
        desk, "What does the boss earn?", text="No.", for_everyone=True
    ).restricted_to


def test_teaching_again_replaces_and_a_wording_has_one_answer(desk):
    first = approve(desk, "Where is the key?", "key location", text="Under the mat.")
    second = approve(desk, "where is the key", text="With the porter.", groups=["staff"])
    assert (second.id, len(second.questions)) == (first.id, 2)
    with pytest.raises(UsageError, match="key location"):
        approve(desk, "Lost key?", "key location", text="Ask.")
    withdraw(desk.library.scope(), second.id)
    assert desk.client.ask("key location").status == "unknown"


def test_they_are_saved_as_questions_that_they_pass(desk, tmp_path):
    approve(desk, "Where is the key?", "key location", text="Under the **mat**.\nOr ask | knock.")
    approve(desk, "When can I come in?", source="hours.md")
    lines = as_eval_questions(taught(desk.library.scope()))
    cases = read_cases(write(tmp_path / "cases.jsonl", lines))
    assert [contains(desk.client.ask(c.question).answer, c.answers[0]) for c in cases] == [True] * 3


def test_nothing_is_listed_until_an_owner_says_so(desk):
    desk.client.ask("Where is the key?")
    desk.library.desk.change({"keep_questions": 3, "contact": "the porter"})
    assert "You can ask: the porter" in desk.client.ask("soup", context={"unlisted": True}).answer
    assert listed(desk) == []


def test_the_list_groups_and_counts_with_the_wanting_first(desk):
    desk.library.desk.change({"keep_questions": 3})
    desk.library.reranker.scores = {("yard", "opens at"): STRONG}
    for question in ["When does the yard open?"] * 4 + [
        "Where are my keys?",
        "my key, where",
        "hi",
    ]:
        desk.client.ask(question)
    desk.client.rate(desk.client.ask("yard hours"), False, "Too early")
    assert [(g.count, g.unanswered, g.disliked, g.comments) for g in listed(desk)] == [
        (2, 2, 0, []),
        (1, 0, 1, ["Too early"]),
        (4, 0, 0, []),
    ]


def test_a_question_leaves_the_disk_with_its_conversation_or_its_time(desk, home, monkeypatch):
    def on_disk():
        files = (file for file in (home / "index").rglob("*") if file.is_file())
        stored = b"".join(file.read_bytes() for file in files)
        return [word for word in ("quokka", "wombat") if word.encode() in stored]

    desk.library.desk.change({"keep_questions": 3})
    cleared = desk.client.ask("quokka?", session="one")
    desk.client.ask("wombat?", session="two")
    desk.client.delete_thread(cleared.thread_id)
    assert on_disk() == ["wombat"]
    later = time.time() + 3 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    assert (listed(desk), on_disk()) == ([], [])


def test_the_owner_is_told_whether_a_source_has_changed_or_gone(desk):
    approve(desk, "When can I come in?", source="hours.md", heading="Opening")
    write(desk.docs / "hours.md", HOURS.replace("seven", "nine"))
    desk.ingest()
    assert [(each.is_held, each.is_gone) for each in taught(desk.library.scope())] == [
        (True, False)
    ]
    desk.client.remove("hours.md")
    assert [(each.is_held, each.is_gone) for each in taught(desk.library.scope())] == [(True, True)]


def test_a_mistyped_heading_gets_the_documents_own(desk):
    with pytest.raises(UsageError, match=r"Its headings are: .*Opening"):
        approve(desk, "When can I come in?", source="hours.md", heading="Oppning")
