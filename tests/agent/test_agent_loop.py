"""The agent: one conversation, in which a scripted model searches, reads and answers."""

import re

import pytest

from citewise import Settings
from citewise.core.errors import RequestRefusedError
from citewise.language.sizes import estimate_tokens
from tests.support.agent import Conversation, call, draft
from tests.support.fakes import STRONG, fake_library
from tests.support.paths import write
from tests.support.provider import cited

FILES = {
    **{
        f"gates/{n}.md": f"Gate {n} opens at dawn. " + "It is swept daily. " * 25 for n in range(40)
    },
    "leases/quill.md": "# Lease of Tova Quill\n\n## Rent\n\nThe rent is 700 euros.",
    "leases/marsh.md": "# Lease of Ivo Marsh\n\n## Rent\n\nThe rent is 950 euros.",
    "boat.md": "# Boat\n\n## Bilge\n\nThe float switch starts the pump.\n\n## Log\n\n"
    + "\n\n".join(f"Entry {n}: " + "calm sea and a fair wind all day. " * 9 for n in range(40)),
    "costs.csv": "Item,Team,Amount\nRope,Deck,40\nSail,Deck,65\nPan,Galley,9",
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("agent")
    with fake_library(Settings(home=folder / "home", context_tokens=8000)) as library:
        for name, text in FILES.items():
            write(folder / "docs" / name, text)
        library.ingest(folder / "docs")
        library.docs = folder / "docs"
        yield library


@pytest.fixture
def talk(library):
    library.reranker.scores = {}
    return Conversation(library)


def test_an_easy_question_takes_one_call_and_the_judges(talk):
    answer = talk.ask("What starts the pump?", draft("A float switch does <float>."))
    assert (answer.answer, talk.model.steps) == ("A float switch does. [1]", ["plan", "judge"])
    assert (answer.route, answer.tool_calls, answer.warnings) == ("rag", 0, [])
    assert "- boat.md: Boat" in talk.model.prompts[0]


def test_a_search_can_stay_within_one_document(talk):
    search = [call("search_documents", query="rent", within=["Lease of Tova Quill"])]
    answer = talk.ask("gate", search, draft("The rent is 700 euros <700>."))
    assert (answer.citations[0].source, "950" in talk.model.prompts[1]) == (
        "leases/quill.md",
        False,
    )
    assert (answer.current_query, answer.tool_calls) == ("rent", 1)


@pytest.mark.parametrize(
    "made",
    [
        call("search_documents", query="rent", within=["leases"]),
        call("search_exact", text="rent", within="marsh.md"),
        call("read_document", document="marsh.md"),
        call("document_outline", document="marsh.md"),
        call("list_documents"),
        call("compare_documents", questions=["rent"]),
        call("query_table", sql="SELECT sum(Amount) FROM costs.csv"),
    ],
    ids=lambda each: each["name"],
)
def test_no_tool_sees_past_the_turns_own_sources(talk, made):
    talk.ask("rent", [made], "NONE", context={"within": "quill.md"})
    assert not re.search("950|Ivo|114|Rope", talk.model.prompts[1])
    talk.ask("gate", [made], "NONE", context={"history_turns": 0, "max_documents": 50})
    assert re.search("950|Ivo Marsh\n|114", talk.model.prompts[1].partition("Question: ")[2])


def test_a_source_keeps_its_number_and_is_shown_once(talk):
    search = [call("search_documents", query="float switch")]
    talk.ask("What starts the pump?", search, "NONE")
    first, second = (cited("<float switch>", prompt) for prompt in talk.model.prompts)
    assert (first, talk.model.prompts[1].count("The float switch")) == (second, 1)
    assert "shown above" in talk.model.prompts[1]


def test_the_oldest_results_are_dropped_to_fit_and_the_model_is_told(talk):
    reads = ([call("read_document", document="boat.md", skip=n)] for n in (0, 15, 30))
    talk.ask("gate", *reads, "NONE")
    first, *_, last = talk.model.prompts
    assert max(map(estimate_tokens, talk.model.prompts)) < 6000
    assert ("opens at dawn" in first, "Entry 39" in last, "Entry 12:" in last) == (
        True,
        True,
        False,
    )
    assert "(Dropped to fit your context: source " in last


def test_what_a_draft_cites_outlasts_newer_results(talk):
    wrong = draft("The float switch starts the pump <float>. It takes 99 seconds <float>.")
    reads = ([call("read_document", document="boat.md", skip=n)] for n in (5, 15, 25))
    talk.ask("What starts the pump?", wrong, *reads, "NONE")
    assert "99 seconds is in none of the sources" in talk.model.prompts[1]
    assert "Bilge\nThe float switch" in talk.model.prompts[-1]


def test_a_tables_query_is_shown_to_the_model_which_may_ask_another(talk):
    query = [call("query_table", sql="SELECT max(Amount) FROM costs.csv")]
    answer = talk.ask("total amount", query, draft("The highest amount is 65 <MAX(Amount)>."))
    assert "The result is 114." in talk.model.prompts[0]
    assert (answer.answer, answer.citations[0].rows) == ("The highest amount is 65. [1]", [2, 3, 4])
    kept = talk.ask("total amount by team", draft("Deck has 105 <105>."))
    assert (kept.citations[0].chart.values, bool(kept.citations[0].worked_out)) == ([105, 9], True)


def test_a_follow_up_has_the_earlier_answer_and_its_source_while_that_is_current(talk, library):
    def shown_later(**context):
        talk.ask("What is Quill's rent?", draft("The rent is 700 euros <700>."))
        if context.pop("is_edited", False):
            library.ingest(
                write(
                    library.docs / "leases/quill.md", FILES["leases/quill.md"].replace("700", "750")
                )
            )
        talk.ask("gate dawn", "NONE", context=context | {"history_turns": 1})
        assert "Assistant: The rent is 700 euros." in talk.model.prompts[0]
        return "700 euros" in talk.model.prompts[0].partition("<sources>")[2]

    shown = [shown_later(), shown_later(within="gates"), shown_later(is_edited=True)]
    library.ingest(write(library.docs / "leases/quill.md", FILES["leases/quill.md"]))
    assert shown == [True, False, False]


def test_with_a_tool_that_acts_the_first_call_has_no_documents_words(library):
    def send(to: str) -> str:
        """Send a letter."""
        return f"A letter went to {to}."

    talk = Conversation(library, [send])
    talk.ask("What starts the pump?", draft("The float switch starts the pump <float>."))
    assert ["float" in prompt for prompt in talk.model.prompts] == [False, True]
    sent = talk.ask("Tell Jo", [call("send", to="Jo")], draft("A letter went to Jo <letter>."))
    assert (sent.status, sent.route, "float" in talk.model.prompts[1]) == (
        "answered",
        "tools",
        False,
    )
    assert talk.ask("Tell Al", "NONE", [call("send", to="Al")]).status == "needs_approval"


def test_chat_is_marked_and_can_be_forbidden(talk):
    answer = talk.ask("Write me a poem", "CHAT", chat=["Roses are red [1]."])
    assert (answer.answer, answer.route) == ("(Not from your documents.) Roses are red.", "chat")
    forbidden = talk.ask("Write me a poem", "CHAT", context={"documents_only": True})
    assert (forbidden.status, "CHAT" in talk.model.prompts[0]) == ("unknown", False)


def test_a_model_that_refuses_tools_is_remembered(talk, library):
    library.reranker.scores = {"float": STRONG}
    refusal = RequestRefusedError("it does not support tools", blames_tools=True)
    written = [draft("The float switch starts the pump <float>.")]
    first = talk.ask("What starts the pump?", refusal, answer=written)
    assert (talk.model.steps, first.warning_codes) == (["plan", "answer"], ["tools_refused"])
    second = talk.ask("What starts the pump?", answer=written, context={"history_turns": 0})
    assert (talk.model.steps, second.warnings, second.status) == (["answer"], [], "answered")


def test_when_the_model_fails_the_pipeline_quotes_what_it_had_found(talk, library):
    library.reranker.scores = {"700 euros": STRONG + 3}
    search = [call("search_documents", query="rent Quill")]
    answer = talk.ask("gate dawn", search, RuntimeError("It fell over."))
    assert ("700 euros" in answer.answer, answer.warning_codes) == (True, ["model_failed"])


def test_the_last_calls_are_kept_for_the_answer_and_its_judge(talk):
    def reply(prompt):
        is_last = "No tool calls are left." in prompt
        return (
            cited("A float switch does <float>.", prompt) if is_last else [call("list_documents")]
        )

    answer = talk.ask("What starts the pump?", reply, context={"max_llm_calls": 4})
    assert (answer.status, talk.model.steps) == ("answered", ["plan"] * 3 + ["judge"])


def test_a_partial_answer_says_so(talk):
    answer = talk.ask("What starts the pump?", draft("A float switch does <float>.\n\nNONE"))
    assert (answer.answer, answer.warning_codes) == (
        "A float switch does. [1]",
        ["partly_answered"],
    )
