"""The whole graph in process, on the real models and the embedded engine."""

import asyncio
import json
import logging
import threading

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from citewise import Answer, Library, Settings, build_graph, connect
from citewise.agent.state import OutputState
from citewise.answering.citations import Quote
from tests.support.loopback import refusing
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
    [("Who won the World Cup in 2018?", "I don't know"), ("公司年假有几天？", "不知道")],
)
def test_it_abstains_in_the_questions_language(examples, question, opening):
    answer, steps = run(examples, question, max_retries=10)
    assert (answer.status, answer.citations, steps[-1]) == ("unknown", [], "abstain")
    assert answer.answer.startswith(opening)
    assert answer.retrieval_score == answer.passages[0].score < 0.6
    assert 1 <= answer.retry_count < 4, "it should stop once rewrites find nothing new"


def test_a_hop_needs_no_titles(library, docs):
    write(docs / "a.txt", "The pump's gasket is supplied by Harrow Seals. The housing is steel.")
    write(docs / "b.txt", "Harrow Seals was founded in 1962 and employs 85 people.")
    write(docs / "c.txt", "Lindqvist Motors was founded in 1990 and employs 400 people.")
    library.ingest(docs)
    answer, _ = run(
        library, "How many people does the supplier of the gasket employ?", score_threshold=0.2
    )
    assert [citation.source for citation in answer.citations] == ["a.txt", "b.txt"]


def test_evidence_accumulates_so_a_retry_never_lowers_the_score(examples):
    once, _ = run(examples, "How long is the warranty?", max_retries=0, score_threshold=1)
    retried, _ = run(examples, "How long is the warranty?", score_threshold=1)
    assert retried.retry_count > 0
    assert retried.retrieval_score >= once.retrieval_score


def test_top_k_sets_how_many_passages_come_back(examples):
    assert len(run(examples, "How long is the warranty?", top_k=2)[0].passages) == 2


@pytest.mark.parametrize(("message", "reply"), [("Hello there!", "Hello"), ("谢谢你！", "很高兴")])
def test_small_talk_searches_nothing(library, home, message, reply):
    answer, steps = run(library, message)
    assert (answer.status, answer.route, steps) == ("chat", "chat", ["route", "respond"])
    assert answer.answer.startswith(reply)
    assert not home.exists()


def test_an_empty_library_says_how_to_add_documents(library):
    answer, _ = run(library, "How long is the warranty?", score_threshold=0)
    assert answer.status == "unknown"
    assert "citewise ingest" in answer.answer


def test_an_unreachable_store_is_a_failure_not_a_refusal():
    with refusing() as url, Library(Settings(qdrant_url=url)) as library:
        answer, _ = run(library, "How long is the warranty?")
    assert (answer.status, answer.error.code) == ("failed", "store_unavailable")
    assert url in answer.error.message
    assert "refused" in answer.error.message


def test_a_missing_reranker_is_a_failure(docs):
    with Library() as library:
        library.ingest(write(docs / "a.md", "Text."))
    with Library(Settings(reranker="/no/such/folder")) as library:
        assert run(library, "What text?")[0].error.code == "model_unavailable"


@pytest.mark.parametrize(
    ("question", "message"),
    [("", "empty"), (" \n？", "empty"), ("why " * 900, "limit is 2,000"), ("问" * 2001, "上限")],
    ids=["empty", "punctuation", "long", "long in Chinese"],
)
def test_a_question_that_cannot_be_asked_gets_a_clear_message(library, question, message):
    answer, _ = run(library, question)
    assert (answer.status, answer.error.code) == ("failed", "invalid_question")
    assert message in answer.answer


def test_verify_removes_a_quotation_that_is_not_in_the_evidence(examples, monkeypatch):
    def invent(question, evidence, score):
        return [Quote(passage=evidence[0].passage, text="The warranty lasts for ever.")]

    monkeypatch.setattr("citewise.agent.pipeline.quotations.choose_quotes", invent)
    answer, _ = run(examples, "How long is the warranty on a sensor?")
    assert answer.status == "unknown"
    assert "for ever" not in answer.answer
    assert answer.warnings == ["1 of 1 quotations were not in their source."]


def test_a_question_waits_for_the_folder_being_indexed(docs):
    release = threading.Event()
    write(docs / "a.md", "The warranty lasts two years.")
    with (
        Library(progress=lambda update: release.wait()) as library,
        connect(library=library) as client,
    ):
        library.upkeep.follow(docs, library.sync, "citewise")
        for event in client.stream("How long is the warranty?"):
            if "waiting" in getattr(event, "detail", ""):
                release.set()
    assert event.status == "answered"


def test_a_failed_background_ingest_is_not_passed_off_as_an_empty_library(library, docs):
    library.upkeep.follow(docs / "typo", library.sync, "citewise")
    assert "typo" in run(library, "How long is the warranty?")[0].error.message
    library.ingest(write(docs / "a.md", "The warranty lasts two years."))
    answer, _ = run(library, "How long is the warranty?")
    assert answer.status == "answered"
    assert "typo" in answer.warnings[0]


def test_each_turn_starts_afresh_and_state_is_plain_data(examples, caplog):
    caplog.set_level(logging.INFO, "citewise")
    graph = build_graph(library=examples, checkpointer=InMemorySaver())
    config = {"configurable": {"thread_id": "t"}}
    for message in (TWO_HOPS, "", "thanks"):
        output = asyncio.run(graph.ainvoke({"messages": [("user", message)]}, config))
        state = graph.get_state(config).values
        json.dumps({key: value for key, value in state.items() if key != "messages"})
    assert set(output) == set(OutputState.__annotations__) == {"messages", *Answer.model_fields}
    assert [message.type for message in output["messages"]] == ["human", "ai"] * 3
    assert (output["retry_count"], output["passages"], output["error"]) == (0, [], None)
    assert {"route", "retrieve", "grade", "rewrite", "generate", "verify", "fail", "respond"} == {
        record.args[0] for record in caplog.records if record.name == "citewise.agent"
    }
