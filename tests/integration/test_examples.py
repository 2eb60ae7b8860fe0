"""The example documents give the answers that the manual shows, on the real models."""

import pytest

from citewise import Library, Settings, connect
from tests.support.paths import EXAMPLES, write

TWO_HOPS = "When was the maker of the ceramic tip founded?"


def run(library, question, **context):
    with connect(library=library) as client:
        *steps, answer = client.stream(question, context=context)
    return answer, [step.step for step in steps]


@pytest.mark.parametrize(
    ("question", "source", "words"),
    [
        ("How long is the warranty on a sensor?", "warranty-and-returns.md", "24 months"),
        ("How long is the warranty?", "warranty-and-returns.md", "24 months"),
        ("What's not covered by warranty?", "warranty-and-returns.md", "cracked tips"),
        ("上海的住宿标准是多少？", "差旅报销制度.md", "六百五十元"),
        ("传感器的保修期是多久？", "warranty-and-returns.md", "24 months"),
        ("What is the meal allowance on business trips?", "差旅报销制度.md", "一百二十元"),
        ("PPR-9087", "ts-200-manual.md", "not touching the soil"),
        ("What is the default max_retries?", "ts-200-manual.md", "| 4 |"),
        ("How do I pair a sensor?", "ts-200-manual.md", "3. Wait for the light"),
    ],
)
def test_an_answer_quotes_its_source(examples, question, source, words):
    answer, steps = run(examples, question)
    assert steps == ["route", "retrieve", "grade", "generate", "verify"]
    assert (answer.status, answer.route, answer.retry_count) == ("answered", "rag", 0)
    assert answer.citations[0].source == source
    assert words in answer.citations[0].quote
    assert words in answer.answer
    for citation in answer.citations:
        assert citation.quote in (EXAMPLES / citation.source).read_text(encoding="utf-8")
        assert f"[{citation.n}]" in answer.answer


def test_a_question_that_fails_on_the_first_pass_is_answered_by_the_second_hop(examples):
    assert "140 people" not in run(examples, TWO_HOPS, max_retries=0)[0].answer
    answer, steps = run(examples, TWO_HOPS)
    assert steps[:7] == ["route", "retrieve", "grade", "rewrite", "retrieve", "grade", "generate"]
    assert (answer.status, answer.retry_count, answer.original_query) == ("answered", 1, TWO_HOPS)
    assert "Kilnmoor Works" in answer.current_query
    assert [citation.source for citation in answer.citations] == [
        "ts-200-manual.md",
        "suppliers.txt",
    ]
    assert "140 people" in answer.answer
    assert "35 people" not in answer.answer


@pytest.mark.parametrize(
    ("question", "opening"),
    [
        ("Who won the World Cup in 2018?", "I don't know"),
        ("What is the price of the TS-200?", "I don't know"),
        ("公司年假有几天？", "不知道"),
        ("财务部的电话是多少？", "不知道"),
    ],
)
def test_it_abstains_in_the_questions_language(examples, question, opening):
    answer, steps = run(examples, question, max_retries=10)
    assert (answer.status, answer.citations, steps[-1]) == ("unknown", [], "abstain")
    assert answer.answer.startswith(opening)
    assert answer.retrieval_score == answer.passages[0].score < 0.6
    assert 1 <= answer.retry_count < 4, "it should stop once rewrites find nothing new"


def test_a_missing_reranker_is_a_failure(docs):
    with Library() as library:
        library.ingest(write(docs / "a.md", "Text."))
    with Library(Settings(reranker="/no/such/folder")) as library:
        assert run(library, "What text?")[0].error.code == "model_unavailable"


def test_quote_mode_follows_a_conversation(library, docs):
    for name, months in (("Heron", 12), ("Osprey", 30)):
        text = f"# {name} pump\n\nThe {name} pump lifts water. The warranty is {months} months."
        write(docs / f"{name}.md", text)
    write(docs / "office.md", "The office opens at nine in the morning.")
    library.ingest(docs)
    with connect(library=library) as client:
        for name, months in (("Heron", 12), ("Osprey", 30)):
            client.ask(f"What does the {name} pump do?", session="s")
            client.ask("thanks", session="s")
            answer = client.ask("How long is its warranty?", session="s")
            assert [c.source for c in answer.citations] == [f"{name}.md"]
            assert f"{months} months" in answer.answer
        assert "Osprey" in client.ask("Summarise this document", session="s").answer
        assert "nine" in client.ask("When does the office open?", session="s").answer
        assert "which document" in client.ask("Summarise this document").answer


def test_quote_mode_surveys(examples):
    with connect(library=examples) as client:
        assert client.ask("你有哪些文档？", context={"max_documents": 2}).answer.endswith(
            "共 5 份文档，列出了 2 份。"
        )
        each = client.ask("Which documents mention Kilnmoor Works?")
        assert {c.source for c in each.citations} == {"suppliers.txt", "ts-200-manual.md"}
        assert client.ask("Which documents mention penguins?").status == "unknown"
        assert {c.source for c in client.ask("总结一下差旅报销制度").citations} == {
            "差旅报销制度.md"
        }
        assert "25 euros" in client.ask("Summarise the cost of a repair").answer
        asked = "报销流程的主要内容是什么？"
        assert client.ask(asked, context={"max_retries": 0}).current_query == asked
