"""A whole turn in process, on fake models and the embedded engine."""

import asyncio
import json
import logging
import threading

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from citewise import Answer, Library, Settings, build_graph, connect
from citewise.agent.state import OutputState
from citewise.answering.citations import Quote
from tests.support.fakes import (
    LOGIT_ALONE,
    MIDDLING,
    STRONG,
    FakeEmbedder,
    FakeReranker,
    fake_library,
)
from tests.support.loopback import refusing
from tests.support.paths import EXAMPLES, write


def run(library, question, **context):
    with connect(library=library) as client:
        *steps, answer = client.stream(question, context=context)
    return answer, [step.step for step in steps]


@pytest.fixture
def library():
    with fake_library() as library:
        library.reranker.scores = {"two years": STRONG}
        yield library


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    with fake_library(Settings(home=tmp_path_factory.mktemp("examples"))) as library:
        library.reranker.scores = {("warranty", "24 months"): STRONG}
        library.ingest(EXAMPLES)
        yield library


def test_a_hop_needs_no_titles(library, docs):
    write(docs / "a.txt", "The pump's gasket is supplied by Harrow Seals. The housing is steel.")
    write(docs / "b.txt", "Harrow Seals was founded in 1962 and employs 85 people.")
    write(docs / "c.txt", "Lindqvist Motors was founded in 1990 and employs 400 people.")
    library.ingest(docs)
    library.reranker.scores = {"gasket is": STRONG, "Harrow Seals.\nb": STRONG + 2}
    answer, _ = run(library, "How many people does the supplier of the gasket employ?")
    assert [citation.source for citation in answer.citations] == ["a.txt", "b.txt"]


def test_evidence_accumulates_so_a_retry_never_lowers_the_score(examples, monkeypatch):
    monkeypatch.setattr(examples.reranker, "scores", {"24 months": MIDDLING})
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
        reranker = FakeReranker()
        reranker.scores = {"two years": STRONG}
        library.use_models(FakeEmbedder(), reranker, LOGIT_ALONE)
        library.upkeep.follow([docs], library.sync, "citewise")
        for event in client.stream("How long is the warranty?"):
            if "waiting" in getattr(event, "detail", ""):
                release.set()
    assert event.status == "answered"


def test_a_failed_background_ingest_is_not_passed_off_as_an_empty_library(library, docs):
    library.upkeep.follow([docs / "typo"], library.sync, "citewise")
    assert "typo" in run(library, "How long is the warranty?")[0].error.message
    library.ingest(write(docs / "a.md", "The warranty lasts two years."))
    answer, _ = run(library, "How long is the warranty?")
    assert answer.status == "answered"
    assert "typo" in answer.warnings[0]


def test_each_turn_starts_afresh_and_state_is_plain_data(examples, caplog):
    caplog.set_level(logging.INFO, "citewise")
    graph = build_graph(library=examples, checkpointer=InMemorySaver())
    config = {"configurable": {"thread_id": "t"}}
    for message in ("How long is the warranty?", "Who won the cup?", "", "thanks"):
        output = asyncio.run(graph.ainvoke({"messages": [("user", message)]}, config))
        state = graph.get_state(config).values
        json.dumps({key: value for key, value in state.items() if key != "messages"})
    assert set(output) == set(OutputState.__annotations__) == {"messages", *Answer.model_fields}
    assert [message.type for message in output["messages"]] == ["human", "ai"] * 4
    assert (output["retry_count"], output["passages"], output["error"]) == (0, [], None)
    assert {
        "route",
        "retrieve",
        "grade",
        "rewrite",
        "generate",
        "verify",
        "abstain",
        "fail",
        "respond",
    } == {record.args[0] for record in caplog.records if record.name == "citewise.agent"}
